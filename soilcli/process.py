"""The set-up of a process that is soilcli's own: the command, or one of its workers."""

import atexit
import gc
import os


def set_up() -> None:
    # Tasks are what runs in parallel. BLAS threads would fight them, and take time to start.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Looking for cycles among the libraries' objects costs half a second, in imports and at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)

"""Tests run side by side, so each keeps to one thread. NumPy reads these when it is imported."""

import os
import sys

assert "numpy" not in sys.modules, "A pytest plugin has imported NumPy already."
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(name, "1")

"""Where compiled kernels are kept. It is found without importing numba, which is slow to load."""

import hashlib
import os
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from soilcli.locations import cache_dir

_SHARED_SOURCES = ("compiled.py", "operators.py", "interval_rules.py")


def cache_folder(package: Path) -> Path:
    """Return the folder for the kernels whose sources are in `package`. It may not exist yet."""
    root = os.environ.get("NUMBA_CACHE_DIR") or cache_dir() / "kernels"
    return Path(root, fingerprint(package))


@cache
def fingerprint(package: Path) -> str:
    """Return a name that changes with the compiler, and with any source that a kernel can call."""
    sources = [*sorted(package.glob("*.py")), *map(Path(__file__).with_name, _SHARED_SOURCES)]
    setting = repr((sys.version, version("numba"), str(package))).encode()
    return hashlib.sha256(setting + b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]

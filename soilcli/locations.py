"""Where soilcli keeps its own files: those it ships, and the user's cache."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent


def builtin(folder: str) -> Path:
    """Return `configs` or `datasets`: inside an installed wheel, or at the top of a checkout."""
    packaged = PACKAGE / "builtin" / folder
    return packaged if packaged.is_dir() else PACKAGE.parent / folder


def cache_dir() -> Path:
    """Return the folder for fetched tables and compiled kernels. It may not exist yet."""
    return Path(os.environ.get("SOILCLI_CACHE_DIR") or user_cache_path("soilcli"))

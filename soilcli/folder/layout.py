"""The run folder's format: its version, and the names of its subfolders."""

import hashlib
import re
from collections.abc import Iterable

FORMAT = 2

# What a path cannot hold on some system, and dots or spaces at either end.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^[. ]+|[. ]+$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_BYTES = 80


def file_names(names: Iterable[str]) -> dict[str, str]:
    """Give each name a file name that is safe everywhere, and distinct where case is ignored."""
    chosen: dict[str, str] = {}
    for name in names:
        safe = name.encode(errors="replace")[:_MAX_BYTES].decode(errors="ignore")
        safe = _UNSAFE.sub("_", safe) or "_"
        if _DEVICE.match(safe):
            safe = f"_{safe}"
        if safe.casefold() in {taken.casefold() for taken in chosen.values()}:
            safe += "-" + hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
        chosen[name] = safe
    return chosen

"""The run folder's format: its version, its result tables and the names of its subfolders."""

import hashlib
import re
from collections.abc import Iterable

FORMAT = 2

TABLES = {
    "audit": ("check", "target", "columns", "message"),
    "metrics": ("target", "model", "part", "n"),
    "predictions": ("target", "model", "row", "part", "measured", "predicted", "lower", "upper"),
    "repeats": ("target", "model", "split", "repeat", "fold", "part", "n"),
    "summary": ("target", "model", "split", "part", "metric", "n", "mean", "sd", "low", "high"),
    "comparison": (
        "target",
        "model",
        "other",
        "difference",
        "low",
        "high",
        "p_value",
        "verdict",
        "n",
        "message",
    ),
    "trials": ("target", "model", "trial"),
    "weights": ("target", "model", "member", "weight"),
    "sensitivity": ("target", "model", "method", "input", "value", "rank", "note"),
    "ranks": ("target", "input", "total", "rank"),
    "curves": ("target", "model", "input", "value", "predicted", "pole"),
    "convergence": ("target", "model", "step", "rmse", "r2"),
    "equations": ("target", "model", "size", "equation"),
    "front": ("target", "model", "point", "size", "train_rmse", "test_rmse", "chosen", "equation"),
    "statistics": ("target", "part", "column"),
    "correlations": ("target", "column", "other", "r"),
    "paper": (
        "target",
        "model",
        "part",
        "metric",
        "published",
        "reproduced",
        "verdict",
        "low",
        "high",
    ),
}
"""Each result table, written as NAME.csv, with the columns that it starts with."""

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

"""Read a column as labels, with the spellings of each made one."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from soilcli.tabular.apostrophes import restore
from soilcli.tabular.cells import marks_a_gap
from soilcli.tabular.grid import distinct
from soilcli.tabular.names import fold


def read_labels(column: np.ndarray, known: Iterable[str]) -> tuple[np.ndarray, list[str]]:
    """Return the labels, with None for a gap, and `'a' as 'b'` for each spelling that changed."""
    codes, cells = distinct(column)
    spelt = [None if marks_a_gap(cell) else _label(cell) for cell in map(restore, cells)]
    keys = [label and _key(label) for label in spelt]
    usual: dict[str | None, str | None] = {_key(label): label for label in known}
    for at in np.argsort(-np.bincount(codes), kind="stable"):
        usual.setdefault(keys[at], spelt[at])
    labels = [usual[key] for key in keys]
    merged = [f"{old!r} as {new!r}" for old, new in zip(spelt, labels, strict=True) if old != new]
    return np.array(labels, object)[codes], merged


def _label(cell: str) -> str:
    """Return a cell as a label. A program writes 7 as `7.0` once its column has a gap."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", unicodedata.normalize("NFC", cell))


def _key(label: str) -> str:
    """Return what two spellings of a label share. Single letters keep their case."""
    return re.sub("[‐–−]", "-", fold(label)).removesuffix(".") if len(label) > 1 else label

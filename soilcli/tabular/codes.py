"""Numbers such as -999 that stand for a missing value."""

from collections.abc import Iterable, Sequence

import numpy as np

from soilcli.tabular.cells import is_word, parse
from soilcli.tabular.names import fold

_USUAL_CODES = [-99, -99.9, -99.99, -999, -999.25, -999.9, -999.99, -9999, -99999, -999999]
_USUAL_CODES += [999, 999.9, 9999, 99999, 999999]
_APART = 3  # A code is at least this many times as large as any measured value of its sign.


def declared(cells: Iterable[str], codes: Sequence[str]) -> np.ndarray:
    """Say which cells are one of the codes, in any spelling: `-999,0` is -999."""
    keys = {_key(code) for code in codes}
    return np.array([_key(cell) in keys for cell in cells], bool)


def checks_codes(codes: Sequence[str] | None) -> bool:
    """Say whether an undeclared code is an error: unless the user has said which numbers are."""
    return codes is None or (bool(codes) and all(map(is_word, codes)))


def _key(text: str) -> float | str:
    number = parse(text, ".") or parse(text, ",")
    return number.value if number else fold(text)


def likely_codes(values: np.ndarray) -> np.ndarray:
    """Say which values are a usual code, and lie far from the column's other values."""
    usual = np.isin(values, _USUAL_CODES)
    if not usual.any():
        return usual
    low, high = np.nanmin(values[~usual], initial=0), np.nanmax(values[~usual], initial=0)
    return usual & ((values / _APART < low) | ((values / _APART > high) & (high > 0)))

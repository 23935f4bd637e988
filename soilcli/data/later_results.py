"""Find the columns that are known only after the test, and so cannot be inputs."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from soilcli.tabular import vocabulary

ANOTHER_RESULT = "looks like another test result"

_FEWEST_ROWS = 8
_MOST_ROWS = 300  # More rows would show nothing new.
_ROUNDING = 0.005  # What rounding leaves unexplained of an exact relation, as a share of the SD.


def later_results(
    columns: Mapping[str, pd.Series], target: pd.Series, order: list[str]
) -> dict[str, str]:
    """Return the reason for each of these columns that follows from the test.

    `target` has its column's name, and `order` is that of the table's columns.
    """
    name_of_target = str(target.name)
    texts = {name: column for name, column in columns.items() if column.dtype.kind != "f"}
    reasons = {n: why for n, c in texts.items() if (why := _text_reason(n, c, target, order))}
    columns = {name: column for name, column in columns.items() if name not in texts}
    first = min(at for at, n in enumerate(order) if n == target.name or _is_result(n, columns))
    factors = [columns[name] for name in order[:first] if name in columns]
    # In a designed experiment the inputs come first, and most take a few set levels.
    is_designed = 2 * sum(map(_has_set_levels, factors)) > len(factors)
    for name, column in columns.items():
        is_later, is_known = order.index(name) > first, vocabulary.names_a_condition(name)
        mentions = vocabulary.mentions_a_result(name, name_of_target)
        is_named = _is_result(name, columns) or _is_in_other_unit(name, name_of_target)
        is_measured = not is_known and 2 * column.nunique() > column.count()
        # The only input of a series may follow the target exactly.
        is_suspect = not is_known and not _has_set_levels(column) and len(columns) > 1
        partners = {n: c for n, c in columns.items() if n != name} if is_later else {}
        if vocabulary.names_a_prediction(name, name_of_target):
            reasons[name] = "looks like a prediction"
        elif is_named or (is_measured and mentions):
            reasons[name] = ANOTHER_RESULT
        elif is_suspect and (reason := _from_target(column, target, partners)):
            reasons[name] = reason
        elif is_measured and is_later and is_designed:
            reasons[name] = ANOTHER_RESULT
    return reasons


def _text_reason(name: str, column: pd.Series, target: pd.Series, order: list[str]) -> str | None:
    if vocabulary.names_a_failure(name):
        return ANOTHER_RESULT
    is_later = order.index(name) > order.index(str(target.name))
    return (
        f"is worked out from {target.name}" if is_later and _is_class_of(column, target) else None
    )


def _is_class_of(column: pd.Series, target: pd.Series) -> bool:
    """Say whether the levels cut the target's range into bands, as `low` and `high` do.

    A treatment may part the results too, but it then leaves a wide gap between its levels.
    """
    bands = target.groupby(column).agg(["min", "max"]).dropna().sort_values("min").to_numpy()
    gaps, widths = bands[1:, 0] - bands[:-1, 1], bands[:, 1] - bands[:, 0]
    is_cut = (gaps >= 0) & (gaps < np.maximum(widths[1:], widths[:-1]))
    return len(bands) > 1 and column.count() >= 2 * _FEWEST_ROWS and bool(is_cut.all())


def _is_result(name: str, columns: Mapping[str, pd.Series]) -> bool:
    """A strength with a few set values is that of a material in the mix, and not a result."""
    if name not in columns or not vocabulary.names_a_result(name):
        return False
    return columns[name].nunique() > min(10, columns[name].count() / 3)


def _is_in_other_unit(name: str, target: str) -> bool:
    """`UCS (MPa)` and `UCS 28d` are, beside `UCS (kPa)`."""
    stems = ({w for w in vocabulary.words(n) if not w.isdecimal()} for n in (name, target))
    stem, target_stem = (words - {"d", "day", "days", "log", "ln"} for words in stems)
    return stem == target_stem and len("".join(stem)) > 1


def _has_set_levels(column: pd.Series) -> bool:
    return 3 * column.nunique() <= column.count()


@np.errstate(all="ignore")
def _from_target(
    column: pd.Series, target: pd.Series, partners: Mapping[str, pd.Series]
) -> str | None:
    """Say how the column is made from the target, alone or with one other column."""
    rows = np.flatnonzero(column.notna() & target.notna())
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    if len(rows) < _FEWEST_ROWS:
        return None
    x, y = column.to_numpy()[rows], target.to_numpy()[rows]
    if any(_is_linear(a, b) for a in (x, np.log(x)) for b in (y, np.log(y))):
        return f"is worked out from {target.name}"
    if np.corrcoef(x, y)[0, 1] > 0.95 and np.sqrt(np.mean((x - y) ** 2)) < 0.35 * y.std():
        return f"nearly equals {target.name}: a replicate or a prediction"
    for name, partner in partners.items():
        z = partner.to_numpy()[rows]
        # Of two columns that give the target together, the one with fewer values came first.
        is_derived = len(np.unique(x)) >= len(np.unique(z[~np.isnan(z)]))
        made = (y / z, z / y, y * z, y - z) if is_derived else ()
        if any(_is_linear(x, values) for values in made) and not _is_linear(x, z):
            return f"is worked out from {target.name} and {name}"
    return None


def _is_linear(x: np.ndarray, y: np.ndarray) -> bool:
    rows = np.isfinite(x) & np.isfinite(y)
    if len(np.unique(x[rows])) < _FEWEST_ROWS:
        return False
    # Ranks must agree as well: one huge value alone gives a correlation near 1.
    ranks = (pd.Series(values[rows]).rank() for values in (x, y))
    r = np.corrcoef(x[rows], y[rows])[0, 1]
    return bool(1 - r**2 < _ROUNDING**2 and abs(np.corrcoef(*ranks)[0, 1]) > 0.99)

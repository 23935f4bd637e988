"""Work out what the blank cells of each column mean: none of it, as above, or unknown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from soilcli.errors import TableError
from soilcli.tabular import vocabulary
from soilcli.tabular.options import Blank
from soilcli.tabular.table import Table

RARE = 0.1  # The share of the rows up to which blanks can be omissions.
MOST_DOSES = 12  # The levels of one additive in a designed experiment.


def find_blanks(table: Table, names: Sequence[str]) -> dict[str, Blank | None]:
    """Return the meaning for each of these columns with blanks, and None where it is unclear."""
    # In a sheet with results side by side, several specimens share a row of the file.
    rows = np.unique(table.lines, return_index=True)[1]
    blank = pd.DataFrame({name: table.is_blank(name)[rows] for name in names})
    if not blank.any(axis=None):
        return {}
    cells = pd.DataFrame({name: table.best_reading(name)[rows] for name in names})
    doses = [name for name in names if _is_dose(name, cells[name])]
    meanings: dict[str, Blank | None] = {}
    for name in blank.columns[blank.any() & ~blank.all()]:
        others = [dose for dose in doses if dose != name]
        if name in doses and _stands_in_for(blank[name], blank[others], cells[others]):
            meanings[name] = "zero"
        elif _is_written_once(name, cells, blank):
            meanings[name] = "above"
        elif name in doses:
            meanings[name] = _dose_meaning(name, cells[name], blank[name])
        else:
            meanings[name] = "unknown"
    # The additive's name is often left out where there is none of it.
    for dose in filter(vocabulary.names_a_dose, doses):
        untreated = (cells[dose] == 0) | (blank[dose] & (meanings.get(dose) == "zero"))
        texts = (name for name in meanings if table.is_text(name))
        meanings |= {name: "zero" for name in texts if blank[name].equals(untreated)}
    return meanings


def settled(table: Table, meanings: dict[str, Blank | None]) -> dict[str, Blank]:
    """Return the meanings, or ask about the first that is unclear."""
    for name, meaning in meanings.items():
        if meaning is None:
            raise TableError(
                f"{table.place(int(table.is_blank(name).argmax()), name)} is blank, and the table "
                "does not show whether that means none was added (zero), the same as in the row "
                f"above (above), or not recorded (unknown). Say which in `blanks`, as in `blanks: "
                f'{{{name}: zero}}`. For `init` the option is --blank "{name}=zero".'
            )
    return {name: meaning for name, meaning in meanings.items() if meaning}


def _is_dose(name: str, column: pd.Series) -> bool:
    """Say whether the name is an additive's, or the values are round steps up from nothing."""
    if column.dtype.kind != "f" or column.min() < 0:
        return False
    if vocabulary.names_a_dose(name):
        return True
    levels = np.unique(column.dropna())
    is_measured = vocabulary.names_a_condition(name) and "cycles" not in vocabulary.words(name)
    if is_measured or vocabulary.names_a_specimen(name):
        return False
    if vocabulary.group_kind(name) or not 2 <= len(levels) <= min(MOST_DOSES, len(column) / 2):
        return False
    is_round = not (np.round(levels * 20, 6) % 1).any() and levels[-1] <= 100
    return bool(is_round and 0 < levels[0] <= np.diff(levels).max() + 1e-9)


def _stands_in_for(blank: pd.Series, other_blank: pd.DataFrame, others: pd.DataFrame) -> bool:
    """Say whether additives take turns: where this one is blank, another is written instead."""
    in_turn = other_blank.loc[:, other_blank[~blank].mean() > 0.5]
    return bool(others[in_turn.columns][blank].notna().any(axis=1).mean() > 0.5)


def _is_written_once(name: str, cells: pd.DataFrame, blank: pd.DataFrame) -> bool:
    """Say whether each value stands only at the top of the rows that it holds for."""
    is_blank, written = blank[name], cells[name][~blank[name]]
    if is_blank.iloc[0]:
        return False
    never_repeats = not (written == written.shift()).any()
    if written.dtype.kind != "f":
        # A few rows without a source are safest with the source above: no source is split.
        if vocabulary.group_kind(name) and written.nunique() > 3 and is_blank.mean() < 0.25:
            return bool(2 * (written != written.shift()).sum() <= len(written))
        tops = cells[name][~is_blank & is_blank.shift(-1, fill_value=False)]
        once = (tops.map(written.value_counts()) == 1).mean() > 0.5
        return bool(is_blank.sum() > 1 and (once or (never_repeats and is_blank.mean() >= 0.4)))
    # A sparse measurement never repeats either, so a number needs a sign that a block begins.
    if is_blank.mean() < 0.4:
        return False
    lengths = np.diff([*written.index, len(is_blank)])
    if never_repeats and len(set(lengths)) == 1 and (len(lengths) > 1 or lengths[0] > 2):
        return True
    return len(written) > 1 and any(
        _begins_blocks(cells[other], ~is_blank) for other in cells if other != name
    )


def _begins_blocks(column: pd.Series, tops: pd.Series) -> bool:
    """Say whether a name changes, or a series such as 7, 14, 28 restarts, at just these rows."""
    if column.dtype.kind == "f":
        return column.notna().all() and tops.equals(~(column.diff() >= 0)) and tops.sum() > 2
    held = column.ffill()
    return tops.equals(held != held.shift())


def _dose_meaning(name: str, column: pd.Series, blank: pd.Series) -> Blank | None:
    is_rare, written = blank.mean() <= RARE, column.dropna()
    if (written == 0).any():  # Whoever typed the table writes none as 0.
        return "unknown" if is_rare else None
    # Untreated specimens come first in a series, and fill the same share of it as any dose.
    following = column.bfill()[blank].fillna(written.min())
    levels = np.unique(written)
    is_series = len(levels) <= MOST_DOSES or levels[0] <= 2 * np.median(np.diff(levels))
    come_first = is_series and (following == levels[0]).all()
    splits_a_level = (column.ffill()[blank] == following).any()
    is_a_level = not (is_rare or splits_a_level) and blank.sum() <= 2 * written.value_counts().max()
    stand_alone = written.nunique() > 1 and (np.diff(written.index) > 1).all()
    if not vocabulary.names_a_dose(name) and not come_first:
        return None if is_a_level else "unknown"
    if (come_first or is_a_level) and not stand_alone:
        return "zero"
    return "unknown" if is_rare and len(levels) > MOST_DOSES else None

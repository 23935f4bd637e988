"""Find the soils of a table that does not name them: blocks of rows with equal properties."""

import pandas as pd

from soilcli.data.columns import FEWEST_SOILS
from soilcli.data.dataset import Dataset
from soilcli.phrases import listed
from soilcli.results.finding import Finding
from soilcli.tabular.gaps import is_text
from soilcli.tabular.names import split_brackets
from soilcli.tabular.vocabulary import names_a_dose, names_a_soil_property

_MOST_COLUMNS = 30
_MOST_ROWS = 5000
_FEWEST_ROWS = 2  # Of an average block.
_SPLITTING = 1.25  # Two soils may share a liquid limit, so another property adds a few blocks.


def soil_blocks(dataset: Dataset) -> list[Finding]:
    """Offer a group made of the inputs that change together, and only between blocks of rows."""
    if dataset.groups is not None:
        return []
    names = [n for n, values in dataset.columns.items() if not is_text(values)]
    names = [name for name in names if not names_a_dose(name)][:_MOST_COLUMNS]
    whole = pd.DataFrame({name: dataset.columns[name] for name in names})
    frame = whole.iloc[:: 1 + len(whole) // _MOST_ROWS]

    def count(rows: pd.DataFrame, columns: list[str]) -> int:
        return len(rows[columns].drop_duplicates())

    levels = frame.nunique()
    stepped = [n for n in names if FEWEST_SOILS <= levels[n] <= frame[n].count() / _FEWEST_ROWS]
    best: list[str] = []
    for first in stepped:
        together, limit = [first], _SPLITTING * count(frame, [first])
        for name in stepped:
            if name != first and count(frame, [*together, name]) <= limit:
                together.append(name)
        best = max(best, together, key=len)
    # Two settings can change together too: a share and its remainder, or one dose in two units.
    quantities = {split_brackets(name)[0] for name in best}
    if len(quantities) < (2 if all(map(names_a_soil_property, best)) else 3):
        return []
    best = [name for name in names if name in best]
    message = (
        f"The rows form {count(whole, best):,} blocks that share {listed(best, most=8)}, as the "
        "specimens of one soil do. The scores hold for these soils only. For the error on a new "
        f'soil, set split.group to "{" + ".join(best)}".'
    )
    return [Finding("blocks", dataset.target, tuple(best), message)]

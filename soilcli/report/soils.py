"""The inputs that belong to a soil rather than to a mix, so that the calculator can fill them."""

from typing import Any

import pandas as pd

_MIN_SHARE = 0.8  # Of the soils with several mixes, so many must have one value of the input.
_MAX_SOILS = 1000


def soil_properties(
    mixes: pd.DataFrame, labels: pd.Series
) -> list[tuple[str, list[tuple[str, Any]]]]:
    """Return each soil with the values of the inputs that it decides. A gap is None.

    `labels` names the soil of each row, and the rows of `mixes` are among them. The result is in
    pairs, since a name may be any text.
    """
    labels = labels[labels != ""]
    by_soil = mixes.groupby(labels.reindex(mixes.index))
    counts = by_soil.nunique()[by_soil.size() > 1]
    names = [n for n in mixes if (counts[n] <= 1).mean() >= _MIN_SHARE and mixes[n].nunique() > 1]
    values = by_soil.first()[names].astype(object)
    found = values.where(values.notna(), None).to_dict("index")
    return [(soil, [*found.get(soil, {}).items()]) for soil in labels.unique()[:_MAX_SOILS]]

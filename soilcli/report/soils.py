"""The inputs that belong to a soil rather than to a mix, so that the calculator can fill them."""

from typing import Any

import pandas as pd

_MIN_SHARE = 0.8  # Of the soils with several mixes, so many must have one value of the input.
_MAX_SOILS = 1000


def own_properties(inputs: pd.DataFrame, labels: Any) -> list[tuple[str, list[tuple[str, Any]]]]:
    """Return each soil with the values of the inputs that it decides. A gap is None.

    `labels` names each row's soil. The result is in pairs, since a name may be any text.
    """
    labels = pd.Series(labels, index=inputs.index)
    distinct = ~inputs.duplicated() | ~labels.duplicated()
    by_soil = inputs[distinct].groupby(labels[distinct].mask(labels == ""), sort=False)
    counts = by_soil.nunique()[by_soil.size() > 1]
    names = [n for n in inputs if (counts[n] <= 1).mean() >= _MIN_SHARE and inputs[n].nunique() > 1]
    values = by_soil.first()[names].head(_MAX_SOILS)
    values = values.astype(object).where(values.notna(), None)
    return [(str(soil), list(row.items())) for soil, row in values.to_dict("index").items()]

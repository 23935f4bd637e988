"""The comment that opens a model's source code."""

from collections.abc import Mapping

from soilcli.models.fitted import FittedModel


def description(model: FittedModel, identifiers: Mapping[str, str] | None = None) -> list[str]:
    """Return the lines of an opening comment. `repr` keeps each name on its line."""
    unit = f" in {model.unit!r}" if model.unit else ""
    lines = [f"Predicts {model.target!r}{unit}: the model {model.name!r}, fitted by soilcli.", ""]
    for column in model.inputs:
        unit = f" in {column.unit!r}" if column.unit else ""
        tested = f"one of {column.levels}" if column.levels else f"{column.low} to {column.high}"
        prefix = f"{identifiers[column.name]}: " if identifiers else ""
        lines.append(f"{prefix}{column.name!r}{unit}, {tested}")
    if interval := model.interval:
        margin = f"+- {interval.margin}"
        margin = f"* exp({margin})" if interval.log else margin
        lines += ["", f"The {100 * interval.level:g} % interval is the prediction {margin}."]
    return lines

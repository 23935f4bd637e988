"""The comment that opens a model's source code."""

import math
from collections.abc import Mapping

from soilcli.models.fitted import FittedModel
from soilcli.tabular.names import holds_unit


def description(model: FittedModel, identifiers: Mapping[str, str] | None = None) -> list[str]:
    """Return the lines of an opening comment. `repr` keeps each name on its line."""
    target = _with_unit(model.target, model.unit)
    lines = [f"Predicts {target}: the model {model.name!r}, fitted by soilcli.", ""]
    for column in model.inputs:
        tested = f"one of {column.levels}" if column.levels else f"{column.low} to {column.high}"
        unused = "" if column.name in model.predictor.columns else " (not used)"
        prefix = f"{identifiers[column.name]}: " if identifiers else ""
        lines.append(f"{prefix}{_with_unit(column.name, column.unit)}, {tested}{unused}")
    if interval := model.interval:
        reach = f"+- {interval.margin:.4g}"
        if interval.log:
            reach = f"times or over {math.exp(min(interval.margin, 700)):.4g}"
        soil = f" of a new {model.group!r}" * bool(interval.known)
        lines += [
            "",
            f"For a typical mix{soil}, the {100 * interval.level:g} % interval is about the "
            f"prediction {reach}.",
            "It differs from mix to mix: `soilcli predict` gives each row's bounds.",
        ]
    return lines


def _with_unit(name: str, unit: str | None) -> str:
    return f"{name!r} in {unit!r}" if unit and not holds_unit(name, unit) else repr(name)

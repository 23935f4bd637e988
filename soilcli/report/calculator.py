"""The calculator's share of the page: each stored model as JavaScript, with its inputs."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from soilcli.models.domain import FAR, SAME_MIX, outside_reason
from soilcli.models.fitted import FittedModel
from soilcli.models.interval import normal_multiple
from soilcli.render.words import with_unit
from soilcli.report.findings import valid_range
from soilcli.report.view import TargetView
from soilcli.tabular.gaps import fill_value

MAX_MODEL_BYTES = 1_000_000
MAX_PAGE_BYTES = 4_000_000
"""The most that one model, and all of them together, may take as `model.json`."""


@dataclass
class Calculator:
    models: list[dict[str, Any]] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    """The source of each model's function."""
    left_out: list[str] = field(default_factory=list)


def calculator(targets: list[TargetView]) -> Calculator:
    """Return the models that fit on the page. The recommended ones have first call on its room."""
    found = Calculator()
    offers = [(results, *offer) for results in targets for offer in _offers(results)]
    offers.sort(key=lambda offer: offer[1] != offer[0].about.recommended)
    room = MAX_PAGE_BYTES
    for results, name, refit, weight in offers:
        label = name + ", refitted on all rows" * refit
        if weight > min(room, MAX_MODEL_BYTES):
            found.left_out.append(f"{label} for {results.target}")
            continue
        room -= weight
        model = (
            results.run.model(results.target, name, final=True) if refit else results.fitted(name)
        )
        if (function := _javascript(model)) is None:
            found.left_out.append(f"{label} for {results.target}")
            continue
        found.functions.append(function)
        found.models.append(
            _about(model, label + " (recommended)" * (name == results.about.recommended))
        )
    return found


def _offers(results: TargetView) -> Iterator[tuple[str, bool, int]]:
    for name in results.models:
        folder = results.run.model_path(results.target, name)
        for refit, path in (
            (False, folder / "model.json"),
            (True, folder / "refit" / "model.json"),
        ):
            if path.is_file():
                yield name, refit, path.stat().st_size


def interval_data(model: FittedModel) -> dict[str, Any] | None:
    """Return what `bounds` in interval.js takes."""
    if (interval := model.interval) is None:
        return None
    return asdict(interval) | {"normalMultiple": normal_multiple(interval.level)}


def _javascript(model: FittedModel) -> str | None:
    """Return the model's function, with `spread` as its property if the interval needs that."""
    function = model.predictor.to_javascript()
    if function is None or not (model.interval and model.interval.uses_spread):
        return function
    spread = model.predictor.spread_to_javascript()
    return spread and f"Object.assign({function}, {{ spread: {spread} }})"


def domain_data(model: FittedModel) -> dict[str, Any]:
    """Return what `judge` in domain.js takes. Inputs are lists, since a name may be any text."""
    domain, mixes = model.domain, model.domain.mixes
    stored = mixes.to_data()["columns"]
    return {
        "inputs": [
            {
                "name": column.name,
                "limits": None if column.levels else domain.limits_of(column),
                "pooled": column.pooled,
                "required": column.fill is None,
                "reason": outside_reason(column),
                "span": mixes.spans.get(column.name),
                "tested": stored.get(column.name, []),
                "usual": fill_value(mixes.columns[column.name]) if len(mixes) else None,
            }
            for column in model.inputs
        ],
        "relations": [
            asdict(relation) | {"weights": [*relation.weights.items()], "reason": relation.reason}
            for relation in domain.relations
        ],
        "rows": mixes.rows.tolist(),
        "measured": mixes.measured.tolist(),
        "radius": domain.radius,
        "sameMix": SAME_MIX,
        "far": FAR,
    }


def _about(model: FittedModel, label: str) -> dict[str, Any]:
    return {
        "target": model.target,
        "label": label,
        "unit": model.unit or "",
        "interval": interval_data(model),
        "domain": domain_data(model),
        "inputs": [
            asdict(column)
            | {"label": with_unit(column.name, column.unit), "range": valid_range(column)}
            for column in model.inputs
        ],
    }

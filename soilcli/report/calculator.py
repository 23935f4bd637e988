"""The calculator: stored models as JavaScript, in the report and alone as `calculator.html`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from soilcli.models.domain import FAR, SAME_MIX, outside_reason, together_reason
from soilcli.models.fitted import FittedModel
from soilcli.models.interval import normal_multiple
from soilcli.render.words import quantity, with_unit
from soilcli.report import findings
from soilcli.report.html import rendered, write_html
from soilcli.report.soils import soil_properties
from soilcli.report.view import TargetView
from soilcli.tabular.gaps import fill_value, is_missing

MAX_MODEL_BYTES = 1_000_000
MAX_PAGE_BYTES = 4_000_000
"""The most that one model, and all of them together, may take as `model.json`."""


@dataclass
class Calculator:
    models: list[dict[str, Any]] = field(default_factory=list)
    tables: list[dict[str, Any]] = field(default_factory=list)
    """What models of the same rows share: the tested mixes, the soils and the first values."""
    functions: list[str] = field(default_factory=list)
    """The source of each model's function."""
    left_out: list[str] = field(default_factory=list)

    @property
    def limits(self) -> str:
        return f"{MAX_MODEL_BYTES / 1e6:g} MB each and {MAX_PAGE_BYTES / 1e6:g} MB together"

    @property
    def script(self) -> str:
        return rendered("calculator.js", functions=self.functions)


def write_calculator(targets: list[TargetView]) -> None:
    """Write the calculator alone, with one model for each target."""
    run, found = targets[0].run, calculator(targets, first_only=True)
    style = rendered("base.css")
    write_html(run.path / "calculator.html", style, found.script, run=run, calculator=found)


def calculator(targets: list[TargetView], first_only: bool = False) -> Calculator:
    """Return the models that fit on a page. They claim its room in the order of their ranks."""
    found, room = Calculator(), MAX_PAGE_BYTES
    offers = [(*offer, results) for results in targets for offer in _offers(results)]
    tables: dict[tuple[str, bool], int] = {}
    taken: dict[str, str] = {}
    for _, name, refit, weight, results in sorted(offers, key=lambda offer: offer[0]):
        target, label = results.target, name + ", refitted on all rows" * refit
        if first_only and taken.get(target, name) != name:
            continue
        model = None
        if weight <= min(room, MAX_MODEL_BYTES):
            model = results.run.model(target, name, final=True) if refit else results.fitted(name)
        if model is None or (function := _javascript(model)) is None:
            found.left_out.append(f"{label} for {target}")
            continue
        room, taken[target] = room - weight, name
        if (target, refit) not in tables:
            tables[target, refit] = len(found.tables)
            found.tables.append(_table(results, model))
        found.functions.append(function)
        found.models.append(_about(results, model, label) | {"table": tables[target, refit]})
    return found


def _offers(results: TargetView) -> Iterator[tuple[int, str, bool, int]]:
    """Yield the rank, the name, whether it is a refit, and the size in bytes of each model."""
    for name in results.models:
        folder = results.run.model_path(results.target, name)
        for refit, place in ((False, folder), (True, folder / "refit")):
            if (path := place / "model.json").is_file():
                yield results.first("ranking", model=name)["rank"], name, refit, path.stat().st_size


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
        "neverTogether": [[*pair, together_reason(pair)] for pair in domain.never_together],
        "radius": domain.radius,
        "sameMix": SAME_MIX,
        "far": FAR,
    }


def _table(results: TargetView, model: FittedModel) -> dict[str, Any]:
    mixes, rows = model.domain.mixes, results.rows
    inputs = pd.DataFrame(mixes.columns, index=mixes.rows)  # Unlike `rows`, these keep their gaps.
    soils = [
        (column.name, soil_properties(inputs.drop(columns=column.name), inputs[column.name]))
        for column in model.inputs
        if column.levels
    ]
    if model.group is not None and rows.groups is not None:
        labels = pd.Series(rows.groups, rows.frame.index)
        soils.append((model.group, soil_properties(inputs, labels[rows.is_train])))
    return {"domain": domain_data(model), "start": _central_mix(model), "soils": soils}


def _central_mix(model: FittedModel) -> int:
    """Return the position of the tested mix that is nearest to the mean, and if possible whole."""
    mixes = model.domain.mixes
    faults = sum(
        is_missing(mixes.columns[column.name]) | np.isin(mixes.columns[column.name], column.pooled)
        for column in model.inputs
    )
    best = np.flatnonzero(faults == np.min(faults))
    centre = {column.name: np.array([column.typical]) for column in model.inputs}
    return int(best[mixes.take(best).nearest(centre)[0][0]])


def _about(results: TargetView, model: FittedModel, label: str) -> dict[str, Any]:
    recommended = results.usable and model.name == results.about.recommended
    verdict = findings.verdict_on(results, model.name)
    if recommended and verdict.tone == "rough":  # Its next step is for the table's owner.
        verdict = replace(verdict, next_step="Confirm every value by test.")
    error = quantity(results.error_of(model.name), results.unit)
    used = model.predictor.columns
    return {
        "target": model.target,
        "targetLabel": results.label(model.target),
        "label": label + " (recommended)" * recommended,
        "unit": model.unit or "",
        "verdict": asdict(verdict) | {"tone": verdict.tone},
        "error": f"The model is {model.name}. Expect an RMSE of {error} on {results.tested_on()}.",
        "interval": interval_data(model),
        "group": model.group,
        "along": _first_along(results, model),
        "inputs": [
            asdict(column)
            | {
                "label": with_unit(column.name, column.unit),
                "range": findings.valid_range(column),
                "used": column.name in used,
            }
            for column in model.inputs
        ],
    }


def _first_along(results: TargetView, model: FittedModel) -> str:
    """Return the input of the first curve: the dose, or else the one that matters most."""
    ranked = results.table("sensitivity", model=model.name).dropna(subset="rank")
    names = [*ranked.sort_values("rank")["input"], *model.box]
    start = model.domain.mixes.mix(_central_mix(model))
    names.sort(key=lambda name: start.get(name) == 0)  # The first mix has none of this additive.
    names.insert(0, results.run.config.get("dose"))
    usable = (name for name in names if name in model.box and name in model.predictor.columns)
    return next(usable, model.inputs[0].name)

"""A design's tables, for the terminal and the design note."""

from collections.abc import Iterator

from soilcli.design.basis import Basis
from soilcli.design.cheapest import Design
from soilcli.design.described import Mix, row_name
from soilcli.design.requirements import percent_chance
from soilcli.phrases import counted
from soilcli.render.table import ShownTable
from soilcli.render.words import number, plain, with_unit

_SOURCES = {
    "minimised": "minimised",
    "varied": "varied",
    "fixed": "fixed",
    "held": "not fixed: held at a usual tested value",
    "follows": "moves with the dose, as in the tested rows",
    "derived": "follows from the other inputs",
}


def design_tables(design: Design) -> Iterator[ShownTable]:
    if len(design.front) > 1:
        yield front_table(design)
    if mix := design.shown:
        yield _mix_table(design, mix)
        yield _requirements_table(design.basis, mix)


def verdicts(basis: Basis) -> list[str]:
    return [
        f"The run's verdict on {c.model.target}. {c.verdict}" for c in basis.choices if c.verdict
    ]


def front_table(design: Design) -> ShownTable:
    basis = design.basis
    moving = [
        name
        for name, source in design.sources.items()
        if source not in ("fixed", "held", "follows") and name not in design.front[0].costs
    ]
    inputs = [with_unit(name, basis.inputs[name].unit) for name in moving]
    costs = [cost_label(basis, number) for number in range(len(basis.costs))]
    targets = {r.target: at for at, r in reversed(list(enumerate(basis.requirements)))}
    predicted = [f"Predicted {model.target}" for model in basis.models]
    rows = [
        [
            position,
            *mix.costs.values(),
            *(mix.inputs[name] for name in moving),
            *(mix.predictions[targets[model.target]].predicted for model in basis.models),
            percent_chance(mix.chance),
        ]
        for position, mix in enumerate(design.front, 1)
    ]
    header = ["Mix", *costs, *inputs, *predicted, "Chance"]
    return ShownTable("The best compromises", header, rows, given=tuple(inputs))


def cost_label(basis: Basis, number: int) -> str:
    cost = basis.costs[number]
    return with_unit(cost.name, cost.dose.unit if cost.dose else None)


def _mix_table(design: Design, mix: Mix) -> ShownTable:
    basis, tested = design.basis, design.cheapest_tested
    rows = [
        [
            with_unit(name, column.unit),
            _text(mix.inputs[name]),
            tested and _text(tested.inputs.get(name)),
            _SOURCES[design.sources[name]],
        ]
        for name, column in basis.inputs.items()
    ]
    for cost in (cost for cost in basis.costs if not cost.dose):
        values = plain(mix.costs[cost.name]), tested and plain(tested.costs[cost.name])
        rows.append([cost.name, *values, ""])
    for model in basis.models if tested else ():
        assert tested is not None
        label = f"Measured {with_unit(model.target, model.unit)}"
        specimens = f"mean of {counted(tested.specimens, 'row')}" if tested.specimens > 1 else ""
        rows.append([label, "", plain(tested.measured[model.target], 4), specimens])
    heading = "Mix 1" if len(design.front) > 1 else "Proposed" if design.proposal else "Nearest"
    beside = f"Cheapest tested that passed ({row_name(tested.row)})" if tested else ""
    table = ShownTable("The mix", ["Input", heading, beside, "How it is set"], rows)
    table.notes += [f"{c.name} = {c.formula_text}." for c in basis.costs if not c.dose]
    table.notes += [f"{name} = {label}." for name, label in basis.group.items()]
    return table.without_empty_columns()


def _requirements_table(basis: Basis, mix: Mix) -> ShownTable:
    rows = []
    for requirement, found in zip(basis.requirements, mix.predictions, strict=True):
        model, interval = requirement.model, None
        if model.interval:
            level = plain(100 * model.interval.level)
            interval = f"{number(found.lower)} to {number(found.upper)} ({level} %)"
        limit = f"{with_unit(model.target, model.unit)} {requirement.limit}"
        rows.append([limit, found.predicted, interval, percent_chance(found.chance), model.name])
    notes = [
        f"The nearest tested mix is {row_name(mix.nearest_row)}, which measured "
        f"{mix.predictions[0].target} = {plain(mix.nearest_measured, 4)}."
    ]
    if mix.chance is not None:
        chance = percent_chance(mix.chance)
        notes.insert(0, f"The chance that a specimen meets every requirement is {chance}.")
    header = ["Requirement", "Predicted", "Interval", "Chance", "Model"]
    return ShownTable("The predictions", header, rows, notes=notes).without_empty_columns()


def _text(value: float | str | None) -> str | None:
    return plain(value) if isinstance(value, float) else value

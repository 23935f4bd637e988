"""A design's outcome in words."""

from collections.abc import Iterable, Iterator

import numpy as np

from soilcli.design.basis import Basis
from soilcli.design.described import Mix, TestedMix
from soilcli.design.requirements import Outcome, Requirement
from soilcli.design.sections import CrossSection
from soilcli.design.space import Space
from soilcli.design.tested import one_mix
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel
from soilcli.models.predictor import Columns
from soilcli.phrases import listed
from soilcli.tabular.names import holds_unit


def refusal(
    space: Space, poles: Iterable[tuple[FittedModel, Pole | None]], has_mixes: bool
) -> str | None:
    """Return why no dose can be given, whatever the requirement, or nothing if one can."""
    varied = listed(space.axes) or "the mix"
    for choice in space.basis.choices:
        if choice.objection:
            return (
                f"No dose is proposed: do not design with the model {choice.model.name!r} of "
                f"{choice.model.target}. {choice.objection} Choose another model with --model, "
                "or test more mixes."
            )
    for model, pole in poles:
        if pole:
            return (
                f"No dose is proposed: the model {model.name!r} runs across a pole along {varied}. "
                f"{pole.message} Choose another model with --model."
            )
    if not has_mixes:
        return (
            f"No dose is proposed: at every value of {varied}, the mix would be unlike any tested "
            "row. Fix or narrow fewer inputs, or give values that were tested together."
        )
    return None


def success(space: Space, mix: Mix, front: list[Mix]) -> str:
    basis, (first, *others) = space.basis, space.basis.costs
    goal = f"gives {listed(basis.requirements)} on {_grounds(basis)}"
    if len(front) > 1:
        spans = (
            f"{name} from {amount(mix.costs[name])} to {amount(front[-1].costs[name])}"
            for name in mix.costs
        )
        return f"These {len(front)} best compromises take {listed(spans)}. Each {goal}."
    if first.dose and not others:
        kind = "least tested dose" if first.name in space.stepped else "least"
        return f"{_values(space, mix.inputs, [first.name])} is the {kind} that {goal}."
    costs = listed(f"{name} = {amount(value)}" for name, value in mix.costs.items())
    both = " It is the least in both, so there is no compromise to make." * bool(others)
    return f"The cheapest mix that {goal} has {_values(space, mix.inputs)}, at {costs}.{both}"


def shortfall(space: Space, best: Columns) -> str:
    basis = space.basis
    pairs = zip(basis.requirements, basis.outcomes(best), strict=True)
    missed = [(r, outcome.deciding[0]) for r, outcome in pairs if r.margin(outcome.deciding)[0] < 0]
    where, goal = _values(space, one_mix(best, 0)), listed(basis.requirements)
    if len(basis.requirements) == 1:
        requirement, value = missed[0]
        return (
            f"{goal} cannot be reached within the tested range: {_grounds(basis)} is at "
            f"{'most' if requirement.sign > 0 else 'least'} "
            f"{amount(value, requirement.model.unit, 5)}, at {where}."
        )
    values = listed(f"{r.quantity} = {amount(value, r.model.unit, 5)}" for r, value in missed)
    return (
        f"{goal} cannot be reached together within the tested range. The nearest mix has {where}, "
        f"and gives {values} on {_grounds(basis)}."
    )


def notes(
    space: Space, best: Columns, mix: Mix, sections: list[CrossSection], tested: TestedMix | None
) -> list[str]:
    basis, outcomes = space.basis, space.basis.outcomes(best)
    pairs = list(zip(basis.requirements, outcomes, strict=True))
    reached = all(r.margin(outcome.deciding)[0] >= 0 for r, outcome in pairs)
    found = [*_on_steps(space, best, pairs)]
    if len(sections) == 1:
        found += _on_one_dose(space, sections[0])
    held = [name for name, source in space.sources.items() if source == "held"]
    if not reached and held:
        found.append(f"Other values of {', '.join(held)} may reach it: use --fix or --range.")
    if reached:
        found += (text for pair in pairs for text in _on_disagreement(basis, *pair))
        found += _on_tested(space, mix, tested, held)
        if basis.request.bound == "predicted":
            found.append("There is no margin: about half of the specimens will fall short.")
    found += (remark for choice in basis.choices for remark in choice.remarks)
    if (group := basis.models[0].group) and group not in basis.inputs and not basis.is_own.any():
        found.append(
            f"The interval is that for a new {group}. For a narrower one, name a tested {group} "
            "with --fix, or give tests of your own with --known."
        )
    return list(dict.fromkeys(found))


def amount(value: float | str, unit: str | None = None, digits: int = 6) -> str:
    if isinstance(value, str):
        return value
    text = np.format_float_positional(value, digits, fractional=False, trim="-")
    return f"{text} {unit or ''}".rstrip()


def _unit(space: Space, name: str) -> str | None:
    unit = space.basis.inputs[name].unit
    return None if unit and holds_unit(name, unit) else unit


def _grounds(basis: Basis) -> str:
    if basis.request.bound == "predicted":
        return "the prediction"
    if len(signs := {requirement.sign for requirement in basis.requirements}) > 1:
        return "the prediction bounds"
    return f"the {'lower' if signs == {1} else 'upper'} prediction bound"


def _values(space: Space, inputs: dict[str, float | str], names: Iterable[str] = ()) -> str:
    varied = [name for name, source in space.sources.items() if source in ("minimised", "varied")]
    return listed(
        f"{name} = {amount(inputs[name], _unit(space, name), 8)}"
        for name in names or varied or inputs
    )


def _on_steps(
    space: Space, best: Columns, pairs: list[tuple[Requirement, Outcome]]
) -> Iterator[str]:
    if space.stepped:
        yield (
            f"The model's prediction jumps between the tested values of {listed(space.stepped)}, "
            "so only those were tried. For a dose between them, choose a smooth model with --model."
        )
    for requirement, outcome in pairs:
        judged = one_mix(outcome.judged, 0)
        if moved := [name for name, value in one_mix(best, 0).items() if judged[name] != value]:
            values = listed(f"{name} = {judged[name]:.5g}" for name in moved)
            yield (
                f"The mix lies between tested values, where the model jumps. To be safe, its "
                f"{requirement.target} is predicted at the worse tested neighbour: {values}."
            )


def _on_one_dose(space: Space, section: CrossSection) -> Iterator[str]:
    name, at = section.input, np.flatnonzero(section.allowed)
    unit = _unit(space, name)
    if len(at) < len(section.allowed):
        first, last = (amount(section.values[end], unit) for end in at[[0, -1]])
        gaps = " (with gaps)" * bool(np.diff(at).max(initial=1) > 1)
        yield (
            f"Only {name} from {first} to {last}{gaps} was searched: elsewhere the mix would be "
            "unlike any tested row."
        )
    passes = section.passes[at]
    falls = np.maximum.accumulate(passes) & ~passes
    if falls.any() and space.basis.costs[0].dose:
        value = amount(section.values[at[falls.argmax()]], unit)
        yield f"More is not always better: at {name} = {value} it falls short again."


def _on_disagreement(basis: Basis, requirement: Requirement, outcome: Outcome) -> Iterator[str]:
    """Name each other good model that predicts outside the interval, or a failure."""
    model, apart = requirement.model, []
    for rival in next(choice.rivals for choice in basis.choices if choice.model is model):
        value = rival.predicted(outcome.judged)
        fails = basis.request.bound == "lower" and requirement.margin(value)[0] < 0
        if fails or value[0] < outcome.lower[0] or value[0] > outcome.upper[0]:
            apart.append(f"{rival.name} {amount(value[0], model.unit, 4)}")
    if apart:
        predicted_text = amount(outcome.predicted[0], model.unit, 4)
        yield (
            f"The good models disagree on {requirement.quantity} at this mix: {model.name} "
            f"predicts {predicted_text}, but {listed(apart)}. Test the mix before you rely on it."
        )


def _on_tested(space: Space, mix: Mix, tested: TestedMix | None, held: list[str]) -> Iterator[str]:
    if tested is None:
        yield "No tested mix under these conditions met the requirements."
        return
    name = space.basis.costs[0].name
    if tested.costs[name] < mix.costs[name]:
        other = [key for key in held if tested.inputs.get(key) != mix.inputs[key]]
        yield "A cheaper mix passed its test. " + (
            f"It has another {listed(other, 4)}: use --fix or --range to design with that."
            if other
            else "The model does not show that it would pass again with this confidence."
        )

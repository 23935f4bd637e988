"""Why tests are suggested, in words."""

from soilcli.design.answer import amount
from soilcli.design.basis import Basis
from soilcli.design.described import TestedMix, row_name
from soilcli.design.requirements import percent_chance
from soilcli.design.space import Space
from soilcli.design.tested import one_mix
from soilcli.models.predictor import Columns
from soilcli.phrases import counted, listed


def purpose(basis: Basis, count: int, saving: int, passed: list[TestedMix]) -> str:
    tests, goal = counted(count, "test"), listed(basis.requirements)
    if not basis.requirements:
        return f"{tests}, chosen to reduce the error in {basis.models[0].target} most."
    if not passed:
        return f"{tests}, chosen to find a cheap mix with {goal}. No comparable tested mix has it."
    best = passed[0]
    costs = listed(f"{name} = {amount(value)}" for name, value in best.costs.items())
    cheapest = f"The cheapest tested mix that passed is {row_name(best.row)}, at {costs}."
    if not saving:
        return f"{tests}, chosen to reduce the error, since no untested mix is cheaper. {cheapest}"
    return f"{tests}, chosen to find a cheaper mix with {goal}. {cheapest}"


def for_saving(
    basis: Basis, mix: Columns, costs: dict[str, float], chance: float, passed: list[TestedMix]
) -> str:
    parts = []
    for name, value in costs.items():
        least = min((tested.costs[name] for tested in passed), default=0.0)
        less = f", {100 * (1 - value / least):.2g} % below the best so far" if least > 0 else ""
        parts.append(f"{name} = {amount(value)}{less * (0 <= value < least)}")
    kind = "Likely to pass" if chance >= 0.7 else "May pass" if chance >= 0.3 else "A long shot"
    odds = percent_chance(chance) if chance >= 0.01 else "below 1 %"
    outside = basis.models[0].judge(mix).reason[0]
    untried = f" It extends the tested range: {outside}." if outside else ""
    return f"{kind} (chance {odds}), at {' and '.join(parts)}.{untried}"


def for_error(basis: Basis, mix: Columns) -> str:
    model = basis.models[0]
    forecast, tested = model.forecast(basis.with_group(mix)), model.domain.mixes
    doubt = "Reduces the error."
    if model.interval:
        lower, upper = (amount(end[0], None, 4) for end in forecast.bounds())
        doubt = f"Reduces the error where {model.target} may be {lower} to {upper}."
    at, values = int(forecast.check.nearest[0]), one_mix(mix, 0)
    nearest = tested.mix(at)

    def apart(name: str) -> float:
        if isinstance(value := nearest[name], str):
            return value != values[name]
        return abs(value - float(values[name])) / tested.spans.get(name, 1.0)

    if not apart(name := max(nearest, key=apart)):
        return f"{doubt} It is the mix of {row_name(int(tested.rows[at]))}."
    return (
        f"{doubt} The nearest tested mix, {row_name(int(tested.rows[at]))}, has "
        f"{name} = {amount(nearest[name])}."
    )


def notes(space: Space | None, basis: Basis, found: int, count: int) -> list[str]:
    """`space` is absent if the tests come from a list of candidates."""
    texts = [remark for choice in basis.choices for remark in choice.remarks]
    if found < count:
        texts.append(f"Only {found} of the {count} were found: no other mix is new and allowed.")
    if space and (held := [name for name, source in space.sources.items() if source == "held"]):
        texts.append(f"Held at one value: {listed(held)}. Use --fix or --range to change that.")
    if space and (moving := [name for name, how in space.sources.items() if how == "follows"]):
        texts.append(
            f"Estimated from the dose, as in the tested rows: {listed(moving)}. Replace these "
            "values with the measured ones."
        )
    texts += (
        f"The model {choice.model.name!r} of {choice.model.target} is not fit to design with, so "
        f"its figures here are rough. {choice.objection}"
        for choice in basis.choices
        if choice.objection
    )
    return texts

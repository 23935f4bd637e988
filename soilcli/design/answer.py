"""A design's outcome in words."""

import numpy as np
import pandas as pd

from soilcli.design.request import Bound
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel, Input
from soilcli.phrases import listed


def refusal(
    model: FittedModel, dose: Input, objection: str | None, pole: Pole | None, has_mixes: bool
) -> str | None:
    """Return why no dose can be given, whatever the strength, or nothing if one can."""
    if objection:
        return (
            f"No dose is proposed: do not design with the model {model.name!r}. {objection} "
            "Choose another model with --model, or test more mixes."
        )
    if pole:
        return (
            f"No dose is proposed: the model {model.name!r} runs across a pole as {dose.name} "
            f"rises. {pole.message} Choose another model with --model."
        )
    if not has_mixes:
        return (
            f"No dose is proposed: at every {dose.name}, the mix would be unlike any tested row. "
            "Fix fewer inputs, or give values that were tested together."
        )
    return None


def answer(
    model: FittedModel,
    dose: Input,
    at_least: float,
    bound: Bound,
    strength: pd.Series,
    stepped: bool,
) -> str:
    """Return the least dose, or the highest strength. `strength` is indexed by the dose."""
    goal = f"{model.target} of at least {_amount(at_least, model.unit)}"
    basis = "the lower prediction bound" if bound == "lower" else "the prediction"
    if strength.max() < at_least:
        return (
            f"{goal} cannot be reached within the tested range: {basis} is at most "
            f"{_amount(strength.max(), model.unit, 5)}, at {dose.name} = "
            f"{_amount(strength.idxmax(), dose.unit)}."
        )
    least = _amount((strength >= at_least).idxmax(), dose.unit)
    kind = "least tested dose" if stepped else "least"
    return f"{dose.name} = {least} is the {kind} that gives {goal} on {basis}."


def step_remarks(dose: Input, stepped: bool, mix: pd.Series, weakest: pd.Series) -> list[str]:
    """Explain a stepped model's answer. The strength of `mix` was predicted at `weakest`."""
    notes = []
    if stepped:
        notes.append(
            f"The model's prediction jumps between the tested values of {dose.name}, so only "
            "those were tried. For a dose between them, choose a smooth equation with --model."
        )
    if moved := [name for name in mix.index if mix[name] != weakest[name]]:
        values = listed([f"{name} = {weakest[name]:.5g}" for name in moved])
        notes.append(
            "The mix lies between tested values, where the model jumps. To be safe, its strength "
            f"is predicted at the weaker tested neighbour: {values}."
        )
    return notes


def remarks(
    curve: pd.DataFrame, dose: Input, at_least: float, bound: Bound, sources: dict[str, str]
) -> list[str]:
    """Return notes on the doses that were left out, a strength that falls, and the margin."""
    notes = []
    allowed = curve[curve["tested"]]
    if len(allowed) < len(curve):
        first, last = (_amount(allowed["dose"].iloc[i], dose.unit) for i in (0, -1))
        gaps = " (with gaps)" * bool(np.diff(allowed.index).max(initial=1) > 1)
        notes.append(
            f"Only {dose.name} from {first} to {last}{gaps} was searched: elsewhere the mix would "
            "be unlike any tested row."
        )
    reaches = allowed[bound] >= at_least
    if (falls := reaches.cummax() & ~reaches).any():
        falling_dose = _amount(allowed["dose"][falls.idxmax()], dose.unit)
        notes.append(
            f"More is not always better: at {dose.name} = {falling_dose} it falls short again."
        )
    if not reaches.any() and (held := [name for name in sources if sources[name] == "held"]):
        notes.append(f"Other values of {', '.join(held)} may reach it: set them with --fix.")
    if bound == "predicted" and reaches.any():
        notes.append("There is no margin: about half of the specimens will fall short.")
    return notes


def _amount(value: float, unit: str | None, digits: int = 8) -> str:
    return f"{value:.{digits}g} {unit or ''}".rstrip()

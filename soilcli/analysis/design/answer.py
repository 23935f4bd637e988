"""A design's outcome in words."""

import numpy as np
import pandas as pd

from soilcli.analysis.design.request import Bound
from soilcli.expression.poles import Pole
from soilcli.folder.model import FittedModel, Input


def answer(
    model: FittedModel,
    dose: Input,
    at_least: float,
    bound: Bound,
    strength: pd.Series,
    pole: Pole | None,
) -> str:
    """`strength` is indexed by the doses that may be proposed."""
    goal = f"{model.target} of at least {_amount(at_least, model.unit)}"
    basis = "the lower prediction bound" if bound == "lower" else "the prediction"
    if pole:
        return (
            f"No dose is proposed: the model {model.name!r} runs across a pole as {dose.name} "
            f"rises. {pole.message} Choose another model with --model."
        )
    if strength.empty:
        return (
            f"No dose is proposed: at every {dose.name}, the mix would be unlike any tested row. "
            "Fix fewer inputs, or give values that were tested together."
        )
    if strength.max() < at_least:
        return (
            f"{goal} cannot be reached within the tested range: {basis} is at most "
            f"{_amount(strength.max(), model.unit, 5)}, at {dose.name} = "
            f"{_amount(strength.idxmax(), dose.unit)}."
        )
    least = _amount((strength >= at_least).idxmax(), dose.unit)
    return f"{dose.name} = {least} is the least that gives {goal} on {basis}."


def remarks(
    curve: pd.DataFrame, dose: Input, at_least: float, bound: Bound, sources: dict[str, str]
) -> list[str]:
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
        again = _amount(allowed["dose"][falls.idxmax()], dose.unit)
        notes.append(f"More is not always better: at {dose.name} = {again} it falls short again.")
    if not reaches.any() and (held := [name for name in sources if sources[name] == "held"]):
        notes.append(f"Other values of {', '.join(held)} may reach it: set them with --fix.")
    if bound == "predicted" and reaches.any():
        notes.append("There is no margin: about half of the specimens will fall short.")
    return notes


def _amount(value: float, unit: str | None, digits: int = 8) -> str:
    return f"{value:.{digits}g} {unit or ''}".rstrip()

"""The least dose at which a model reaches a strength, among mixes like the tested ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from soilcli.analysis.curves import poles_within
from soilcli.analysis.mixes import likeness, mixes_along
from soilcli.errors import InputError, suggest
from soilcli.expression.poles import Pole
from soilcli.folder.model import FittedModel, Input

Bound = Literal["lower", "predicted"]


@dataclass(frozen=True)
class Mix:
    inputs: dict[str, float | str]
    predicted: float
    lower: float | None
    upper: float | None
    nearest_row: int
    nearest_measured: float


@dataclass(frozen=True)
class Design:
    model: FittedModel
    at_least: float
    minimise: str
    bound: Bound
    message: str
    """The answer, or why there is none."""
    notes: list[str]
    proposal: Mix | None
    strongest: Mix | None
    """The best that can be had, given only when the strength cannot be reached."""
    sources: dict[str, str]
    """How each input was set: minimised, fixed, held, follows or derived."""
    curve: pd.DataFrame
    """`dose`, `predicted`, `lower`, `upper`, `tested` (is it like a tested mix?), `nearest`."""
    measured: pd.DataFrame
    """`dose` and `measured` of the tested rows that are nearest to the curve's mixes."""


def least_dose(
    model: FittedModel,
    rows: pd.DataFrame,
    at_least: float,
    minimise: str,
    fixed: Mapping[str, float | str] | None = None,
    bound: Bound = "lower",
) -> Design:
    """Search the range of `minimise`. `rows` are the model's training rows, with the target."""
    dose = _checked_request(model, at_least, minimise, fixed or {}, bound)
    given = {name: _checked_value(_input(model, name), v) for name, v in (fixed or {}).items()}
    texts, rows = _rows_of_levels(model, rows.dropna(), given)
    tested, doses = rows[list(model.box)], _doses(*model.box[minimise])
    numbers = {name: value for name, value in given.items() if not isinstance(value, str)}
    mixes, sources = mixes_along(doses, minimise, numbers, tested)
    sources |= {name: "fixed" if name in given else "held" for name in texts}
    like, nearest = likeness(mixes, tested)
    like &= (tested[minimise].min() <= doses) & (doses <= tested[minimise].max())
    pole = _pole_on(model, mixes[like], texts)
    for name, text in texts.items():
        mixes[name] = text
    result = model.predict({name: mixes[name].to_numpy() for name in mixes.columns})
    curve = pd.DataFrame({"dose": doses, **result, "tested": like, "nearest": nearest})
    strength = curve[bound][like & np.isfinite(curve[bound])]
    reaching = strength.index[strength >= at_least]

    def mix(at: int) -> Mix:
        lower, upper = (
            float(result[end][at]) if model.interval else None for end in ("lower", "upper")
        )
        measured = float(rows[model.target][nearest[at]])
        predicted = float(result["predicted"][at])
        return Mix(mixes.loc[at].to_dict(), predicted, lower, upper, int(nearest[at]), measured)

    usable = pole is None and len(strength) > 0
    near = rows.loc[np.unique(nearest[like])]
    return Design(
        model,
        at_least,
        minimise,
        bound,
        _message(model, dose, at_least, bound, strength.set_axis(doses[strength.index]), pole),
        _notes(curve, dose, at_least, bound, sources) if usable else [],
        proposal=mix(reaching[0]) if usable and len(reaching) else None,
        strongest=mix(strength.idxmax()) if usable and not len(reaching) else None,
        sources=sources,
        curve=curve.drop(columns="in_range"),
        measured=pd.DataFrame({"dose": near[minimise], "measured": near[model.target]}),
    )


def _input(model: FittedModel, name: str) -> Input:
    inputs = {column.name: column for column in model.inputs}
    if name not in inputs:
        raise InputError(
            f"The model of {model.target} has no input {name!r}. {suggest(name, inputs)}"
        )
    return inputs[name]


def _checked_request(
    model: FittedModel, at_least: float, minimise: str, fixed: Mapping[str, object], bound: Bound
) -> Input:
    dose = _input(model, minimise)
    if not math.isfinite(at_least):
        raise InputError(f"--at-least must be a finite number, not {at_least}.")
    if dose.low == dose.high:
        reason = "is text" if dose.levels else "has one value in every training row"
        raise InputError(f"{minimise!r} {reason}, so it cannot be minimised. Name a dose.")
    if minimise in fixed:
        raise InputError(f"{minimise!r} cannot be both minimised and fixed. Leave it out of --fix.")
    if bound == "lower" and model.interval is None:
        raise InputError(
            f"The model {model.name!r} has no prediction interval, and so no lower bound. Choose a "
            "validated model with --model, or design without a margin by --bound predicted."
        )
    return dose


def _checked_value(column: Input, value: float | str) -> float | str:
    place = f"--fix {column.name}={value}"
    if column.low is None or column.high is None:
        if value not in (levels := column.levels or []):
            raise InputError(f"{place}: no row has that {column.name}. {suggest(value, levels)}")
        if value in column.pooled:
            raise InputError(f"{place}: too few training rows have it for the model to know it.")
        return value
    try:
        number = float(value)
    except ValueError:
        raise InputError(f"{place}: that is not a number. Use a point for decimals.") from None
    if not column.low <= number <= column.high:
        raise InputError(f"{place}: keep to the tested range, {column.low:g} to {column.high:g}.")
    return number


def _rows_of_levels(
    model: FittedModel, rows: pd.DataFrame, given: Mapping[str, float | str]
) -> tuple[dict[str, str], pd.DataFrame]:
    """Return each text input's level, the commonest if it is not given, and the rows of those."""
    names = [column.name for column in model.inputs if column.levels is not None]
    texts = {}
    for name in sorted(names, key=lambda name: name not in given):
        texts[name] = str(given.get(name) or rows[name].mode()[0])
        rows = rows[rows[name] == texts[name]]
        if rows.empty:
            both = " with ".join(f"{name} = {text}" for name, text in texts.items())
            raise InputError(f"No training row has {both}. Fix a combination that was tested.")
    return texts, rows


def _doses(low: float, high: float) -> np.ndarray:
    """Return the ends of the range and 200 to 2,000 round values between them."""
    decimals = -math.floor(math.log10((high - low) / 200))
    steps = np.arange(math.ceil(low * 10.0**decimals), high * 10.0**decimals)
    return np.unique(
        [low, *np.clip([float(f"{s:.0f}e{-decimals}") for s in steps], low, high), high]
    )


def _pole_on(model: FittedModel, mixes: pd.DataFrame, texts: dict[str, str]) -> Pole | None:
    """Return a pole between two neighbouring mixes, by halving the stretch that may have one."""
    if mixes.empty:
        return None
    box = {name: (mixes[name].min(), mixes[name].max()) for name in mixes.columns}
    poles = [pole for pole in poles_within(model, box, texts) if pole.certain]
    if not poles or len(mixes) <= 2:
        return next(iter(poles), None)
    middle = len(mixes) // 2
    return _pole_on(model, mixes[: middle + 1], texts) or _pole_on(model, mixes[middle:], texts)


def _message(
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


def _notes(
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

"""The least dose at which a model reaches a strength, among mixes like the tested ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilcli.analysis.curves import poles_within
from soilcli.analysis.design.answer import answer, remarks
from soilcli.analysis.design.mixes import likeness, mixes_along
from soilcli.analysis.design.request import (
    Bound,
    checked_request,
    checked_value,
    input_named,
    rows_of_levels,
)
from soilcli.expression.poles import Pole
from soilcli.folder.model import FittedModel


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
    dose = checked_request(model, at_least, minimise, fixed or {}, bound)
    given = {name: checked_value(input_named(model, name), v) for name, v in (fixed or {}).items()}
    texts, rows = rows_of_levels(model, rows.dropna(), given)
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
        answer(model, dose, at_least, bound, strength.set_axis(doses[strength.index]), pole),
        remarks(curve, dose, at_least, bound, sources) if usable else [],
        proposal=mix(reaching[0]) if usable and len(reaching) else None,
        strongest=mix(strength.idxmax()) if usable and not len(reaching) else None,
        sources=sources,
        curve=curve.drop(columns="in_range"),
        measured=pd.DataFrame({"dose": near[minimise], "measured": near[model.target]}),
    )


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

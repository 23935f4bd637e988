"""The least dose at which a model reaches a strength, among mixes like the tested ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from soilcli.design.answer import answer, refusal, remarks, step_remarks
from soilcli.design.mixes import mixes_along, nearest_rows
from soilcli.design.request import (
    Bound,
    checked_request,
    checked_value,
    input_named,
    rows_of_levels,
)
from soilcli.design.steps import stepped_inputs, weakest_neighbours
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel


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
    stepped: bool
    """Whether the model jumps along the dose, so that only tested doses were tried."""
    message: str
    """The answer, or why there is none."""
    notes: list[str]
    proposal: Mix | None
    strongest: Mix | None
    """The mix of highest strength. It is given only when the goal cannot be reached."""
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
    objection: str | None = None,
) -> Design:
    """Search the range of `minimise`. `rows` are the model's training rows, with the target.

    `objection` says why the model must not be used for design. No dose is then proposed.
    """
    dose = checked_request(model, at_least, minimise, fixed or {}, bound)
    given = {name: checked_value(input_named(model, name), v) for name, v in (fixed or {}).items()}
    texts, rows = rows_of_levels(model, rows.dropna(), given)
    tested, stepped = rows[list(model.box)], minimise in stepped_inputs(model)
    doses = _tested_doses(tested[minimise]) if stepped else _round_doses(*model.box[minimise])
    numbers = {name: value for name, value in given.items() if not isinstance(value, str)}
    mixes, sources = mixes_along(doses, minimise, numbers, tested)
    sources |= {name: "fixed" if name in given else "held" for name in texts}
    same = minimise if stepped else None
    like_tested, nearest = nearest_rows(mixes.assign(**texts), rows, model, same)
    like_tested &= (tested[minimise].min() <= doses) & (doses <= tested[minimise].max())
    pole = _pole_along(model, mixes[like_tested], texts)
    mixes = mixes.assign(**texts)
    weakest = weakest_neighbours(model, mixes, tested)
    result = model.predict({name: weakest[name].to_numpy() for name in weakest.columns})
    curve = pd.DataFrame({"dose": doses, **result, "tested": like_tested, "nearest": nearest})
    strength = curve[bound][like_tested & np.isfinite(curve[bound])]

    def mix(at: int) -> Mix:
        lower, upper = (
            float(result[end][at]) if model.interval else None for end in ("lower", "upper")
        )
        measured = float(rows[model.target][nearest[at]])
        predicted = float(result["predicted"][at])
        return Mix(mixes.loc[at].to_dict(), predicted, lower, upper, int(nearest[at]), measured)

    proposal = strongest = None
    notes = []
    message = refusal(model, dose, objection, pole, has_mixes=len(strength) > 0)
    if message is None:
        reaches = strength >= at_least
        best = int(reaches.idxmax() if reaches.any() else strength.idxmax())
        proposal, strongest = (mix(best), None) if reaches.any() else (None, mix(best))
        by_dose = strength.set_axis(doses[strength.index])
        message = answer(model, dose, at_least, bound, by_dose, stepped)
        notes = step_remarks(dose, stepped, mixes.iloc[best], weakest.iloc[best])
        notes += remarks(curve, dose, at_least, bound, sources)
    near = rows.loc[np.unique(nearest[like_tested])]
    return Design(
        model,
        at_least,
        minimise,
        bound,
        stepped,
        message,
        notes,
        proposal,
        strongest,
        sources=sources,
        curve=curve.drop(columns="in_range"),
        measured=pd.DataFrame({"dose": near[minimise], "measured": near[model.target]}),
    )


def _tested_doses(values: pd.Series) -> np.ndarray:
    """Return the distinct doses, or about 2,000 of them if there are more."""
    doses = np.unique(values)
    return np.unique([*doses[:: 1 + len(doses) // 2000], doses[-1]])


def _round_doses(low: float, high: float) -> np.ndarray:
    """Return the ends of the range and 200 to 2,000 round values between them."""
    decimals = -math.floor(math.log10((high - low) / 200))
    steps = np.arange(math.ceil(low * 10.0**decimals), high * 10.0**decimals)
    return np.unique(
        [low, *np.clip([float(f"{s:.0f}e{-decimals}") for s in steps], low, high), high]
    )


def _pole_along(model: FittedModel, mixes: pd.DataFrame, texts: dict[str, str]) -> Pole | None:
    """Return a pole that lies between two neighbouring mixes, if there is one.

    The box around all the mixes may hold a pole that they never pass, so it is halved repeatedly.
    """
    if mixes.empty:
        return None
    box = {name: (mixes[name].min(), mixes[name].max()) for name in mixes.columns}
    poles = [pole for pole in model.predictor.poles(box, texts) if pole.certain]
    if not poles or len(mixes) <= 2:
        return next(iter(poles), None)
    middle = len(mixes) // 2
    first, second = mixes[: middle + 1], mixes[middle:]
    return _pole_along(model, first, texts) or _pole_along(model, second, texts)

"""Chooses the inputs whose effects are shown, and works those effects out."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from soilcli.analysis.effects import LocalEffects
from soilcli.analysis.links import Links
from soilcli.analysis.sensitivity.importance import Importance, ModelAndRows
from soilcli.analysis.series import MixSeries
from soilcli.results.values import Effects
from soilcli.tabular.names import find_name
from soilcli.tabular.vocabulary import names_a_dose, names_an_age

_MAX_INPUTS = 12
_MAX_LINKED = 40
_CONTOURS_TRIED = 3
_MIN_IN_RANGE = 0.2  # Of a contour's grid.
_USUAL_AGES = {0, 1, 2, 3, 4, 5, 7, 14, 21, 28, 42, 56, 60, 63, 84, 90, 91, 112, 120, 180, 360, 365}


@dataclass(frozen=True)
class EffectsTask:
    logged: bool
    dose: str | None
    """The one that the config names."""
    groups: pd.Series | None


def find_effects(
    task: EffectsTask, subject: ModelAndRows, importances: Sequence[Importance]
) -> Effects:
    model, mixes = subject.model, subject.model.domain.mixes
    if subject.certain_poles or not mixes.spans:
        return Effects()
    sizes = {each.input: each.value for each in importances if each.value > 0}
    named = find_name(task.dose, list(mixes.spans)) if task.dose else None
    names = sorted(mixes.spans, key=lambda name: (name != named, -sizes.get(name, 0.0)))
    links = Links({name: c for name, c in mixes.columns.items() if name in names[:_MAX_LINKED]})
    names = [name for name in names if name in links.tested]
    units = {column.name: column.unit for column in model.inputs}
    age = _age([name for name in names if name != named], units, links.tested)
    others = [name for name in names if name != age]
    dose = next((name for name in others if name == named or names_a_dose(name)), None)
    dose = dose or (others[0] if age and others else None)
    names.sort(key=lambda name: name != dose)

    local = LocalEffects(model, subject.folds, links, task.logged)
    along = [effect for name in names[:_MAX_INPUTS] if (effect := local.along(name))]
    moved = {effect.input: effect.moved for effect in along}

    def independent(a: str, b: str) -> bool:
        return a not in moved.get(b, []) and b not in moved.get(a, [])

    series, curves = MixSeries(model, links, task.groups), None
    if dose:
        curves = series.dose_curves(dose, age if age and independent(dose, age) else None)
    # The dose curves already show the age, so it is the last choice.
    acting = [e.input for e in along if e.points["predicted"].std() > subject.rounding_noise]
    axes = sorted((n for n in acting if links.tested[n].nunique() > 2), key=lambda n: n == age)
    partners = [name for name in axes[1:] if independent(axes[0], name)][:_CONTOURS_TRIED]
    contours = (series.contour(axes[0], name) for name in partners)
    contour = next((c for c in contours if c.points["in_range"].mean() >= _MIN_IN_RANGE), None)
    return Effects(along, curves, contour)


def _age(names: list[str], units: dict[str, str | None], tested: pd.DataFrame) -> str | None:
    """Find the curing time by its name or unit, or else by the ages at which laboratories test."""
    by_name = (name for name in names if units[name] == "days" or names_an_age(name))
    levels = {name: set(tested[name].dropna()) for name in names if not names_a_dose(name)}
    by_values = (name for name in levels if {7, 28} <= levels[name] <= _USUAL_AGES)
    return next(by_name, None) or next(by_values, None)

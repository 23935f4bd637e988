"""The mixes that may be proposed: which inputs vary, and how the others are set."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from soilcli.analysis.dependence import Curve, Total, find_curve, find_totals
from soilcli.design.axes import axis, limits, on_steps
from soilcli.design.basis import Basis
from soilcli.design.steps import TestedLevels, stepped_inputs
from soilcli.design.tested import as_columns, take
from soilcli.errors import InputError
from soilcli.models.domain import FAR
from soilcli.models.predictor import Columns
from soilcli.phrases import listed

Source = Literal["minimised", "varied", "fixed", "held", "follows", "derived"]

_MAX_SETTINGS = 50


@dataclass(frozen=True)
class Setting:
    """One combination of the text inputs' levels, and what goes with it in its tested rows."""

    values: dict[str, float | str]
    """The fixed and held inputs."""
    curves: dict[str, Curve]
    rows: pd.DataFrame

    @property
    def levels(self) -> dict[str, str]:
        return {name: value for name, value in self.values.items() if isinstance(value, str)}


class Space:
    """A point of it is a row of integers: a position on each axis, and then a setting's number.

    With `for_tests` the mixes are to be tested and not built with: their values can be weighed,
    and a stepped model does not limit them. `held` gives values for the inputs that are held.
    """

    def __init__(
        self, basis: Basis, for_tests: bool = False, held: Mapping[str, float | str] | None = None
    ) -> None:
        self.basis, self.for_tests, request = basis, for_tests, basis.request
        self.numeric = [name for name, column in basis.inputs.items() if column.levels is None]
        self.limits = {name: limits(basis, name) for name in self.numeric}
        priced = {name for cost in basis.costs for name in cost.formula.columns} - set(basis.fixed)
        opened = {*request.range, *request.step} if basis.costs else _controllable(basis)
        self.sources: dict[str, Source] = {
            name: "fixed" if name in basis.fixed else "minimised" if name in priced else "held"
            for name in basis.inputs
        }
        for name in opened.difference(self.numeric, priced):
            self.sources[name] = "varied"
        levels = list(self._levels(held or {}))
        self.derived: list[tuple[str, Total]] = []
        totals = find_totals(basis.training[self.numeric])
        self._balance([total for total in totals if not total.scatter])
        varied = [name for name in self.numeric if self.sources[name] == "minimised"]
        for name in self.numeric:
            is_free = name in opened and self.sources[name] == "held"
            if is_free and (name in request.step or not self._curve(name, varied, levels[0])):
                varied.append(name)
                self.sources[name] = "varied"
        self.settings = [self._setting(texts, varied, held or {}) for texts in levels]
        self.sources |= {name: "follows" for one in self.settings for name in one.curves}
        self._balance([total for total in totals if total.scatter])
        self._levels_tests = [
            TestedLevels(model, name, basis.training)
            for model in ([] if for_tests else basis.models)
            for name in stepped_inputs(model)
            if name in varied
        ]
        self.stepped = list(dict.fromkeys(test.name for test in self._levels_tests))
        self.axes = {name: axis(basis, name, name in self.stepped, for_tests) for name in varied}
        self.shape = np.array([*map(len, self.axes.values()), len(self.settings)])

    def mixes(self, points: np.ndarray) -> dict[str, np.ndarray]:
        mixes = {name: values[points[:, at]] for at, (name, values) in enumerate(self.axes.items())}
        for name in self.settings[0].values:
            mixes[name] = np.array([one.values[name] for one in self.settings])[points[:, -1]]
        for number, setting in enumerate(self.settings):
            its = points[:, -1] == number
            for name, curve in setting.curves.items():
                values = curve.at({driver: mixes[driver][its] for driver in self.axes})
                mixes[name][its] = values.clip(setting.rows[name].min(), setting.rows[name].max())
                if self.for_tests:
                    mixes[name] = mixes[name].round(2 - int(np.log10(np.ptp(curve.heights) or 1)))
        for name, total in reversed(self.derived):
            mixes[name] = total.solved(name, mixes)
        return {name: mixes[name] for name in self.basis.inputs}

    def allows(self, points: np.ndarray, mixes: Columns) -> np.ndarray:
        """Return whether each mix keeps the request's limits, and is like the tested ones."""
        allowed = self._keeps_limits(mixes)
        for name in self.axes:
            ends = np.array([[one.rows[name].min(), one.rows[name].max()] for one in self.settings])
            low, high = ends[points[:, -1]].T
            allowed &= (low <= mixes[name]) & (mixes[name] <= high)
        for name, _ in self.derived:
            if step := self.basis.request.step.get(name):
                allowed &= on_steps(mixes[name], step)
        for model in self.basis.models:
            if allowed.any():
                check = model.judge(take(mixes, allowed))
                # Tests that are to reduce the error may lie in a gap between the tested mixes.
                in_gap = False if self.basis.requirements else check.reason == FAR
                allowed[allowed] = check.in_range | in_gap
        for test in self._levels_tests:
            if allowed.any():
                allowed[allowed] = test.hold(take(mixes, allowed))
        return allowed

    def _keeps_limits(self, mixes: Columns) -> np.ndarray:
        kept = np.ones(len(next(iter(mixes.values()))), bool)
        for name, (low, high) in self.limits.items():
            rounding = 1e-9 * (high - low)
            kept &= (low - rounding <= mixes[name]) & (mixes[name] <= high + rounding)
        return kept

    def tested_points(self) -> np.ndarray:
        """Return the points that are nearest to the tested mixes."""
        points = [
            np.column_stack(
                [
                    *(_nearest(values, setting.rows[name]) for name, values in self.axes.items()),
                    np.full(len(setting.rows), number),
                ]
            )
            for number, setting in enumerate(self.settings)
        ]
        return np.unique(np.concatenate(points), axis=0)

    def values_of_nearest_row(self) -> dict[str, float | str]:
        """Return the held inputs of the tested row that is nearest to the fixed and held values."""
        setting, held = self.settings[0], [n for n in self.numeric if self.sources[n] == "held"]
        if self.basis.is_own.any():
            return {}
        distance = np.zeros(len(setting.rows))
        for name in (name for name in self.numeric if self.sources[name] in ("fixed", "held")):
            apart = (setting.rows[name] - setting.values[name]) / setting.rows[name].std()
            distance += (100 if name in self.basis.fixed else 1) * apart.fillna(1).to_numpy() ** 2
        return {name: setting.rows[name].iloc[distance.argmin()] for name in held}

    def _levels(self, held: Mapping[str, float | str]) -> Iterator[dict[str, str]]:
        """Yield each tested combination of the text inputs, the commonest first."""
        basis, rows, texts = self.basis, self.basis.training, dict[str, str]()
        names = [name for name in basis.inputs if name not in self.numeric]
        varied = [name for name in names if self.sources[name] in ("minimised", "varied")]
        for name in sorted(names, key=lambda name: name not in basis.fixed):
            column = basis.inputs[name]
            rows = rows[rows[name].isin(set(column.levels or []) - set(column.pooled))]
            if name not in varied and len(rows):
                levels = self._reference_rows(texts)[name]
                usual = (
                    levels[levels.isin(rows[name])] if levels.isin(rows[name]).any() else rows[name]
                )
                texts[name] = str(basis.fixed.get(name) or held.get(name) or usual.mode()[0])
                rows = rows[rows[name] == texts[name]]
            if rows.empty:
                both = " with ".join(f"{key} = {text}" for key, text in texts.items())
                raise InputError(f"No training row has {both}. Fix a combination that was tested.")
        combinations = rows.value_counts(varied).index[:_MAX_SETTINGS] if varied else [()]
        for found in combinations:
            found = found if isinstance(found, tuple) else (found,)
            yield texts | dict(zip(varied, found, strict=True))

    def _reference_rows(self, texts: Mapping[str, str]) -> pd.DataFrame:
        """Return the rows that set the other inputs: the soil's own, or those of these levels."""
        tested = self.basis.tested
        if self.basis.is_own.any():
            return tested.frame[self.basis.is_own]
        return tested.frame[tested.is_train & tested.having(texts)]

    def _setting(
        self, texts: dict[str, str], varied: list[str], held: Mapping[str, float | str]
    ) -> Setting:
        basis, reference = self.basis, self._reference_rows(texts)
        values: dict[str, float | str] = {**basis.fixed, **texts}
        curves = {}
        for name in (name for name in self.numeric if self.sources[name] == "held"):
            known = reference[name] if reference[name].notna().any() else basis.training[name]
            middle = known.quantile(0.5, interpolation="lower")
            values[name] = float(middle if pd.isna(held.get(name)) else held[name])
            if curve := self._curve(name, varied, texts):
                curves[name] = curve
        rows = basis.tested.frame[basis.tested.is_train & basis.tested.having(texts)]
        return Setting(values, curves, rows)

    def _curve(self, name: str, varied: list[str], texts: Mapping[str, str]) -> Curve | None:
        """Where the soil's own rows are too few for a curve, move the table's curve to them."""
        curve = find_curve(name, varied, self._reference_rows(texts))
        if curve or not self.basis.is_own.any():
            return curve
        tested = self.basis.tested
        soil_rows = tested.frame.loc[self.basis.is_own, [*varied, name]].dropna().drop_duplicates()
        if len(soil_rows) > 1 and soil_rows[name].nunique() == 1:
            return None
        curve = find_curve(name, varied, tested.frame[tested.is_train & tested.having(texts)])
        if curve is None or soil_rows.empty:
            return curve
        offset = (soil_rows[name] - curve.at(as_columns(soil_rows))).mean()
        return Curve(curve.knots, curve.heights + offset / len(varied))

    def _balance(self, totals: list[Total]) -> None:
        """Choose for each total the input that is worked out from the others."""
        rows, steps = self.basis.training, self.basis.request.step
        for total in totals:
            for name, earlier in self.derived:
                total = total.without(name, earlier)
            may = ("held",) if total.scatter else ("held", "minimised")
            free = [n for n in total.weights if self.sources[n] in may and total.gives(n, rows)]
            if free:
                # The largest share, such as the soil, takes up what the binders leave.
                name = max(
                    free,
                    key=lambda n: (self.sources[n] == "held", n not in steps, abs(rows[n].mean())),
                )
                self.derived.append((name, total))
                self.sources[name] = "derived"
            elif total.weights and not total.scatter:
                _check_total(total, self.basis.fixed)


def _check_total(total: Total, fixed: Mapping[str, float | str]) -> None:
    name = next(iter(total.weights))
    needed = total.solved(name, {key: np.array(value) for key, value in fixed.items()})
    if not np.isclose(needed, float(fixed[name])):
        raise InputError(
            f"--fix: {listed(total.weights)} keep one total in the tested rows, which needs "
            f"{name} = {needed:g} here. Leave one of them out of --fix."
        )


def _controllable(basis: Basis) -> set[str]:
    """Return the inputs that a test can set. The properties of the user's own soil are not."""
    names, request = set(basis.inputs) - set(basis.fixed), basis.request
    if basis.is_own.any():
        frame, groups = basis.tested.frame[list(names)], basis.tested.groups
        same = frame[basis.is_own].nunique() <= 1
        if (grouped := groups != "").any():
            same &= (frame[grouped].groupby(groups[grouped]).nunique() <= 1).mean() >= 0.9
        elif len(frame[basis.is_own].drop_duplicates()) == 1:
            same &= False
        names -= set(same.index[same])
    return names | {*request.range, *request.step}


def _nearest(values: np.ndarray, wanted: pd.Series) -> np.ndarray:
    return np.searchsorted((values[1:] + values[:-1]) / 2, wanted)

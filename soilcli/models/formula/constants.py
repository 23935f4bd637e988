"""A formula's constants for each group, and their confidence intervals.

The intervals are those of linearised least squares: the covariance is s² (JᵀJ)⁻¹, where J holds the
derivatives of the residuals, and the half-width is Student's t times the standard error.
"""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression
from soilcli.expression.rounding import allowed_shift, rms, rounded_within
from soilcli.models.predictor import CONFIDENCE, FittedConstant
from soilcli.models.training import TrainingData, frequent_levels

MAX_GROUP_CONSTANTS = 1000
MAX_DERIVATIVES = 20_000_000  # Rows times constants.

_STEP = 6e-6  # The cube root of the rounding error, which is best for a central difference.
_SINGULAR = 1e-7  # A smaller singular value, relative to the largest, may be an error of the step.


def overall_constants(
    expression: Expression, values: Mapping[str, float], data: TrainingData
) -> list[FittedConstant]:
    """Add intervals to constants that were fitted to all rows."""
    return _Residuals(expression, data, _all_rows(values, data)).estimates(values)


def constants_by_group(
    expression: Expression,
    values: Mapping[str, float],
    data: TrainingData,
    labels: np.ndarray,
    per_group: Collection[str],
) -> list[FittedConstant]:
    """Fit again from the overall `values`, giving each level its own `per_group` constants.

    The pooled levels take part as one more group. Then the overall value of each constant in
    `per_group` is fitted to all rows, with the shared constants held. It gets no interval, because
    it describes no single group.
    """
    if not (levels := [level for level in frequent_levels(labels) if level]):
        return overall_constants(expression, values, data)
    count = len(levels) * len(per_group)
    if count > MAX_GROUP_CONSTANTS or count * len(labels) > MAX_DERIVATIVES:
        raise SettingError(
            f"per_group: {len(levels)} groups make {count:,} constants on "
            f"{len(labels):,} rows. The limits are {MAX_GROUP_CONSTANTS:,} constants, and "
            f"{MAX_DERIVATIVES:,} for constants times rows. Name fewer constants.",
            "per_group",
        )
    groups = {level: labels == level for level in levels}
    if (pooled := ~np.isin(labels, levels)).any():
        groups[""] = pooled
    rows = {(name, level): mask for name in per_group for level, mask in groups.items()}
    rows_of_shared = _all_rows([name for name in values if name not in per_group], data)
    joint = _Residuals(expression, data, rows_of_shared | rows)
    found = [c for c in joint.estimates(values, refit=True) if c.level != ""]

    shared = {c.name: c.value for c in found if c.level is None}
    rest = _Residuals(expression, data, _all_rows(per_group, data), shared)
    found += [FittedConstant(c.name, c.value) for c in rest.estimates(values, refit=True)]
    return sorted(found, key=lambda c: (list(values).index(c.name), c.level is not None))


_RowsOfConstant = dict[tuple[str, str | None], np.ndarray]
"""By a constant's name and level, a mask of the rows on which it applies."""


def _all_rows(names: Collection[str], data: TrainingData) -> _RowsOfConstant:
    return {(name, None): np.ones(len(data.y), bool) for name in names}


class _Residuals:
    """The residuals as a function of `x`, which holds a value for each key of `rows`."""

    def __init__(
        self,
        expression: Expression,
        data: TrainingData,
        rows: _RowsOfConstant,
        held: Mapping[str, float] | None = None,
    ) -> None:
        self.expression, self.data, self.rows = expression, data, rows
        self.held = {name: np.full(len(data.y), value) for name, value in (held or {}).items()}
        self.unit = 1.0 if data.logged else float(np.abs(data.measured).max()) or 1.0

    def estimates(self, values: Mapping[str, float], refit: bool = False) -> list[FittedConstant]:
        x = np.array([values[name] for name, _ in self.rows])
        with np.errstate(all="ignore"):
            if refit and np.isfinite(self.at(x)).all():
                x = self._fitted(x)
            jacobian, residuals = self.jacobian(x), self.at(x)
            errors, freedom = _standard_errors(jacobian, residuals)
            rounded = self._rounded(x, jacobian, residuals)
        t = float(stdtrit(freedom, (1 + CONFIDENCE) / 2))
        return [
            FittedConstant(name, value, level, error, best - t * error, best + t * error)
            if np.isfinite(error)
            else FittedConstant(name, value, level)
            for (name, level), value, best, error in zip(
                self.rows, rounded.tolist(), x.tolist(), errors.tolist(), strict=True
            )
        ]

    def at(self, x: np.ndarray) -> np.ndarray:
        return self._evaluate(self._by_row(x))

    def jacobian(self, x: np.ndarray) -> np.ndarray:
        # A row belongs to one group, so one difference serves all the groups of a constant.
        constants = self._by_row(x)
        slopes = {name: self._slope(constants, name) for name in constants}
        return np.column_stack([slopes[name] * mask for (name, _), mask in self.rows.items()])

    def _rounded(self, x: np.ndarray, jacobian: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Round to the fewest digits that hardly move the predictions. Each gets an equal part."""
        allowed = allowed_shift(residuals, 1.0)
        tolerances = allowed / len(x) / np.sqrt(np.mean(jacobian**2, axis=0))
        # The derivatives can mislead, as beside the end of a root's domain.
        for caution in (1, 1e-2, 1e-4):
            rounded = np.array(list(map(rounded_within, x, caution * tolerances)))
            if rms(self.at(rounded) - residuals) <= allowed:
                return rounded
        return x

    def _fitted(self, start: np.ndarray) -> np.ndarray:
        """Descend from `start`, counting each constant in steps that move the residuals by 1."""
        sizes = 1 / _column_sizes(self.jacobian(start))
        found = least_squares(
            lambda z: self.at(start + z * sizes),
            np.zeros(len(start)),
            lambda z: self.jacobian(start + z * sizes) * sizes,
            x_scale="jac",
            ftol=1e-13,
            xtol=1e-13,
            gtol=1e-14,
            max_nfev=200,
        )
        return start + found.x * sizes

    def _by_row(self, x: np.ndarray) -> dict[str, np.ndarray]:
        constants = {name: np.zeros(len(self.data.y)) for name, _ in self.rows}
        for ((name, _), mask), value in zip(self.rows.items(), x, strict=True):
            constants[name][mask] = value
        return constants

    def _evaluate(self, constants: Mapping[str, np.ndarray]) -> np.ndarray:
        predicted = evaluate(self.expression, {**self.data.columns, **self.held, **constants})
        y = self.data.measured
        return np.log(predicted / y) if self.data.logged else (predicted - y) / self.unit

    def _slope(self, constants: Mapping[str, np.ndarray], name: str) -> np.ndarray:
        """Return each residual's derivative by a constant, or 0 where that is undefined."""
        value = constants[name]
        step = _STEP * np.where(value == 0, 1e-12, np.abs(value))
        for _ in range(12):  # For a constant near zero, the step grows until it has an effect.
            above, below = (self._evaluate({**constants, name: value + s}) for s in (step, -step))
            if not np.abs(above - below).max() < 1e-7:
                break
            step = step * 100
        slope = (above - below) / (2 * step)
        return np.where(np.isfinite(slope), slope, 0.0)


def _column_sizes(jacobian: np.ndarray) -> np.ndarray:
    sizes = np.linalg.norm(jacobian, axis=0)
    return np.where(sizes > 0, sizes, 1.0)


def _standard_errors(jacobian: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, int]:
    """Return the standard errors, and the degrees of freedom.

    The error is NaN for a constant that the rows do not determine, such as `a` in `a*b*x`.
    """
    sizes = _column_sizes(jacobian)
    _, singular, directions = np.linalg.svd(jacobian / sizes, full_matrices=False)
    kept = singular > _SINGULAR * singular[0]
    freedom = len(residuals) - int(kept.sum())
    determined = (np.sum(directions[kept] ** 2, axis=0) > 1 - 1e-6) & (freedom > 0)
    spread = np.linalg.norm(directions[kept] / singular[kept, None], axis=0) / sizes
    errors = spread * np.sqrt(residuals @ residuals / max(freedom, 1))
    return np.where(determined, errors, np.nan), freedom

"""What a model is given to fit, and what it gives back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from soilcli.expression.evaluate import Box, evaluate
from soilcli.expression.graph import Expression, constant, level, variable
from soilcli.expression.interval_rules import Range
from soilcli.models.predictor import Predictor
from soilcli.models.rescaled import TargetScale
from soilcli.tabular.gaps import is_text

MIN_LEVEL_ROWS = 3
"""A level of a text input with fewer training rows is pooled: it gets no indicator of its own."""
DECADES = 100
"""The ratio of a target's 95th percentile to its 5th from which `transform: auto` means `log`."""

ROUNDING = 16 * np.finfo(np.float64).eps
"""An input that varies by less than this share of its size is constant."""

_ORDINARY_SIZES = (1e-2, 1e4)  # `scale: auto` leaves a table alone if its columns peak in here.


@dataclass(frozen=True)
class TrainingData:
    """Training rows, ready for a kernel. An expression built on `features` is in table units."""

    X: np.ndarray
    """(n_rows, n_features), float64, a column after another: the value of each feature.

    It is finite, unless the model takes gaps: then a missing number is NaN. Where a text is
    missing, each of its indicators is 0, as for a pooled level.
    """
    y: np.ndarray
    """The target, after its logarithm and scaling if there are any."""
    features: tuple[Expression, ...]
    """Each column of X: an input, a scaled input, or the indicator of a level."""
    columns: Mapping[str, np.ndarray]
    """The inputs as the table has them."""
    measured: np.ndarray
    """The target as the table has it."""
    target: str
    scale: TargetScale
    """The way from `y` back to the measured target."""
    groups: np.ndarray | None = None
    """Each row's soil, site or source as text, if the rows have groups."""

    @property
    def logged(self) -> bool:
        return self.scale.logged

    @property
    def box(self) -> Box:
        return box_of(self.columns)


@dataclass(frozen=True)
class Solution:
    """The outcome of one fit. Its model and its front predict `TrainingData.y`."""

    model: Expression | Predictor
    n_evaluations: int = 0
    history: list[float] = field(default_factory=list)
    """The training RMSE, in the units of `TrainingData.y`, after each step of the fit."""
    front: list[Expression] = field(default_factory=list)
    """The most accurate equation of each size, smallest first; `model` is one of them."""
    front_notes: list[str] = field(default_factory=list)
    """For each equation of the front, what is notable about it, or ""."""
    importances: np.ndarray | None = None
    """Each feature's share of the impurity that trees removed."""
    in_table_units: bool = False
    """Whether the model predicts `TrainingData.measured` instead, so that nothing is undone."""

    def predictor(self, data: TrainingData) -> Predictor:
        return (TargetScale() if self.in_table_units else data.scale).of_model(self.model)


def box_of(columns: Mapping[str, np.ndarray]) -> Box:
    return {name: _range(column) for name, column in columns.items() if not is_text(column)}


def _range(column: np.ndarray) -> Range:
    low, high = float(np.fmin.reduce(column)), float(np.fmax.reduce(column))
    return (0.0, 0.0) if np.isnan(low) else (low, high)


def spans_decades(y: np.ndarray) -> bool:
    low, high = np.percentile(y, [5, 95])
    return bool(y.min() > 0 and high >= DECADES * low)


def frequent_levels(column: np.ndarray) -> list[str]:
    levels, counts = np.unique(column.astype(str), return_counts=True)
    return levels[(counts >= MIN_LEVEL_ROWS) & (levels != "")].tolist()


def scaled(expression: Expression, low: float, high: float) -> Expression:
    """Return the expression mapped from [low, high] to [0, 1]; a constant column maps to 0."""
    shifted = expression - low if low else expression
    return shifted if high - low in (0, 1) else shifted / span(low, high)


def span(low: float, high: float) -> float:
    """Return `high - low` without the stray last digits of the subtraction, and never 0."""
    return float(f"{high - low:.12g}") or 1.0


def origin_and_unit(y: np.ndarray, spans: Range) -> tuple[float, float]:
    """Return how to give a library's trees the target: from 0 in units of 1, if it is ordinary.

    It is not if it lies far from zero, or if its span is outside `spans`. The unit is a power of
    two, which changes no digit.
    """
    low, width = float(y.min()), float(np.ptp(y))
    is_ordinary = width == 0 or spans[0] <= width <= spans[1]
    unit = 1.0 if is_ordinary else 2.0 ** (math.frexp(width)[1] - 10)
    return low if abs(low) > 1e3 * width else 0.0, unit


def encode(
    columns: Mapping[str, np.ndarray],
    measured: np.ndarray,
    target: str,
    scale: str,
    logged: bool,
    groups: np.ndarray | None = None,
) -> TrainingData:
    """Encode text inputs, and take the logarithm and scale as asked."""
    if logged and measured.min() <= 0:
        raise ValueError(
            f"The logarithm needs a positive target, and {target} has {measured.min()}"
        )
    y = np.log(measured) if logged else measured
    box = {} if scale == "none" else box_of(columns)
    y_range = float(y.min()), float(y.max())
    scaling = scale == "minmax" or (scale == "auto" and _is_extreme([*box.values(), y_range]))
    features: list[Expression] = []
    for name, column in columns.items():
        if is_text(column):
            features.extend(level(name, text) for text in frequent_levels(column))
        else:
            features.append(scaled(variable(name), *box[name]) if scaling else variable(name))
    features = features or [constant(0)]  # Every level is pooled, and a model needs a column.
    y_low, y_span = (y_range[0], span(*y_range)) if scaling else (0.0, 1.0)
    X = np.empty((len(y), len(features)), order="F")
    for i, feature in enumerate(features):
        X[:, i] = columns[feature.value] if feature.op == "variable" else evaluate(feature, columns)
    y = (y - y_low) / y_span
    target_scale = TargetScale(y_low, y_span, logged)
    return TrainingData(X, y, tuple(features), columns, measured, target, target_scale, groups)


def _is_extreme(ranges: list[Range]) -> bool:
    peaks = (max(abs(low), abs(high)) for low, high in ranges if low != high)
    return any(not _ORDINARY_SIZES[0] <= peak <= _ORDINARY_SIZES[1] for peak in peaks)


def collapse(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Merge rows with equal inputs. Return their inputs, mean targets, counts and the scatter.

    For any prediction p, `sum((p - y)**2)` equals `sum(counts * (p - means)**2) + scatter`.
    """
    # The groups and order of `np.unique(X, axis=0)`, whose sort of whole rows is much slower.
    group = np.zeros(len(X), np.int64)
    for column in X.T:
        values, ranks = np.unique(column, return_inverse=True)
        distinct, group = np.unique(group * len(values) + ranks, return_inverse=True)
        if len(distinct) == len(X):
            break
    counts, member = np.bincount(group), np.empty(len(distinct), np.intp)
    member[group] = np.arange(len(X))
    rows = np.ascontiguousarray(X[member])
    means = np.bincount(group, y) / counts
    return rows, means, counts.astype(np.float64), float(np.sum((y - means[group]) ** 2))

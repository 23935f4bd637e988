"""From the trees that a search found to the front of finished equations, and the one to use."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from soilcli.expression.evaluate import evaluate, interval
from soilcli.expression.graph import Expression
from soilcli.expression.simplify import simplify
from soilcli.expression.text import size
from soilcli.models.symbolic.fitting import fit, left_out_error, make_solver
from soilcli.models.symbolic.guide import guide_errors
from soilcli.models.symbolic.proof import Constraints, is_safe
from soilcli.models.symbolic.rounding import Rounder
from soilcli.models.symbolic.search import EXACT, QUICK_ROWS, THOROUGH_ROWS
from soilcli.models.symbolic.standard import StandardForm
from soilcli.models.symbolic.task import SearchTask, Units
from soilcli.models.symbolic.tidy import tidy
from soilcli.models.symbolic.tree import DIV, Tree, blank, printed_size, shape_hash
from soilcli.models.symbolic.writing import (
    absurdity,
    added_size,
    handy_units,
    in_table_units,
    to_expression,
)
from soilcli.models.training import TrainingData

ROUNDING_LOSS = 0.002
"""The share by which rounding the exponents, and then the weights, may raise the squared error."""
CLEAR_GAIN, CHANCE_GAIN = 0.1, 6.0
"""Beyond the price of its size, a longer equation must lower the logarithm of a standard form's
loss by the first plus the second over the number of rows: the search finds that much by chance."""
STRAYING_WEIGHT = 3.0
"""How much more the error on a guiding row counts outside the guide's band. Inside, it is free."""
ABSURD_PENALTY = 1.3
"""The loss is this much higher if no power of ten rids an equation of an absurd constant."""


class FrontPoint(NamedTuple):
    size: int
    """Without the powers of ten that inputs are divided by, so that units decide no choice."""
    error: float
    """The squared error on the training rows."""
    loss: float
    """That error on left-out rows, as a share of the mean's, and with its features' prices."""
    guided_loss: float
    """The loss with the guide's help, and raised for straying from it or for an absurd constant."""
    expression: Expression
    standard: str = ""
    """The name of the standard form that it is, if any."""


class _Candidate(NamedTuple):
    size: int
    error: float
    loss: float
    guided_loss: float
    tree: Tree


@np.errstate(over="ignore", invalid="ignore")  # An equation that overflows fails its proof.
def finish(
    trees: list[Tree],
    forms: Sequence[StandardForm],
    data: TrainingData,
    task: SearchTask,
    guided: SearchTask | None,
    sample: SearchTask,
    units: Units,
) -> list[FrontPoint]:
    """Fit, round, and return the safe equations. Only the search's trees are fitted to a guide."""
    measured = units.removed_from(task)
    inputs = [f.value[1] if f.op == "level" else f.value for f in data.features]
    names = {_shape(form.tree): form.name(inputs) for form in forms}
    standard = list(_refitted([form.tree for form in forms], measured, measured, guided))
    best = [min(standard, key=partial(key, task=task)) for key in (_evidence, _merit) if standard]
    others = [tree for tree in trees if all(_shape(tree) != _shape(b.tree) for b in best)]
    found = _refitted(others, guided or measured, measured, guided)
    writer, points = _Writer(data, sample, units), []
    for candidate in (*best, *found):
        # Rounding can break a rule on a row that the quick check leaves out.
        if point := writer.point(candidate, QUICK_ROWS) or writer.point(candidate, len(data.y)):
            points.append(point._replace(standard=names.get(_shape(candidate.tree), "")))
    return points


class _Writer:
    """Rounds fitted trees, and writes them in the table's units."""

    def __init__(self, data: TrainingData, sample: SearchTask, units: Units) -> None:
        self._data, self._sample, self._units = data, sample, units
        self._max_size = sample.max_size + sample.spare_size
        ends = map(tuple, sample.constraints.stated)
        self._box = dict(zip((feature.value for feature in data.features), ends, strict=True))
        self._rounders: dict[tuple[bytes, float, int], tuple[Rounder, Constraints]] = {}

    def point(self, candidate: _Candidate, n_rows: int) -> FrontPoint | None:
        """Return the finished equation, unless it breaks a constraint."""
        data, units, exact = self._data, self._units, candidate.error <= EXACT
        share = max(ROUNDING_LOSS * candidate.error, 1e-22)
        # Exponents go first and without units, where they hardly disturb the weights.
        tree = self._rounder(units, n_rows)[0].round_exponents(candidate.tree.copy(), share, exact)
        decades = handy_units(tree, units, 0 if exact else self._max_size - printed_size(tree))
        rounder, constraints = self._rounder(Units(decades, 1.0, 0.0), n_rows)
        tree = in_table_units(tree, Units(units.x / decades, units.y, units.origin))
        tree = rounder.round_weights(tree, share, exact)
        expression = simplify(to_expression(tree, list(map(self._divided, data.features, decades))))
        proven = is_safe(tree, constraints, exact) and np.isfinite(
            interval(expression, self._box)[0]
        )
        if not proven or size(expression) > self._max_size:
            return None
        error = float(np.sum((evaluate(expression, data.columns) - data.y) ** 2))
        bare_size = size(expression) - added_size(tree, decades)
        penalty = ABSURD_PENALTY if absurdity(tree, decades) and not exact else 1.0
        return FrontPoint(
            bare_size, error, candidate.loss, penalty * candidate.guided_loss, expression
        )

    def _divided(self, feature: Expression, decade: float) -> Expression:
        if decade == 1:
            return feature
        if decade > 1 and self._sample.allowed[DIV]:
            return feature / decade
        return float(f"{1 / decade:.0e}") * feature

    def _rounder(self, units: Units, n_rows: int) -> tuple[Rounder, Constraints]:
        if (key := (units.x.tobytes(), units.y, n_rows)) not in self._rounders:
            task = units.removed_from(self._sample)
            self._rounders[key] = Rounder(task, n_rows), task.constraints
        return self._rounders[key]


def choose(points: list[FrontPoint], task: SearchTask) -> FrontPoint:
    """Return the best point of those that are short, or have earned their length.

    To be longer than the best standard form or than the mean, an equation must clearly beat it on
    the measured rows. The guide has no say in that, so a true straight line stays one.
    """
    chance = CHANCE_GAIN / task.n_independent
    for rivals, clear_gain in (
        ([point for point in points if point.standard], CLEAR_GAIN + chance),
        ([point for point in points if point.size == 1], min(CLEAR_GAIN, 2 * chance)),
    ):
        if rivals:
            rival = min(rivals, key=partial(_evidence, task=task))
            limit = _evidence(rival, task) - clear_gain
            points = [p for p in points if p.size <= rival.size or _evidence(p, task) <= limit]
    return min(points, key=partial(_merit, task=task))


def front_through(best: FrontPoint, points: list[FrontPoint]) -> list[FrontPoint]:
    """Return `best` and the points around it, each larger and more accurate than the one before."""
    front: list[FrontPoint] = []
    sizes = {point: size(point.expression) for point in points}
    for point in sorted(points, key=lambda point: (sizes[point], point is not best, point.error)):
        fits_in = sizes[point] > sizes[best] or (
            sizes[point] < sizes[best] and point.error > best.error
        )
        if point is best or (fits_in and (not front or point.error < front[-1].error)):
            front.append(point)
    return front


def notes(front: list[FrontPoint], best: FrontPoint, task: SearchTask) -> list[str]:
    """Say of each point whether it is a standard form, or the simplest that is about as good."""
    # A mean of n squared errors has a relative standard error of sqrt(2/n).
    limit = best.loss * (1 + max(np.sqrt(2 / task.n_independent), CLEAR_GAIN))
    simplest = next(point for point in front if point.loss <= limit)
    return [
        "; ".join(
            ["the simplest that is about as good"] * (point is simplest)
            + [f"standard {point.standard}"] * bool(point.standard)
        )
        for point in front
    ]


def _evidence(point: FrontPoint | _Candidate, task: SearchTask) -> float:
    return _criterion(point.loss, point.size, task.chance_price, task)


def _merit(point: FrontPoint | _Candidate, task: SearchTask) -> float:
    return _criterion(point.guided_loss, point.size, task.price, task)


def _criterion(loss: float, size: int, price: float, task: SearchTask) -> float:
    """Lower is better. As in AICc, size costs more as the constants use up the rows."""
    crowding = len(task.y) / max(len(task.y) - size / 3 - 2, 0.5)  # A third are constants.
    return float(np.log(loss) + price * crowding * size)


def _shape(tree: Tree) -> int:
    return shape_hash(tree, np.zeros(len(tree), np.int64))


def _refitted(
    trees: list[Tree], task: SearchTask, measured: SearchTask, guided: SearchTask | None
) -> Iterator[_Candidate]:
    """Yield each tree fitted to the task, and its loss."""
    rows, solver, spread = task.rows(), make_solver(task.capacity), task.spread
    constraints = task.constraints.through_rows(THOROUGH_ROWS)
    measured_rows, prices = measured.rows(), np.append(task.feature_prices, 0.0)  # And for NONE.
    for found in trees:
        if found["label"].any():  # The brackets around a form's parts are no longer needed.
            found = found.copy()
            found["label"] = 0
            tidy(found, blank(len(found)), task.allowed)
        for max_steps in (12, 0):
            tree = found.copy()
            error = fit(tree, rows, solver, np.inf, max_steps, 1e-4) / spread
            if is_safe(tree, constraints, error <= EXACT):
                break
        else:
            tree = found
        if tree["length"][0] == 2:  # A constant is the measured mean, whatever the guide says.
            tree["value"][1] = task.average(task.y)
        loss = guided_loss = left_out_error(tree, measured_rows, solver)
        if guided:
            guide_error, straying = guide_errors(tree, guided)
            if task is guided:  # The guiding rows steady the constants while a row is left out.
                guided_loss = min(loss, left_out_error(tree, rows, solver) - guide_error)
            guided_loss += STRAYING_WEIGHT * straying
        penalty = np.exp(prices[tree["feature"][: tree["length"][0]]].sum())
        loss, guided_loss = (penalty * max(x / measured.spread, EXACT) for x in (loss, guided_loss))
        yield _Candidate(printed_size(tree), error, loss, guided_loss, tree)

"""One search: rounds of evolution, from a constant or from earlier finds, within a budget."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from soilcli.models.symbolic.atoms import make_atoms
from soilcli.models.symbolic.evaluation import RowVectors, evaluate_tree
from soilcli.models.symbolic.evolution import Archive, SearchSpace, evolve
from soilcli.models.symbolic.fitting import left_out_error, make_solver
from soilcli.models.symbolic.proof import Constraints, is_safe
from soilcli.models.symbolic.settings import MAX_SIZE
from soilcli.models.symbolic.task import SearchTask
from soilcli.models.symbolic.tree import NONE, ROOT, TERM, Tree, append, arrange, blank, resized

EXACT = 1e-14
"""The share of the target's squared error that an exact fit may leave."""
N_SLOTS = 4
ROUND = 500
DRAWS_PER_CANDIDATE = 32
PRUNING = 0.04
"""The last share of the budget, in which candidates are only made smaller."""
QUICK_ROWS, THOROUGH_ROWS, THOROUGH = 8, 128, 0.1
"""The rows that a candidate's curves pass through: at first, and in a last share of the budget."""
AFTER_EXACT = 10_000
"""Candidates that are still tried after an exact fit, in case a smaller one exists."""
MEMORY = 200_000
"""Candidates after which the count of tried shapes starts anew, before its table fills up."""


@dataclass(frozen=True)
class SearchResult:
    trees: list[Tree]
    """Smallest first, each with a lower loss than the one before."""
    kept: Tree
    """The whole archive, with the best balance of loss and size first."""
    loss: float
    """That of the first of `kept`."""
    errors: list[float]
    """After each round: the most accurate tree's mean squared error on the measured rows."""
    n_evaluations: int


@dataclass(frozen=True)
class Budget:
    evaluations: int
    deadline: float = math.inf
    """By the clock of `time.monotonic`."""

    def share(self, fraction: float) -> "Budget":
        now = time.monotonic()
        return Budget(int(fraction * self.evaluations), now + fraction * (self.deadline - now))

    def is_overdue(self) -> bool:
        return time.monotonic() > self.deadline

    def after(self, searches: list[SearchResult]) -> "Budget":
        spent = sum(found.n_evaluations for found in searches)
        return Budget(self.evaluations - spent, self.deadline)


def search(
    task: SearchTask,
    budget: Budget,
    rng: np.random.Generator,
    parents: Sequence[Tree] = (),
    *,
    max_size: int = MAX_SIZE,
    exempt: bool = False,
    last: bool = False,
) -> SearchResult:
    """An `exempt` search ignores the default rules. The `last` one checks them on more rows."""
    task = task.coarsened()
    rows, solver, space = task.rows(), make_solver(task.capacity), _space(task, exempt)
    atoms, archive = make_atoms(task, rng, exempt), _archive(min(max_size, task.max_size), task)
    constraints = task.constraints.through_rows(QUICK_ROWS)
    if len(task.template.inputs) == 1 and not len(constraints.required):
        archive.losses[1, 0] = left_out_error(archive.trees[1, 0], rows, solver)
    given = resized([*parents, *task.seeds], task.capacity)
    done, end, errors = 0, budget.evaluations, []
    while done < end:
        draws, n = np.append(0.0, rng.random(ROUND * DRAWS_PER_CANDIDATE)), min(ROUND, end - done)
        if last and done >= (1 - THOROUGH) * end:
            constraints, last = task.constraints.through_rows(THOROUGH_ROWS), False
            _remove_unsafe(archive, constraints, space.exact)
        pruning = done >= (1 - PRUNING) * end
        evolve(archive, space, atoms, rows, solver, constraints, given, draws, n, pruning)
        done, given = done + n, given[:0]
        errors.append(_measured_error(archive, rows, task))
        if archive.errors.min() <= space.exact:
            end = min(end, done + AFTER_EXACT)
        if done % MEMORY == 0:
            archive.tries[:] = 0
        if budget.is_overdue():
            break
    kept, loss = _best_first(archive, task.price)
    return SearchResult(_best_by_size(archive), kept, loss, errors, done)


def _remove_unsafe(archive: Archive, constraints: Constraints, exact: float) -> None:
    for place in zip(*np.nonzero(archive.losses < np.inf), strict=True):
        if not is_safe(archive.trees[place], constraints, archive.errors[place] <= exact):
            archive.losses[place] = archive.errors[place] = np.inf


def _space(task: SearchTask, exempt: bool) -> SearchSpace:
    # A change of units adds a constant to a logarithm, so its equation must have room for one.
    return SearchSpace(
        allowed=task.allowed,
        needs_offset=task.logged,
        price=task.price,
        feature_prices=task.feature_prices,
        exact=EXACT * task.spread,
        exempt=exempt,
        template=task.template,
        seeds=task.seeds,
        tree=blank(task.capacity),
        spare=blank(task.capacity),
        hashes=np.zeros(task.capacity, np.int64),
    )


def _archive(max_size: int, task: SearchTask) -> Archive:
    """Return an archive with only the target's mean, which is not yet given a loss."""
    shape = (max_size + 1, N_SLOTS)
    trees, (errors, losses) = blank(*shape, task.max_size + 4), np.full((2, *shape), np.inf)
    append(trees[1, 0], ROOT, TERM, NONE, np.average(task.y, weights=task.counts))
    arrange(trees[1, 0], blank(2))
    errors[1, 0] = task.spread
    return Archive(trees, errors, losses, np.zeros(shape, np.int64), np.zeros(2**20 + 7, np.uint8))


def _measured_error(archive: Archive, rows: RowVectors, task: SearchTask) -> float:
    evaluate_tree(archive.trees[divmod(archive.errors.argmin(), N_SLOTS)], rows.values, ROOT)
    return task.average((rows.values[0] - rows.y) ** 2)


def _best_by_size(archive: Archive) -> list[Tree]:
    trees, lowest = [], np.inf
    for candidates, losses in zip(archive.trees, archive.losses, strict=True):
        if losses.min() < lowest:
            lowest = losses.min()
            trees.append(candidates[losses.argmin()].copy())
    return trees


def _best_first(archive: Archive, price: float) -> tuple[Tree, float]:
    sizes, slots = np.nonzero(archive.losses < np.inf)
    losses = archive.losses[sizes, slots]
    order = np.argsort(losses * np.exp(price * sizes), kind="stable")
    return archive.trees[sizes[order], slots[order]], losses[order[0]] if len(order) else np.inf

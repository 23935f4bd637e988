"""The search: rounds of evolution from a constant, until the budget is spent."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from soilcli.models.symbolic.atoms import make_atoms
from soilcli.models.symbolic.evolution import Archive, Space, evolve
from soilcli.models.symbolic.fitting import left_out_error, make_solver
from soilcli.models.symbolic.task import Task
from soilcli.models.symbolic.tree import NONE, ROOT, TERM, Tree, append, arrange, blank

EXACT = 1e-14
"""The share of the target's squared error that an exact fit may leave."""
N_SLOTS = 3
ROUND = 250
DRAWS_PER_CANDIDATE = 32
PRUNING = 0.04
"""The last share of the budget, in which candidates are only made smaller."""
AFTER_EXACT = 10_000
"""Candidates that are still tried after an exact fit, in case a smaller one exists."""
MEMORY = 200_000
"""Candidates after which the count of tried shapes starts anew, before its table fills up."""


@dataclass(frozen=True)
class Found:
    trees: list[Tree]
    """Smallest first, each with a lower loss than the one before."""
    n_evaluations: int
    history: list[float]
    """The lowest mean squared error so far, after each round."""


def search(task: Task, budget: int, seconds: float | None, rng: np.random.Generator) -> Found:
    deadline = time.monotonic() + (seconds or np.inf)
    task = _coarsened(task)
    rows, solver, space = task.rows(), make_solver(task.capacity), _space(task)
    atoms = make_atoms(task, rows, rng)
    archive = _archive(task)
    archive.losses[1, 0] = left_out_error(archive.trees[1, 0], rows, solver)
    done, errors = 0, []
    while done < budget:
        draws, n = (
            np.append(0.0, rng.random(ROUND * DRAWS_PER_CANDIDATE)),
            min(ROUND, budget - done),
        )
        evolve(
            archive,
            space,
            atoms,
            rows,
            solver,
            task.demands,
            draws,
            n,
            done >= (1 - PRUNING) * budget,
        )
        done += n
        errors.append(archive.errors.min())
        if errors[-1] <= space.exact:
            budget = min(budget, done + AFTER_EXACT)
        if done % MEMORY == 0:
            archive.tries[:] = 0
        if time.monotonic() > deadline:
            break
    history = np.minimum.accumulate(errors) / task.counts.sum()
    return Found(_best_by_size(archive), done, history.tolist())


def _space(task: Task) -> Space:
    # A change of units adds a constant to a logarithm, so its equation must have room for one.
    return Space(
        allowed=task.allowed,
        needs_offset=task.logged,
        price=task.price,
        exact=EXACT * task.spread,
        tree=blank(task.capacity),
        spare=blank(task.capacity),
        hashes=np.zeros(task.capacity, np.int64),
    )


def _archive(task: Task) -> Archive:
    """Return an archive that holds only the target's mean."""
    shape = (task.max_size + 1, N_SLOTS)
    trees, (errors, losses) = blank(*shape, task.max_size + 4), np.full((2, *shape), np.inf)
    append(trees[1, 0], ROOT, TERM, NONE, np.average(task.y, weights=task.counts))
    arrange(trees[1, 0], blank(2))
    errors[1, 0] = task.spread
    return Archive(trees, errors, losses, np.zeros(shape, np.int64), np.zeros(2**20 + 7, np.uint8))


def _best_by_size(archive: Archive) -> list[Tree]:
    trees, lowest = [archive.trees[1, 0]], archive.losses[1, 0]
    for candidates, losses in zip(archive.trees, archive.losses, strict=True):
        if losses.min() < lowest:
            lowest = losses.min()
            trees.append(candidates[losses.argmin()].copy())
    return trees


def _coarsened(task: Task) -> Task:
    """Drop the last bits, in which a change of units shows and would send the search elsewhere."""

    def coarse(values: Any) -> Any:
        fraction, exponent = np.frexp(values)
        return np.ldexp(np.round(fraction * 2**32) / 2**32, exponent)

    demands = task.demands.with_boxes(coarse)._replace(span=float(coarse(task.demands.span)))
    return replace(task, X=coarse(task.X), y=np.round(task.y * 2**32) / 2**32, demands=demands)

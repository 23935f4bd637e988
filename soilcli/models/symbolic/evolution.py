"""The kernel that improves an archive of the best few equations of each size."""

from typing import NamedTuple

import numpy as np

from soilcli.expression.compiled import kernel
from soilcli.models.symbolic.atoms import Atoms, best_atom, linearise, multiply
from soilcli.models.symbolic.edits import below, disturb, open_term, uniform
from soilcli.models.symbolic.fitting import Solver, fit, left_out_error
from soilcli.models.symbolic.proof import Demands, is_safe
from soilcli.models.symbolic.rows import Rows
from soilcli.models.symbolic.tidy import tidy
from soilcli.models.symbolic.tree import (
    INNER,
    LEAN,
    NONE,
    ROOT,
    Tree,
    arrange,
    copy,
    offset_of,
    printed_size,
    shape_hash,
)


class Archive(NamedTuple):
    """Equations by size and slot. A loss is a left-out squared error; an empty slot's is inf."""

    trees: Tree
    losses: np.ndarray
    shapes: np.ndarray
    tries: np.ndarray
    """By the end of a shape's hash: how often it has been fitted."""


class Space(NamedTuple):
    """The equations that may be tried, and how they are compared."""

    allowed: np.ndarray
    needs_offset: bool
    price: float
    """The fall in the logarithm of the loss that pays for one unit of size."""
    exact: float
    """The loss at which an equation fits the rows exactly."""
    scratch: Tree
    hashes: np.ndarray
    K: np.ndarray


@kernel(**LEAN)
def evolve(
    archive: Archive,
    space: Space,
    atoms: Atoms,
    rows: Rows,
    solver: Solver,
    demands: Demands,
    draws: np.ndarray,
    n_candidates: int,
) -> None:
    tree, spare, K = space.scratch[0], space.scratch[1], space.K
    for _ in range(n_candidates):
        copy(archive.trees[_select(archive, space, draws)], tree)
        choice = uniform(draws)
        if choice < K[0]:
            mate = archive.trees[_select(archive, space, draws)]
            disturb(tree, mate, len(demands.trained), space.allowed, draws)
            tidy(tree, spare, space.allowed)
        if tree[0].length == 1:
            continue
        if choice > K[1]:
            open_term(tree, space.allowed, draws)
            arrange(tree, spare)
            if not _grow(tree, len(archive.losses) - 1, space, atoms, rows, solver, draws):
                continue
            tidy(tree, spare, space.allowed)
        _consider(tree, archive, space, rows, solver, demands)


@kernel(**INNER)
def _select(archive: Archive, space: Space, draws: np.ndarray) -> tuple[int, int]:
    """Return the size and slot of the winner of a tournament on loss and size."""
    n_sizes, n_slots = archive.losses.shape
    size, slot, lowest, n_rivals = 1, 0, np.inf, 0
    price = space.price * space.K[2] * uniform(draws)
    for _ in range(20):
        i, j = below(draws, n_sizes), below(draws, n_slots)
        if archive.losses[i, j] < np.inf:
            score = np.log(archive.losses[i, j]) + price * i
            if score < lowest:
                size, slot, lowest = i, j, score
            n_rivals += 1
            if n_rivals >= space.K[3]:
                break
    return size, slot


@kernel(**INNER)
def _grow(
    tree: Tree,
    max_size: int,
    space: Space,
    atoms: Atoms,
    rows: Rows,
    solver: Solver,
    draws: np.ndarray,
) -> bool:
    """Multiply the open term by the best of a sample of the atoms that there is room for."""
    room = min(max_size - printed_size(tree), 2 + below(draws, int(space.K[4])))
    n_atoms = 0
    while n_atoms < len(atoms.costs) and atoms.costs[n_atoms] <= room:
        n_atoms += 1
    for term in range(tree[0].length if n_atoms else 0):
        if tree[term].open:
            tree[term].open = False
            p = linearise(tree, term, rows, solver)
            stride = max(1.0, n_atoms / space.K[5]) * (1 + space.K[12] * uniform(draws))
            start = stride * uniform(draws)
            atom = best_atom(atoms, rows.columns, p, n_atoms, stride, start, space.price)
            if atom != NONE:
                multiply(tree, term, atoms.trees[atom])
                return True
    return False


@kernel(**INNER)
def _consider(
    tree: Tree, archive: Archive, space: Space, rows: Rows, solver: Solver, demands: Demands
) -> None:
    """Fit a candidate, and keep it if it is safe and beats an equation of its size."""
    size, K = printed_size(tree), space.K
    if not 0 < size < len(archive.losses) or tree[0].length > archive.trees.shape[2]:
        return
    if space.needs_offset and offset_of(tree, ROOT) == NONE:
        return
    shape = shape_hash(tree, space.hashes)
    cell = shape % len(archive.tries)
    if archive.tries[cell] >= K[6]:
        return
    archive.tries[cell] += 1
    losses, slot = archive.losses[size], 0
    for j in range(len(losses)):
        if archive.shapes[size, j] == shape:
            slot = j
            break
        if losses[j] > losses[slot]:
            slot = j
    bar = losses[slot]
    for smaller in range(1, size):
        for j in range(len(losses)):
            bar = min(bar, archive.losses[smaller, j] * K[7])
    error = fit(tree, rows, solver, bar * K[8], int(K[9]), K[10])
    if not error < bar or not is_safe(tree, demands, error <= space.exact):
        return
    loss = left_out_error(tree, rows, solver)
    loss = max(error * (loss / error) ** K[11], space.exact) if error > 0 else space.exact
    for j in range(len(losses)):
        if j != slot and abs(losses[j] - loss) < K[13] * loss:
            return
    if loss < bar:
        copy(tree, archive.trees[size, slot])
        losses[slot], archive.shapes[size, slot] = loss, shape

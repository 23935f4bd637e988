"""The kernels that improve an archive of the best few equations of each size."""

from typing import NamedTuple

import numpy as np

from soilcli.models.symbolic.atoms import Atoms
from soilcli.models.symbolic.compiling import entry, inner
from soilcli.models.symbolic.edits import mutate, open_term, prune, random_index, uniform
from soilcli.models.symbolic.evaluation import RowVectors
from soilcli.models.symbolic.fitting import Solver, fit, left_out_error
from soilcli.models.symbolic.growth import best_atom, insert_atom, linearise
from soilcli.models.symbolic.proof import Constraints, is_safe, relative_range
from soilcli.models.symbolic.template import Template, conforms, part_of
from soilcli.models.symbolic.tidy import tidy
from soilcli.models.symbolic.tree import (
    NONE,
    ROOT,
    TERM,
    Tree,
    arrange,
    copy,
    nesting_cost,
    offset_of,
    printed_size,
    shape_hash,
)

MUTATED, NOT_GROWN = 0.55, 0.22
"""The share of candidates that get a random change, and the share that get nothing else."""
SEEDED = 0.05
"""The share of candidates whose parent is one of the user's seeds, if there are any."""
TOURNAMENT_SIZE, MAX_PRICE_RATIO = 8, 2.0
MAX_FITS, MAX_GROWTHS = np.int64(8), np.int64(2)
"""How often one shape is fitted, or grown at one place: each time from other constants."""
MAX_LOSS_RATIO = 1.5
"""An equation stays as a parent while its loss is below this multiple of a smaller one's."""
RANGE_PENALTY = 0.12
"""The loss grows with this power of the number of target ranges that an equation may span."""
FORECAST_SLACK = 1.2
"""A fit goes on while its linear forecast is below this multiple of the loss to beat."""
MAX_STEPS, TOLERANCE = np.int64(10), 1e-3


class Archive(NamedTuple):
    """Equations by size and slot."""

    trees: Tree
    errors: np.ndarray
    """The squared error; inf in an empty slot."""
    losses: np.ndarray
    """The left-out squared error with its penalties; inf in an empty slot."""
    shapes: np.ndarray
    tries: np.ndarray
    """By the remainder of a shape's hash: how often it has been fitted or grown."""


class SearchSpace(NamedTuple):
    """The equations that may be tried, how they are compared, and room to build one."""

    allowed: np.ndarray
    needs_offset: bool
    price: float
    """The fall in the logarithm of the loss that pays for one unit of size."""
    feature_prices: np.ndarray
    exact: float
    """The squared error at which an equation fits the rows exactly."""
    exempt: bool
    """Whether all candidates are exempt from the default rules, and not only exact ones."""
    template: Template
    seeds: Tree
    tree: Tree
    spare: Tree
    hashes: np.ndarray


@entry
def evolve(
    archive: Archive,
    space: SearchSpace,
    atoms: Atoms,
    rows: RowVectors,
    solver: Solver,
    constraints: Constraints,
    given: Tree,
    draws: np.ndarray,
    n_candidates: int,
    pruning: bool,
) -> None:
    """Offer to the archive the given trees, and then one new candidate after another."""
    tree = space.tree
    for i in range(len(given) + n_candidates):
        forecast = 0.0
        if i < len(given):
            copy(given[i], tree)
        else:
            forecast = _vary(archive, space, atoms, rows, solver, draws, pruning)
        if forecast < np.inf:
            _offer(tree, forecast, archive, space, rows, solver, constraints)


@inner
def _vary(
    archive: Archive,
    space: SearchSpace,
    atoms: Atoms,
    rows: RowVectors,
    solver: Solver,
    draws: np.ndarray,
    pruning: bool,
) -> float:
    """Make `space.tree` a changed copy of a kept equation, and return a forecast of its error.

    That is 0 if nothing is known of it, and inf if no equation was made.
    """
    tree, spare, allowed, losses = space.tree, space.spare, space.allowed, archive.losses
    size, slot = _select(losses, space.price, draws)
    if len(space.seeds) and (size == 1 or uniform(draws) < SEEDED):
        copy(space.seeds[random_index(draws, len(space.seeds))], tree)
    else:
        copy(archive.trees[size, slot], tree)
    choice = 0.0 if pruning else uniform(draws)
    if pruning:
        prune(tree, draws)
        tidy(tree, spare, allowed)
    elif choice < MUTATED:
        mate = archive.trees[_select(losses, space.price, draws)]
        mutate(tree, mate, space.template.inputs.shape[1], allowed, draws)
        tidy(tree, spare, allowed)
    if choice <= NOT_GROWN or tree[0].length == 1:
        return 0.0
    open_term(tree, allowed, draws)
    arrange(tree, spare)
    room = min(len(losses) - 1 - printed_size(tree), 2 + int(8 * uniform(draws)))
    if room < 0 or not _may_try(archive.tries, shape_hash(tree, space.hashes) + room, MAX_GROWTHS):
        return np.inf
    term, p = linearise(tree, rows, solver)
    atom, forecast = best_atom(atoms, rows.columns, p, room, part_of(tree, term), uniform(draws))
    if atom == NONE:
        return np.inf
    insert_atom(tree, term, atoms.trees[atom])
    tidy(tree, spare, allowed)
    return forecast


@inner
def _offer(
    tree: Tree,
    forecast: float,
    archive: Archive,
    space: SearchSpace,
    rows: RowVectors,
    solver: Solver,
    constraints: Constraints,
) -> None:
    """Fit an arranged tree, and keep it if it is safe and among the best of its size."""
    if not conforms(tree, space.template):
        return
    size, shape = printed_size(tree), shape_hash(tree, space.hashes)
    slot, threshold = _place(tree, size, shape, archive, space.needs_offset)
    if slot == NONE:
        return
    cost = space.price * nesting_cost(tree)
    for i in range(tree[0].length):
        cost += space.feature_prices[tree[i].feature] if tree[i].feature != NONE else 0.0
    penalty = np.exp(cost)
    hopeless = FORECAST_SLACK * threshold / penalty
    if forecast > hopeless or not _may_try(archive.tries, shape, MAX_FITS):
        return
    error = fit(tree, rows, solver, hopeless, MAX_STEPS, TOLERANCE)
    exact = error <= space.exact
    if not exact and error * penalty < threshold:
        box = constraints.trained if space.exempt else constraints.used
        penalty *= relative_range(tree, box, constraints) ** RANGE_PENALTY
    if not error * penalty < threshold or _has_idle_term(tree):
        return
    loss = penalty * max(left_out_error(tree, rows, solver), space.exact)
    is_better = loss < threshold and _is_new(archive.losses[size], slot, loss)
    if is_better and is_safe(tree, constraints, exact or space.exempt):
        copy(tree, archive.trees[size, slot])
        archive.losses[size, slot], archive.errors[size, slot] = loss, error
        archive.shapes[size, slot] = shape


@inner
def _has_idle_term(tree: Tree) -> bool:
    """Return whether a new term in a bracket still has its first weight of 0."""
    idle = False
    for i in range(tree[0].stop, tree[0].length):
        idle |= tree[i].kind == TERM and tree[i].value == 0
    return idle


@inner
def _select(losses: np.ndarray, price: float, draws: np.ndarray) -> tuple[int, int]:
    """Return the size and slot that win a tournament, in which size has a random price."""
    size, slot, lowest, n_rivals = 1, 0, np.inf, 0
    price *= MAX_PRICE_RATIO * uniform(draws)
    # Most slots are empty at first. The fallback is the constant.
    for _ in range(5 * TOURNAMENT_SIZE):
        i, j = random_index(draws, losses.shape[0]), random_index(draws, losses.shape[1])
        score = np.log(losses[i, j]) + price * i
        if score < lowest:
            size, slot, lowest = i, j, score
        n_rivals += score < np.inf
        if n_rivals == TOURNAMENT_SIZE:
            break
    return size, slot


@inner
def _place(
    tree: Tree, size: int, shape: int, archive: Archive, needs_offset: bool
) -> tuple[int, float]:
    """Return the slot that a candidate competes for, or NONE, and the loss that it must beat."""
    losses = archive.losses
    fits = 1 < size < len(losses) and tree[0].length <= archive.trees.shape[2]
    if not fits or (needs_offset and offset_of(tree, ROOT) == NONE):
        return NONE, 0.0
    slot = 0
    for j in range(losses.shape[1]):
        if archive.shapes[size, j] == shape:
            slot = j
            break
        if losses[size, j] > losses[size, slot]:
            slot = j
    threshold = losses[size, slot]
    for smaller in range(1, size):
        for j in range(losses.shape[1]):
            threshold = min(threshold, MAX_LOSS_RATIO * losses[smaller, j])
    return slot, threshold


@inner
def _may_try(tries: np.ndarray, shape: int, limit: int) -> bool:
    """Count one more try of a shape, unless it has had its share."""
    cell = shape % len(tries)
    if tries[cell] >= limit:
        return False
    tries[cell] += 1
    return True


@inner
def _is_new(losses: np.ndarray, slot: int, loss: float) -> bool:
    """Return whether no other slot has this loss, as the same function written otherwise would."""
    new = True
    for j in range(len(losses)):
        new &= j == slot or abs(losses[j] - loss) > 1e-4 * loss
    return new

"""What a generation breeds: which parents, by which operation, cut where.

A recipe is a row of parent, cut, donor, donor's cut and deepest level, for `kernels.breed`.
"""

from dataclasses import dataclass

import numpy as np

from soilcli.models.gp.kernels import CUT, DONOR, DONOR_CUT, FULL, GROWN, LEVELS, PARENT, SIZE
from soilcli.models.gp.population import Population
from soilcli.models.gp.settings import INITIAL_MULTIPLE, GPSettings


def first_recipes(settings: GPSettings) -> np.ndarray:
    """Return the recipes of the random trees."""
    count, deepest = INITIAL_MULTIPLE * settings.population, settings.max_initial_level
    levels = np.full(count, deepest)
    shapes = np.full(count, GROWN if settings.initialisation == "grow" else FULL)
    if settings.initialisation == "half_and_half":
        ramp = np.repeat(np.arange(2, deepest), count // deepest)
        levels[: len(ramp)] = ramp
        shapes[1::2] = GROWN
    return _whole_trees(shapes, levels)


@dataclass(frozen=True)
class DrawnParents:
    """The parents of a pool, by rank. They are drawn first, so that no other tree need be kept."""

    ranks: np.ndarray
    """Each rank that is needed, in rising order. The elite and rank 0 are always among them."""
    times: np.ndarray
    """How often each of those was drawn."""
    n_crossed: int
    n_new: int
    """The children of crossover and of mutation together. The other draws are plain copies."""


def select(settings: GPSettings, count: int, rng: np.random.Generator) -> DrawnParents:
    """Draw the size of a generation's three passes, and its parents among `count` trees."""
    size, brood = settings.population, settings.brood_size
    n_crossed = 2 * brood * rng.binomial(size // 2, settings.crossover_probability)
    n_new = n_crossed + brood * rng.binomial(size, settings.mutation_probability)
    n_copies = int(settings.reproduction_probability * size + 1e-9)  # 0.29 * 100 is below 29.
    n_draws = max(n_new + n_copies, size - settings.elitism)
    times = rng.multinomial(n_draws, selection_chances(settings, count))
    needed = times > 0
    needed[: max(settings.elitism, 1)] = True
    return DrawnParents(np.flatnonzero(needed), times[needed], n_crossed, n_new)


def next_recipes(
    settings: GPSettings, selection: DrawnParents, parents: Population, rng: np.random.Generator
) -> np.ndarray:
    """Return the recipes of the elite, the crossed, the mutants and the copies, in this order.

    `parents` holds the tree of each of the selection's ranks.
    """
    chosen = np.repeat(parents.roots, selection.times)
    rng.shuffle(chosen)
    elite, n_crossed, n_new = settings.elitism, selection.n_crossed, selection.n_new
    recipes = _whole_trees(np.append(parents.roots[:elite], chosen), settings.max_operation_level)
    new = recipes[elite : elite + n_new]
    new[:, PARENT] = chosen[:n_new]
    new[:, CUT] = 1 + rng.random(n_new) * (parents.nodes[chosen[:n_new], SIZE] - 1)
    mates = np.arange(n_crossed) ^ 1
    new[:n_crossed, DONOR], new[:n_crossed, DONOR_CUT] = chosen[mates], new[:, CUT][mates]
    new[n_crossed:, DONOR] = GROWN
    return recipes


def selection_chances(settings: GPSettings, count: int) -> np.ndarray:
    """Return the chance that one draw picks each of `count` trees, best first."""
    if settings.selection == "tournament":
        none_better = (np.arange(count, -1, -1) / count) ** settings.tournament_size
        return none_better[:-1] - none_better[1:]
    return np.linspace(settings.rank_pressure, 2 - settings.rank_pressure, count) / count


def _whole_trees(donors: np.ndarray, levels: np.ndarray | int) -> np.ndarray:
    recipes = np.zeros((len(donors), 5), np.int64)
    recipes[:, DONOR], recipes[:, LEVELS] = donors, levels
    return recipes

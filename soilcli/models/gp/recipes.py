"""What a generation breeds: which parents, by which operation, cut where.

A recipe is a row of parent, cut, donor, donor's cut and deepest level, for `kernels.breed`.
"""

import numpy as np

from soilcli.models.gp.kernels import FULL, GROWN, NOTHING, SIZE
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
    return _recipes(NOTHING, 0, shapes, 0, levels)


def next_recipes(
    settings: GPSettings, parents: Population, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """Return the recipes of a pool, and how many of them make new trees. Parents come best first.

    The pool holds the elite, the crossed, the mutants and the plain copies, in this order.
    """
    size, brood, levels = settings.population, settings.brood_size, settings.max_operation_level
    n_crossed = 2 * brood * rng.binomial(size // 2, settings.crossover_probability)
    n_new = n_crossed + brood * rng.binomial(size, settings.mutation_probability)
    n_copies = max(
        int(settings.reproduction_probability * size + 1e-9), size - n_new - settings.elitism
    )
    draws = rng.multinomial(n_new + n_copies, selection_chances(settings, len(parents.roots)))
    chosen = rng.permutation(np.repeat(parents.roots, draws))
    bred, copied = chosen[:n_new], chosen[n_new:]
    cuts = 1 + (rng.random(n_new) * (parents.nodes[bred, SIZE] - 1)).astype(np.int64)
    mates = np.arange(n_crossed) ^ 1
    parts = [
        _recipes(NOTHING, 0, parents.roots[: settings.elitism], 0, levels),
        _recipes(bred[:n_crossed], cuts[:n_crossed], bred[mates], cuts[mates], levels),
        _recipes(bred[n_crossed:], cuts[n_crossed:], GROWN, 0, levels),
        _recipes(NOTHING, 0, copied, 0, levels),
    ]
    return np.concatenate(parts), int(n_new)


def selection_chances(settings: GPSettings, count: int) -> np.ndarray:
    """Return the chance that one draw picks each of `count` trees, best first."""
    if settings.selection == "tournament":
        none_better = (np.arange(count, -1, -1) / count) ** settings.tournament_size
        return none_better[:-1] - none_better[1:]
    return np.linspace(settings.rank_pressure, 2 - settings.rank_pressure, count) / count


def _recipes(*columns: np.ndarray | int) -> np.ndarray:
    recipes = np.empty((np.broadcast(*columns).size, len(columns)), np.int64)
    for position, column in enumerate(columns):
        recipes[:, position] = column
    return recipes

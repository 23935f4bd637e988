"""The generations of one run: rank a pool, keep the parents that are drawn, breed the next."""

from dataclasses import dataclass, field

import numpy as np

from soilcli.models.gp.population import Breeder, Population
from soilcli.models.gp.recipes import first_recipes, next_recipes, select
from soilcli.models.gp.scoring import TIE, Scorer
from soilcli.models.gp.settings import GPSettings


@dataclass
class SearchProgress:
    """What a run has found so far."""

    n_evaluations: int
    best: Population | None = None
    """A population whose first member is the best tree of all generations, if any was finite."""
    loss: float = np.inf
    history: list[float] = field(default_factory=list)
    """The best tree's RMSE after the random start and after each generation."""


def evolve(
    settings: GPSettings, breeder: Breeder, scorer: Scorer, rng: np.random.Generator
) -> SearchProgress:
    pool = breeder.breed(breeder.leaf_nodes, first_recipes(settings))
    progress, n_survivors, losses, rmse = SearchProgress(len(pool)), len(pool), np.zeros(1), np.inf
    for generation in range(settings.generations + 1):
        last = generation == settings.generations
        selection = select(settings, n_survivors, rng)
        ranks = selection.ranks[:1] if last else selection.ranks
        count = int(ranks[-1]) + 1
        ranked, losses = scorer.best(pool, count, limit=losses[:count][-1] * TIE)
        parents = pool.gather(ranked[ranks])
        if losses[0] * TIE < progress.loss:
            progress.best, progress.loss = parents, losses[0]
            rmse = scorer.rmse(pool, ranked[0], losses[0])
        progress.history.append(rmse)
        if last or progress.loss == 0:
            break
        pool = breeder.breed(parents.nodes, next_recipes(settings, selection, parents, rng))
        progress.n_evaluations += selection.n_new
        n_survivors = settings.population
    return progress

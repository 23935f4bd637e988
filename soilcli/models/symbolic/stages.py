"""The stages of a run on a small table: pilot searches, then one that starts from their finds."""

import numpy as np

from soilcli.models.symbolic.guide import guided
from soilcli.models.symbolic.search import Budget, SearchResult, search
from soilcli.models.symbolic.settings import GUIDED_ROWS
from soilcli.models.symbolic.task import SearchTask

N_PILOTS, PILOT_SHARE = 3, 0.14
"""The independent pilot searches, and the share of the budget that each gets."""
MIN_BUDGET = 2000
"""With fewer evaluations a pilot finds too little to be worth its share."""
MIN_NOISE = 1e-4
"""A table gets no guide if less of its squared error is left: a formula may yet fit it exactly."""


def search_in_stages(
    task: SearchTask, budget: Budget, rng: np.random.Generator
) -> tuple[list[SearchResult], SearchTask]:
    """Return what each stage found, and the task of the last stage."""
    if len(task.y) not in GUIDED_ROWS or budget.evaluations < MIN_BUDGET:
        return [search(task, budget, rng)], task
    pilots = [search(task, budget.share(PILOT_SHARE), rng) for _ in range(N_PILOTS)]
    if min(pilot.errors[-1] for pilot in pilots) > MIN_NOISE * task.spread / task.counts.sum():
        task = guided(task, pilots, rng)
    return [*pilots, search(task, budget.after(pilots), rng, pilots)], task

"""The stages of a run: the standard forms, a pilot search, and one that starts from its finds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from soilcli.models.symbolic.guide import guided
from soilcli.models.symbolic.search import EXACT, Budget, SearchResult, search
from soilcli.models.symbolic.settings import GUIDED_ROWS, MAX_SIZE
from soilcli.models.symbolic.standard import StandardForm, standard_forms
from soilcli.models.symbolic.task import SearchTask
from soilcli.models.symbolic.tree import Tree

PILOT_SHARE = 0.15
MIN_BUDGET = 2000
"""With fewer evaluations a pilot finds too little to be worth its share."""
MIN_NOISE = 1e-4
"""A formula may yet fit a table exactly if a smaller share of its squared error is left."""
MAX_FORMULA_NOISE = 3e-3
"""The search for an exact formula ends if its pilot leaves more than this share."""
FORMULA_SIZES = (21,) * 14 + (31,) * 4 + (MAX_SIZE,) * 2
"""The size limit of each search for a formula. With more room, long approximations crowd it out."""
FORMULA_SHARE = 0.7


class Stages(NamedTuple):
    forms: list[StandardForm]
    searches: list[SearchResult]
    last_task: SearchTask


def search_in_stages(
    task: SearchTask, budget: Budget, rng: np.random.Generator, formula_effort: float = 0.0
) -> Stages:
    """`formula_effort` scales the budget of a search for an exact formula. With 0 there is none."""
    forms = standard_forms(task) if len(task.template.inputs) == 1 else []
    standard = [form.tree for form in forms]
    searches = _search_for_formula(task, budget, rng, standard, formula_effort)
    if _error_share(searches[-1:], task) <= EXACT:
        return Stages(forms, searches, task)
    searches = [replace(found, errors=[]) for found in searches]  # Their equations may be unsafe.
    budget = max(budget.after(searches), budget.share(PILOT_SHARE), key=lambda b: b.evaluations)
    pilots = []
    n_rows = len(task.y), len(np.unique(task.X, axis=0))  # A small table keeps its replicates.
    if all(n in GUIDED_ROWS for n in n_rows) and budget.evaluations >= MIN_BUDGET:
        # Withheld groups reject most first steps, so only the last search is judged on them.
        ungrouped = replace(task, groups=None)
        pilots = [pilot := search(ungrouped, budget.share(PILOT_SHARE), rng, standard)]
        if _error_share(pilots, task) > MIN_NOISE and len(pilot.kept):
            task = guided(task, pilot, rng)
            forms += standard_forms(task) if forms else []  # The guide may favour other curves.
            standard = [form.tree for form in forms]
    parents = [*standard, *(tree for found in (*searches, *pilots) for tree in found.kept)]
    last = search(task, budget.after(pilots), rng, parents, last=True)
    return Stages(forms, [*searches, *pilots, last], task)


def _search_for_formula(
    task: SearchTask, budget: Budget, rng: np.random.Generator, standard: list[Tree], effort: float
) -> list[SearchResult]:
    """Search without the default rules, which an exact formula and the way to it need not keep."""
    if not effort:
        return []
    searches = [search(task, budget.share(PILOT_SHARE), rng, standard, exempt=True)]
    if _error_share(searches, task) > MAX_FORMULA_NOISE:
        return searches
    # Searches from nothing take turns with ones that start from all finds so far.
    for turn, max_size in enumerate(FORMULA_SIZES):
        # The first exact fit may be a long approximation, so at least one fresh search follows.
        is_found = turn >= 2 and _error_share(searches[-1:], task) <= EXACT
        if is_found or budget.is_overdue():
            break
        parents = [tree for found in searches for tree in found.kept] if turn % 2 else []
        share = budget.share(effort * FORMULA_SHARE / len(FORMULA_SIZES))
        searches.append(search(task, share, rng, parents, max_size=max_size, exempt=True))
    return searches


def _error_share(searches: list[SearchResult], task: SearchTask) -> float:
    errors = (error for found in searches for error in found.errors[-1:])
    return min(errors, default=np.inf) * task.counts.sum() / task.spread

"""The steady-state loop in numba: selection, replacement and migration.

A member's *key* is an integer: the bits of its error to nine digits, followed by its number of
used genes. The lower key is better, so one comparison prefers the lower error and then fewer genes.
"""

import math
from typing import Any

import numpy as np

from soilcli.expression.compiled import helper, inline, kernel
from soilcli.models.mep.evaluation import WORST, sum_errors
from soilcli.models.mep.layout import GROUP, SIZE_MASK, Chromosomes, KernelRows
from soilcli.models.mep.scoring import count_used, score
from soilcli.models.mep.variation import below, create, cross, draw_gap, mutate
from soilcli.models.mep.vector_ops import cross_group

NO_KEY = int(np.float64(WORST).view(np.int64))
"""Worse than any member's key."""


@helper
def key_of(state: Any, rows: KernelRows, child: int, rival: int) -> int:
    """Repair a child and return its key, or `NO_KEY` if `rival` is surely better."""
    error = score(state, rows, child, np.int64(rival | SIZE_MASK).view(np.float64))
    if math.isnan(error):
        return NO_KEY
    return (np.float64(error).view(np.int64) & ~SIZE_MASK) | count_used(state, child)


@inline
def _tournament(state: Any, keys: np.ndarray) -> int:
    size = state.settings.subpopulation_size
    winner = below(state, size)
    best = keys[size + winner]
    for _ in range(state.settings.tournament_size - 1):
        rival = below(state, size)
        winner = rival if keys[size + rival] < best else winner
        best = min(best, keys[size + rival])
    return winner


@inline
def _worst(keys: np.ndarray) -> Any:
    size, node = len(keys) // 2, np.uint32(1)
    while node < size:
        node = np.uint32(2 * node + (keys[np.uint32(2 * node)] != keys[1]))
    return node - size


@helper
def _store_child(
    state: Any, population: Chromosomes, child: int, key: int, island: int, member: int
) -> None:
    """Copy a child into the population, and update the tree of keys above it."""
    size, keys = state.settings.subpopulation_size, population.keys[island]
    source, target = state.genes[child], population.genes[island * size + member]
    for group in range(len(target) // GROUP):
        cross_group(source, source, target, target, group, 0)
    for k in range(state.settings.n_constants):
        population.constants[island * size + member, k] = state.constants[child, k]
    node = np.uint32(size + member)
    while node > 0:
        keys[node] = key
        key = max(key, keys[node ^ 1])
        node = np.uint32(node >> 1)


@helper
def _load_member(state: Any, population: Chromosomes, island: int, member: int) -> None:
    """Copy a member into `state`, as child 0."""
    row = island * state.settings.subpopulation_size + member
    for i in range(state.settings.code_length):
        state.genes[0, i] = population.genes[row, i]
    for k in range(state.settings.n_constants):
        state.constants[0, k] = population.constants[row, k]


@inline
def _create_pair(
    state: Any, rows: KernelRows, population: Chromosomes, island: int, pair: int
) -> None:
    """Give two members of the first generation their genes. They have their constants already."""
    child = np.int64(0)
    for member in range(2 * pair, min(2 * pair + 2, state.settings.subpopulation_size)):
        _load_member(state, population, island, member)
        create(state, child)
        _store_child(
            state, population, child, key_of(state, rows, child, np.int64(NO_KEY)), island, member
        )
        state.scored += 1


@inline
def _breed(state: Any, rows: KernelRows, population: Chromosomes, island: int) -> None:
    """Make two children. The better one replaces the worst member, if it is strictly better."""
    keys, first = population.keys[island], island * state.settings.subpopulation_size
    cross(state, population, first + _tournament(state, keys), first + _tournament(state, keys))
    best, winner = keys[1], 0
    for child in range(2):
        mutate(state, child)
        key = key_of(state, rows, child, best)
        state.scored += 1
        if key <= best:
            best, winner = key, child
    if best < keys[1]:
        _store_child(state, population, winner, best, island, _worst(keys))


@inline
def _migrate(state: Any, population: Chromosomes) -> None:
    size, n_islands = state.settings.subpopulation_size, len(population.keys)
    for island in range(n_islands):
        member, destination = np.int64(below(state, size)), (island + 1) % n_islands
        key = population.keys[island, size + member]
        if key < population.keys[destination, 1]:
            _load_member(state, population, island, member)
            _store_child(
                state,
                population,
                np.int64(0),
                key,
                destination,
                _worst(population.keys[destination]),
            )


@inline
def _best_mse(state: Any, rows: KernelRows, population: Chromosomes) -> float:
    """Load the best member as child 0, score it, and return its mean squared error."""
    size, child = state.settings.subpopulation_size, np.int64(0)
    best, place = NO_KEY, (0, 0)
    for island in range(len(population.keys)):
        for member in range(np.int64(size)):
            if population.keys[island, size + member] < best:
                best, place = population.keys[island, size + member], (island, member)
    _load_member(state, population, place[0], place[1])
    key_of(state, rows, child, best)
    slot = np.int64(state.slot[state.best])
    return state.scatter + sum_errors(state, rows, child, slot, np.bool_(True), np.inf)


@kernel(_nrt=False)
def advance(
    state: Any,
    rows: KernelRows,
    population: Chromosomes,
    history: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Run these steps of the search. A step scores one pair of chromosomes.

    `history` gets each generation's best mean squared error. After the last step the best member
    is child 0 in `state`.
    """
    pairs, n_islands = (state.settings.subpopulation_size + 1) // 2, len(population.keys)
    if start == 0:
        state.gap = draw_gap(state)
    for turn in range(start // pairs, (stop - 1) // pairs + 1):
        generation, island = divmod(turn, n_islands)
        for pair in range(max(start - turn * pairs, 0), min(stop - turn * pairs, pairs)):
            if generation == 0:
                _create_pair(state, rows, population, island, pair)
            else:
                _breed(state, rows, population, island)
        if island == n_islands - 1 and (turn + 1) * pairs <= stop:
            _migrate(state, population)
            history[generation] = _best_mse(state, rows, population)

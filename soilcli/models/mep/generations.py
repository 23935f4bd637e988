"""The steady-state loop in numba: selection, replacement and migration.

A member's *key* is its error, cut to nine digits, with its number of used genes in the bits that
the cut frees. Lower is better, and one comparison of integers applies both rules.
"""

import math
from typing import Any

import numpy as np

from soilcli.expression.compiled import kernel
from soilcli.models.mep.compiling import helper, inline, out_of_line
from soilcli.models.mep.evaluation import WORST, sum_errors
from soilcli.models.mep.layout import GROUP, SIZE_MASK, Population, Rows
from soilcli.models.mep.scoring import count_used, score
from soilcli.models.mep.variation import below, create, cross, draw_gap, mutate
from soilcli.models.mep.vectors import cross_group

NO_KEY = int(np.float64(WORST).view(np.int64))
"""Worse than any member's key."""


@helper
def key_of(desk: Any, rows: Rows, child: int, rival: int) -> int:
    """Repair a child on the desk and return its key, or `NO_KEY` if `rival` is surely better."""
    out_of_line()
    error = score(desk, rows, child, np.int64(rival | SIZE_MASK).view(np.float64))
    if math.isnan(error):
        return NO_KEY
    return (np.float64(error).view(np.int64) & ~SIZE_MASK) | count_used(desk, child)


@inline
def _tournament(desk: Any, keys: np.ndarray) -> int:
    size = desk.rules.subpopulation_size
    winner = below(desk, size)
    best = keys[size + winner]
    for _ in range(desk.rules.tournament_size - 1):
        rival = below(desk, size)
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
def _put(desk: Any, population: Population, child: int, key: int, island: int, member: int) -> None:
    """Copy a child from the desk into the population."""
    out_of_line()
    size, keys = desk.rules.subpopulation_size, population.keys[island]
    source, target = desk.genes[child], population.genes[island * size + member]
    for group in range(len(target) // GROUP):
        cross_group(source, source, target, target, group, 0)
    for k in range(desk.rules.n_constants):
        population.constants[island * size + member, k] = desk.constants[child, k]
    node = np.uint32(size + member)
    while node > 0:
        keys[node] = key
        key = max(key, keys[node ^ 1])
        node = np.uint32(node >> 1)


@helper
def _take(desk: Any, population: Population, island: int, member: int) -> None:
    """Copy a member onto the desk, as child 0."""
    out_of_line()
    row = island * desk.rules.subpopulation_size + member
    for i in range(desk.rules.code_length):
        desk.genes[0, i] = population.genes[row, i]
    for k in range(desk.rules.n_constants):
        desk.constants[0, k] = population.constants[row, k]


@inline
def _found(desk: Any, rows: Rows, population: Population, island: int, pair: int) -> None:
    """Give two members of the first generation their genes. They have their constants already."""
    child = np.int64(0)
    for member in range(2 * pair, min(2 * pair + 2, desk.rules.subpopulation_size)):
        _take(desk, population, island, member)
        create(desk, child)
        _put(desk, population, child, key_of(desk, rows, child, np.int64(NO_KEY)), island, member)
        desk.scored += 1


@inline
def _breed(desk: Any, rows: Rows, population: Population, island: int) -> None:
    """Make two children. The better one replaces the worst member, if it is strictly better."""
    keys, first = population.keys[island], island * desk.rules.subpopulation_size
    cross(desk, population, first + _tournament(desk, keys), first + _tournament(desk, keys))
    best, winner = keys[1], 0
    for child in range(2):
        mutate(desk, child)
        key = key_of(desk, rows, child, best)
        desk.scored += 1
        if key <= best:
            best, winner = key, child
    if best < keys[1]:
        _put(desk, population, winner, best, island, _worst(keys))


@inline
def _migrate(desk: Any, population: Population) -> None:
    size, n_islands = desk.rules.subpopulation_size, len(population.keys)
    for island in range(n_islands):
        member, goal = np.int64(below(desk, size)), (island + 1) % n_islands
        key = population.keys[island, size + member]
        if key < population.keys[goal, 1]:
            _take(desk, population, island, member)
            _put(desk, population, np.int64(0), key, goal, _worst(population.keys[goal]))


@inline
def _best_mse(desk: Any, rows: Rows, population: Population) -> float:
    """Put the best member on the desk, scored, and return its mean squared error."""
    size, child = desk.rules.subpopulation_size, np.int64(0)
    best, place = NO_KEY, (0, 0)
    for island in range(len(population.keys)):
        for member in range(np.int64(size)):
            if population.keys[island, size + member] < best:
                best, place = population.keys[island, size + member], (island, member)
    _take(desk, population, place[0], place[1])
    key_of(desk, rows, child, best)
    slot = np.int64(desk.slot[desk.best])
    return desk.scatter + sum_errors(desk, rows, child, slot, np.bool_(True), np.inf)


@kernel(_nrt=False)
def advance(
    desk: Any, rows: Rows, population: Population, history: np.ndarray, start: int, stop: int
) -> None:
    """Run these steps of the search. A step scores one pair of chromosomes.

    `history` gets each generation's best mean squared error. After the last step the best member
    is child 0 on the desk.
    """
    pairs, n_islands = (desk.rules.subpopulation_size + 1) // 2, len(population.keys)
    if start == 0:
        desk.gap = draw_gap(desk)
    for turn in range(start // pairs, (stop - 1) // pairs + 1):
        generation, island = divmod(turn, n_islands)
        for pair in range(max(start - turn * pairs, 0), min(stop - turn * pairs, pairs)):
            if generation == 0:
                _found(desk, rows, population, island, pair)
            else:
                _breed(desk, rows, population, island)
        if island == n_islands - 1 and (turn + 1) * pairs <= stop:
            _migrate(desk, population)
            history[generation] = _best_mse(desk, rows, population)

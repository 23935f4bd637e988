"""Random draws and what they do to chromosomes: creation, crossover and mutation, in numba."""

import math
from typing import Any

import numpy as np

from soilcli.models.mep.compiling import helper, inline, out_of_line
from soilcli.models.mep.layout import (
    ADDRESS_BITS,
    ADDRESS_MASK,
    CONSTANT,
    GROUP,
    SYMBOL_SHIFT,
    VARIABLE,
    Population,
)
from soilcli.models.mep.vectors import cross_group

_NEVER = 2.0**62


@inline
def random_bits(desk: Any) -> Any:
    """SplitMix64, which unlike a NumPy generator compiles into its caller."""
    desk.random += np.uint64(0x9E3779B97F4A7C15)
    z = desk.random
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> 31)


@inline
def below(desk: Any, n: int) -> Any:
    return np.uint32(((random_bits(desk) >> 32) * np.uint64(n)) >> 32)


@inline
def fraction(desk: Any) -> Any:
    return np.int64(random_bits(desk) >> 11) * 2.0**-53


@inline
def with_symbol(gene: int, symbol: int) -> int:
    return (gene & ((1 << SYMBOL_SHIFT) - 1)) | (symbol << SYMBOL_SHIFT)


@inline
def random_variable(desk: Any) -> int:
    return VARIABLE + below(desk, desk.rules.n_variables)


@helper
def _random_symbol(desk: Any, position: int) -> int:
    out_of_line()
    rules = desk.rules
    operator = rules.operator_probability if position else 0.0
    draw = fraction(desk) * (operator + rules.variable_probability + rules.constant_probability)
    if draw < operator:
        return rules.operators[below(desk, rules.n_operators)]
    if draw < operator + rules.variable_probability or rules.n_constants == 0:
        return random_variable(desk)
    return CONSTANT + below(desk, rules.n_constants)


@helper
def create(desk: Any, child: int) -> None:
    out_of_line()
    for i in range(np.int64(desk.rules.code_length)):
        addresses = below(desk, i) | (below(desk, i) << ADDRESS_BITS)
        desk.genes[child, i] = with_symbol(addresses, _random_symbol(desk, i))


@inline
def cross(desk: Any, population: Population, mother: int, father: int) -> None:
    """Make the two children on the desk: crossed, or else copies of their parents."""
    rules = desk.rules
    crossing = fraction(desk) < rules.crossover_probability
    one_point = crossing and not rules.uniform
    cut = 1 + below(desk, rules.code_length - 1) if one_point else rules.code_length
    parents = population.genes[mother], population.genes[father]
    for group in range(len(parents[0]) // GROUP):
        if crossing and rules.uniform:
            swap = random_bits(desk)
        else:
            swap = np.uint64(-1 << min(max(cut - group * GROUP, 0), GROUP))
        cross_group(parents[0], parents[1], desk.genes[0], desk.genes[1], group, swap)
    n = rules.n_constants
    cut = 1 + below(desk, n - 1) if one_point and rules.evolve_constants else n
    for k in range(n):
        desk.constants[np.intp(k >= cut), k] = population.constants[mother, k]
        desk.constants[np.intp(k < cut), k] = population.constants[father, k]


@helper
def draw_gap(desk: Any) -> int:
    """Return how many tests fail before the next mutation, which saves a draw for each."""
    out_of_line()
    gap = math.log(1.0 - fraction(desk)) / math.log1p(-desk.rules.mutation_probability)
    return int(gap if 0 <= gap < _NEVER else _NEVER)


@inline
def mutate(desk: Any, child: int) -> None:
    sites = 3 * desk.rules.code_length
    while desk.gap < sites:
        i, part = divmod(desk.gap, 3)
        gene = desk.genes[child, i]
        if part == 2:
            desk.genes[child, i] = with_symbol(gene, _random_symbol(desk, i))
        else:
            shift = part * ADDRESS_BITS
            desk.genes[child, i] = (gene & ~(ADDRESS_MASK << shift)) | (below(desk, i) << shift)
        desk.gap += 1 + draw_gap(desk)
    desk.gap -= sites
    if desk.rules.evolve_constants:
        _move_constant(desk, child)


@helper
def _move_constant(desk: Any, child: int) -> None:
    """Move the first constant that is hit, unless that takes it out of bounds."""
    out_of_line()
    rules, k = desk.rules, draw_gap(desk)
    if k < rules.n_constants:
        moved = desk.constants[child, k] + (2 * fraction(desk) - 1) * rules.constant_deviation
        if rules.lowest_constant <= moved <= rules.highest_constant:
            desk.constants[child, k] = moved

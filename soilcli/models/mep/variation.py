"""Random draws and what they do to chromosomes: creation, crossover and mutation, in numba."""

import math
from typing import Any

import numpy as np

from soilcli.expression.compiled import helper, inline
from soilcli.models.mep.layout import (
    ADDRESS_BITS,
    ADDRESS_MASK,
    CONSTANT,
    GROUP,
    SYMBOL_SHIFT,
    VARIABLE,
    Chromosomes,
)
from soilcli.models.mep.vector_ops import cross_group

_NEVER = 2.0**62


@inline
def random_bits(state: Any) -> Any:
    """Return 64 random bits by SplitMix64. Unlike a NumPy generator, it can be inlined."""
    state.random += np.uint64(0x9E3779B97F4A7C15)
    z = state.random
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> 31)


@inline
def below(state: Any, n: int) -> Any:
    """Draw a whole number from 0 to n - 1."""
    return np.uint32(((random_bits(state) >> 32) * np.uint64(n)) >> 32)


@inline
def fraction(state: Any) -> Any:
    return np.int64(random_bits(state) >> 11) * 2.0**-53


@inline
def with_symbol(gene: int, symbol: int) -> int:
    return (gene & ((1 << SYMBOL_SHIFT) - 1)) | (symbol << SYMBOL_SHIFT)


@inline
def random_variable(state: Any) -> int:
    return VARIABLE + below(state, state.settings.n_variables)


@helper
def _random_symbol(state: Any, position: int) -> int:
    settings = state.settings
    operator = settings.operator_probability if position else 0.0
    draw = fraction(state) * (
        operator + settings.variable_probability + settings.constant_probability
    )
    if draw < operator:
        return settings.operators[below(state, settings.n_operators)]
    if draw < operator + settings.variable_probability or settings.n_constants == 0:
        return random_variable(state)
    return CONSTANT + below(state, settings.n_constants)


@helper
def create(state: Any, child: int) -> None:
    for i in range(np.int64(state.settings.code_length)):
        addresses = below(state, i) | (below(state, i) << ADDRESS_BITS)
        state.genes[child, i] = with_symbol(addresses, _random_symbol(state, i))


@inline
def cross(state: Any, population: Chromosomes, mother: int, father: int) -> None:
    """Make the two children: crossed, or else copies of their parents."""
    settings = state.settings
    crossing = fraction(state) < settings.crossover_probability
    one_point = crossing and not settings.uniform
    cut = 1 + below(state, settings.code_length - 1) if one_point else settings.code_length
    parents = population.genes[mother], population.genes[father]
    for group in range(len(parents[0]) // GROUP):
        if crossing and settings.uniform:
            swap = random_bits(state)
        else:
            swap = np.uint64(-1 << min(max(cut - group * GROUP, 0), GROUP))
        cross_group(parents[0], parents[1], state.genes[0], state.genes[1], group, swap)
    n = settings.n_constants
    cut = 1 + below(state, n - 1) if one_point and settings.evolve_constants else n
    for k in range(n):
        state.constants[np.intp(k >= cut), k] = population.constants[mother, k]
        state.constants[np.intp(k < cut), k] = population.constants[father, k]


@helper
def draw_gap(state: Any) -> int:
    """Draw how many places to skip before the next mutation, which saves a draw for each."""
    gap = math.log(1.0 - fraction(state)) / math.log1p(-state.settings.mutation_probability)
    return int(gap if 0 <= gap < _NEVER else _NEVER)


@inline
def mutate(state: Any, child: int) -> None:
    sites = 3 * state.settings.code_length
    while state.gap < sites:
        i, part = divmod(state.gap, 3)
        gene = state.genes[child, i]
        if part == 2:
            state.genes[child, i] = with_symbol(gene, _random_symbol(state, i))
        else:
            shift = part * ADDRESS_BITS
            state.genes[child, i] = (gene & ~(ADDRESS_MASK << shift)) | (below(state, i) << shift)
        state.gap += 1 + draw_gap(state)
    state.gap -= sites
    if state.settings.evolve_constants:
        _move_constant(state, child)


@helper
def _move_constant(state: Any, child: int) -> None:
    """Move the first constant that is hit, unless that takes it out of bounds."""
    settings, k = state.settings, draw_gap(state)
    if k < settings.n_constants:
        moved = state.constants[child, k] + (2 * fraction(state) - 1) * settings.constant_deviation
        if settings.lowest_constant <= moved <= settings.highest_constant:
            state.constants[child, k] = moved

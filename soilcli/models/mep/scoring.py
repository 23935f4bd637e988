"""Repair a chromosome and find its best gene, in numba.

Every gene is evaluated on a few probe rows. Their part of the error is a lower bound on the whole,
and it already rules out most genes. Only the others, and the genes that might fail, go further.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from soilcli.expression.compiled import CODES, helper, inline
from soilcli.models.mep.evaluation import (
    check_index,
    compute,
    constant_of,
    error_of,
    largest_sum,
    operands,
    stays_within,
)
from soilcli.models.mep.layout import (
    ADDRESS_BITS,
    ADDRESS_MASK,
    CONSTANT,
    GROUP,
    SYMBOL_SHIFT,
    VARIABLE,
    WORD,
    KernelRows,
)
from soilcli.models.mep.variation import random_variable, with_symbol
from soilcli.models.mep.vector_ops import find_slots, probe_arithmetic, probe_error

LEAST_DIVISOR = 1e-10
OVERFLOW = 1023
"""A gene whose `magnitude` reaches this may overflow, so its values have to be checked."""

_DIV, _SQRT, _EXP = CODES["div"], CODES["sqrt"], CODES["exp"]
_TINY = np.finfo(np.float64).tiny
_GROUPS = WORD // GROUP
_ONE = np.uint64(1)
_bit_counts: Any = numbers  # numba's annotations do not describe calls from a kernel.


@inline
def _hash(symbol: int, a: Any, b: Any) -> Any:
    z = (a + np.uint64(symbol)) * np.uint64(0x9E3779B97F4A7C15) + b * np.uint64(0xD1B54A32D192ED03)
    return z ^ (z >> 29)


@inline
def _probe(state: Any, rows: KernelRows, gene: int, i: int) -> bool:
    """Hash a gene and evaluate it on the probe rows, as if it were + - * or /.

    Return whether it is one of these and is known not to fail. They have the codes 0 to 3, and the
    `growth` of any other symbol makes the answer no.
    """
    symbol = gene >> SYMBOL_SHIFT
    a, b = state.slot[gene & ADDRESS_MASK], state.slot[(gene >> ADDRESS_BITS) & ADDRESS_MASK]
    second = state.hash[b]
    state.hash[i] = _hash(symbol, state.hash[a], second)
    of_a, of_b = state.magnitude[a], state.magnitude[b]
    magnitude = max(of_a + (of_b & state.multiplies[symbol & 3]), of_b) + state.growth[symbol]
    state.magnitude[i] = magnitude
    probe_arithmetic(rows.probe, symbol & 3, a, b, i)
    # A division is safe only if the cache says that its divisor stays away from zero. The mask
    # `divides` turns this test off for other operators, which is faster than a branch.
    known = state.checks[check_index(second & state.divides[symbol & 3])]
    return (((known ^ second) & state.divides[symbol & 3]) | np.uint64(magnitude >= OVERFLOW)) == 0


@helper
def _fails(state: Any, rows: KernelRows, child: int, i: int) -> bool:
    """Finish what `_probe` could not, and return whether the gene fails on any training row."""
    gene = state.genes[child, i]
    symbol = np.int64(gene >> SYMBOL_SHIFT)
    a, b = operands(state, gene)
    if symbol > _DIV:
        value = constant_of(state, child, symbol)
        compute(symbol, value, rows.probe, np.uint32(a), np.uint32(b), np.uint32(i))
        if symbol >= CONSTANT:
            bits = np.float64(value).view(np.uint64)
            state.hash[i] = _hash(CONSTANT, _hash(CONSTANT, bits, bits >> 32), np.uint64(0))
            state.magnitude[i] = max(np.int64((bits >> 52) & np.uint64(2047)) - 1022, 1)
            return False
        state.hash[i] = _hash(symbol, state.hash[a], state.hash[b])
    if symbol == _DIV:
        if not stays_within(state, rows, child, np.int64(b), LEAST_DIVISOR, state.hash[b]):
            return True
        if state.magnitude[i] < OVERFLOW:
            return False
    state.magnitude[i] = OVERFLOW
    least = _TINY if symbol in (_SQRT, _EXP) else 0.0
    return not stays_within(state, rows, child, i, least, _hash(0, state.hash[i], np.uint64(0)))


@inline
def _lowest(word: int, bits: Any) -> Any:
    """Return the first position in one word of a set. `bits & (bits - 1)` removes it."""
    return (word * WORD + np.int64(_bit_counts.trailing_zeros(bits))) & ADDRESS_MASK


@inline
def _highest(word: int, bits: Any) -> Any:
    return (word * WORD + WORD - 1 - np.int64(_bit_counts.leading_zeros(bits))) & ADDRESS_MASK


@inline
def _bit(position: int) -> Any:
    return _ONE << np.uint64(position & (WORD - 1))


@inline
def _repair(state: Any, rows: KernelRows, child: int, word: int) -> Any:
    """Probe one word's genes and turn those that fail into inputs. Return the computed ones."""
    genes, computed = state.genes[child], np.uint64(0)
    for group in range(word * _GROUPS, min((word + 1) * _GROUPS, state.n_groups)):
        computed |= find_slots(genes, state.slot, group) << (group * GROUP % WORD)
    remaining = computed
    while remaining:
        i, remaining = _lowest(word, remaining), remaining & (remaining - _ONE)
        if not _probe(state, rows, genes[i], i) and _fails(state, rows, child, i):
            state.slot[i] = random_variable(state)
            genes[i] = with_symbol(genes[i], state.slot[i])
            computed ^= _bit(i)
    return computed


@inline
def _screen(state: Any, rows: KernelRows, word: int, max_sum: float) -> Any:
    """Return the computed genes of a word whose error on the probe rows is within `max_sum`."""
    remaining, kept, squared = state.computed[word], np.uint64(0), state.settings.squared
    while remaining:
        i, rest = _lowest(word, remaining), remaining & (remaining - _ONE)
        kept |= (remaining ^ rest) * np.uint64(probe_error(rows.probe, i, squared) <= max_sum)
        remaining = rest
    return kept


@inline
def score(state: Any, rows: KernelRows, child: int, limit: float) -> float:
    """Repair a child, and return its least gene error with that gene in `state.best`.

    The earliest gene wins a tie. If no gene's error is within `limit` the result is NaN.
    """
    best, n_words = VARIABLE, (state.settings.code_length + WORD - 1) // WORD
    for word in range(n_words):
        state.computed[word] = _repair(state, rows, child, word)
    # Late genes are more often the best, and each good one lowers the limit for the rest.
    for word in range(n_words - 1, -1, -1):
        remaining = _screen(state, rows, word, largest_sum(state, limit))
        while remaining:
            i = _highest(word, remaining)
            remaining ^= _bit(i)
            error = error_of(state, rows, child, i, limit)
            best = i if error <= limit else best
            limit = min(limit, error)
    if state.least_variable_error <= largest_sum(state, limit):
        for i in range(np.int64(state.settings.code_length)):
            if state.slot[i] >= VARIABLE:
                error = error_of(state, rows, child, np.int64(state.slot[i]), limit)
                if error < limit or (error == limit and i < best):
                    limit, best = error, i
    state.best = best
    return limit if best < VARIABLE else np.nan


@inline
def count_used(state: Any, child: int) -> int:
    """Count the genes that the best gene of the child just scored depends on, itself included."""
    count, last = 0, state.best // WORD
    state.used[last] = _bit(state.best)
    for word in range(last, -1, -1):
        used, computed = state.used[word], state.computed[word]
        remaining = used & computed
        while remaining:
            i = _highest(word, remaining)
            gene = state.genes[child, i]
            arity = state.arity[gene >> SYMBOL_SHIFT]
            for k in range(2):
                address = (gene >> (k * ADDRESS_BITS)) & ADDRESS_MASK
                bit = _bit(address) * np.uint64(k < arity)
                state.used[address // WORD] |= bit
                used |= bit * np.uint64(address // WORD == word)
            remaining = used & computed & (_bit(i) - _ONE)
        while used:
            count, used = count + 1, used & (used - _ONE)
        state.used[word] = 0
    return count

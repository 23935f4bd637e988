"""Repair a chromosome and find its best gene, in numba.

Every gene is evaluated on a few probe rows. Their part of the error is a lower bound on the whole,
and it already rules out most genes. Only the others, and the genes that might fail, go further.
"""

from typing import Any

import numpy as np

from soilcli.expression.compiled import CODES
from soilcli.models.mep.compiling import helper, inline, out_of_line
from soilcli.models.mep.evaluation import (
    compute,
    constant_of,
    error_of,
    operands,
    room_under,
    stays_within,
    verdict_place,
)
from soilcli.models.mep.layout import (
    ADDRESS_BITS,
    ADDRESS_MASK,
    CONSTANT,
    GROUP,
    SYMBOL_SHIFT,
    VARIABLE,
    WORD,
    Rows,
)
from soilcli.models.mep.variation import random_variable, with_symbol
from soilcli.models.mep.vectors import (
    count_bits,
    find_slots,
    leading_zeros,
    probe_arithmetic,
    probe_error,
    trailing_zeros,
)

LEAST_DIVISOR = 1e-10
OVERFLOW = 1023
"""A gene's `magnitude` m promises values of at most 2**m. From here on it promises nothing."""

_DIV, _SQRT, _EXP = CODES["div"], CODES["sqrt"], CODES["exp"]
_TINY = np.finfo(np.float64).tiny
_GROUPS = WORD // GROUP
_ONE = np.uint64(1)


@inline
def _mix(symbol: int, a: Any, b: Any) -> Any:
    z = (a + np.uint64(symbol)) * np.uint64(0x9E3779B97F4A7C15) + b * np.uint64(0xD1B54A32D192ED03)
    return z ^ (z >> 29)


@inline
def _probe(desk: Any, rows: Rows, gene: int, i: int) -> bool:
    """Hash a gene and evaluate it on the probe rows, as if it were + - * or /.

    Return whether it is one of these and is known not to fail. They have the codes 0 to 3, and the
    `growth` of any other symbol makes the answer no.
    """
    symbol = gene >> SYMBOL_SHIFT
    a, b = desk.slot[gene & ADDRESS_MASK], desk.slot[(gene >> ADDRESS_BITS) & ADDRESS_MASK]
    second = desk.hash[b]
    desk.hash[i] = _mix(symbol, desk.hash[a], second)
    left, right = desk.magnitude[a], desk.magnitude[b]
    magnitude = max(left + (right & desk.multiplies[symbol & 3]), right) + desk.growth[symbol]
    desk.magnitude[i] = magnitude
    probe_arithmetic(rows.probe, symbol & 3, a, b, i)
    known = desk.verdicts[verdict_place(second & desk.divides[symbol & 3])]
    return (((known ^ second) & desk.divides[symbol & 3]) | np.uint64(magnitude >= OVERFLOW)) == 0


@helper
def _fails(desk: Any, rows: Rows, child: int, i: int) -> bool:
    """Finish what `_probe` could not, and return whether the gene fails on any training row."""
    out_of_line()
    gene = desk.genes[child, i]
    symbol = np.int64(gene >> SYMBOL_SHIFT)
    a, b = operands(desk, gene)
    if symbol > _DIV:
        value = constant_of(desk, child, symbol)
        compute(symbol, value, rows.probe, np.uint32(a), np.uint32(b), np.uint32(i))
        if symbol >= CONSTANT:
            bits = np.float64(value).view(np.uint64)
            desk.hash[i] = _mix(CONSTANT, _mix(CONSTANT, bits, bits >> 32), np.uint64(0))
            desk.magnitude[i] = max(np.int64((bits >> 52) & np.uint64(2047)) - 1022, 1)
            return False
        desk.hash[i] = _mix(symbol, desk.hash[a], desk.hash[b])
    if symbol == _DIV:
        if not stays_within(desk, rows, child, np.int64(b), LEAST_DIVISOR, desk.hash[b]):
            return True
        if desk.magnitude[i] < OVERFLOW:
            return False
    desk.magnitude[i] = OVERFLOW
    least = _TINY if symbol in (_SQRT, _EXP) else 0.0
    return not stays_within(desk, rows, child, i, least, _mix(0, desk.hash[i], np.uint64(0)))


@inline
def _lowest(word: int, bits: Any) -> int:
    return (word * WORD + trailing_zeros(bits)) & ADDRESS_MASK


@inline
def _highest(word: int, bits: Any) -> int:
    return (word * WORD + WORD - 1 - leading_zeros(bits)) & ADDRESS_MASK


@inline
def _bit(position: int) -> Any:
    return _ONE << np.uint64(position & (WORD - 1))


@inline
def _repair(desk: Any, rows: Rows, child: int, word: int) -> Any:
    """Probe one word's genes and turn those that fail into inputs. Return the computed ones."""
    genes, computed = desk.genes[child], np.uint64(0)
    for group in range(word * _GROUPS, min((word + 1) * _GROUPS, desk.n_groups)):
        computed |= find_slots(genes, desk.slot, group) << (group * GROUP % WORD)
    left = computed
    while left:
        i, left = _lowest(word, left), left & (left - _ONE)
        if not _probe(desk, rows, genes[i], i) and _fails(desk, rows, child, i):
            desk.slot[i] = random_variable(desk)
            genes[i] = with_symbol(genes[i], desk.slot[i])
            computed ^= _bit(i)
    return computed


@inline
def _screen(desk: Any, rows: Rows, word: int, room: float) -> Any:
    """Return the computed genes of a word whose error on the probe rows is within `room`."""
    left, kept, squared = desk.computed[word], np.uint64(0), desk.rules.squared
    while left:
        i, rest = _lowest(word, left), left & (left - _ONE)
        kept |= (left ^ rest) * np.uint64(probe_error(rows.probe, i, squared) <= room)
        left = rest
    return kept


@inline
def score(desk: Any, rows: Rows, child: int, limit: float) -> float:
    """Repair a child on the desk, and return its least gene error with that gene in `desk.best`.

    The earliest gene wins a tie. If no gene's error is within `limit` the result is NaN.
    """
    best, n_words = VARIABLE, (desk.rules.code_length + WORD - 1) // WORD
    for word in range(n_words):
        desk.computed[word] = _repair(desk, rows, child, word)
    # Late genes are more often the best, and each good one leaves less room for the rest.
    for word in range(n_words - 1, -1, -1):
        left = _screen(desk, rows, word, room_under(desk, limit))
        while left:
            i = _highest(word, left)
            left ^= _bit(i)
            error = error_of(desk, rows, child, i, limit)
            best = i if error <= limit else best
            limit = min(limit, error)
    if desk.least_variable_error <= room_under(desk, limit):
        for i in range(np.int64(desk.rules.code_length)):
            if desk.slot[i] >= VARIABLE:
                error = error_of(desk, rows, child, np.int64(desk.slot[i]), limit)
                if error < limit or (error == limit and i < best):
                    limit, best = error, i
    desk.best = best
    return limit if best < VARIABLE else np.nan


@inline
def count_used(desk: Any, child: int) -> int:
    """Count the genes that the best gene of the child just scored depends on, itself included."""
    count, last = 0, desk.best // WORD
    desk.used[last] = _bit(desk.best)
    for word in range(last, -1, -1):
        used, computed = desk.used[word], desk.computed[word]
        left = used & computed
        while left:
            i = _highest(word, left)
            gene = desk.genes[child, i]
            arity = desk.arity[gene >> SYMBOL_SHIFT]
            for k in range(2):
                address = (gene >> (k * ADDRESS_BITS)) & ADDRESS_MASK
                bit = _bit(address) * np.uint64(k < arity)
                desk.used[address // WORD] |= bit
                used |= bit * np.uint64(address // WORD == word)
            left = used & computed & (_bit(i) - _ONE)
        count += count_bits(used)
        desk.used[word] = 0
    return count

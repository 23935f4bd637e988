"""Repair a chromosome and find its best gene, in numba.

Every gene is evaluated on a few probe rows. Their part of the error is a lower bound on the whole,
and it already rules out most genes. Only the others, and the genes that might fail, go further.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from soilcli.expression.compiled import CODES
from soilcli.models.mep.compiling import helper, inline, out_of_line
from soilcli.models.mep.evaluation import (
    compute,
    constant_of,
    error_of,
    operands,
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
    Rows,
)
from soilcli.models.mep.variation import random_variable, with_symbol
from soilcli.models.mep.vectors import find_slots, probe_arithmetic, probe_error

LEAST_DIVISOR = 1e-10
OVERFLOW = 1023
"""A gene's `magnitude` m promises values of at most 2**m. From here on it promises nothing."""

_DIV, _SQRT, _EXP = CODES["div"], CODES["sqrt"], CODES["exp"]
_TINY = np.finfo(np.float64).tiny
_WORD = 64 // GROUP


@inline
def _mix(symbol: int, a: Any, b: Any) -> Any:
    z = (a + np.uint64(symbol)) * np.uint64(0x9E3779B97F4A7C15) + b * np.uint64(0xD1B54A32D192ED03)
    return z ^ (z >> 29)


@inline
def _probe(desk: Any, rows: Rows, gene: int, i: int) -> bool:
    """Hash a gene and evaluate it on the probe rows, as if it were + - * or /.

    Return whether it is one of these and is known not to fail.
    """
    symbol = gene >> SYMBOL_SHIFT
    a, b = desk.slot[gene & ADDRESS_MASK], desk.slot[(gene >> ADDRESS_BITS) & ADDRESS_MASK]
    second = desk.hash[b]
    desk.hash[i] = _mix(symbol, desk.hash[a], second)
    magnitude = desk.magnitude[a] + desk.magnitude[b] + desk.growth[symbol]
    desk.magnitude[i] = magnitude
    probe_arithmetic(rows.probe, symbol & 3, a, b, i)
    # Other operators look up entry 0, which is always in the processor's cache.
    divisor = second & np.uint64(-np.int64(symbol == _DIV))
    known = desk.verdicts[verdict_place(divisor)] & np.uint64(-np.int64(symbol == _DIV))
    return ((known ^ divisor) | np.uint64(magnitude >= OVERFLOW)) == 0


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
def _screen(desk: Any, rows: Rows, child: int, room: float) -> int:
    """Repair the child, list the computed genes that the probe leaves in, and count them."""
    genes, squared = desk.genes[child], desk.rules.squared
    n_groups = np.int64((desk.rules.code_length + GROUP - 1) // GROUP)
    count = np.uint32(0)
    for first in range(0, n_groups, _WORD):
        computed = np.uint64(0)
        for group in range(first, min(first + _WORD, n_groups)):
            computed |= find_slots(genes, desk.slot, group) << ((group - first) * GROUP)
        while computed:
            i = (first * GROUP + np.int64(trailing_zeros(computed))) & ADDRESS_MASK
            computed &= computed - np.uint64(1)
            if not _probe(desk, rows, genes[i], i) and _fails(desk, rows, child, i):
                desk.slot[i] = random_variable(desk)
                genes[i] = with_symbol(genes[i], desk.slot[i])
                continue
            partial = probe_error(rows.probe, i, squared)
            desk.candidates[count], desk.partial[count] = i, partial
            count = np.uint32(count + (partial <= room))
    return count


@inline
def score(desk: Any, rows: Rows, child: int, room: float) -> float:
    """Repair a child on the desk, and return its least gene error with that gene in `desk.best`.

    Errors leave out `desk.base_error`. If no gene's is within `room` the result is NaN.
    """
    best = VARIABLE
    for k in range(_screen(desk, rows, child, room) - 1, -1, -1):
        if desk.partial[k] <= room:
            error = error_of(desk, rows, child, np.int64(desk.candidates[k]), room)
            if error <= room:
                room, best = error, desk.candidates[k]
    if desk.least_variable_error <= room:
        for i in range(np.int64(desk.rules.code_length)):
            if desk.slot[i] >= VARIABLE:
                error = error_of(desk, rows, child, np.int64(desk.slot[i]), room)
                if error < room or (error == room and i < best):
                    room, best = error, i
    desk.best = best
    return room if best < VARIABLE else np.nan


@helper
def count_used(desk: Any, child: int) -> int:
    """Count the genes that the best gene of the child just scored depends on, itself included."""
    out_of_line()
    for i in range(desk.best):
        desk.seen[i] = 0
    desk.stack[0] = desk.best
    done, count = np.uint32(0), np.uint32(1)
    while done < count:
        gene = desk.genes[child, desk.stack[done]]
        done = np.uint32(done + 1)
        arity = desk.arity[gene >> SYMBOL_SHIFT]
        for k in range(2):
            address = (gene >> (k * ADDRESS_BITS)) & ADDRESS_MASK
            new = np.uint8(k < arity) & ~desk.seen[address]
            desk.seen[address] |= new
            desk.stack[count] = address
            count = np.uint32(count + new)
    return count

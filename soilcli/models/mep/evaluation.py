"""A gene's values on all training rows, worked out in numba only when no cache has the answer.

Subexpressions are known by a 64-bit hash. Rows are taken a block at a time, so that an error sum
can stop as soon as it is too large.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from soilcli.expression.compiled import apply_rows
from soilcli.models.mep.compiling import helper, inline, out_of_line
from soilcli.models.mep.layout import (
    ADDRESS_BITS,
    ADDRESS_MASK,
    CONSTANT,
    ERROR_BITS,
    SIZE_MASK,
    SYMBOL_SHIFT,
    TARGET,
    VERDICT_BITS,
    WEIGHT,
    Rows,
)

WORST = np.finfo(np.float64).max
"""The error of a gene whose sum overflows."""


@inline
def operands(desk: Any, gene: int) -> tuple[int, int]:
    """Return the slots at a gene's addresses: the first one twice if it reads only that."""
    a, b = desk.slot[gene & ADDRESS_MASK], desk.slot[(gene >> ADDRESS_BITS) & ADDRESS_MASK]
    return a, b if desk.arity[gene >> SYMBOL_SHIFT] == 2 else a


@helper
def compute(symbol: int, constant: float, values: np.ndarray, a: int, b: int, out: int) -> None:
    """Fill a row of `values` with a constant, or with an operator on two other rows."""
    out_of_line()
    if symbol < CONSTANT:
        apply_rows(symbol, values, a, b, out, values.shape[1])
    else:
        for k in range(values.shape[1]):
            values[out, k] = constant


@inline
def constant_of(desk: Any, child: int, symbol: int) -> float:
    return desk.constants[child, max(symbol - CONSTANT, 0)]


@inline
def _row(desk: Any, base: int, slot: int) -> Any:
    """Each position has a few rows, so that its commonest subexpressions outlive one child."""
    return np.uint32(base + desk.first_row[slot] + (np.uint32(desk.hash[slot]) & desk.way_mask))


@helper
def _fill(desk: Any, rows: Rows, child: int, slot: int, base: int) -> int:
    """Compute a gene and whatever it lacks on the block that starts at `base`; return its row."""
    out_of_line()
    desk.stack[0], depth = slot, np.int64(rows.held[_row(desk, base, slot)] != desk.hash[slot])
    while depth > 0:
        top = desk.stack[depth - 1]
        gene = desk.genes[child, top]
        symbol = np.int64(gene >> SYMBOL_SHIFT)
        a, b = operands(desk, gene)
        row_a, row_b = _row(desk, base, a), _row(desk, base, b)
        lacks_a, lacks_b = rows.held[row_a] != desk.hash[a], rows.held[row_b] != desk.hash[b]
        if (lacks_a | lacks_b) & (symbol < CONSTANT):
            desk.stack[depth] = a if lacks_a else b
            depth += 1
        else:
            out = _row(desk, base, top)
            compute(symbol, constant_of(desk, child, symbol), rows.values, row_a, row_b, out)
            rows.held[out] = desk.hash[top]
            depth -= 1
    return _row(desk, base, slot)


@register_jitable(fastmath={"reassoc", "contract"}, _nrt=False)
def _block_error(values: np.ndarray, row: Any, base: Any, squared: bool) -> float:
    total = 0.0
    for k in range(values.shape[1]):
        miss = values[row, k] - values[base + TARGET, k]
        total += values[base + WEIGHT, k] * (miss * miss if squared else abs(miss))
    return total


@helper
def sum_errors(desk: Any, rows: Rows, child: int, slot: int, squared: bool, room: float) -> float:
    """Return a gene's weighted error or, if it passes `room` early, minus the sum so far."""
    out_of_line()
    total = 0.0
    for block in range(desk.n_blocks):
        if total > room:
            return -total
        base = np.int64(block * desk.block_height)
        total += _block_error(rows.values, _fill(desk, rows, child, slot, base), base, squared)
    return total


@inline
def room_under(desk: Any, limit: float) -> float:
    """Return how large a sum over rows may be, for an error within `limit` however it rounds."""
    return limit * (1 + 1e-15) - desk.base_error if limit < WORST else np.inf


@inline
def error_of(desk: Any, rows: Rows, child: int, slot: int, limit: float) -> float:
    """Return a gene's error, rounded up, or a lower bound on it that is above `limit`."""
    entry = desk.errors[desk.hash[slot] >> (64 - ERROR_BITS)]
    if entry.hash != desk.hash[slot] or 0 < -entry.error <= limit:
        total = sum_errors(desk, rows, child, slot, desk.rules.squared, room_under(desk, limit))
        error = abs(total) + desk.base_error
        bits = np.float64(error if error < WORST else WORST).view(np.int64)
        error = np.int64(bits | SIZE_MASK).view(np.float64)
        entry.hash, entry.error = desk.hash[slot], -error if total < 0 else error
    return abs(entry.error)


@inline
def verdict_place(question: Any) -> Any:
    return question >> (64 - VERDICT_BITS)


@helper
def stays_within(desk: Any, rows: Rows, child: int, slot: int, least: float, question: Any) -> bool:
    """Return whether a gene is finite and at least `least` in size on every row.

    `question` is a hash of the gene and the bound. It is kept if true, and its inverse if false.
    """
    out_of_line()
    place = verdict_place(question)
    if desk.verdicts[place] != question and desk.verdicts[place] != ~question:
        desk.verdicts[place] = question
        for block in range(desk.n_blocks):
            row = _fill(desk, rows, child, slot, np.int64(block * desk.block_height))
            within = 0
            for k in range(rows.values.shape[1]):
                size = abs(rows.values[row, k])
                within += (size >= least) & (size < np.inf)
            if within < rows.values.shape[1]:
                desk.verdicts[place] = ~question
                break
    return desk.verdicts[place] == question

"""A gene's values on all training rows, worked out in numba only when no cache has the answer.

Subexpressions are known by a 64-bit hash. Rows are taken a block at a time, so that an error sum
can stop as soon as it is too large.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from soilcli.expression.compiled import apply_rows, helper, inline
from soilcli.models.mep.layout import (
    ADDRESS_BITS,
    ADDRESS_MASK,
    CHECK_BITS,
    CONSTANT,
    ERROR_BITS,
    SIZE_MASK,
    SYMBOL_SHIFT,
    TARGET,
    WEIGHT,
    KernelRows,
)

WORST = np.finfo(np.float64).max
"""The error of a gene whose sum overflows."""


@inline
def operands(state: Any, gene: int) -> tuple[int, int]:
    """Return the slots at a gene's addresses: the first one twice if it reads only that."""
    a, b = state.slot[gene & ADDRESS_MASK], state.slot[(gene >> ADDRESS_BITS) & ADDRESS_MASK]
    return a, b if state.arity[gene >> SYMBOL_SHIFT] == 2 else a


@helper
def compute(symbol: int, constant: float, values: np.ndarray, a: int, b: int, out: int) -> None:
    """Fill a row of `values` with a constant, or with an operator on two other rows."""
    if symbol < CONSTANT:
        apply_rows(symbol, values, a, b, out, values.shape[1])
    else:
        for k in range(values.shape[1]):
            values[out, k] = constant


@inline
def constant_of(state: Any, child: int, symbol: int) -> float:
    return state.constants[child, max(symbol - CONSTANT, 0)]


@inline
def _row(state: Any, base: int, slot: int) -> Any:
    """Return a gene's row of `values`, in the block that starts at `base`.

    Each position has a few rows, of which the hash picks one. The values of its common
    subexpressions are then still there for later children.
    """
    return np.uint32(base + state.first_row[slot] + (np.uint32(state.hash[slot]) & state.copy_mask))


@helper
def _compute_block(state: Any, rows: KernelRows, child: int, slot: int, base: int) -> int:
    """Compute a gene, and any operands that are not stored, on one block. Return its row."""
    state.stack[0], depth = (
        slot,
        np.int64(rows.row_hashes[_row(state, base, slot)] != state.hash[slot]),
    )
    while depth > 0:
        top = state.stack[depth - 1]
        gene = state.genes[child, top]
        symbol = np.int64(gene >> SYMBOL_SHIFT)
        a, b = operands(state, gene)
        row_a, row_b = _row(state, base, a), _row(state, base, b)
        lacks_a, lacks_b = (
            rows.row_hashes[row_a] != state.hash[a],
            rows.row_hashes[row_b] != state.hash[b],
        )
        if (lacks_a | lacks_b) & (symbol < CONSTANT):
            state.stack[depth] = a if lacks_a else b
            depth += 1
        else:
            out = _row(state, base, top)
            compute(symbol, constant_of(state, child, symbol), rows.values, row_a, row_b, out)
            rows.row_hashes[out] = state.hash[top]
            depth -= 1
    return _row(state, base, slot)


@register_jitable(fastmath={"reassoc", "contract"}, _nrt=False)
def _block_error(values: np.ndarray, row: Any, base: Any, squared: bool) -> float:
    total = 0.0
    for k in range(values.shape[1]):
        residual = values[row, k] - values[base + TARGET, k]
        total += values[base + WEIGHT, k] * (residual * residual if squared else abs(residual))
    return total


@helper
def sum_errors(
    state: Any, rows: KernelRows, child: int, slot: int, squared: bool, max_sum: float
) -> float:
    """Return a gene's weighted error or, if it passes `max_sum` early, minus the sum so far."""
    total = 0.0
    for block in range(state.n_blocks):
        if total > max_sum:
            return -total
        base = np.int64(block * state.block_height)
        total += _block_error(
            rows.values, _compute_block(state, rows, child, slot, base), base, squared
        )
    return total


@inline
def largest_sum(state: Any, limit: float) -> float:
    """Return the largest sum over rows whose error can be within `limit`, despite rounding."""
    return limit * (1 + 1e-15) - state.base_error if limit < WORST else np.inf


@inline
def error_of(state: Any, rows: KernelRows, child: int, slot: int, limit: float) -> float:
    """Return a gene's error, rounded up, or a lower bound on it that is above `limit`.

    The cache holds such a lower bound as a negative number.
    """
    entry = state.errors[state.hash[slot] >> (64 - ERROR_BITS)]
    if entry.hash != state.hash[slot] or 0 < -entry.error <= limit:
        total = sum_errors(
            state, rows, child, slot, state.settings.squared, largest_sum(state, limit)
        )
        error = abs(total) + state.base_error
        bits = np.float64(error if error < WORST else WORST).view(np.int64)
        error = np.int64(bits | SIZE_MASK).view(np.float64)
        entry.hash, entry.error = state.hash[slot], -error if total < 0 else error
    return abs(entry.error)


@inline
def check_index(check_hash: Any) -> Any:
    return check_hash >> (64 - CHECK_BITS)


@helper
def stays_within(
    state: Any, rows: KernelRows, child: int, slot: int, least: float, check_hash: Any
) -> bool:
    """Return whether a gene is finite and at least `least` in size on every row.

    `check_hash` stands for the gene and the bound. The cache holds it for yes, and its inverse
    for no.
    """
    place = check_index(check_hash)
    if state.checks[place] != check_hash and state.checks[place] != ~check_hash:
        state.checks[place] = check_hash
        for block in range(state.n_blocks):
            row = _compute_block(state, rows, child, slot, np.int64(block * state.block_height))
            within = 0
            for k in range(rows.values.shape[1]):
                size = abs(rows.values[row, k])
                within += (size >= least) & (size < np.inf)
            if within < rows.values.shape[1]:
                state.checks[place] = ~check_hash
                break
    return state.checks[place] == check_hash

"""How genes, settings and working memory are laid out for the numba kernels.

A gene is 32 bits: two addresses and a symbol. The symbol is an operator's code, `CONSTANT + k` or
`VARIABLE + j`. A gene that is not an input is *computed*. A gene's *slot* is the index under which
its values and its hash are found: a computed gene's position, or an input's symbol, so that inputs
are never copied. An *island* is a subpopulation.
"""

from typing import NamedTuple

import numpy as np

from soilcli.expression.compiled import COMPILED
from soilcli.models.mep.settings import MAX_CONSTANTS

ADDRESS_BITS = 10
ADDRESS_MASK = (1 << ADDRESS_BITS) - 1
SYMBOL_SHIFT = 2 * ADDRESS_BITS
CONSTANT = len(COMPILED)
VARIABLE = 1 << ADDRESS_BITS
SLOTS = 1 << (32 - SYMBOL_SHIFT)

GROUP = 16
"""Genes are handled this many at a time. A chromosome is padded with `FILLER` to whole groups."""
FILLER = VARIABLE << SYMBOL_SHIFT

WORD = 64
"""A set of genes is an array of words, with one bit for each position."""

LANES = 8
"""The number of *probe rows*: the few training rows on which every gene is evaluated first."""
PROBE_TARGET, PROBE_WEIGHT = SLOTS, SLOTS + 1
TARGET, WEIGHT, FIRST_INPUT = range(3)

SIZE_MASK = (1 << 22) - 1
"""The last bits of an error, beyond nine digits. A member's key holds its size in them."""

ERROR_BITS = 15
CHECK_BITS = 14

SETTINGS = np.dtype(
    [
        ("subpopulations", "u4"),
        ("subpopulation_size", "u4"),
        ("code_length", "u4"),
        ("tournament_size", "u4"),
        ("n_operators", "u4"),
        ("n_variables", "u4"),
        ("n_constants", "u4"),
        ("operators", "u2", (CONSTANT,)),
        ("uniform", "?"),
        ("squared", "?"),
        ("evolve_constants", "?"),
        ("crossover_probability", "f8"),
        ("mutation_probability", "f8"),
        ("operator_probability", "f8"),
        ("variable_probability", "f8"),
        ("constant_probability", "f8"),
        ("constant_deviation", "f8"),
        ("lowest_constant", "f8"),
        ("highest_constant", "f8"),
    ],
    align=True,
)

STATE = np.dtype(
    [
        ("settings", SETTINGS),
        ("random", "u8"),  # The state of the random generator.
        ("scored", "i8"),  # The chromosomes scored so far.
        ("gap", "i8"),  # Symbols and addresses to pass before the next mutation.
        # The training rows.
        ("n_blocks", "u4"),
        ("block_height", "u4"),
        ("copy_mask", "u4"),  # The number of rows of `values` for each position, minus 1.
        ("scatter", "f8"),  # The error that no equation can remove.
        ("base_error", "f8"),  # The scatter, and a floor below which errors count as equal.
        ("least_variable_error", "f8"),
        # The two children that are being bred.
        ("n_groups", "u4"),
        ("genes", "u4", (2, VARIABLE)),
        ("constants", "f8", (2, MAX_CONSTANTS)),
        # The child being scored, by position.
        ("best", "u2"),
        ("slot", "u2", (VARIABLE,)),
        ("computed", "u8", (VARIABLE // WORD,)),
        ("used", "u8", (VARIABLE // WORD,)),
        ("stack", "u2", (VARIABLE + 2,)),
        # The same child and the inputs, by slot.
        ("hash", "u8", (SLOTS,)),
        ("magnitude", "u2", (SLOTS,)),  # No value is larger in size than 2**magnitude.
        ("first_row", "u4", (SLOTS,)),
        # By symbol.
        ("arity", "u1", (SLOTS,)),
        ("multiplies", "u2", (4,)),  # All bits are set for multiplication.
        ("divides", "u8", (4,)),  # All bits are set for division.
        ("growth", "u2", (VARIABLE,)),  # What an operator can add to its operands' magnitude.
        # Caches by subexpression, for `stays_within` and `error_of`.
        ("checks", "u8", (1 << CHECK_BITS,)),
        ("errors", np.dtype([("hash", "u8"), ("error", "f8")]), (1 << ERROR_BITS,)),
    ],
    align=True,
)
"""All working memory of fixed size. It is one record, so a call passes only one pointer."""


class KernelRows(NamedTuple):
    """The training rows, and the values of genes on them."""

    values: np.ndarray
    """For each block of training rows: the target, the weights, the inputs, then the genes."""
    row_hashes: np.ndarray
    """The hash of the subexpression that each row of `values` now holds."""
    probe: np.ndarray
    """The values on the first `LANES` training rows, by slot, and then the `PROBE_` rows."""


class Chromosomes(NamedTuple):
    """All chromosomes, one subpopulation after another."""

    genes: np.ndarray
    constants: np.ndarray
    keys: np.ndarray
    """A binary tree for each island: member m's key is at `size + m`, and entry i is the larger
    of entries 2i and 2i + 1. Entry 1 is therefore the worst key."""

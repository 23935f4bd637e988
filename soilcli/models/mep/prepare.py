"""Lay out the settings, the training rows and the population as the kernels read them."""

import math
from typing import Any

import numpy as np

from soilcli.errors import TableError
from soilcli.expression.compiled import CODES, COMPILED
from soilcli.models.memory import aligned
from soilcli.models.mep import layout
from soilcli.models.mep.layout import FIRST_INPUT, LANES, VARIABLE, Chromosomes, KernelRows
from soilcli.models.mep.scoring import LEAST_DIVISOR, OVERFLOW
from soilcli.models.mep.settings import MAX_FEATURES, MEPSettings
from soilcli.models.training import collapse

_BLOCKS = 16  # More blocks let a sum stop sooner, but long blocks are read faster.
_BLOCK_ROWS = (256, 4096)
_KEPT_BYTES = 2**18  # The values of genes are kept in about this much memory, to fit a CPU cache.
_MAX_COPIES = 16
_FLOOR = 1e-5  # Added to every error, relative to the target, so that exact fits tie.
_SLACK = 1 - 1e-9  # Keeps a lower bound below the error, whatever the order of summation.


def new_state(settings: MEPSettings, n_variables: int, rng: np.random.Generator) -> Any:
    if n_variables > MAX_FEATURES:
        raise TableError(
            f"The inputs and their levels make {n_variables:,} variables, above the limit of "
            f"{MAX_FEATURES:,} for mep. Leave out a text input with many levels."
        )
    state = np.zeros(1, layout.STATE)[0]
    _write_settings(state["settings"], settings, n_variables)
    state["random"] = rng.integers(2**64, dtype=np.uint64)
    state["n_groups"] = math.ceil(settings.code_length / layout.GROUP)
    state["genes"] = layout.FILLER
    state["arity"][: len(COMPILED)] = [operator.arity for operator in COMPILED]
    state["multiplies"][CODES["mul"]] = 2**16 - 1
    state["divides"][CODES["div"]] = 2**64 - 1
    state["growth"] = OVERFLOW
    arithmetic = [CODES[name] for name in ("add", "sub", "mul", "div")]
    state["growth"][arithmetic] = 1, 1, 0, math.ceil(-math.log2(LEAST_DIVISOR))
    return state


def _write_settings(record: Any, settings: MEPSettings, n_variables: int) -> None:
    codes = [CODES[name] for name in settings.operators]
    drawn = settings.n_constants > 0 and isinstance(settings.constants, int)
    bounds = (-np.inf, np.inf) if settings.constants_leave_range else settings.constant_range
    derived = {
        "operators": np.resize(codes, len(COMPILED)),
        "n_operators": len(codes),
        "n_variables": n_variables,
        "uniform": settings.crossover == "uniform",
        "squared": settings.error == "mse",
        "evolve_constants": settings.evolve_constants and drawn,
        "lowest_constant": bounds[0],
        "highest_constant": bounds[1],
    }
    for name in record.dtype.names:
        record[name] = derived[name] if name in derived else getattr(settings, name)


def new_population(settings: MEPSettings, rng: np.random.Generator) -> Chromosomes:
    """Return a population that has its constants and no genes yet."""
    members = settings.subpopulations * settings.subpopulation_size
    genes = aligned(members, _round_up(settings.code_length, layout.GROUP), np.uint32)
    constants = rng.uniform(*settings.constant_range, (members, settings.n_constants))
    if settings.n_constants and not isinstance(settings.constants, int):
        constants[:] = settings.constants
    keys = np.zeros((settings.subpopulations, 2 * settings.subpopulation_size), np.int64)
    return Chromosomes(genes, constants, keys)


def new_rows(state: Any, X: np.ndarray, y: np.ndarray) -> KernelRows:
    """Return the training rows in blocks, and describe them in `state`."""
    table = _weighted_table(state, X, y)
    inputs = slice(VARIABLE, VARIABLE + X.shape[1])
    hashes = np.random.default_rng(0).integers(2**64, size=X.shape[1], dtype=np.uint64)
    state["hash"][inputs] = hashes // _MAX_COPIES * _MAX_COPIES  # An input has only copy 0.
    state["magnitude"][inputs] = np.maximum(np.frexp(np.abs(X).max(axis=0))[1], 1)
    state["first_row"][inputs] = FIRST_INPUT + np.arange(X.shape[1])

    length, n_rows = int(state["settings"]["code_length"]), table.shape[1]
    copies = min(2 ** int(math.log2(max(_KEPT_BYTES / (8 * n_rows * length), 1))), _MAX_COPIES)
    state["first_row"][:length] = len(table) + copies * np.arange(length)
    n_blocks = math.ceil(n_rows / np.clip(n_rows / _BLOCKS, *_BLOCK_ROWS))
    height = len(table) + copies * length
    state["copy_mask"], state["n_blocks"], state["block_height"] = copies - 1, n_blocks, height

    width = _round_up(n_rows / n_blocks, 16)
    padded = np.pad(table, ((0, 0), (0, n_blocks * width - n_rows)), mode="edge")
    padded[layout.WEIGHT, n_rows:] = 0
    values = aligned(n_blocks * height, width, np.float64)
    blocks = padded.reshape(len(table), n_blocks, width).swapaxes(0, 1)
    values.reshape(n_blocks, height, width)[:, : len(table)] = blocks
    row_hashes = np.zeros((n_blocks, height), np.uint64)
    row_hashes[:, FIRST_INPUT : len(table)] = state["hash"][inputs]
    return KernelRows(values, row_hashes.ravel(), _probe(padded[:, :LANES]))


def _weighted_table(state: Any, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the target, the weights and the inputs as rows, likely large errors first."""
    squared = state["settings"]["squared"]
    # Replicates can be merged into their mean only for the squared error.
    X, means, counts, scatter = collapse(X, y) if squared else (X, y, np.ones(len(y)), 0.0)
    weights, power = counts / len(y), 2 if squared else 1
    with np.errstate(over="ignore"):
        state["scatter"] = scatter / len(y)
        state["base_error"] = state["scatter"] + np.mean(np.abs(_FLOOR * y) ** power)
        state["least_variable_error"] = _SLACK * min(weights @ abs(x - means) ** power for x in X.T)
        order = np.argsort(-weights * (abs(means) + abs(means - y.mean())) ** power, kind="stable")
    return np.vstack([means, weights, X.T])[:, order]


def _probe(table: np.ndarray) -> np.ndarray:
    probe = aligned(layout.PROBE_WEIGHT + 1, LANES, np.float64)
    probe[VARIABLE : VARIABLE + len(table) - FIRST_INPUT] = table[FIRST_INPUT:]
    probe[layout.PROBE_TARGET] = table[layout.TARGET]
    probe[layout.PROBE_WEIGHT] = table[layout.WEIGHT] * _SLACK
    return probe


def _round_up(number: float, step: int) -> int:
    return math.ceil(number / step) * step

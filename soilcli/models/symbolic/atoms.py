"""The dictionary of small products that equations grow by."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from soilcli.models.symbolic.evaluation import values_of
from soilcli.models.symbolic.task import SearchTask
from soilcli.models.symbolic.tree import (
    ABS,
    DIV,
    EXP,
    LOG,
    NONE,
    PLAIN,
    POW,
    ROOT,
    SQRT,
    SQUARE,
    TAN,
    TANH,
    TERM,
    Tree,
    append,
    arrange,
    blank,
    printed_size,
)
from soilcli.models.symbolic.vector_ops import GROUP, blank_vectors

MAX_PAIRS = 200
"""The most pairs of features whose products and ratios are atoms."""


class Atoms(NamedTuple):
    """Trees of one term, smallest first. The first is the constant 1."""

    trees: Tree
    values: np.ndarray
    """A vector each, with a root mean square of 1. Single precision is enough to choose by."""
    sizes: np.ndarray
    """What each adds to the size of a term."""
    penalties: np.ndarray
    """The factor by which each must lower the squared error, to pay for its size."""
    usable: np.ndarray
    """(n_labels, n_atoms): whether a part of the template may use the atom's features."""
    columns: np.ndarray
    """Room for the vectors that an atom is compared with."""
    overlaps: np.ndarray
    """Room for the dot products of two atoms with those vectors."""


class _Factor(NamedTuple):
    """`kind(slope*feature + offset)`, or `kind(feature)` without a slope."""

    kind: int
    feature: int
    divides: bool = False
    slope: float = 0.0
    offset: float = 0.0
    exponent: float = 0.0


def make_atoms(task: SearchTask, rng: np.random.Generator, exempt: bool) -> Atoms:
    allowed = task.allowed
    products = [
        product
        for product in _products(
            task.X.T, task.constraints.trained if exempt else task.constraints.used, rng
        )
        if all((f.kind == PLAIN or allowed[f.kind]) and allowed[DIV] >= f.divides for f in product)
    ]
    trees, spare = blank(len(products), 8), blank(8)
    trees["feature"] = NONE
    for tree, product in zip(trees, products, strict=True):
        _build(tree, product)
        arrange(tree, spare)
    values = values_of(trees, task.X)
    with np.errstate(all="ignore"):
        norms = np.sqrt(np.mean(values**2, axis=1))
        trees["value"][:, 1] /= norms
        values /= norms[:, None]
    sizes = np.array([printed_size(tree) - 1 for tree in trees])
    order = np.array([i for i in np.argsort(sizes, kind="stable") if 0 < norms[i] < np.inf])
    vectors = blank_vectors(len(order), len(task.y), np.float32)
    vectors[:, : len(task.y)] = values[order]
    inputs = np.pad(task.template.inputs, ((0, 0), (0, 1)), constant_values=True)  # For NONE.
    usable = np.ascontiguousarray(inputs[:, trees["feature"][order]].all(axis=2))
    columns = blank_vectors(task.capacity + GROUP, len(task.y), np.float32)
    penalties, overlaps = np.exp(task.price * sizes[order]), np.zeros((2, len(columns)), np.float32)
    return Atoms(trees[order], vectors, sizes[order], penalties, usable, columns, overlaps)


def _products(
    features: np.ndarray, box: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[_Factor, ...]]:
    yield ()
    varying = [j for j in range(len(box)) if np.ptp(features[j]) > 0]
    for j in varying:
        yield (_Factor(PLAIN, j),)
        if box[j, 0] > 0:
            yield (_Factor(PLAIN, j, True),)
        if len(np.unique(features[j])) > 2:
            yield from ((factor,) for factor in _functions_of(j, features[j], box[j, 0]))
    pairs = list(combinations(varying, 2))
    for pair in rng.permutation(len(pairs))[:MAX_PAIRS]:
        i, j = pairs[pair]
        yield _Factor(PLAIN, i), _Factor(PLAIN, j)
        yield from (
            (_Factor(PLAIN, a), _Factor(PLAIN, b, True))
            for a, b in ((i, j), (j, i))
            if box[b, 0] > 0
        )


def _functions_of(j: int, x: np.ndarray, low: float) -> Iterator[_Factor]:
    """Yield functions of one feature, with constants that are a start for fitting."""
    width, middle = float(np.ptp(x)), float(np.mean(x))
    yield _Factor(SQUARE, j)
    yield _Factor(SQUARE, j, slope=1.0, offset=-middle)
    yield _Factor(TANH, j, slope=1 / middle if middle > 0 else 1.0)
    for knot in np.quantile(x, (0.25, 0.5, 0.75)):
        yield _Factor(ABS, j, slope=1.0, offset=-knot)
        yield _Factor(TANH, j, slope=4 / width, offset=-4 * knot / width)
    yield _Factor(TAN, j, slope=0.8 / np.abs(x).max())
    yield _Factor(PLAIN, j, True, -1.0, float(x.max()) + 0.5 * width)
    for slope in (-4.0, 2.0):
        yield _Factor(EXP, j, slope=slope / max(width, abs(middle)))
    yield _Factor(PLAIN, j, True, 1.0, 0.3 * width - low)
    yield _Factor(LOG, j, False, 1.0, 0.1 * width - low)
    if low >= 0:
        yield _Factor(SQRT, j)
        yield _Factor(POW, j, exponent=3.0)
    if low > 0:
        yield _Factor(LOG, j, slope=1.0)
        yield _Factor(SQRT, j, True)
        yield _Factor(POW, j, exponent=-0.2)
        yield _Factor(SQUARE, j, True)


def _build(tree: Tree, product: tuple[_Factor, ...]) -> None:
    term = append(tree, ROOT, TERM, NONE, 1.0)
    for factor in product:
        i = append(
            tree, term, factor.kind, NONE if factor.slope else factor.feature, factor.exponent
        )
        tree["divides"][i] = factor.divides
        if factor.slope:
            append(tree, append(tree, i, TERM, NONE, factor.slope), PLAIN, factor.feature, 0.0)
        if factor.offset:
            append(tree, i, TERM, NONE, factor.offset)

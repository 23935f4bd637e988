"""The dictionary of small products that equations grow by, and the kernel that picks the best."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from soilcli.expression.compiled import kernel
from soilcli.models.symbolic.fitting import Solver, dot, fill_gram, orthonormalise, solve
from soilcli.models.symbolic.rows import (
    Rows,
    add_scaled,
    differentiate,
    evaluate_tree,
    set_product,
)
from soilcli.models.symbolic.tree import (
    ABS,
    DIV,
    EXP,
    INNER,
    LOG,
    NONE,
    PLAIN,
    POW,
    ROOT,
    SQRT,
    SQUARE,
    TANH,
    TERM,
    Tree,
    append,
    arrange,
    blank,
    graft,
    printed_size,
)

MAX_PAIRS = 200
MAX_TRIED = 48
"""The most atoms that are tried for one candidate."""


class Atoms(NamedTuple):
    """Trees of one term, smallest first. The first is the constant 1."""

    trees: Tree
    values: np.ndarray
    """(n_atoms, n_rows), each with a root mean square of 1."""
    costs: np.ndarray
    """What each adds to the size of a term."""


class _Factor(NamedTuple):
    """`kind(slope*feature + offset)`, or `kind(feature)` without a slope."""

    kind: int
    feature: int
    divides: bool = False
    slope: float = 0.0
    offset: float = 0.0
    exponent: float = 0.0


def make_atoms(rows: Rows, box: np.ndarray, allowed: np.ndarray, rng: np.random.Generator) -> Atoms:
    products = [
        product
        for product in _products(rows.values[::-1], box, rng)
        if all((f.kind == PLAIN or allowed[f.kind]) and allowed[DIV] >= f.divides for f in product)
    ]
    trees, spare = blank(len(products), 8), blank(8)
    values = np.empty((len(products), len(rows.y)))
    for tree, product, line in zip(trees, products, values, strict=True):
        _build(tree, product)
        arrange(tree, spare)
        evaluate_tree(tree, rows.values, ROOT)
        line[:] = rows.values[0]
    with np.errstate(all="ignore"):
        norms = np.sqrt(np.mean(values**2, axis=1))
        trees["value"][:, 1] /= norms
        values /= norms[:, None]
    costs = np.array([printed_size(tree) - 1 for tree in trees])
    order = np.array([i for i in np.argsort(costs, kind="stable") if 0 < norms[i] < np.inf])
    return Atoms(trees[order], values[order], costs[order])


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
            yield from ((factor,) for factor in _curves(j, features[j], box[j, 0]))
    pairs = list(combinations(varying, 2))
    for pair in rng.permutation(len(pairs))[:MAX_PAIRS]:
        i, j = pairs[pair]
        yield _Factor(PLAIN, i), _Factor(PLAIN, j)
        yield from (
            (_Factor(PLAIN, a), _Factor(PLAIN, b, True))
            for a, b in ((i, j), (j, i))
            if box[b, 0] > 0
        )


def _curves(j: int, x: np.ndarray, low: float) -> Iterator[_Factor]:
    """Yield functions of one feature, with constants that are a start for fitting."""
    width, middle = float(np.ptp(x)), float(np.mean(x))
    yield _Factor(SQUARE, j)
    yield _Factor(SQUARE, j, slope=1.0, offset=-middle)
    yield _Factor(TANH, j, slope=1 / middle if middle > 0 else 1.0)
    for knot in np.quantile(x, (0.25, 0.5, 0.75)):
        yield _Factor(ABS, j, slope=1.0, offset=-knot)
        yield _Factor(TANH, j, slope=8 / width, offset=-8 * knot / width)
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


@kernel(**INNER)
def linearise(tree: Tree, rows: Rows, solver: Solver) -> tuple[int, int]:
    """Prepare for `best_atom`. Return the open term, and the number of constants besides its own.

    Their basis is left in `rows.columns`, then what they leave unexplained without the term, and
    then the change of the tree per unit of the term's weight.
    """
    term = 0
    while not tree[term].open:
        term += 1
    tree[term].open = tree[term].free = False
    evaluate_tree(tree, rows.values, ROOT)
    p = differentiate(tree, rows, tree[0].length)
    columns = rows.columns
    set_product(columns[p + 1], rows.slopes[tree[term].parent], rows.values[2 * term + 1])
    add_scaled(columns[p], columns[p + 1], tree[term].value)
    fill_gram(columns, solver.gram, p)
    solve(solver, p, p, 0.0)
    orthonormalise(columns, solver.lower, p)
    return term, p


@kernel(**INNER)
def best_atom(
    atoms: Atoms, columns: np.ndarray, p: int, room: int, price: float, phase: float
) -> int:
    """Return the atom of a size up to `room` that best multiplies the linearised term, or NONE.

    Each unit of size must lower the logarithm of the squared error by `price`. Of many atoms an
    evenly spaced sample is tried, which `phase`, in [0, 1), shifts.
    """
    n_atoms = 0
    while n_atoms < len(atoms.costs) and atoms.costs[n_atoms] <= room:
        n_atoms += 1
    n_tried = min(n_atoms, MAX_TRIED)
    residual, effect, column = columns[p], columns[p + 1], columns[p + 2]
    error, best, lowest = dot(residual, residual), NONE, np.inf
    for i in range(n_tried):
        atom = (i * n_atoms + int(phase * n_atoms)) // n_tried
        set_product(column, effect, atoms.values[atom])
        whole = new = dot(column, column)
        for j in range(p):
            new -= dot(column, columns[j]) ** 2
        left = max(error - dot(column, residual) ** 2 / new, 1e-12 * error)
        score = np.log(left) + price * atoms.costs[atom]
        if new > 1e-9 * whole and score < lowest:
            best, lowest = atom, score
    return best


@kernel(**INNER)
def multiply(tree: Tree, term: int, atom: Tree) -> None:
    tree[term].value *= atom[1].value
    for factor in range(atom[1].first, atom[1].stop):
        graft(tree, term, atom, factor)

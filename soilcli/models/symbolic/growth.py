"""The kernels that multiply a tree's open term by the atom that removes the most error."""

from functools import partial

import numpy as np

from soilcli.models.symbolic.atoms import Atoms
from soilcli.models.symbolic.compiling import inner, row_loop
from soilcli.models.symbolic.evaluation import RowVectors, differentiate, evaluate_tree, product_at
from soilcli.models.symbolic.fitting import Solver, orthonormalise
from soilcli.models.symbolic.tree import NONE, ROOT, Tree, graft
from soilcli.models.symbolic.vector_ops import (
    BLOCK,
    GROUP,
    add_scaled,
    set_product,
    sum_of_squares,
    width,
)

MAX_TRIED = 128
"""The most atoms that are tried for one candidate."""
RESOLUTION = 2e-6
"""A smaller share of a sum of squares is lost in single precision."""


@inner
def linearise(tree: Tree, rows: RowVectors, solver: Solver) -> tuple[int, int]:
    """Prepare for `best_atom`. Return the open term, and the number of other constants.

    Their basis is left in `rows.columns`, then what they leave unexplained without the term, a
    spare vector, and the change of the tree per unit of the term's weight.
    """
    term = 0
    while not tree[term].open:
        term += 1
    tree[term].open = tree[term].free = False
    evaluate_tree(tree, rows.values, ROOT)
    p = differentiate(tree, rows, tree[0].length)
    columns = rows.columns
    product = rows.values[product_at(tree, term, rows.values)]
    set_product(columns[p + 2], rows.slopes[tree[term].parent], product)
    add_scaled(columns[p], columns[p + 2], tree[term].value)
    orthonormalise(columns, solver, p)
    return term, p


@inner
def best_atom(
    atoms: Atoms, columns: np.ndarray, p: int, room: int, part: int, phase: float
) -> tuple[int, float]:
    """Return the atom of a size up to `room` that best multiplies the linearised term, or NONE.

    Also return the squared error that it is forecast to leave. Of many atoms an evenly spaced
    sample is tried, which `phase`, in [0, 1), shifts.
    """
    n_atoms = 0
    while n_atoms < len(atoms.sizes) and atoms.sizes[n_atoms] <= room:
        n_atoms += 1
    effect, overlaps = columns[p + 2], atoms.overlaps
    scale, error = 1 / np.sqrt(sum_of_squares(effect)), sum_of_squares(columns[p])
    for j in range(p + 1):
        _set_single(
            atoms.columns[j], columns[j], effect, scale if j < p else scale / np.sqrt(error)
        )
    _set_single(atoms.columns[p + 1], effect, effect, scale * scale)
    stride, best, lowest = max(n_atoms / MAX_TRIED, 1.0), NONE, np.inf
    for i in range(0, min(n_atoms, MAX_TRIED), 2):
        pair = int((i + phase) * stride), min(int((i + 1 + phase) * stride), n_atoms - 1)
        _compare(atoms.values[pair[0]], atoms.values[pair[1]], atoms.columns, p + 1, overlaps)
        for k in range(2):
            whole = new = np.float64(overlaps[k, -1])
            for j in range(p):
                new -= overlaps[k, j] * overlaps[k, j]
            left = max(1 - overlaps[k, p] * overlaps[k, p] / new, RESOLUTION)
            score = left * atoms.penalties[pair[k]]
            if new > RESOLUTION * whole and score < lowest and atoms.usable[part, pair[k]]:
                best, lowest = pair[k], score
    return best, error * lowest / atoms.penalties[best]


@row_loop
def _set_single(result: np.ndarray, a: np.ndarray, b: np.ndarray, scale: float) -> None:
    for k in range(width(a)):
        result[k] = a[k] * b[k] * scale


@partial(row_loop, reordered=True)
def _compare(u: np.ndarray, v: np.ndarray, columns: np.ndarray, n: int, totals: np.ndarray) -> None:
    """Set two vectors' dot products with `n` columns, and last their squares' with the next one."""
    for j in range(0, n, GROUP):
        a, b, c, d = columns[j], columns[j + 1], columns[j + 2], columns[j + 3]
        ua = ub = uc = ud = va = vb = vc = vd = np.float32(0)
        for k in range(len(u) & -BLOCK):
            x, y, p, q, r, s = u[k], v[k], a[k], b[k], c[k], d[k]
            ua, ub, uc, ud = ua + x * p, ub + x * q, uc + x * r, ud + x * s
            va, vb, vc, vd = va + y * p, vb + y * q, vc + y * r, vd + y * s
        totals[0, j], totals[0, j + 1], totals[0, j + 2], totals[0, j + 3] = ua, ub, uc, ud
        totals[1, j], totals[1, j + 1], totals[1, j + 2], totals[1, j + 3] = va, vb, vc, vd
    a, ua, va = columns[n], np.float32(0), np.float32(0)
    for k in range(len(u) & -BLOCK):
        ua, va = ua + u[k] * u[k] * a[k], va + v[k] * v[k] * a[k]
    totals[0, -1], totals[1, -1] = ua, va


@inner
def insert_atom(tree: Tree, term: int, atom: Tree) -> None:
    tree[term].value *= atom[1].value
    for factor in range(atom[1].first, atom[1].stop):
        graft(tree, term, atom, factor)

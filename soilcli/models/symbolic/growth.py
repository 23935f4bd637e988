"""The kernels that multiply a tree's open term by the atom that removes the most error."""

import numpy as np

from soilcli.expression.compiled import kernel
from soilcli.models.symbolic.atoms import Atoms
from soilcli.models.symbolic.evaluation import RowVectors, differentiate, evaluate_tree
from soilcli.models.symbolic.fitting import Solver, orthonormalise
from soilcli.models.symbolic.tree import INNER, NONE, ROOT, Tree, graft
from soilcli.models.symbolic.vector_ops import add_scaled, dots, set_product, sum_of_squares

MAX_TRIED = 48
"""The most atoms that are tried for one candidate."""


@kernel(**INNER)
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
    set_product(columns[p + 2], rows.slopes[tree[term].parent], rows.values[2 * term + 1])
    add_scaled(columns[p], columns[p + 2], tree[term].value)
    orthonormalise(columns, solver, p)
    return term, p


@kernel(**INNER)
def best_atom(
    atoms: Atoms,
    columns: np.ndarray,
    overlaps: np.ndarray,
    p: int,
    room: int,
    part: int,
    phase: float,
) -> int:
    """Return the atom of a size up to `room` that best multiplies the linearised term, or NONE.

    Of many atoms an evenly spaced sample is tried, which `phase`, in [0, 1), shifts. `overlaps`
    is room for a number per column.
    """
    n_atoms = 0
    while n_atoms < len(atoms.sizes) and atoms.sizes[n_atoms] <= room:
        n_atoms += 1
    n_tried = min(n_atoms, MAX_TRIED)
    column, effect = columns[p + 1], columns[p + 2]
    error, best, lowest = sum_of_squares(columns[p]), NONE, np.inf
    for i in range(n_tried):
        atom = (i * n_atoms + int(phase * n_atoms)) // n_tried
        if not atoms.usable[part, atom]:
            continue
        set_product(column, effect, atoms.values[atom])
        dots(column, columns, p + 2, overlaps)
        whole = new = overlaps[p + 1]
        for j in range(p):
            new -= overlaps[j] ** 2
        score = max(error - overlaps[p] ** 2 / new, 1e-12 * error) * atoms.penalties[atom]
        if new > 1e-9 * whole and score < lowest:
            best, lowest = atom, score
    return best


@kernel(**INNER)
def insert_atom(tree: Tree, term: int, atom: Tree) -> None:
    tree[term].value *= atom[1].value
    for factor in range(atom[1].first, atom[1].stop):
        graft(tree, term, atom, factor)

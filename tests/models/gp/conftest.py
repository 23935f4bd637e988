"""Plain trees, as nested tuples, to compare the arrays of `gp` with."""

import numpy as np
import pytest

from soilcli.expression.compiled import COMPILED
from soilcli.expression.operators import OPERATORS
from soilcli.models.gp.kernels import NOTHING


class Plain:
    """A tree is a leaf's number, or a tuple of an operator's name and its arguments."""

    @classmethod
    def trees(cls, population):
        return [cls.tree(population.nodes, root) for root in population.roots]

    @classmethod
    def children(cls, pool):
        return cls.trees(pool.gather(np.arange(len(pool))))

    @classmethod
    def tree(cls, nodes, node):
        code, *args = nodes[node, :3]
        args = [cls.tree(nodes, arg) for arg in args if arg != NOTHING]
        return (COMPILED[code].name, *args) if args else int(node) - 1

    @classmethod
    def subtrees(cls, tree, path=()):
        """Yield the path to each node and the tree below it, in prefix order."""
        yield path, tree
        if isinstance(tree, tuple):
            for side in range(1, len(tree)):
                yield from cls.subtrees(tree[side], (*path, side))

    @classmethod
    def leaf_levels(cls, tree):
        return {len(path) for path, part in cls.subtrees(tree) if isinstance(part, int)}

    @classmethod
    def values(cls, tree, leaves):
        """Evaluate with NumPy. A value that is not finite spoils everything above it."""
        if isinstance(tree, int):
            return leaves[tree]
        args = [cls.values(arg, leaves) for arg in tree[1:]]
        with np.errstate(all="ignore"):
            result = OPERATORS[tree[0]].compute(*args)
        return np.where(np.isfinite([*args, result]).all(axis=0), result, np.nan)


@pytest.fixture
def plain():
    return Plain

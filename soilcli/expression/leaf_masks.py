"""Many rows through many small trees, without walking them.

The method is known as QuickScorer. A tree's leaves are the bits of a mask, from left to right.
Each split that sends a row right clears the leaves on its left, and the row ends in the first leaf
that remains. One table per feature holds those masks for all trees.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from soilcli.expression.trees import Trees

MAX_LEAVES = 64
_BLOCK_CELLS = 32_768  # So many pairs of a row and a tree stay in the processor's cache.


class LeafMasks:
    """The tables of some of the trees. Their size grows with the square of the number of trees."""

    def __init__(self, trees: "Trees", roots: np.ndarray) -> None:
        tree, first, size = _number_leaves(trees, roots)
        nodes = np.flatnonzero(size)
        is_split = trees.feature[nodes] >= 0
        splits, leaves = nodes[is_split], nodes[~is_split]
        width = int(size[roots].max())
        self._type = np.min_scalar_type(2**width - 1)
        self._offsets = np.arange(len(roots))[:, None] * width
        self._values = np.zeros(len(roots) * width)
        self._values[tree[leaves] * width + first[leaves]] = trees.value[leaves]

        self._tables = []
        for feature in np.unique(trees.feature[splits]).tolist():
            tests = splits[trees.feature[splits] == feature]
            on_left = (1 << size[trees.left[tests]].astype(self._type)) - 1
            kept = ~(on_left << first[tests].astype(self._type))
            thresholds, rank = np.unique(trees.threshold[tests], return_inverse=True)
            # Row i is for a value above i thresholds. The last row is for a gap.
            table = np.full((len(thresholds) + 2, len(roots)), np.iinfo(self._type).max, self._type)
            np.bitwise_and.at(table, (rank + 1, tree[tests]), kept)
            np.bitwise_and.accumulate(table[:-1], out=table[:-1])
            right = slice(None) if trees.gaps_left is None else trees.gaps_left[tests] == 0
            np.bitwise_and.at(table[-1], tree[tests][right], kept[right])
            self._tables.append((feature, np.append(thresholds, np.inf), table))

    def add_leaves(self, columns: Sequence[np.ndarray], total: np.ndarray) -> None:
        """Add each row's leaves to `total` one by one, so that they round as in a walk."""
        # NaN sorts after infinity.
        tables = [(table, edges.searchsorted(columns[i])) for i, edges, table in self._tables]
        n_trees = len(self._offsets)
        block = _BLOCK_CELLS // n_trees
        for start in range(0, len(total), block):
            sums = total[start : start + block]
            masks = np.full((len(sums), n_trees), np.iinfo(self._type).max, self._type)
            for table, positions in tables:
                masks &= table.take(positions[start : start + block], axis=0)
            leaf = np.bitwise_count(~masks & (masks - 1))
            values = self._values.take(np.add(leaf.T, self._offsets, order="C"))
            values[0] += sums
            # NumPy would add the cells of a single column in pairs.
            sums[:] = values.sum(axis=0) if len(sums) > 1 else values.cumsum()[-1]


def _number_leaves(trees: "Trees", roots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each node's tree, its first leaf in that tree, and its number of leaves."""
    tree, first, size = np.zeros((3, len(trees.feature)), np.intp)
    levels, nodes = [], roots
    while len(nodes):
        size[nodes] = 1
        levels.append(splits := nodes[trees.feature[nodes] >= 0])
        nodes = np.concatenate([trees.left[splits], trees.right[splits]])
    for splits in reversed(levels):
        size[splits] = size[trees.left[splits]] + size[trees.right[splits]]
    tree[roots] = np.arange(len(roots))
    for splits in levels:
        left, right = trees.left[splits], trees.right[splits]
        tree[left] = tree[right] = tree[splits]
        first[left], first[right] = first[splits], first[splits] + size[left]
    return tree, first, size

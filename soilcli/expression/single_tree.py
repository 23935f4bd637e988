"""One regression tree in the table's units, as rules that a reader can follow."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from soilcli.expression.graph import Expression, apply, constant
from soilcli.expression.trees import Trees


@dataclass(frozen=True)
class Test:
    """One side of a split: `column` is `<=` or `>` a number, or `is` or `is not` a level."""

    column: str
    relation: str
    value: float | str


@dataclass(frozen=True)
class SingleTree:
    """One tree, whose root is node 0."""

    trees: Trees
    features: tuple[Expression, ...]
    """What `trees.feature` counts: inputs, and indicators of levels."""
    values: np.ndarray
    """Each node's prediction, in the target's units."""

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.trees.feature < 0))

    def branches(self, node: int) -> tuple[tuple[Test, int], tuple[Test, int]]:
        """Return the test that leads to each child of a split, and that child."""
        feature = self.features[self.trees.feature.item(node)]
        left, right = self.trees.left.item(node), self.trees.right.item(node)
        if feature.op == "level":
            column, text = feature.value
            return (Test(column, "is", text), right), (Test(column, "is not", text), left)
        column, threshold = feature.value, self.trees.threshold.item(node)
        return (Test(column, "<=", threshold), left), (Test(column, ">", threshold), right)

    def outline(self) -> Iterator[tuple[int, Test | int]]:
        """Yield each line of the rules from the top: its depth, and a test or a leaf's node."""
        stack: list[tuple[int, Test | int]] = [(0, 0)]
        while stack:
            depth, item = stack.pop()
            if isinstance(item, Test) or self.trees.feature.item(item) < 0:
                yield depth, item
            else:
                for test, child in reversed(self.branches(item)):
                    stack += (depth + 1, child), (depth, test)

    def as_equation(self) -> Expression:
        """Return the same function as nested `if_le`."""
        trees = self.trees
        nodes: dict[int, Expression] = {}
        for i in reversed(range(len(self.values))):
            if (feature := trees.feature.item(i)) < 0:
                nodes[i] = constant(self.values[i])
            else:
                sides = nodes[trees.left.item(i)], nodes[trees.right.item(i)]
                nodes[i] = apply("if_le", self.features[feature], trees.threshold[i], *sides)
        return nodes[0]


def single_tree(expression: Expression) -> SingleTree | None:
    """Return the tree, if the expression is one tree and nothing else."""
    logged = expression.op == "exp"
    node = expression.args[0] if logged else expression
    if node.op != "trees" or len(node.value.roots) > 1 or any(arg.args for arg in node.args):
        return None
    if node.value.gaps_left is not None:  # Rules and equations cannot say where a gap goes.
        return None
    return SingleTree(node.value, node.args, (np.exp if logged else np.asarray)(node.value.value))

"""Trees as arrays: a population, its pool of children, and the way from each to the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from soilcli.expression.compiled import CODES, COMPILED
from soilcli.expression.graph import Expression, apply
from soilcli.expression.operators import OPERATORS
from soilcli.models.gp import kernels
from soilcli.models.gp.kernels import CODE, LEFT, NOTHING, RIGHT, SIZE

_GENES_PER_CALL = 2**21


@dataclass(frozen=True)
class Population:
    """Trees that share one table of nodes, laid out as `kernels` describes."""

    nodes: np.ndarray
    roots: np.ndarray

    def expression(self, member: int, leaves: Sequence[Expression]) -> Expression:
        @cache
        def build(node: int) -> Expression:
            if node <= len(leaves):
                return leaves[node - 1]
            code, *args = self.nodes[node, [CODE, LEFT, RIGHT]].tolist()
            return apply(COMPILED[code].name, *(build(arg) for arg in args if arg != NOTHING))

        return build(self.roots[member])


@dataclass(frozen=True)
class ChildPool:
    """Children, as the genes that each adds to its parents' nodes."""

    nodes: np.ndarray
    genes: np.ndarray
    starts: np.ndarray

    @property
    def n_places(self) -> int:
        """The number of nodes, plus room for the stack on which a child's genes run."""
        return len(self.nodes) + kernels.STACK_SIZE

    def __len__(self) -> int:
        return len(self.starts) - 1

    def gather(self, children: np.ndarray) -> Population:
        """Return these children, in this order, as a population."""
        most = len(self.nodes) + int(np.sum(self.starts[children + 1] - self.starts[children]))
        nodes, roots = np.empty((most, 5), np.int32), np.empty(len(children), np.int64)
        slots = np.zeros(2 << most.bit_length(), np.int32)
        count = kernels.gather(self.nodes, self.genes, self.starts, children, slots, nodes, roots)
        return Population(nodes[:count], roots)


class Breeder:
    """Makes children from recipes, with one set of functions and leaves."""

    def __init__(self, functions: Sequence[str], n_leaves: int, rng: np.random.Generator) -> None:
        self.leaf_nodes = np.zeros((1 + n_leaves, 5), np.int32)
        self.leaf_nodes[1:, SIZE] = 1
        table = np.array([(CODES[name], OPERATORS[name].arity) for name in functions], np.int64)
        self._growth = table, n_leaves, rng
        self._space = np.empty((_GENES_PER_CALL, 3), np.int32)

    def breed(self, nodes: np.ndarray, recipes: np.ndarray) -> ChildPool:
        starts = np.zeros(len(recipes) + 1, np.int64)
        lengths, parts, done = starts[1:], [], 0
        while done < len(recipes):
            made = kernels.breed(nodes, recipes[done:], *self._growth, self._space, lengths[done:])
            parts.append(self._space[: lengths[done : done + made].sum()].copy())
            done += made
        genes = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return ChildPool(nodes, genes, starts.cumsum())

"""The compiled steps of a generation: breed children, add up their errors, gather the survivors.

The whole population is one table of `nodes`, in which equal subtrees are stored once and a node
comes after its arguments. Row 0 stands for no node, and the leaves come next.

A child stores only the nodes that its parents lack, as `genes`: the path from its root to the
cut point, and whatever was grown or trimmed there. Genes are in prefix order, so read
backwards they run on a stack. An argument below `len(nodes)` is a node of the population, and
`len(nodes)` itself stands for a gene. Child c has `genes[starts[c]:starts[c + 1]]`.
"""

import numpy as np
from numpy.random import Generator

from soilcli.expression.compiled import apply_rows, kernel
from soilcli.models.gp.settings import LEAF_PROBABILITY, MAX_LEVEL

CODE, LEFT, RIGHT, SIZE, HEIGHT = range(5)
"""The columns of `nodes`; `genes` has the first three. CODE is one of `compiled.CODES`."""
NOTHING = 0
STACK_SIZE = MAX_LEVEL + 2

GROWN, FULL = -1, -2
"""In place of a donor: grow a subtree with leaves at any level, or at the deepest level only."""

PARENT, CUT, DONOR, DONOR_CUT, LEVELS = range(5)
"""The columns of a recipe. A cut counts nodes in prefix order, and LEVELS caps the depth."""


@kernel
def _step(nodes: np.ndarray, node: int, cut: int) -> tuple[int, int]:
    """Return the side of a node that holds the cut point, and the cut as counted from there."""
    n_left = nodes[nodes[node, LEFT], SIZE]
    right = int(cut > n_left)
    return LEFT + right, cut - 1 - right * n_left


@kernel
def _start_gene(
    nodes: np.ndarray, source: int, functions: np.ndarray, rng: Generator, gene: np.ndarray
) -> None:
    """Copy a node, or draw a function whose arguments are still to be grown."""
    if source > NOTHING:
        for column in range(3):
            gene[column] = nodes[source, column]
    else:
        function = int(rng.random() * len(functions))
        gene[CODE], gene[LEFT] = functions[function, 0], source
        gene[RIGHT] = source if functions[function, 1] == 2 else NOTHING


@kernel
def _copy_path(
    nodes: np.ndarray, node: int, cut: int, donor: int, genes: np.ndarray
) -> tuple[int, int]:
    """Copy the path to the cut point, which gets the donor. Return its length and last side."""
    length, side = 0, 0
    while cut:
        side, cut = _step(nodes, node, cut)
        for column in range(3):
            genes[length, column] = nodes[node, column]
        genes[length, side] = len(nodes) if cut else donor
        node, length = nodes[node, side], length + 1
    return length, side


@kernel
def _push(stack: np.ndarray, top: int, gene: int, side: int, max_height: int) -> int:
    """Note an argument that is still open, and the height that it may have."""
    stack[top, 0], stack[top, 1], stack[top, 2] = gene, side, max_height
    return top + 1


@kernel
def _push_both(stack: np.ndarray, top: int, gene: int, max_height: int) -> int:
    return _push(stack, _push(stack, top, gene, RIGHT, max_height), gene, LEFT, max_height)


@kernel
def breed(
    nodes: np.ndarray,
    recipes: np.ndarray,
    functions: np.ndarray,
    n_leaves: int,
    rng: Generator,
    space: np.ndarray,
    lengths: np.ndarray,
) -> int:
    """Write children's genes for as long as `space` surely has room. Return how many it holds.

    A recipe puts a donor's subtree in the place of a parent's, and with cut 0 the subtree is the
    whole child. A function that would stand on the deepest level becomes a random leaf.
    `functions` holds a code and an arity in each row.
    """
    used, stack = 0, np.empty((STACK_SIZE, 3), np.int64)
    for child in range(len(recipes)):
        genes, recipe = space[used:], recipes[child]
        if len(genes) < 1 << recipe[LEVELS]:
            return child
        donor, cut = recipe[DONOR], recipe[DONOR_CUT]
        while cut:
            side, cut = _step(nodes, donor, cut)
            donor = nodes[donor, side]
        length, side = _copy_path(nodes, recipe[PARENT], recipe[CUT], donor, genes)
        if length:
            top = _push(stack, 0, length - 1, side, recipe[LEVELS] - length)
        else:
            _start_gene(nodes, donor, functions, rng, genes[0])
            top, length = _push_both(stack, 0, 0, recipe[LEVELS] - 1), 1
        while top:
            top -= 1
            gene, side, max_height = stack[top, 0], stack[top, 1], stack[top, 2]
            source = genes[gene, side]
            if source >= NOTHING and nodes[source, HEIGHT] <= max_height:
                continue
            if max_height == 0 or (source == GROWN and rng.random() < LEAF_PROBABILITY):
                genes[gene, side] = 1 + int(rng.random() * n_leaves)
            else:
                genes[gene, side] = len(nodes)
                _start_gene(nodes, source, functions, rng, genes[length])
                top, length = _push_both(stack, top, length, max_height - 1), length + 1
        lengths[child] = length
        used += length
    return len(recipes)


@kernel
def _needed_nodes(
    nodes: np.ndarray, genes: np.ndarray, starts: np.ndarray, children: np.ndarray
) -> np.ndarray:
    """Return 1 for each node that these children read and 0 for the others, then stack space."""
    marks = np.zeros(len(nodes) + STACK_SIZE, np.int32)
    for child in children:
        for gene in range(starts[child], starts[child + 1]):
            marks[genes[gene, LEFT]] = marks[genes[gene, RIGHT]] = 1
    for node in range(len(nodes) - 1, 0, -1):
        marks[nodes[node, LEFT]] |= marks[node]
        marks[nodes[node, RIGHT]] |= marks[node]
    return marks


@kernel
def _pop(genes: np.ndarray, gene: int, bottom: int, top: int) -> tuple[int, int, int]:
    """Return the places of a gene's arguments and of its result, on a stack that ends at `top`."""
    left, right = genes[gene, LEFT], genes[gene, RIGHT]
    after_left = top - int(left == bottom)
    out = after_left - int(right == bottom)
    return after_left if left == bottom else left, out if right == bottom else right, out


@kernel
def _evaluate(
    code: int, left: int, right: int, out: int, values: np.ndarray, finite: np.ndarray
) -> None:
    """Work out a node's or a gene's values, and whether it and all below it are finite."""
    is_finite = apply_rows(code, values, left, right, out, values.shape[1])
    finite[out] = is_finite & finite[left] & finite[right]


@kernel(fastmath={"reassoc"})  # This flag alone lets the sums vectorise.
def _loss(outputs: np.ndarray, y: np.ndarray, weights: np.ndarray, squared: bool) -> float:
    total = 0.0
    for row in range(len(y)):
        residual = outputs[row] - y[row]
        total += weights[row] * (residual * residual if squared else abs(residual))
    return total


@kernel
def add_losses(
    nodes: np.ndarray,
    genes: np.ndarray,
    starts: np.ndarray,
    children: np.ndarray,
    values: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    squared: bool,
    losses: np.ndarray,
) -> None:
    """Add these children's errors on one block of rows to `losses`, or infinity if undefined.

    `values` has the block's leaves filled in. It has a row for every node, and then the stack.
    """
    flags = _needed_nodes(nodes, genes, starts, children)
    for node in range(len(nodes)):  # From here on a flag says that a needed node is finite.
        if flags[node] and nodes[node, HEIGHT]:
            _evaluate(nodes[node, CODE], nodes[node, LEFT], nodes[node, RIGHT], node, values, flags)
    root = len(nodes)
    for child in children:
        top = root
        for gene in range(starts[child + 1] - 1, starts[child] - 1, -1):
            left, right, out = _pop(genes, gene, root, top)
            _evaluate(genes[gene, CODE], left, right, out, values, flags)
            top = out + 1
        loss = _loss(values[root], y, weights, squared)
        losses[child] += loss if flags[root] and loss < np.inf else np.inf


@kernel
def _find_or_add(
    code: int, left: int, right: int, slots: np.ndarray, new: np.ndarray, count: int
) -> int:
    """Return a node's or a gene's place in `new`: that of its equal, or else row `count`."""
    mask = len(slots) - 1
    slot = (left * 506_832_829 + right * 1_640_531_527 + code * 374_761_393) >> 7 & mask
    while slots[slot]:
        node = slots[slot]
        if new[node, LEFT] == left and new[node, RIGHT] == right and new[node, CODE] == code:
            return node
        slot = (slot + 1) & mask
    slots[slot] = count
    new[count, CODE], new[count, LEFT], new[count, RIGHT] = code, left, right
    new[count, SIZE] = 1 + new[left, SIZE] + new[right, SIZE]
    new[count, HEIGHT] = 1 + max(new[left, HEIGHT], new[right, HEIGHT])
    return count


@kernel
def gather(
    nodes: np.ndarray,
    genes: np.ndarray,
    starts: np.ndarray,
    children: np.ndarray,
    slots: np.ndarray,
    new: np.ndarray,
    roots: np.ndarray,
) -> int:
    """Store these children in the table `new`, fill in their `roots`, and return its length.

    `slots` is a hash table of zeros, whose length is a power of two above that of `new`.
    """
    places, count = _needed_nodes(nodes, genes, starts, children), 0
    for node in range(len(nodes)):
        if nodes[node, HEIGHT] == 0:
            for column in range(5):
                new[node, column] = nodes[node, column]
            places[node], count = node, node + 1
        elif places[node]:
            left, right = places[nodes[node, LEFT]], places[nodes[node, RIGHT]]
            places[node] = _find_or_add(nodes[node, CODE], left, right, slots, new, count)
            count += places[node] == count
    root = len(nodes)
    for position, child in enumerate(children):
        top = root
        for gene in range(starts[child + 1] - 1, starts[child] - 1, -1):
            left, right, out = _pop(genes, gene, root, top)
            places[out] = _find_or_add(
                genes[gene, CODE], places[left], places[right], slots, new, count
            )
            count, top = count + (places[out] == count), out + 1
        roots[position] = places[root]
    return count

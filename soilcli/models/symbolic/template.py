"""The user's form with unknown parts, and the kernels that keep a tree in that form."""

from typing import NamedTuple

import numpy as np

from soilcli.models.symbolic.compiling import inner
from soilcli.models.symbolic.tree import NONE, ROOT, TERM, Tree, blank


class Template(NamedTuple):
    """A node's `label` is its position in `skeleton`. Without a form, the root is one free part."""

    skeleton: Tree
    """The nodes that the user wrote. An unknown part is a factor that has no terms yet."""
    inputs: np.ndarray
    """(n_labels, n_features): the features that a part may use. None, for any other node."""


def free_template(n_features: int) -> Template:
    return Template(blank(1), np.ones((1, n_features), np.bool_))


@inner
def part_of(tree: Tree, i: int) -> int:
    """Return the label of a node, or of the nearest node above it that has one."""
    while i != ROOT and not tree[i].label:
        i = tree[i].parent
    return tree[i].label


@inner
def conforms(tree: Tree, template: Template) -> bool:
    """Return whether an arranged tree has the whole skeleton, and the rest inside its parts."""
    skeleton, n_labelled = template.skeleton, 1
    for i in range(1, tree[0].length if skeleton[0].length > 1 else 0):
        node, written = tree[i], skeleton[part_of(tree, i)]
        if not node.label:
            is_part = written.first == written.stop and written.feature == NONE
            usable = node.feature == NONE or template.inputs[part_of(tree, i), node.feature]
            if not (is_part and written.kind != TERM and usable):
                return False
            continue
        n_labelled += 1
        same = node.kind == written.kind and node.divides == written.divides
        same &= node.feature == written.feature and (not node.pinned or node.value == written.value)
        same &= tree[node.parent].label == written.parent and (node.parent == 0) == (
            written.parent == 0
        )
        is_empty = node.kind != TERM and node.feature == NONE and node.first == node.stop
        if is_empty or not same:
            return False
    return n_labelled == skeleton[0].length

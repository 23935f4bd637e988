"""The kernels that remove what an edit has left redundant in a tree."""

import numpy as np

from soilcli.models.symbolic.compiling import entry, inner
from soilcli.models.symbolic.tree import (
    DIV,
    EXP,
    LOG,
    NONE,
    PLAIN,
    POW,
    SQRT,
    SQUARE,
    TERM,
    Tree,
    arrange,
    offset_of,
    power_of,
)


@entry
def tidy(tree: Tree, spare: Tree, allowed: np.ndarray) -> None:
    """Arrange and simplify. `allowed` says by operator code which functions may appear."""
    changed = True
    while changed:
        arrange(tree, spare)
        changed = False
        for i in range(tree[0].length - 1, -1, -1):
            if tree[i].label:
                changed = tree[i].kind != TERM and _merge_offsets(tree, i)
            elif tree[i].kind == TERM:
                changed = _merge_powers(tree, i, allowed)
            else:
                _lift(tree, i)
                changed = _name_power(tree, i, allowed) or _merge_offsets(tree, i)
                changed = changed or (i > 0 and _unwrap(tree, i))
                changed = changed or (allowed[POW] and _cancel_logarithm(tree, i))
            if changed:
                break


@inner
def _lift(tree: Tree, factor: int) -> None:
    """Take a power or an exponential out of a denominator, by changing its exponent's sign."""
    node = tree[factor]
    if node.divides and (node.kind == POW or node.kind == EXP):
        node.divides, node.value = False, -node.value
        for term in range(node.first, node.stop if node.kind == EXP else 0):
            tree[term].value *= -1


@inner
def _name_power(tree: Tree, i: int, allowed: np.ndarray) -> bool:
    """Write a power whose exponent has become round as a quotient, a square or a root."""
    is_power = tree[i].kind == POW and tree[i].value != 0
    return is_power and _set_power(tree, i, tree[i].value, allowed) and tree[i].kind != POW


@inner
def _merge_offsets(tree: Tree, factor: int) -> bool:
    """Leave at most one constant in a sum, and none in an exponent."""
    offset = offset_of(tree, factor)
    if offset == NONE:
        return False
    if tree[factor].kind == EXP:
        tree[tree[factor].parent].value *= np.exp(tree[offset].value)
        tree[offset].parent = NONE
        return True
    for term in range(offset + 1, tree[factor].stop):
        if tree[term].first == tree[term].stop:
            tree[offset].value += tree[term].value
            tree[term].parent = NONE
            return True
    return False


@inner
def _unwrap(tree: Tree, i: int) -> bool:
    """Remove a factor that is constant, or brackets that group nothing."""
    node = tree[i]
    term, only, n_terms = tree[node.parent], tree[node.first], node.stop - node.first
    if node.feature != NONE:
        return False
    if node.kind == PLAIN and n_terms == 1:
        term.value *= 1 / only.value if node.divides else only.value
        for factor in range(only.first, only.stop):
            tree[factor].parent = node.parent
            tree[factor].divides ^= node.divides
        node.parent = NONE
    elif n_terms == 0 or (n_terms == 1 and only.first == only.stop):
        node.parent = NONE
    elif node.kind == PLAIN and not node.divides and term.stop - term.first == 1:
        for child in range(node.first, node.stop):
            tree[child].parent = term.parent
            tree[child].value *= term.value
        term.parent = NONE
    elif n_terms == 1 and only.stop - only.first == 1 and np.isfinite(power_of(tree, i)):
        if tree[only.first].feature == NONE or power_of(tree, only.first) != 1:
            return False
        term.value *= abs(only.value) ** power_of(tree, i)
        node.feature, only.parent = tree[only.first].feature, NONE
    else:
        return False
    return True


@inner
def _cancel_logarithm(tree: Tree, i: int) -> bool:
    """Write the `c*log(a)` in an exponent as the factor `a^c`."""
    for term in range(tree[i].first, tree[i].stop if tree[i].kind == EXP else 0):
        if tree[term].stop - tree[term].first == 1:
            node = tree[tree[term].first]
            if node.kind == LOG and not node.divides:
                node.kind, node.value, node.parent = POW, tree[term].value, tree[i].parent
                tree[term].parent = NONE
                return True
    return False


@inner
def _merge_powers(tree: Tree, term: int, allowed: np.ndarray) -> bool:
    """Write two powers of one input as one."""
    for i in range(tree[term].first, tree[term].stop):
        for j in range(i + 1, tree[term].stop):
            node = tree[i]
            if node.feature == NONE or node.feature != tree[j].feature:
                continue
            power = power_of(tree, i) + power_of(tree, j)
            if _set_power(tree, i, power, allowed):
                node.parent, tree[j].parent = term if power else NONE, NONE
                return True
    return False


@inner
def _set_power(tree: Tree, i: int, power: float, allowed: np.ndarray) -> bool:
    """Write a signed power with the plainest operators allowed. Return whether there are any."""
    size = abs(power)
    kind = PLAIN if size in (0.0, 1.0) else SQUARE if size == 2 else SQRT if size == 0.5 else POW
    if not (kind == PLAIN or allowed[kind]) or (power < 0 and not allowed[DIV]):
        kind = POW
    if kind == POW and not allowed[POW]:
        return False
    tree[i].kind, tree[i].value, tree[i].divides = kind, power, power < 0 and kind != POW
    return True

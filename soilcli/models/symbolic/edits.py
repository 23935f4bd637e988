"""The kernels that change a tree at random, or open one of its terms for the best atom."""

import numpy as np

from soilcli.models.symbolic.compiling import inner
from soilcli.models.symbolic.tree import (
    ABS,
    DIV,
    EXP,
    LOG,
    NONE,
    PLAIN,
    POW,
    ROOT,
    SQRT,
    SQUARE,
    TAN,
    TANH,
    TERM,
    Tree,
    append,
    graft,
    offset_of,
    power_of,
)

_KINDS = np.array([PLAIN, PLAIN, SQUARE, SQRT, POW, LOG, EXP, TANH, ABS, TAN])


@inner
def uniform(draws: np.ndarray) -> float:
    """Take a number in [0, 1) from a ring of them, whose first cell counts those taken."""
    draws[0] = draws[0] + 1 if draws[0] + 1 < len(draws) else 1
    return draws[int(draws[0])]


@inner
def random_index(draws: np.ndarray, n: int) -> int:
    return int(uniform(draws) * n)


@inner
def _any_term(tree: Tree, draws: np.ndarray) -> int:
    """Return a term of an arranged tree, by way of any node, so mostly one that has factors."""
    i = 1 + random_index(draws, tree[0].length - 1)
    return i if tree[i].kind == TERM else tree[i].parent


@inner
def _any_factor(tree: Tree, draws: np.ndarray) -> int:
    """Return a factor of an arranged tree, which may be ROOT."""
    i = 1 + random_index(draws, tree[0].length - 1)
    node = tree[i]
    if node.kind != TERM:
        return i
    return (
        node.parent
        if node.first == node.stop
        else node.first + random_index(draws, node.stop - node.first)
    )


@inner
def _expand(tree: Tree, factor: int) -> None:
    """Give a factor on an input a sum as its argument."""
    if tree[factor].feature != NONE:
        append(tree, append(tree, factor, TERM, NONE, 1.0), PLAIN, tree[factor].feature, 0.0)
        tree[factor].feature = NONE


@inner
def _group_terms(tree: Tree, term: int, draws: np.ndarray) -> int:
    """Bracket a term with some of its neighbours, and return the new factor."""
    holder = tree[term].parent
    group = append(tree, append(tree, holder, TERM, NONE, 1.0), PLAIN, NONE, 0.0)
    share = 2 * uniform(draws)
    for other in range(tree[holder].first, tree[holder].stop):
        constant = tree[other].first == tree[other].stop
        if other == term or uniform(draws) < (0.5 if constant else share):
            tree[other].parent = group
    return group


@inner
def _group_factors(tree: Tree, factor: int, draws: np.ndarray) -> int:
    """Bracket a factor with some of its neighbours, and return the new factor."""
    holder = tree[factor].parent
    group = append(tree, holder, PLAIN, NONE, 0.0)
    term = append(tree, group, TERM, NONE, 1.0)
    for other in range(tree[holder].first, tree[holder].stop):
        if other == factor or uniform(draws) < 0.35:
            tree[other].parent = term
    return group


@inner
def _change_function(tree: Tree, factor: int, allowed: np.ndarray, draws: np.ndarray) -> None:
    n_kinds = len(_KINDS) - (not allowed[TAN])
    node, kind = tree[factor], _KINDS[random_index(draws, n_kinds)]
    while kind != PLAIN and not allowed[kind]:
        kind = _KINDS[random_index(draws, n_kinds)]
    power = power_of(tree, factor)
    node.kind, node.value = kind, (power if np.isfinite(power) else 0.5) * 1.01
    node.divides = kind != POW and allowed[DIV] and (power < 0) != (uniform(draws) < 0.25)
    if np.isnan(power_of(tree, factor)):
        _expand(tree, factor)


@inner
def prune(tree: Tree, draws: np.ndarray) -> None:
    """Cut a node off an arranged tree, or take the function off a factor."""
    node = tree[1 + random_index(draws, tree[0].length - 1)]
    if node.kind == TERM or node.kind == PLAIN or uniform(draws) < 0.5:
        node.parent = NONE
    else:
        node.kind = PLAIN


@inner
def mutate(tree: Tree, mate: Tree, n_features: int, allowed: np.ndarray, draws: np.ndarray) -> None:
    """Make one random change to an arranged tree."""
    term, factor, choice = _any_term(tree, draws), _any_factor(tree, draws), uniform(draws)
    if choice < 0.4:
        prune(tree, draws)
    elif choice < 0.5:
        donor = _any_term(mate, draws)
        graft(tree, ROOT, mate, donor)
        if uniform(draws) < 0.5:
            tree[1 + random_index(draws, tree[0].stop - 1)].parent = NONE
    elif choice < 0.55:
        donor = _any_factor(mate, draws)
        if donor != ROOT:
            graft(tree, term, mate, donor)
    elif choice < 0.62:
        _change_function(tree, _group_terms(tree, term, draws), allowed, draws)
    elif factor == ROOT:
        if offset_of(tree, ROOT) == NONE:
            append(tree, ROOT, TERM, NONE, 0.0)
    elif choice < 0.78:
        _change_function(tree, factor, allowed, draws)
    elif choice < 0.82:
        _change_function(tree, _group_factors(tree, factor, draws), allowed, draws)
    elif choice < 0.92:
        _move(tree, factor, term, draws)
    elif tree[factor].feature != NONE:
        tree[factor].feature = random_index(draws, n_features)


@inner
def _move(tree: Tree, factor: int, term: int, draws: np.ndarray) -> None:
    """Move a factor to another term, or a term into or out of a bracket."""
    if uniform(draws) < 0.5:
        tree[factor].parent = term
    elif tree[term].parent != ROOT:
        tree[term].parent = tree[tree[tree[term].parent].parent].parent
    else:
        _expand(tree, factor)
        tree[term].parent, tree[term].value = factor, 1e-3


@inner
def open_term(tree: Tree, allowed: np.ndarray, draws: np.ndarray) -> None:
    """Mark a term of an arranged tree as open: an old one, or a new one of weight 0."""
    term, factor, choice = _any_term(tree, draws), _any_factor(tree, draws), uniform(draws)
    if choice < 0.15 or factor == ROOT:
        term = append(tree, ROOT, TERM, NONE, 0.0)
    elif choice < 0.35:
        _expand(tree, factor)
        term = append(tree, factor, TERM, NONE, 0.0)
    elif choice < 0.45:
        term = append(tree, _group_factors(tree, factor, draws), TERM, NONE, 0.0)
    elif choice < 0.62:
        term, tree[factor].parent = tree[factor].parent, NONE
    else:
        if uniform(draws) < 0.4:
            term = tree[_group_terms(tree, term, draws)].parent
        if choice > 0.8:
            term = _open_correction(tree, term, allowed, draws)
    tree[term].open = True


@inner
def _open_correction(tree: Tree, term: int, allowed: np.ndarray, draws: np.ndarray) -> int:
    """Multiply a term by `1 + t`, `1/(1 + t)` or `exp(t)`, and return the new term `t`."""
    choice = uniform(draws)
    factor = append(tree, term, EXP if choice < 0.25 and allowed[EXP] else PLAIN, NONE, 0.0)
    if tree[factor].kind == PLAIN:
        tree[factor].divides = choice > 0.6 and allowed[DIV]
        append(tree, factor, TERM, NONE, 1.0)
    return append(tree, factor, TERM, NONE, 0.0)

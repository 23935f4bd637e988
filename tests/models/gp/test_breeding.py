from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from soilcli.models.gp import population as population_module
from soilcli.models.gp.kernels import GROWN, HEIGHT, SIZE
from soilcli.models.gp.population import Breeder
from soilcli.models.gp.recipes import first_recipes, next_recipes, select, selection_chances
from soilcli.models.gp.settings import GPSettings

FUNCTIONS = ["add", "mul", "div0", "neg"]


def start(functions=FUNCTIONS, **given):
    settings, rng = GPSettings.checked(given), np.random.default_rng(0)
    breeder = Breeder(functions, 5, rng)
    return settings, breeder, breeder.breed(breeder.leaf_nodes, first_recipes(settings)), rng


def generation(**given):
    settings, breeder, pool, rng = start(**given)
    selection = select(settings, len(pool), rng)
    parents = pool.gather(selection.ranks)
    recipes = next_recipes(settings, selection, parents, rng)
    return selection, parents, recipes, breeder.breed(parents.nodes, recipes)


def replaced(tree, path, new):
    if not path:
        return new
    return (*tree[: path[0]], replaced(tree[path[0]], path[1:], new), *tree[path[0] + 1 :])


def equal_but_for_trimming(child, whole, levels):
    if isinstance(whole, int):
        return child == whole
    if levels == 0:
        return isinstance(child, int)
    pairs = zip(child[1:], whole[1:], strict=True)
    return child[0] == whole[0] and all(equal_but_for_trimming(*p, levels - 1) for p in pairs)


def test_full_trees_have_every_leaf_on_the_deepest_level(plain):
    trees = plain.children(start(population=20, initialisation="full", max_initial_level=4)[2])
    assert len(trees) == 60
    assert all(plain.leaf_levels(tree) == {4} for tree in trees)


def test_a_grown_node_is_a_leaf_one_time_in_five(plain):
    trees = plain.children(start(population=200, initialisation="grow", max_initial_level=4)[2])
    nodes = [node for tree in trees for node in plain.subtrees(tree)]
    assert max(len(path) for path, _ in nodes) == 4
    assert all(isinstance(tree, tuple) for tree in trees)
    inner = [isinstance(part, int) for path, part in nodes if 0 < len(path) < 4]
    assert np.mean(inner) == pytest.approx(0.2, abs=0.02)
    assert {part for _, part in nodes if isinstance(part, int)} == set(range(5))
    assert {part[0] for _, part in nodes if isinstance(part, tuple)} == set(FUNCTIONS)


def test_half_and_half_ramps_the_levels_and_alternates_the_shapes(plain):
    trees = plain.children(start(population=100, max_initial_level=5)[2])
    full = Counter(tuple(plain.leaf_levels(tree)) for tree in trees[::2])
    assert full == {(2,): 30, (3,): 30, (4,): 30, (5,): 60}
    assert sum(len(plain.leaf_levels(tree)) > 1 for tree in trees[1::2]) > 75


def test_children_are_their_parents_with_one_subtree_changed(plain):
    selection, parents, recipes, pool = generation(
        population=40, max_initial_level=4, max_operation_level=5
    )
    new = slice(1, 1 + selection.n_new)
    n_trimmed = 0
    for recipe, child in zip(recipes[new], plain.children(pool)[new], strict=True):
        parent, cut, donor, donor_cut, _ = recipe
        tree = plain.tree(parents.nodes, parent)
        path = list(plain.subtrees(tree))[cut][0]
        if donor == GROWN:
            part = dict(plain.subtrees(child))[path]
        else:
            part = list(plain.subtrees(plain.tree(parents.nodes, donor)))[donor_cut][1]
        assert path
        assert max(plain.leaf_levels(child)) <= 5
        assert equal_but_for_trimming(child, replaced(tree, path, part), 5)
        n_trimmed += child != replaced(tree, path, part)
    assert n_trimmed > 0


def test_the_two_children_of_a_mating_swap_their_subtrees():
    selection, _, recipes, _ = generation(population=40)
    crossed = recipes[1 : 1 + selection.n_crossed]
    assert len(crossed) > 0
    assert (crossed[::2, :4] == crossed[1::2][:, [2, 3, 0, 1]]).all()


def test_every_node_but_the_root_is_cut_equally_often():
    selection, _, recipes, _ = generation(
        functions=["add"], population=1000, initialisation="full", max_initial_level=2
    )
    shares = np.bincount(recipes[1 : 1 + selection.n_new, 1]) / selection.n_new
    assert_allclose(shares, [0, *[1 / 6] * 6], atol=0.015)


def test_the_pool_starts_with_the_elite_and_ends_with_the_copies(plain):
    selection, parents, _, pool = generation(
        population=100, elitism=3, reproduction_probability=0.29, max_initial_level=3
    )
    children, old = plain.children(pool), plain.trees(parents)
    assert list(selection.ranks[:3]) == [0, 1, 2]
    assert children[:3] == old[:3]
    assert len(children) == 3 + selection.n_new + 29
    assert set(children[-29:]) <= set(old)


def test_copies_fill_a_pool_that_would_be_smaller_than_the_population():
    pool = generation(population=50, crossover_probability=0, mutation_probability=0)[3]
    assert len(pool) == 50


def test_gathering_stores_each_subtree_once_with_its_size_and_height(plain):
    population = generation(population=20, max_initial_level=3)[3].gather(np.arange(0, 200, 3))
    stored = [plain.tree(population.nodes, node) for node in range(1, len(population.nodes))]
    used = {part for tree in plain.trees(population) for _, part in plain.subtrees(tree)}
    assert Counter(stored) == Counter(used | set(range(5)))
    assert list(population.nodes[1:, SIZE]) == [len(list(plain.subtrees(t))) for t in stored]
    assert list(population.nodes[1:, HEIGHT]) == [max(plain.leaf_levels(t)) for t in stored]


def test_a_pool_bred_in_several_calls_is_the_same(monkeypatch, plain):
    at_once = plain.children(start(population=20)[2])
    monkeypatch.setattr(population_module, "_GENES_PER_CALL", 100)
    assert plain.children(start(population=20)[2]) == at_once


def test_tournament_chances_match_tournaments_that_are_played():
    winners = np.random.default_rng(0).integers(8, size=(100_000, 3)).min(axis=1)
    chances = selection_chances(GPSettings(selection="tournament", tournament_size=3), 8)
    assert_allclose(chances, np.bincount(winners) / len(winners), atol=0.005)


@pytest.mark.parametrize(
    ("pressure", "expected"),
    [(2, [4, 3, 2, 1, 0]), (1.5, [3, 2.5, 2, 1.5, 1]), (1, [2] * 5), (0, [0, 1, 2, 3, 4])],
)
def test_rank_chances_fall_on_a_line(pressure, expected):
    assert_allclose(10 * selection_chances(GPSettings(rank_pressure=pressure), 5), expected)

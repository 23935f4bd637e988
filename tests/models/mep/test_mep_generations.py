import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.expression.compiled import CODES
from soilcli.models.mep.generations import advance
from soilcli.models.mep.layout import CONSTANT, VARIABLE

# Nothing is repaired with these, so children show what variation alone did.
SAFE = {"functions": ["+", "-"], "subpopulations": 1, "generations": 10**4, "code_length": 40}
CONSTANTS = {"variable_probability": 0.3, "constant_probability": 0.2}


def steps(search, start, stop):
    advance(search.state, search.rows, search.population, search.mse, start, stop)


def split(genes):
    return np.stack([genes >> 20, genes & 1023, (genes >> 10) & 1023])


def children(new_search, **settings):
    """Breed pairs from parents that are all input 0 or all input 1."""
    search = new_search(**SAFE, subpopulation_size=4, tournament_size=1, **settings)
    steps(search, 0, 2)
    pairs = []
    for _ in range(2000):
        search.population.genes[:, :40] = [[VARIABLE << 20], [(VARIABLE + 1) << 20]] * 2
        steps(search, 2, 3)
        pairs.append(search.state["genes"][:, :40].copy())
    return np.array(pairs)


def test_new_chromosomes_follow_the_gene_probabilities_and_point_backwards(new_search):
    search = new_search(**SAFE | CONSTANTS | {"subpopulation_size": 2000, "generations": 1})
    search.run()
    symbols, *addresses = split(search.population.genes[:, :40])
    assert np.mean(symbols[:, 1:] < CONSTANT) == pytest.approx(0.5, abs=0.01)
    assert np.mean(symbols[:, 1:] >= VARIABLE) == pytest.approx(0.3, abs=0.01)
    assert np.mean(symbols[:, 0] >= VARIABLE) == pytest.approx(0.6, abs=0.04)
    assert symbols[:, 0].min() >= CONSTANT
    terminals = {*range(CONSTANT, CONSTANT + 5), *range(VARIABLE, VARIABLE + 3)}
    assert set(symbols.ravel()) == {CODES["add"], CODES["sub"], *terminals}
    assert_array_equal(np.max(addresses, axis=(0, 1)), np.arange(-1, 39).clip(0))


@pytest.mark.parametrize(("crossover", "switches"), [("uniform", 19.5), ("one_point", 1)])
def test_crossover_shares_out_whole_genes(new_search, crossover, switches):
    pairs = children(
        new_search, crossover=crossover, crossover_probability=0.7, mutation_probability=0
    )
    differ = pairs[:, 0] != pairs[:, 1]
    assert_array_equal(differ.any(axis=1), differ.all(axis=1))
    changes = np.diff(pairs[differ.all(axis=1), 0]) != 0
    crossed = changes.any(axis=1)
    assert crossed.mean() == pytest.approx(0.7, abs=0.05)
    assert changes[crossed].sum(axis=1).mean() == pytest.approx(switches, rel=0.03)
    assert changes.any(axis=0).all()


def test_mutation_tests_each_symbol_and_address_on_its_own(new_search):
    pairs = children(new_search, crossover_probability=0, mutation_probability=0.1)
    symbols, first, second = split(pairs[..., 1:])
    moved = 0.1 * np.mean(1 - 1 / np.arange(1, 40))  # A redrawn address can be 0 again.
    assert np.mean(symbols < CONSTANT) == pytest.approx(0.1 * 0.5, rel=0.05)
    assert [np.mean(first > 0), np.mean(second > 0)] == pytest.approx([moved] * 2, rel=0.05)
    assert np.mean((first > 0) & (second > 0)) == pytest.approx(moved**2, rel=0.15)
    assert (np.maximum(first, second) < np.arange(1, 40)).all()
    assert split(pairs[..., 0])[0].min() >= VARIABLE


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_tournament_picks_the_best_of_that_many_draws(new_search, size):
    plain = {"crossover_probability": 0, "mutation_probability": 0}
    search = new_search(**SAFE, **plain, subpopulation_size=4, tournament_size=size)
    steps(search, 0, 2)
    search.population.genes[:, :40] = VARIABLE << 20
    search.population.genes[:, 39] += np.arange(4, dtype=np.uint32)  # An unused address, as a tag.
    search.population.keys[0] = [0, 4, 2, 4, 1, 2, 3, 4]  # Too good to be replaced.
    search.state["base_error"], winners = 0, []
    for _ in range(2000):
        steps(search, 2, 3)
        winners.extend(search.state["genes"][:, 39] & 3)
    expected = -np.diff((np.arange(4, -1, -1) / 4) ** size)
    assert np.bincount(winners) / 4000 == pytest.approx(expected, abs=0.025)


def test_a_step_replaces_at_most_the_worst_member_and_only_by_a_better_one(new_search):
    search = new_search(subpopulations=1, subpopulation_size=301, generations=2)
    steps(search, 0, 151)
    keys, replaced = search.population.keys[0, 301:], 0
    for step in range(151, 301):
        before = keys.copy()
        steps(search, step, step + 1)
        changed = np.flatnonzero(keys != before)
        assert list(before[changed]) in ([], [before.max()])
        assert (keys <= before).all()
        replaced += len(changed)
    assert replaced > 50


def test_members_migrate_to_the_next_subpopulation_in_the_ring(new_search):
    search = new_search(subpopulations=40, subpopulation_size=10, generations=1)
    search.run()
    homes = {}
    for row, genes in enumerate(search.population.genes):
        homes.setdefault(genes.tobytes(), []).append(row // 10)
    journeys = [islands for islands in homes.values() if len(islands) > 1]
    assert len(journeys) > 10
    for islands in journeys:
        assert sum((island + 1) % 40 in islands for island in islands) == len(islands) - 1


@pytest.mark.parametrize(
    ("settings", "evolves", "inside"),
    [
        ({}, True, True),
        ({"evolve_constants": False}, False, True),
        ({"constants_leave_range": True}, True, False),
        ({"constants": [2.5, 2.25]}, False, True),
    ],
)
def test_constants_evolve_as_the_settings_say(new_search, settings, evolves, inside):
    search = new_search(
        **CONSTANTS, **settings, constant_range=(2, 3), mutation_probability=0.05, generations=30
    )
    first = set(search.population.constants.ravel())
    search.run()
    last = search.population.constants
    assert bool(set(last.ravel()) - first) == evolves
    assert (last.min() >= 2 and last.max() <= 3) == inside

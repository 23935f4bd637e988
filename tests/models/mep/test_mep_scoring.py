"""The shortcuts against plain evaluation: every gene on every original row, in NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilcli.expression.compiled import COMPILED
from soilcli.models.mep import prepare
from soilcli.models.mep.generations import advance
from soilcli.models.mep.layout import CONSTANT, PROBE_WEIGHT, SIZE_MASK, VARIABLE

CASES = {
    "arithmetic": {},
    "absolute error": {"error": "mae"},
    "long chromosomes": {"code_length": 150, "crossover": "one_point"},
    "constants": {"variable_probability": 0.3, "constant_probability": 0.2},
    "other functions": {"functions": ["+", "*", "/", "sqrt", "log", "min", "neg", "square"]},
}
TABLES = ["replicates", "several blocks", "fewer rows than the probe", "overflowing"]
SMALL = {"subpopulation_size": 20, "code_length": 40, "generations": 15}


def fields(gene):
    return int(gene) >> 20, [int(gene) & 1023, (int(gene) >> 10) & 1023]


def plain_gene(gene, values, constants, X):
    """Return a gene's values, and whether it fails."""
    symbol, addresses = fields(gene)
    if symbol >= VARIABLE:
        return X[:, symbol - VARIABLE], False
    if symbol >= CONSTANT:
        return np.full(len(X), constants[symbol - CONSTANT]), False
    operator = COMPILED[symbol]
    args = [values[address] for address in addresses[: operator.arity]]
    with np.errstate(all="ignore"):
        result = operator.compute(*args)
    fails = (operator.name == "div" and (abs(args[1]) < 1e-10).any()) or (
        operator.name == "sqrt" and (args[0] <= 0).any()
    )
    return result, fails or not np.isfinite(result).all()


def plain_errors(genes, constants, X, y, power):
    values = []
    for gene in genes:
        result, fails = plain_gene(gene, values, constants, X)
        assert not fails
        values.append(result)
    with np.errstate(over="ignore"):
        return np.mean(abs(np.array(values) - y) ** power, axis=1)


def used_genes(genes, best):
    used = {best}
    for i in range(best, -1, -1):
        symbol, addresses = fields(genes[i])
        if i in used and symbol < CONSTANT:
            used.update(addresses[: COMPILED[symbol].arity])
    return len(used)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("case", CASES)
def test_every_member_has_the_error_and_size_that_plain_evaluation_gives(
    new_search, tables, table, case
):
    settings = SMALL | CASES[case]
    search = new_search(table, **settings)
    search.run()
    floor = search.state["base_error"] - search.state["scatter"]
    population, power = search.population, 1 if case == "absolute error" else 2
    members = population.genes, population.constants, population.keys[:, 20:].ravel()
    for genes, constants, key in zip(*members, strict=True):
        errors = plain_errors(genes[: settings["code_length"]], constants, *tables[table], power)
        # A key keeps nine digits.
        assert_allclose((key & ~SIZE_MASK).view(np.float64), errors.min() + floor, rtol=2e-9)
        winners = np.flatnonzero(errors <= errors.min() * (1 + 2e-9))
        assert key & SIZE_MASK in [used_genes(genes, int(winner)) for winner in winners]


def without_probe(search):
    search.rows.probe[PROBE_WEIGHT] = 0
    search.state["least_variable_error"] = 0


def without_caches(search):
    search.state["errors"] = search.state["checks"] = 0
    row_hashes = search.rows.row_hashes.reshape(search.state["n_blocks"], -1)
    row_hashes[:, search.state["first_row"][0] :] = 0


@pytest.mark.parametrize("table", TABLES[:2])
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("switch_off", [without_probe, without_caches])
def test_a_whole_search_is_the_same_without_a_shortcut(new_search, table, case, switch_off):
    quick, plain = (new_search(table, **SMALL | CASES[case]) for _ in range(2))
    quick.run()
    for step in range(plain.n_steps):
        switch_off(plain)
        advance(plain.state, plain.rows, plain.population, plain.mse, step, step + 1)
    for ours, expected in zip(quick.population, plain.population, strict=True):
        assert_array_equal(ours, expected)
    assert_array_equal(quick.mse, plain.mse)


def test_a_search_finds_the_same_errors_without_collapsed_rows(new_search, monkeypatch):
    collapsed = new_search(**SMALL)
    monkeypatch.setattr(prepare, "collapse", lambda X, y: (X, y, np.ones(len(y)), 0.0))
    whole = new_search(**SMALL)
    collapsed.run()
    whole.run()
    assert collapsed.state["scatter"] > whole.state["scatter"] == 0
    assert_allclose(collapsed.mse, whole.mse, rtol=1e-9)


def test_a_search_is_the_same_without_stopping_sums_early(new_search, monkeypatch):
    stopping = new_search("several blocks", **SMALL)
    monkeypatch.setattr(prepare, "_BLOCK_ROWS", (1000, 1000))
    whole = new_search("several blocks", **SMALL)
    stopping.run()
    whole.run()
    assert (stopping.state["errors"]["error"] < 0).any()
    assert not (whole.state["errors"]["error"] < 0).any()
    assert_allclose(stopping.mse, whole.mse, rtol=1e-9)


@pytest.mark.parametrize("table", TABLES)
def test_repair_turns_the_genes_that_fail_into_inputs_and_no_others(new_search, tables, table):
    functions = ["-", "*", "/", "sqrt", "log"]
    search = new_search(table, **SMALL, functions=functions, crossover_probability=0)
    search.state["settings"]["mutation_probability"] = 0
    state = search.state, search.rows, search.population, search.mse
    advance(*state, 0, 20)
    rng, repairs = np.random.default_rng(1), 0
    symbols = [*search.state["settings"]["operators"][:5], *range(VARIABLE, VARIABLE + 3)]
    for _ in range(30):
        addresses = rng.integers(np.arange(40).clip(1), size=(2, 40))
        genes = addresses[0] | addresses[1] << 10 | rng.choice(symbols, 40).astype(int) << 20
        genes[0] = VARIABLE << 20
        search.population.genes[:, :40] = genes
        advance(*state, 20, 21)
        values = []
        for gene, repaired in zip(genes, search.state["genes"][1], strict=False):
            fails = plain_gene(gene, values, [], tables[table][0])[1]
            assert fields(repaired)[0] >= VARIABLE if fails else repaired == gene
            values.append(plain_gene(repaired, values, [], tables[table][0])[0])
            repairs += fails
    assert repairs > 30

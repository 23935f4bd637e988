"""`suggest` replayed on measured mixes, against random choices among the cheaper mixes.

    python -m benchmarks.suggest [--seeds 30] [--first-seed 0] [--tables concrete boxcrete]

A campaign starts from 12 random mixes of a table's 28-day rows, and tests three rounds of six from
the others. Each round is a new run of `gpr`, the model that `suggest` uses. A mix passes if it is
in the table's strongest third. The figure is how far the cheapest passing mix that was found
exceeds the table's cheapest. `--tables made-up` replays invented soils instead.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import soilcli
from benchmarks import questions
from benchmarks.design import SCATTER, Soil, run_on
from benchmarks.markdown import print_header, print_row

START, ROUNDS, COUNT = 12, 3, 6
RANDOM_CAMPAIGNS = 200  # From each start. They cost nothing, and steady the peer's mean.
PRICES = {"Cement": 0.11, "Slag": 0.06, "Fly Ash": 0.04, "Superplasticizer": 3.0, "HRWR": 3.0}
"""Per kilogram, by a word of the column's name."""


class Replay:
    def __init__(self, table: pd.DataFrame, prices: dict[str, float]) -> None:
        """The last column of `table` is the strength, and each row is another mix."""
        self.table, strength = table, table.iloc[:, -1].to_numpy()
        self.required = float(np.quantile(strength, 2 / 3))
        self.passes = strength >= self.required
        self.costs = table[list(prices)].to_numpy() @ list(prices.values())
        self.cost = " + ".join(f"{price}*`{name}`" for name, price in prices.items())

    def best(self, tested: np.ndarray) -> float:
        """Return the least cost that passed or, if none did, the highest cost."""
        return self.costs[tested][self.passes[tested]].min(initial=self.costs.max())

    def excess(self, start: np.ndarray, choose: Callable[..., np.ndarray]) -> float:
        tested = start
        for _ in range(ROUNDS):
            others = np.setdiff1d(np.arange(len(self.table)), tested)
            tested = np.append(tested, choose(tested, others))
        return self.best(tested) / self.costs[self.passes].min() - 1

    def suggested(self, tested: np.ndarray, others: np.ndarray) -> np.ndarray:
        with TemporaryDirectory() as folder:
            run = run_on(self.table.iloc[tested], Path(folder), ["gpr"])
            asked = {"at_least": self.required, "minimise": self.cost, "count": COUNT}
            found = soilcli.suggest_mixes(run, candidates=self.table.iloc[others, :-1], **asked)
        return others[[mix.candidate for mix in found.mixes]]

    def compared(self, seed: int) -> tuple[float, float]:
        rng = np.random.default_rng(seed)
        start = rng.choice(len(self.table), START, replace=False)

        def cheaper(tested: np.ndarray, others: np.ndarray) -> np.ndarray:
            return rng.permutation(others[self.costs[others] < self.best(tested)])[:COUNT]

        chance = np.mean([self.excess(start, cheaper) for _ in range(RANDOM_CAMPAIGNS)])
        return self.excess(start, self.suggested), float(chance)


def measured(name: str) -> Replay:
    source = questions.load(name)
    rows = source.X.assign(strength=source.y)[source.X[source.axis] == 28].drop(columns=source.axis)
    table = rows.groupby(list(rows)[:-1], as_index=False, sort=False).mean()
    prices = {name: price for word, price in PRICES.items() for name in table if word in name}
    return Replay(table, prices)


def made_up(seed: int) -> Replay:
    """Return 200 random mixes of an invented soil, with water and two inputs that do nothing."""
    soil, rng = Soil.of(seed), np.random.default_rng([seed, 2])
    doses = (rng.uniform(0.1, 1, (200, len(soil.names))) * soil.highest).round(1)
    table = pd.DataFrame(doses, columns=soil.names)
    table[["water", "sand", "gravel"]] = rng.uniform(20, 35, (200, 3)).round(1)
    scatter = 1 + 2 * SCATTER * rng.normal(size=200)
    table["UCS"] = soil.strength(doses) * 27 / table["water"] * scatter
    return Replay(table, dict(zip(soil.names, soil.prices.tolist(), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--tables", nargs="+", default=["concrete", "boxcrete"])
    given = parser.parse_args()
    seeds, results = range(given.first_seed, given.first_seed + given.seeds), []

    def report(name: str, pairs: list[tuple[float, float]]) -> None:
        ours, chance = np.mean(pairs, axis=0)
        print_row(name, f"{100 * ours:.1f} %", f"{100 * chance:.1f} %", f"{ours / chance:.2f}")

    print_header("Table", "Excess with `suggest`", "With random cheaper mixes", "Ratio")
    for name in given.tables:
        replay = None if name == "made-up" else measured(name)
        pairs = [(replay or made_up(seed)).compared(seed) for seed in seeds]
        report(name, pairs)
        results += pairs
    report("all", results)


if __name__ == "__main__":
    main()

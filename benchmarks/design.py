"""How safe and how cheap `design` is, on made-up soils whose true strength is known.

    python -m benchmarks.design [--soils 24] [--first-seed 0] [--models gpr]

A soil has two or three binders at four levels each, and 5 % scatter. With two binders each mix has
three specimens, and with three it has one. A default run is asked for three strengths. The least
cost is that of the cheapest mix whose specimens truly pass 19 times in 20, on a fine grid.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

import soilcli
from benchmarks.markdown import print_header, print_row

SCATTER = 0.05
BINDERS = {"cement": (12.0, 110.0), "slag": (18.0, 45.0), "lime": (6.0, 90.0)}
"""Each one's highest dose, and its usual price."""

# The gain in strength, from (n_mixes, n_binders) doses between 0 and 1 and each binder's weight.
SHAPES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "linear": lambda x, w: x @ w,
    "power": lambda x, w: (x @ w) ** 1.5,
    "saturating": lambda x, w: (1 - np.exp(-2.5 * x)) @ w,
    "synergy": lambda x, w: 0.6 * x @ w + 0.6 * x[:, 0] * x[:, 1],
    "optimum": lambda x, w: w[0] * x[:, 0] + (x[:, 1:] * (1.3 - x[:, 1:]) / 0.42) @ w[1:],
    "threshold": lambda x, w: 1 / (1 + np.exp(-7 * (x @ w - 0.45))),
}


@dataclass(frozen=True)
class Soil:
    shape: str
    highest: np.ndarray
    prices: np.ndarray
    weights: np.ndarray
    untreated: float
    gain: float

    @classmethod
    def of(cls, seed: int) -> "Soil":
        rng, count = np.random.default_rng(seed), 2 + seed // len(SHAPES) % 2
        highest, prices = np.array(list(BINDERS.values())[:count]).T
        prices = (prices * rng.uniform(0.7, 1.3, count)).round()
        weights = highest * prices * rng.uniform(0.6, 1.4, count)
        shape, untreated = list(SHAPES)[seed % len(SHAPES)], rng.uniform(80, 250)
        return cls(
            shape, highest, prices, weights / weights.sum(), untreated, rng.uniform(600, 2000)
        )

    @property
    def names(self) -> list[str]:
        return list(BINDERS)[: len(self.highest)]

    def strength(self, doses: np.ndarray) -> np.ndarray:
        return self.untreated + self.gain * SHAPES[self.shape](doses / self.highest, self.weights)

    def grid(self, levels: int) -> np.ndarray:
        return np.array(list(product(np.linspace(0, 1, levels), repeat=len(self.highest))))

    def tests(self, seed: int) -> pd.DataFrame:
        doses = np.repeat(self.grid(4) * self.highest, 3 if len(self.highest) == 2 else 1, axis=0)
        scatter = 1 + SCATTER * np.random.default_rng([seed, 1]).normal(size=len(doses))
        table = pd.DataFrame(doses.round(6), columns=self.names)
        return table.assign(UCS=(self.strength(doses) * scatter).round(1))


def run_on(table: pd.DataFrame, folder: Path, models: list[str] | None) -> soilcli.Run:
    """Run a table whose last column is the target, with the default models or with these."""
    table.to_csv(folder / "table.csv", index=False)
    *inputs, target = table.columns
    config = {"data": {"source": "table.csv", "inputs": inputs, "targets": [target]}}
    config |= {"figures": False, "sensitivity": []}
    config |= {"models": {name: {} for name in models}} if models else {}
    (folder / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return soilcli.run(folder / "config.yaml", out=folder / "runs", jobs=1)


def designs(seed: int, models: list[str] | None) -> list[dict[str, object]]:
    soil, found = Soil.of(seed), []
    fine = soil.grid(601 if len(soil.names) == 2 else 121) * soil.highest
    sure = soil.strength(fine) * (1 - NormalDist().inv_cdf(0.95) * SCATTER)
    cost = " + ".join(f"{p}*{name}" for p, name in zip(soil.prices, soil.names, strict=True))
    with TemporaryDirectory() as folder:
        run = run_on(soil.tests(seed), Path(folder), models)
        for required in sure.min() + np.array([0.3, 0.5, 0.7]) * np.ptp(sure):
            design = soilcli.design_mix(run, at_least=required, minimise=cost)
            row: dict[str, object] = {"shape": soil.shape, "model": design.basis.models[0].name}
            if mix := design.proposal:
                true = soil.strength(np.array([[mix.inputs[name] for name in soil.names]]))[0]
                least = (fine[sure >= required] @ soil.prices).min()
                row |= {"meets": true >= required, "excess": mix.costs["cost"] / least - 1}
            found.append(row)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soils", type=int, default=24)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--models", nargs="+", help="In place of the default models.")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.soils)
    table = pd.DataFrame([row for seed in seeds for row in designs(seed, given.models)])
    print_header("Shape", "Requests", "Proposed", "Truly strong enough", "Mean extra cost", "Most")
    for shape, rows in [*table.groupby("shape", sort=False), ("all", table)]:
        excess = rows["excess"].dropna()
        extra = (f"{100 * value:+.1f} %" for value in (excess.mean(), excess.max()))
        print_row(shape, len(rows), len(excess), int(rows["meets"].sum()), *extra)
    print("\nModels used:", table["model"].value_counts().to_dict())


if __name__ == "__main__":
    main()

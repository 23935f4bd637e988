"""Write the stand-in tables from what the papers print: designs, statistics, equations and rows.

Run `python datasets/generate.py [FOLDER]`. No measured table is read.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator

from soilcli.data.named import HARHA_STATISTICS

HERE = Path(__file__).parent
SEED = 0

# The RMSE of the HARHA paper's Equations 8 to 10, pooled over its training and test rows.
HARHA_RMSE = {"CBR": 1.695, "UCS": 2.996, "Rvalue": 0.182}

# The fly-ash paper's Table 4: minimum and maximum.
FLYASH = {"UCS_BC": (44, 750), "UCS_kaolin": (119, 1040)}
# The standard deviation of a mix about the equation: with it the columns have Table 4's.
FLYASH_MIX_SD = {"UCS_BC": 26, "UCS_kaolin": 16}


def harha(rng: np.random.Generator) -> pd.DataFrame:
    """Return 121 doses, with inputs on smooth curves and targets scattered about Eq. 8 to 10."""
    dose = np.linspace(0, 1, 121)
    table = pd.DataFrame({"HARHA": np.round(12 * dose, 1)})
    for name, shape, digits in [
        ("LL", 1 - dose, 1),
        ("PL", 1 - dose, 1),
        ("OMC", PchipInterpolator([0, 0.35, 1], [0, 1, 0.33])(dose), 2),
        ("AC", 1 - dose, 2),
        ("MDD", dose, 3),
    ]:
        table[name] = _bent(name, shape + rng.normal(0, 0.006, 121)).round(digits)
    table.insert(3, "PI", (table.LL - table.PL).round(1))

    x1, x2, x3, x4, x5, x6, x7 = (_scaled(name, table[name].to_numpy()) for name in table)
    equations = {
        "CBR": x1
        - (x1 - 0.32 * x1) * x4 * 0.32
        - x1**2 * (x5 - x1) * (x1 - x3 * x5) * x6 * (x7 + x4),
        "UCS": x1 ** (4 / 3) + 0.92 * x1**2 * (x2 - x6 + x3**3),
        "Rvalue": x1 + (x4 * x5 + x5 + 0.09) * 0.09 * x5,
    }
    for name, scaled in equations.items():
        low, high, *_ = HARHA_STATISTICS[name]
        values = low + (high - low) * scaled + HARHA_RMSE[name] * _residuals(rng, dose)
        table[name] = values.clip(low, high).round(1)
    return table.assign(origin="generated")


def _scaled(name: str, values: np.ndarray) -> np.ndarray:
    low, high, *_ = HARHA_STATISTICS[name]
    return (values - low) / (high - low)


def _bent(name: str, shape: np.ndarray) -> np.ndarray:
    """Bend a shape, keeping its order, to the range, mean and standard deviation of Table 1."""
    low, high, mean, sd = HARHA_STATISTICS[name]
    unit = (shape - shape.min()) / np.ptp(shape)
    powers = np.arange(0.5, 2.5, 0.02)
    curves = [low + (high - low) * (1 - (1 - unit**a) ** b) for a, b in product(powers, powers)]
    return min(curves, key=lambda curve: (curve.mean() - mean) ** 2 + (curve.std(ddof=1) - sd) ** 2)


def _residuals(rng: np.random.Generator, dose: np.ndarray) -> np.ndarray:
    """Return errors of mean 0 and size 1: mostly slow waves, as a misfit to a curve is."""
    waves = sum(np.sin(np.pi * k * dose + rng.uniform(0, 2 * np.pi)) for k in (5, 7, 9))
    errors = waves + rng.normal(0, 0.5, len(dose))
    return (errors - errors.mean()) / errors.std()


def flyash(rng: np.random.Generator) -> pd.DataFrame:
    """Return the factorial design, with strengths scattered about Eq. 1 and 2."""
    mixes = np.array(list(product([0, 10, 15, 20], [0, 1, 2, 4], [1, 7, 14, 28])))
    table = pd.DataFrame(mixes.repeat(6, axis=0), columns=["fly_ash", "alkali", "days"])
    printed = _printed("flyash").set_index("row").rename(index=lambda row: row - 1)
    F, A, D = mixes.T
    # The paper calls Eq. 1 "kaolin" and Eq. 2 "BC", but each describes the other's column.
    equations = {
        "UCS_BC": 7 * F - 10 * A + D - 5 * (F - A) / (A + 2 * D) + (A * D + 2 * F * A / D) / (F - D)
        + F * A + F * A * D / 8 + 258,
        "UCS_kaolin": 9 * F - A + 2 * A * (A + D + 1) - 4 * (D + 1) / (F - 1)
        + A * (A + 4 * (D + 1) / (F - 1) + A * (F - 1)) - F * A / D + 162,
    }  # fmt: skip
    for name, equation in equations.items():
        errors = rng.normal(size=len(mixes))
        means = equation + FLYASH_MIX_SD[name] * (errors - errors.mean()) / errors.std()
        known = printed[name].groupby(printed.index // 6)
        means[known.mean().index] = known.mean()
        scatter = (known.std() / known.mean()).mean()
        values = means.repeat(6) * rng.normal(1, scatter, len(table))
        values[printed.index] = printed[name]
        table[name] = values.clip(*FLYASH[name]).round().astype(int)
    return table.assign(origin=np.where(table.index.isin(printed.index), "printed", "generated"))


def borassus_absorption(rng: np.random.Generator) -> pd.DataFrame:
    """Return 72 rows in which absorption = 100 (wet_mass − dry_mass) / dry_mass."""
    printed = _printed("borassus_absorption")
    rows = _like(printed, rng, ["dry_mass", "absorption"])
    rows["dry_mass"] = rows.dry_mass.round(1)
    rows["wet_mass"] = (rows.dry_mass * (1 + rows.absorption / 100)).round(1)
    rows["absorption"] = (100 * (rows.wet_mass - rows.dry_mass) / rows.dry_mass).round(2)
    return _around(printed, rows)


def borassus_strength(rng: np.random.Generator) -> pd.DataFrame:
    """Return 72 rows in which strength = load / area."""
    printed = _printed("borassus_strength")
    rows = _like(printed, rng, ["area", "strength"])
    rows["area"] = rows.area.round(-1).astype(int)
    rows["load"] = (rows.area * rows.strength).round().astype(int)
    rows["strength"] = (rows.load / rows.area).round(2)
    return _around(printed, rows)


def borassus_modulus(rng: np.random.Generator) -> pd.DataFrame:
    """Return 72 rows in which modulus = 2.13767025 mass²."""
    printed = _printed("borassus_modulus")
    rows = _like(printed, rng, ["mass", "flexural", "torsional"]).round(2)
    rows["correction"] = printed.correction[0]
    rows["modulus"] = (2.13767025 * rows.mass**2).round(3)
    return _around(printed, rows)


def _printed(name: str) -> pd.DataFrame:
    return pd.read_csv(HERE / "printed" / f"{name}.csv", encoding="utf-8")


def _like(printed: pd.DataFrame, rng: np.random.Generator, drawn: list[str]) -> pd.DataFrame:
    """Return the rows that bring each curing time to 36, drawn within its printed rows' range."""
    parts = []
    for days, known in printed.groupby("days"):
        count = 36 - len(known)
        values = {name: rng.uniform(known[name].min(), known[name].max(), count) for name in drawn}
        parts.append(pd.DataFrame(values).assign(days=days))
    rows = pd.concat(parts, ignore_index=True)
    return rows.assign(fibre=printed.fibre[0], activator=printed.activator[0])


def _around(printed: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Put the generated rows between the paper's first rows (14 days) and its last (90 days)."""
    printed = printed.assign(origin="printed")
    early, late = printed[printed.days == 14], printed[printed.days == 90]
    return pd.concat([early, rows.assign(origin="generated"), late], ignore_index=True)


def main(folder: Path) -> None:
    """Write every stand-in, each from a random stream of its own."""
    makers = [harha, flyash, borassus_absorption, borassus_strength, borassus_modulus]
    for stream, make in enumerate(makers):
        table = make(np.random.default_rng([SEED, stream]))
        path = folder / f"{make.__name__}.csv"
        table.to_csv(path, index=False, encoding="utf-8", lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE)

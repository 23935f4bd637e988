"""The range's acceptance of real mixes, and the error on a new soil after three of its tests.

    python -m benchmarks.own_soil FOLDER

FOLDER is that of `benchmarks.accuracy`, whose runs are used, or made if they are missing.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import questions
from benchmarks.accuracy import default_run
from benchmarks.markdown import print_header, print_row
from benchmarks.peers import catboost
from benchmarks.questions import Table
from soilcli.models.domain import Domain
from soilcli.models.inputs import Input

SOIL_TABLES = ("lime_cement", "finnish_clay", "bentonite")
N_DRAWS = 3


def accepted(table: Table) -> tuple[float, float]:
    """Return the share in range of the withheld mixes, and of mixes with shuffled inputs."""
    rng, real, shuffled = np.random.default_rng(0), [], []
    X, y = table.X.to_numpy(float), table.y.to_numpy()
    for given, withheld in questions.splits(table, "mix"):
        columns = dict(zip(table.X, X[given].T, strict=True))
        domain = Domain.of(columns, y[given], given + 1)
        inputs = [Input(name, None, values.min(), values.max()) for name, values in columns.items()]
        for found, rows in ((real, X[withheld]), (shuffled, rng.permuted(X[given], axis=0))):
            found.extend(domain.judge(inputs, dict(zip(table.X, rows.T, strict=True))).in_range)
    return np.mean(real), np.mean(shuffled)


def after_three_tests(table: Table, folder: Path) -> pd.DataFrame:
    """Return each remaining row's predictions, for each soil and each draw of its tests."""
    parts, X, y = [], table.X.to_numpy(), table.y.to_numpy()
    for fold, (given, withheld) in enumerate(questions.splits(table, "soil")):
        run = default_run(table, "soil", given, folder / f"runs/{table.name}-soil-{fold}")
        for draw in range(N_DRAWS):
            for tests, rest in questions.three_tests(table, withheld, draw):
                rows, known = table.X.iloc[rest], table.X.assign(target=y).iloc[tests]
                refit = np.r_[given, tests]
                peer = catboost(X[refit], y[refit], None, X[rest]).predicted.to_numpy()
                before = run.predict(rows).add_suffix("_before")
                parts.append(
                    run.predict(rows, known=known).join(before).assign(peer=peer, y=y[rest])
                )
    return pd.concat(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print_header("Table", "Withheld mixes in range", "Shuffled mixes in range")
    for name in questions.NAMES:
        print_row(name, *(f"{share:.1%}" for share in accepted(questions.load(name))))

    print_header("Table", "No tests", "Three tests", "CatBoost", "Ratio", "Coverage", "Width")
    figures = []
    for name in SOIL_TABLES:
        rows = after_three_tests(questions.load(name), folder)
        errors = [
            np.mean((rows[c] - rows.y) ** 2) ** 0.5
            for c in ("predicted_before", "predicted", "peer")
        ]
        width = (rows.upper - rows.lower).mean() / (rows.upper_before - rows.lower_before).mean()
        ratio, coverage = errors[1] / errors[2], rows.y.between(rows.lower, rows.upper).mean()
        figures.append((ratio, coverage, width))
        print_row(
            name, *(f"{e:.4g}" for e in errors), f"{ratio:.2f}", f"{coverage:.0%}", f"{width:.2f}"
        )
    ratios, coverages, widths = np.transpose(figures)
    print_row(
        "all", "", "", "", f"{gmean(ratios):.2f}", f"{coverages.mean():.0%}", f"{gmean(widths):.2f}"
    )


if __name__ == "__main__":
    main()

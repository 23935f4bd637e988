"""`symbolic` away from its rows: its error beside tuned XGBoost's, and the rules that it breaks.

    python -m benchmarks.extrapolation FOLDER [TABLE ...]

FOLDER keeps XGBoost's predictions, and may be that of `benchmarks.accuracy`. Every fit is checked
against the rules: those for the questions, and one on each whole table.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import questions
from benchmarks.accuracy import peer
from benchmarks.markdown import print_header, print_row
from benchmarks.questions import Table
from benchmarks.sampling import broken_rules
from soilcli import SymbolicRegressor
from soilcli.expression.parse import parse

QUESTIONS = ("between", "beyond", "soil")
DOSES_AND_AGES = (
    *("HARHA", "PondAsh", "RiceHusk", "Cement", "Curing", "Cc", "Tc", "Lime"),
    *("Slag", "Blast", "Fly", "SP", "Superplasticizer", "HRWR", "Age", "Time"),
)
"""The first words of the inputs at whose zero an equation must be defined."""


def fitted(table: Table, given: np.ndarray, grouped: bool, seed: int, faults: list[set[str]]):
    """Return the default model of the given rows, and add the rules that it breaks to `faults`."""
    X, y = table.X.iloc[given], table.y.iloc[given]
    groups = table.soil.iloc[given] if grouped else None
    model = SymbolicRegressor(random_state=seed).fit(X, y, groups)
    doses = [name for name in X if name.split()[0] in DOSES_AND_AGES]
    numbers = (abs(n.value) for n in parse(model.equation_).nodes() if n.op == "constant")
    absurd = {"absurd constant" for number in numbers if not 1e-6 <= number <= 1e6}
    faults.append(broken_rules(model.predict, X, y, doses) | absurd)
    return model


def ratio(table: Table, question: str, folder: Path, seed: int, faults: list[set[str]]) -> float:
    """Return the RMSE over all withheld rows, as a multiple of tuned XGBoost's."""
    parts = []
    for given, withheld in questions.splits(table, question):
        model = fitted(table, given, question == "soil", seed, faults)
        parts.append(pd.Series(model.predict(table.X.iloc[withheld]), withheld))
    ours, theirs = pd.concat(parts), peer("tuned XGBoost", table, question, folder).predicted
    y = table.y[ours.index]
    return np.linalg.norm(ours - y) / np.linalg.norm(theirs - y)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(questions.NAMES)}")
    parser.add_argument("--seeds", type=int, default=1, help="the number of seeds, from 0")
    args = parser.parse_args()
    seeds, faults, ratios = range(args.seeds), [], {question: [] for question in QUESTIONS}
    print_header("table", *QUESTIONS, "rules broken")
    for table in map(questions.load, args.tables or questions.NAMES):
        cells, n_earlier = dict.fromkeys(QUESTIONS, ""), len(faults)
        for question in (q for q in QUESTIONS if q in table.questions):
            found = gmean([ratio(table, question, args.folder, seed, faults) for seed in seeds])
            ratios[question].append(found)
            cells[question] = f"{found:.2f}"
        for seed in seeds:
            fitted(table, np.arange(len(table.y)), False, seed, faults)
        broken = Counter(rule for rules in faults[n_earlier:] for rule in rules)
        print_row(table.name, *cells.values(), ", ".join(f"{r} ({n})" for r, n in broken.items()))
    means = (f"{gmean(values):.2f}" if values else "" for values in ratios.values())
    print_row("geometric mean", *means, f"in {sum(map(bool, faults))} of {len(faults)} fits")


if __name__ == "__main__":
    main()

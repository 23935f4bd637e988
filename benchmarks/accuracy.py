"""The recommended model of a default run on the four questions, beside its peers.

    python -m benchmarks.accuracy FOLDER [TABLE ...]

FOLDER keeps every run and every peer's predictions, so that a second call only does what is
missing. Delete FOLDER/runs to measure a changed soilcli beside the same peers.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.stats import gmean

import soilcli
from benchmarks import questions
from benchmarks.markdown import print_header, print_row
from benchmarks.peers import PEERS
from benchmarks.questions import Table

RIVALS = ["tuned XGBoost", "CatBoost", "extra trees"]


def default_run(table: Table, question: str, given: np.ndarray, folder: Path):
    """Return a run on the given rows, without the figures and rankings that change no model."""
    for record in sorted(folder.glob("*/run.json")):
        if (run := soilcli.load_run(record.parent)).status == "complete":
            return run
    folder.mkdir(parents=True, exist_ok=True)
    rows = table.X.assign(target=table.y, soil=table.soil).iloc[given]
    rows.dropna(axis=1).to_csv(folder / "table.csv", index=False)
    config = {
        "data": {"source": "table.csv", "inputs": list(table.X), "targets": ["target"]},
        "split": {"group": "soil"} if question == "soil" else {},
        "sensitivity": [],
        "figures": False,
    }
    (folder / "default.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return soilcli.run(folder / "default.yaml", out=folder, jobs=1)


def ours(table: Table, question: str, folder: Path) -> pd.DataFrame:
    """Return the prediction of each withheld row, indexed by the row's position."""
    parts = []
    for fold, (given, withheld) in enumerate(questions.splits(table, question)):
        run = default_run(table, question, given, folder / f"runs/{table.name}-{question}-{fold}")
        model = run.ranking.query("rank == 1").model.item()
        parts.append(run.predict(table.X.iloc[withheld]).assign(model=model).set_axis(withheld))
    return pd.concat(parts)


def peer(name: str, table: Table, question: str, folder: Path) -> pd.DataFrame:
    path = folder / "peers" / f"{name}-{table.name}-{question}.csv"
    if not path.exists():
        X, y = table.X.to_numpy(), table.y.to_numpy()
        groups = table.soil if question == "soil" else table.X.groupby(list(table.X)).ngroup()
        parts = [
            PEERS[name](X[given], y[given], groups.to_numpy()[given], X[new]).set_axis(new)
            for given, new in questions.splits(table, question)
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        pd.concat(parts).to_csv(path)
    return pd.read_csv(path, index_col=0)


def figures(table: Table, question: str, folder: Path) -> dict:
    found = {name: peer(name, table, question, folder) for name in PEERS}
    found["ours"] = mine = ours(table, question, folder)
    y = table.y[mine.index]
    covered = y.between(mine.lower, mine.upper)
    winkler = {
        name: questions.winkler(y, found[name].lower, found[name].upper)
        for name in ("ours", "interval peer")
    }
    return {
        "table": table.name,
        **{name: np.mean((found[name].predicted - y).to_numpy() ** 2) ** 0.5 for name in found},
        "coverage": covered.mean(),
        "strongest": covered[mine.predicted >= mine.predicted.quantile(0.75)].mean(),
        "winkler": winkler["ours"] / winkler["interval peer"],
        "recommended": ", ".join(name for name, _ in Counter(mine.model).most_common()),
    }


def print_question(question: str, rows: pd.DataFrame) -> None:
    """Print the RMSEs of each table, and then their geometric means over tuned XGBoost's."""
    models = ["ours", *RIVALS]
    print_header(question, *models, "Ratio", "Coverage", "Strongest quarter", "Winkler", "Chosen")

    def print_line(name: str, errors: list[str], ratio: float, row: pd.Series, chosen: str) -> None:
        shares = f"{row.coverage:.0%}", f"{row.strongest:.0%}"
        print_row(name, *errors, f"{ratio:.2f}", *shares, f"{row.winkler:.2f}", chosen)

    for _, row in rows.iterrows():
        errors = [f"{row[name]:.4g}" for name in models]
        print_line(row.table, errors, row.ours / row[RIVALS[0]], row, row.recommended)
    ratios = {name: gmean(rows[name] / rows[RIVALS[0]]) for name in models}
    means = rows.agg({"coverage": "mean", "strongest": "mean", "winkler": gmean})
    print_line("all", [f"{ratio:.2f}" for ratio in ratios.values()], ratios["ours"], means, "")
    best = gmean(rows.ours / rows[RIVALS].min(axis=1))
    print(f"\nOver the best of the three peers, table by table: {best:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(questions.NAMES)}")
    arguments = parser.parse_args()
    tables = [questions.load(name) for name in arguments.tables or questions.NAMES]
    for question in questions.QUESTIONS:
        asked = [table for table in tables if question in table.questions]
        if rows := [figures(table, question, arguments.folder) for table in asked]:
            print_question(question, pd.DataFrame(rows))


if __name__ == "__main__":
    main()

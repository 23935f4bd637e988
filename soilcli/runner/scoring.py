"""The rows of the result tables that score one target's models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from soilcli.analysis.comparison import MIN_SOURCES, paired_rows, paired_splits
from soilcli.analysis.metrics import METRICS, obf, score
from soilcli.data.split import Partition
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression
from soilcli.expression.text import size, to_text
from soilcli.folder.model import FittedModel
from soilcli.folder.run import Rows
from soilcli.runner.choose import Fit
from soilcli.runner.experiment import Study

Row = dict[str, Any]


def predictions(model: FittedModel, rows: Rows) -> pd.DataFrame:
    predicted = model.predict({name: rows.frame[name].to_numpy() for name in rows.frame})
    return pd.DataFrame(
        {
            "row": rows.frame.index,
            "part": np.where(rows.is_train, "train", "test"),
            "measured": rows.frame[model.target].to_numpy(),
            **{column: predicted[column] for column in ("predicted", "lower", "upper")},
        }
    )


def metrics(table: pd.DataFrame) -> list[Row]:
    """Score a model's table of predictions."""
    found = []
    for part in ("train", "test"):
        own = table[table["part"] == part]
        scores = score(own["measured"].to_numpy(), own["predicted"].to_numpy())
        row: Row = {"part": part, "n": len(own), **scores.values, "obf": np.nan}
        row["coverage"] = row["width"] = np.nan
        if part == "test" and own["lower"].notna().any():
            row["coverage"] = own["measured"].between(own["lower"], own["upper"]).mean()
            row["width"] = (own["upper"] - own["lower"]).mean()
        undefined: dict[str, list[str]] = {}
        for metric, reason in scores.reasons.items():
            undefined.setdefault(reason, []).append(metric)
        row["note"] = "; ".join(f"{', '.join(names)}: {why}" for why, names in undefined.items())
        found.append(row)
    train, test = found
    train["obf"] = test["obf"] = obf(train["rho"], test["rho"], train["n"], test["n"])
    return found


def repeats(study: Study, partition: Partition, name: str, fit: Fit) -> Iterator[Row]:
    parts = [
        ("train", partition.fold, partition.is_train, fit.predicted),
        ("test", partition.fold, ~partition.is_train, fit.predicted),
    ]
    if partition is study.partitions[0] and study.models[name].validation.folds:
        parts += [("validation", k, held, fit.out_of_fold) for k, held in enumerate(fit.folds, 1)]
    place = {"model": name, "split": partition.split, "repeat": partition.repeat}
    for part, fold, mask, predicted in parts:
        scores = score(study.dataset.y[mask], predicted[mask]).values
        yield {**place, "fold": fold, "part": part, "n": int(mask.sum()), **scores}


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """Return the spread of each metric over the rows of `repeats`."""
    keys = ["model", "split", "part"]
    long = table.melt(keys, list(METRICS), "metric")
    values = long.groupby([*keys, "metric"], sort=False)["value"]
    spread = values.agg(n="count", mean="mean", sd="std")
    quantiles = {"low": 0.05, "high": 0.95, "median": 0.5}
    return spread.assign(**{n: values.quantile(q) for n, q in quantiles.items()}).reset_index()


def front(model: FittedModel, rows: Rows) -> Iterator[Row]:
    y = rows.frame[model.target].to_numpy()
    for point, (expression, _) in enumerate(model.front, 1):
        predicted = evaluate(expression, rows.frame)
        errors = {
            f"{part}_rmse": score(y[mask], predicted[mask]).values["rmse"]
            for part, mask in (("train", rows.is_train), ("test", ~rows.is_train))
        }
        chosen = expression is model.expression
        yield {"point": point, **equation(expression), **errors, "chosen": chosen}


def equation(expression: Expression) -> Row:
    return {"size": size(expression), "equation": to_text(expression)}


def convergence(history: list[float], y: np.ndarray) -> pd.DataFrame:
    """Tabulate a history of training RMSE; `y` is the target as it was fitted."""
    rmse = np.array(history)
    r2 = 1 - rmse**2 / (y.var() or np.nan)
    return pd.DataFrame({"step": np.arange(1, len(rmse) + 1), "rmse": rmse, "r2": r2})


def comparisons(
    study: Study, ranked: list[str], fits: dict[str, Fit], table: pd.DataFrame
) -> Iterator[Row]:
    """Test the first model against the next and against the linear baseline, on test rows."""
    first, best = study.partitions[0], ranked[0]
    baseline = [name for name in ranked[1:] if study.models[name].type == "linear"]
    tested = table[(table["split"] == first.split) & (table["part"] == "test")]
    errors = tested.fillna({"fold": 0}).pivot(
        index=["repeat", "fold"], columns="model", values="rmse"
    )
    is_test = ~first.is_train
    for other in dict.fromkeys([*ranked[1:2], *baseline[:1]]):
        if len(errors) > 1:
            share = float(is_test.mean())
            found = paired_splits(errors[best].to_numpy(), errors[other].to_numpy(), share)
            basis = f"over {len(errors)} splits"
        else:
            ours, theirs = (fits[name].predicted[is_test] for name in (best, other))
            found = paired_rows(study.dataset.y[is_test], ours, theirs, first.groups[is_test])
            basis = f"on the {is_test.sum()} test rows"
        words = {
            "better": f"{best} beats {other} {basis}",
            "worse": f"{best} does worse than {other} {basis}",
            "no clear difference": f"No clear difference between {best} and {other} {basis}",
            "too few sources to tell": (
                f"There are too few sources to tell whether {best} or {other} is better: the test "
                f"needs {MIN_SOURCES} independent groups of similar size, and the test rows form "
                f"{found.n}{' of very unequal size' * (found.n >= MIN_SOURCES)}"
            ),
        }
        p_value = "" if np.isnan(found.p_value) else f" (p = {found.p_value:.2g})"
        figures = ("difference", "low", "high", "p_value", "verdict", "n")
        row = {"model": best, "other": other, **{name: getattr(found, name) for name in figures}}
        yield row | {"message": f"{words[found.verdict]}{p_value}."}

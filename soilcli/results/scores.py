"""The result tables that score the models."""

from collections.abc import Iterator
from typing import Any

from soilcli.analysis.metrics import METRICS, interval_scores, obf, score
from soilcli.results.definition import Content, Row, for_each_model, result_table
from soilcli.results.values import ModelResult, TargetResults

_METRICS = dict.fromkeys(METRICS, float)


@result_table(
    {"model": str, "part": str, "n": int, **_METRICS}
    | {"obf": float, "coverage": float, "width": float, "note": str}
)
@for_each_model
def metrics(model: ModelResult, _: TargetResults) -> Content:
    found: list[dict[str, Any]] = []
    for part in ("train", "test"):
        rows = model.predictions[model.predictions["part"] == part]
        scores = score(rows["measured"].to_numpy(), rows["predicted"].to_numpy())
        row: dict[str, Any] = {"part": part, "n": len(rows), **scores.values}
        if part == "test":
            row |= interval_scores(rows)
        undefined: dict[str, list[str]] = {}
        for metric, reason in scores.reasons.items():
            undefined.setdefault(reason, []).append(metric)
        row["note"] = "; ".join(f"{', '.join(names)}: {why}" for why, names in undefined.items())
        found.append(row)
    train, test = found
    train["obf"] = test["obf"] = obf(train["rho"], test["rho"], train["n"], test["n"])
    return found


@result_table(
    {"model": str, "row": int, "part": str}
    | {"measured": float, "predicted": float, "lower": float, "upper": float}
)
@for_each_model
def predictions(model: ModelResult, _: TargetResults) -> Content:
    return model.predictions


@result_table(
    {"model": str, "split": str, "repeat": int, "fold": int, "part": str, "n": int, **_METRICS}
)
@for_each_model
def repeats(model: ModelResult, _: TargetResults) -> Content:
    return (vars(split) | split.scores for split in model.split_scores)


@result_table(
    {"model": str, "split": str, "part": str, "metric": str, "n": int}
    | {"mean": float, "sd": float, "low": float, "high": float, "median": float}
)
def summary(results: TargetResults) -> Content:
    keys = ["model", "split", "part"]
    long = repeats.of_target(results).melt(keys, list(METRICS), "metric")
    values = long.groupby([*keys, "metric"], sort=False)["value"]
    spread = values.agg(n="count", mean="mean", sd="std")
    quantiles = {"low": 0.05, "high": 0.95, "median": 0.5}
    return spread.assign(**{n: values.quantile(q) for n, q in quantiles.items()}).reset_index()


@result_table(
    {"model": str, "other": str, "difference": float, "low": float, "high": float}
    | {"p_value": float, "verdict": str, "n": int, "message": str}
)
def comparison(results: TargetResults) -> Iterator[Row]:
    for pair in results.comparisons:
        yield vars(pair) | vars(pair.test) | {"verdict": pair.test.verdict}

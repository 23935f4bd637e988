"""A paper's printed figures beside ours."""

from collections.abc import Container, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

MIN_SPLITS = 5
"""The fewest splits whose spread is taken as a band."""


def compare(
    printed: Mapping[str, Mapping[str, Mapping[str, str]]],
    disputed: Container[str],
    tables: Mapping[str, pd.DataFrame],
    split: str,
    stand_in: bool,
) -> list[dict[str, Any]]:
    """Return the rows of paper.csv for one target, from that target's other tables.

    `printed` holds the paper's figures by model, part and metric.
    The paper's split is unknown, so a figure agrees if it lies within our 5-95 % band, give or
    take its own rounding. There is no verdict on a stand-in, or without a band.
    """
    ours = _our_figures(tables)
    bands = {
        (row["model"], row["part"], row["metric"]): (row["low"], row["high"])
        for row in tables["summary"].to_dict("records")
        if row["split"] == split and row["n"] >= MIN_SPLITS
    }
    rows = []
    for model, parts in printed.items():
        for part, figures in parts.items():
            for metric, text in figures.items():
                if (key := (model, part, metric)) not in ours:
                    continue
                low, high = bands.get(key, (np.nan, np.nan))
                verdict = ""
                if key in bands and not stand_in:
                    verdict = "disputed" if metric in disputed else _verdict(text, low, high)
                figure = {"published": float(text), "reproduced": ours[key], "verdict": verdict}
                place = {"model": model, "part": part, "metric": metric}
                rows.append({**place, **figure, "low": low, "high": high})
    return rows


def _verdict(printed: str, low: float, high: float) -> str:
    rounding = 0.5 * 10.0 ** int(Decimal(printed).as_tuple().exponent)
    return "within" if low - rounding <= float(printed) <= high + rounding else "outside"


def _our_figures(tables: Mapping[str, pd.DataFrame]) -> dict[tuple[str, str, str], Any]:
    """Return each figure that a paper can be compared with, by model, part and metric."""
    ours: dict[tuple[str, str, str], Any] = {}
    for row in tables["metrics"].to_dict("records"):
        ours |= {(row["model"], row["part"], metric): value for metric, value in row.items()}
    for row in tables["trials"].to_dict("records"):
        ours |= {(row["model"], f"trial {row['trial']}", name): row[name] for name in row}
    for row in tables["sensitivity"].to_dict("records"):
        ours[row["model"], row["method"], row["input"]] = row["value"]
        ours[row["model"], f"{row['method']} rank", row["input"]] = row["rank"]
    for row in tables["ranks"].to_dict("records"):
        ours["final", "perturbation rank", row["input"]] = row["rank"]
    return ours

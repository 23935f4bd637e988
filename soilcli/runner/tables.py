"""A result table as it is written: its parts stacked, and its columns in order."""

from pathlib import Path

import pandas as pd

from soilcli.folder.layout import TABLES
from soilcli.folder.storage import replacing
from soilcli.tabular.writing import write_csv

_TRIAL_SCORES = (
    "runs",
    "r2",
    "r",
    "mse",
    "best_mse",
    "mean_mse",
    "validation_rmse",
    "seconds",
    "chosen",
)


def joined(name: str, parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack the parts of a result table, with its fixed columns first."""
    parts = [part for part in parts if len(part)]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    columns = list(dict.fromkeys([*TABLES[name], *table.columns]))
    last = [c for c in _TRIAL_SCORES if c in table] if name == "trials" else []
    table = table.reindex(columns=[column for column in columns if column not in last] + last)
    return table.astype({c: "Int64" for c in ("fold", "rank", "total") if c in TABLES[name]})


def write_table(folder: Path, name: str, table: pd.DataFrame) -> None:
    with replacing(folder / f"{name}.csv") as partial:
        write_csv(table, partial)

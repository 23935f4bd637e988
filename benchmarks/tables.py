"""The seven measured benchmark tables, read from $SOILCLI_DATA_DIR."""

import os
import sys
from pathlib import Path

import pandas as pd

_HARHA = ["HARHA", "LL", "PL", "PI", "OMC", "AC", "MDD"]
_STABILISED = ["Cement", "Lime", "LL", "PL", "PI", "MDD", "OMC"]

# Name: the file, its inputs (by name or position) and its target (None for the last column).
TABLES = {
    "harha_cbr": ("harha/harha.csv", _HARHA, "CBR"),
    "harha_ucs": ("harha/harha.csv", _HARHA, "UCS"),
    "kaolin": ("tables/kaolin_rha.csv", slice(1, 6), "UCS"),
    "cement": ("tables/cement_soil.csv", ["Cc", "Cw", "Tc"], "UCS"),
    "stabilised": ("tables/stabilised.csv", _STABILISED, "UCS"),
    "slump": ("tables/slump.csv", slice(1, 8), None),
    "concrete": ("tables/concrete.xls", slice(0, 8), None),
}


def read(file: str) -> pd.DataFrame:
    """Return a file of the data folder as it stands."""
    folder = os.environ.get("SOILCLI_DATA_DIR") or sys.exit("Set SOILCLI_DATA_DIR to the tables.")
    path = Path(folder) / file
    if path.suffix == ".csv":
        return pd.read_csv(path, encoding_errors="replace")  # Only unused text is not UTF-8.
    return pd.read_excel(path, engine="calamine")


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return a table's inputs and target."""
    file, inputs, target = TABLES[name]
    table = read(file)
    X = table.iloc[:, inputs] if isinstance(inputs, slice) else table[inputs]
    X = X.dropna()  # Six rows of the slump table lack an input.
    return X.astype(float), table.loc[X.index, target or table.columns[-1]].astype(float)

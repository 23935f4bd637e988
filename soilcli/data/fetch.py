"""Download the two public copies of the HARHA measurements, and join them into one table."""

import logging
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pooch

from soilcli.data.named import HARHA_STATISTICS, lookup, measured_path
from soilcli.errors import InputError
from soilcli.folder.storage import replacing
from soilcli.locations import cache_dir
from soilcli.tabular.writing import write_csv

HOST = "https://raw.githubusercontent.com"

_CBR_STUDY = "10.1038/s41598-023-40903-1"
_INPUTS = ["HARHA", "LL", "PL", "PI", "OMC", "AC", "MDD"]
_ROWS = 121
_ROUNDING = 0.001  # Of the paper's Table 1.


@dataclass(frozen=True)
class Download:
    """A file at a fixed commit of a GitHub repository."""

    gives: str
    path: str
    sha256: str
    terms: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.path}"


HARHA = (
    Download(
        gives="The inputs and UCS",
        path="BiswajitJena2002/ucs_value_predictor_/080a023f32dcd8c50aa638bdcb319365c0d24f26"
        "/output_dataset.csv",
        sha256="c0e81e7b40b5531ee52f1f426c243cfb43c4b58c8e818f283b315e291e5744ee",
        terms="MIT licence",
    ),
    Download(
        gives="CBR",
        path="bharti19may-ctrl/source-aware-stabilized-soil-ml"
        "/fed6675249cfc9e985636aeedadef2afb2458198/data/modelling_dataset.csv",
        sha256="db5b8aef6bbb0f958fcd702941c51e8a689d4ed708939304a47e9108620e6cde",
        terms="no licence granted",
    ),
)


def downloads(name: str) -> tuple[Download, ...]:
    """Return the files that a data set is made from."""
    dataset = lookup(name)
    if name != "harha":
        raise InputError(f"{name} cannot be fetched. {dataset.how_to_get}")
    return HARHA


def fetch(name: str) -> Path:
    """Put the measured table in the cache, whole or not at all, and return its path."""
    with TemporaryDirectory() as folder:
        table = _join(*(_download(download, Path(folder)) for download in downloads(name)))
    _check(table)
    path = measured_path(cache_dir(), name)
    with replacing(path) as partial:
        write_csv(table, partial)
    return path


def _download(download: Download, folder: Path) -> Path:
    pooch.get_logger().setLevel(logging.WARNING)  # Only the command layer prints.
    try:
        return Path(pooch.retrieve(download.url, f"sha256:{download.sha256}", path=folder))
    except OSError as error:  # Every error of `requests` is one.
        response = getattr(error, "response", None)
        cause = "no connection" if response is None else f"HTTP status {response.status_code}"
        raise InputError(
            f"{download.url} cannot be downloaded ({cause}). If you are offline, connect to the "
            "network and try again; or pass your own copy with --data. Until then, runs use the "
            "stand-in."
        ) from None
    except ValueError:
        raise InputError(
            f"{download.url} does not have the expected checksum, so nothing was kept. "
            "Try again from another network, or pass your own copy with --data."
        ) from None


def _join(strengths: Path, bearing: Path) -> pd.DataFrame:
    table = pd.read_csv(strengths, encoding="cp1252", header=0, names=[*_INPUTS, "UCS"])
    rows = pd.read_csv(bearing, encoding="utf-8", usecols=["source_doi", "harha_pct", "cbr_pct"])
    rows = rows[rows.source_doi == _CBR_STUDY].drop_duplicates()
    cbr = pd.DataFrame({"HARHA": rows.harha_pct, "CBR": rows.cbr_pct})
    return table.merge(cbr, on="HARHA")[[*_INPUTS, "CBR", "UCS"]]


def _check(table: pd.DataFrame) -> None:
    found = table.agg(["min", "max", "mean", "std"])
    for name in table:
        close = np.allclose(found[name], HARHA_STATISTICS[name], rtol=0, atol=_ROUNDING)
        if len(table) != _ROWS or not close:
            raise InputError(
                f"The downloaded table's {name} does not agree with the paper's Table 1, so "
                "nothing was kept. Pass your own copy with --data."
            )

"""The data sets that a config can name, and where each is found."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from soilcli.errors import InputError, suggest
from soilcli.locations import builtin, cache_dir

Provenance = Literal["measured", "stand-in"]

# The HARHA paper's Table 1: minimum, maximum, mean and standard deviation.
HARHA_STATISTICS = {
    "HARHA": (0, 12, 6.000, 3.507),
    "LL": (27, 66, 47.997, 11.536),
    "PL": (12.8, 21, 17.173, 2.414),
    "PI": (14, 45, 30.824, 9.148),
    "OMC": (16, 19, 18.024, 0.768),
    "AC": (0.6, 2, 1.348, 0.398),
    "MDD": (1.25, 1.99, 1.686, 0.243),
    "CBR": (8, 44.6, 23.999, 11.743),
    "UCS": (125, 232, 172.868, 31.659),
    "Rvalue": (11.7, 27, 20.503, 4.480),
}


@dataclass(frozen=True)
class NamedData:
    """A study's table: what it holds, who measured it, its terms, and how to get the real one."""

    description: str
    source: str
    terms: str
    how_to_get: str


def _from_the_authors(name: str, columns: str) -> str:
    return (
        "No public copy is known: ask the paper's authors for the table. Give it the columns "
        f"{columns}, and pass it with --data or save it as $SOILCLI_DATA_DIR/{name}/{name}.csv."
    )


def _borassus(name: str, quantity: str, columns: str) -> NamedData:
    return NamedData(
        description=f"{quantity} of an earthen composite with Borassus fruit fibre, 72 rows",
        source='"Leveraging Machine Learning (ML) to Enhance the Structural Properties of a Novel '
        'Alkali Activated Bio-Composite"',
        terms="The paper prints 14 rows. The rest are not published.",
        how_to_get=_from_the_authors(name, f"fibre, activator, days, {columns}"),
    )


DATASETS: dict[str, NamedData] = {
    "harha": NamedData(
        description="CBR, UCS and R value of an expansive clay treated with hydrated-lime "
        "activated rice husk ash, 121 rows",
        source="Onyelowe et al. (2021)",
        terms="Not shipped. It is joined from two third parties' copies, one under the MIT "
        "licence and one with no licence granted. Neither has the R value.",
        how_to_get="Run `soilcli data fetch harha`, or pass your own copy with --data.",
    ),
    "flyash": NamedData(
        description="UCS of two alkali-contaminated soils treated with fly ash, 384 rows",
        source='"Multi Expression Programming Model for Strength Prediction of Fly-Ash-Treated '
        'Alkali-Contaminated Soils"',
        terms="The paper prints 33 rows. The rest are not published.",
        how_to_get=_from_the_authors("flyash", "fly_ash, alkali, days, UCS_BC and UCS_kaolin"),
    ),
    "borassus_absorption": _borassus(
        "borassus_absorption", "Water absorption", "dry_mass, wet_mass and absorption"
    ),
    "borassus_strength": _borassus(
        "borassus_strength", "Compressive strength", "area, load and strength"
    ),
    "borassus_modulus": _borassus(
        "borassus_modulus", "Elastic modulus", "mass, flexural, torsional, correction and modulus"
    ),
}


def lookup(name: str) -> NamedData:
    """Return the data set of that name."""
    if name not in DATASETS:
        raise InputError(f"There is no data set called {name!r}. {suggest(name, DATASETS)}")
    return DATASETS[name]


def measured_path(folder: Path, name: str) -> Path:
    """Return where a data folder, or the cache, keeps a measured table."""
    return folder / name / f"{name}.csv"


def locate(name: str) -> tuple[Path, Provenance]:
    """Return the measured table from $SOILCLI_DATA_DIR or the cache, or else the stand-in."""
    lookup(name)
    for folder in filter(None, [os.environ.get("SOILCLI_DATA_DIR"), cache_dir()]):
        path = measured_path(Path(str(folder)), name)
        if path.is_file():
            return path, "stand-in" if is_stand_in(path) else "measured"
    return _stand_in_path(name), "stand-in"


def is_stand_in(path: Path) -> bool:
    """Say whether the file is a built-in stand-in or a copy of one, with any line ends."""
    for stand_in in map(_stand_in_path, DATASETS):
        near_in_size = path.is_file() and path.stat().st_size < 2 * stand_in.stat().st_size
        if near_in_size and path.read_bytes().splitlines() == stand_in.read_bytes().splitlines():
            return True
    return False


def _stand_in_path(name: str) -> Path:
    return builtin("datasets") / f"{name}.csv"

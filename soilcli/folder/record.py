"""`run.json`: what a run is, how far it got and what it holds. Reading it imports nothing heavy."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from soilcli.errors import RunFolderError
from soilcli.folder.layout import FORMAT
from soilcli.folder.storage import damaged, read_json, reading, write_json

Status = Literal["running", "complete", "failed", "interrupted"]


@dataclass
class TableRecord:
    file: str
    """The copy, relative to the run folder."""
    source: str
    sha256: str
    provenance: str
    rows: int


@dataclass
class TargetRecord:
    folder: str
    """Its name under `models/` and `rows/`, and a safe stem for any other file."""
    inputs: list[str]
    units: dict[str, str]
    """The units that are known, by column, the target included."""
    splits: dict[str, str]
    """Each way of splitting with its meaning in words; the run's own comes first."""
    models: dict[str, str]
    """Each model's folder name. A model that failed is listed here and has no folder."""
    recommended: str | None = None
    reason: str = ""
    """Why that model is recommended."""
    best_score: dict[str, float | None] = field(default_factory=dict)
    """The headline test `rmse` and `r2`."""
    verdict: str | None = None
    """`fit to design with`, `rough guide only` or `not usable`. Format 1 has none."""
    message: str = ""
    """The verdict with its reason and the next step."""


@dataclass
class RunRecord:
    name: str
    status: Status
    provenance: str
    sha256: str
    config_sha256: str
    versions: dict[str, str]
    seeds: dict[str, int]
    started: str
    tables: list[TableRecord]
    targets: dict[str, TargetRecord]
    tasks: int
    notices: list[str] = field(default_factory=list)
    """What a reader must be told first: a stand-in, a skipped target."""
    failures: list[dict[str, str]] = field(default_factory=list)
    """The `target`, `model`, `task` and `error` of each thing that failed."""
    finished: str | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    """The time of each stage."""
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that results are read from, by its path in the folder."""
    format: int = FORMAT
    """The format in which the folder was written."""

    def write(self, folder: Path) -> None:
        data = asdict(self)
        write_json(
            folder / "run.json", {"format": self.format, **data, "checksum": _checksum(data)}, 2
        )

    @classmethod
    def read(cls, folder: Path) -> "RunRecord":
        path = folder / "run.json"
        if not path.is_file():
            raise RunFolderError(
                f"{folder} is not a run folder: it has no run.json. `soilcli runs` lists the runs."
            )
        with reading(path):
            data: dict[str, Any] = read_json(path)
            if (version := data["format"]) > FORMAT:
                raise RunFolderError(
                    f"{folder} has format {version}, and this soilcli reads format {FORMAT}. "
                    "A newer soilcli wrote it: upgrade to open it."
                )
            checksum = data.pop("checksum", None)
            if version > 1 and checksum != _checksum(data):
                raise damaged(path, "its checksum is wrong")
            data["tables"] = [TableRecord(**table) for table in data["tables"]]
            data["targets"] = {n: TargetRecord(**t) for n, t in data["targets"].items()}
            return cls(**data)


def _checksum(data: dict[str, Any]) -> str:
    """Sum up what the record says of the results. The status and versions describe the process."""
    kept = {key: value for key, value in data.items() if key not in ("status", "versions")}
    return hashlib.sha256(json.dumps(kept, sort_keys=True).encode()).hexdigest()

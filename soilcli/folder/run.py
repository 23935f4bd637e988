"""An opened run folder: its record, tables, rows and models."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from soilcli.errors import InputError, RunFolderError, suggest
from soilcli.folder.finding import Finding
from soilcli.folder.layout import TABLES
from soilcli.folder.model import FittedModel
from soilcli.folder.record import Record
from soilcli.folder.storage import damaged, read_json, reading, sha256
from soilcli.tabular.codes import declared
from soilcli.tabular.names import matches
from soilcli.tabular.writing import read_csv


@dataclass(frozen=True)
class Rows:
    """The rows that a target's models saw in the first split."""

    frame: pd.DataFrame
    """The inputs and then the target, indexed by row number."""
    is_train: np.ndarray

    def to_data(self) -> dict[str, Any]:
        rows, is_train = self.frame.index.tolist(), self.is_train.tolist()
        return {"row": rows, "is_train": is_train, "columns": self.frame.to_dict("list")}


class Run:
    """A run folder. Each result table is an attribute: `run.metrics`, `run.predictions`, ..."""

    def __init__(self, path: Path, record: Record) -> None:
        self.path = path
        self.record = record
        self._tables: dict[str, pd.DataFrame] = {}

    def __repr__(self) -> str:
        return f"<Run {self.path.name}: {self.status}>"

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in TABLES:
            raise AttributeError(f"A run has no attribute {name!r}")
        return self.table(name)

    @property
    def status(self) -> str:
        return self.record.status

    @property
    def stand_in(self) -> bool:
        return self.record.provenance == "stand-in"

    @cached_property
    def config(self) -> dict[str, Any]:
        """The resolved config, with every default written out."""
        path = self._file("config.yaml")
        if sha256(path) != self.record.config_sha256:
            raise damaged(path, "its checksum is wrong")
        return yaml.safe_load(path.read_text(encoding="utf-8"))

    @property
    def findings(self) -> list[Finding]:
        """The rows of `audit.csv`."""
        rows = self.table("audit").fillna("").itertuples(index=False)
        return [Finding(c, t, tuple(filter(None, n.split("; "))), text) for c, t, n, text in rows]

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            path = self._file(f"{name}.csv")
            with reading(path):
                self._tables[name] = table = read_csv(path)
            # Format 1 has no checksums, so its tables must at least look whole.
            if list(table)[: len(TABLES[name])] != list(TABLES[name]):
                raise damaged(path, "it has other columns than were written")
            if not path.read_bytes().endswith(b"\n"):
                raise damaged(path, "its last line is not whole")
        return self._tables[name]

    def rows(self, target: str | None = None) -> Rows:
        folder = self.record.targets[self.target(target)].folder
        path = self._file("rows", f"{folder}.json")
        with reading(path):
            data = read_json(path)
            frame = pd.DataFrame(data["columns"], index=data["row"])
            return Rows(frame, np.array(data["is_train"]))

    def check_files(self) -> None:
        """Raise a `RunFolderError` that names the first result file that is missing or damaged."""
        for name in self.record.files:
            self._file(*name.split("/"))
        for name in TABLES:
            self.table(name)

    def target(self, name: str | None = None) -> str:
        """Return the target of this name, or the only one."""
        return _pick("target", name, list(self.record.targets))

    def models(self, target: str | None = None) -> list[str]:
        """Return the names of a target's models that were fitted."""
        name = self.target(target)
        return [m for m in self.record.targets[name].models if self.model_path(name, m).is_dir()]

    def model_path(self, target: str, model: str) -> Path:
        about = self.record.targets[target]
        return self._inside("models", about.folder, about.models[model])

    def model(
        self,
        target: str | None = None,
        model: str | None = None,
        point: int | None = None,
        final: bool = False,
    ) -> FittedModel:
        """Return a model, by default the recommended one.

        `point` picks an equation of its front. `final` prefers the refit on all rows.
        """
        target = self.target(target)
        about = self.record.targets[target]
        name = _pick("model", model or about.recommended, list(about.models))
        folder = self.model_path(target, name)
        if final and point is None and (folder / "refit").is_dir():
            folder /= "refit"
        path = self._file(*folder.relative_to(self.path).parts, "model.json")
        with reading(path):
            fitted = FittedModel.from_data(read_json(path))
        return fitted if point is None else fitted.at_point(point)

    def predict(
        self, rows: pd.DataFrame, target: str | None = None, model: str | None = None
    ) -> pd.DataFrame:
        """Return `predicted`, `lower`, `upper` and `in_range` for each of these rows."""
        fitted, names = self.model(target, model), [str(name) for name in rows]
        columns = {name: rows.iloc[:, at].to_numpy() for at, name in enumerate(names)}
        for column in fitted.inputs:
            if len(found := matches(column.name, names)) == 1:
                values = rows.iloc[:, found[0]]
                if codes := self.missing_values(fitted.target):
                    values = values.mask(declared(map(str, values), codes))
                columns[column.name] = values.to_numpy()
        return pd.DataFrame(fitted.predict(columns), index=rows.index)

    def missing_values(self, target: str) -> list[str] | None:
        """Return the codes for a gap that the config declares for this target's table."""
        sections = (data for data in self.config["data"] if target in data["targets"])
        return next((data.get("missing_values") for data in sections), None)

    def _inside(self, *parts: str) -> Path:
        if any(Path(part).name != part or part == ".." for part in parts):
            raise RunFolderError(f"{self.path / 'run.json'} names a place outside the run folder.")
        return self.path.joinpath(*parts)

    def _file(self, *parts: str) -> Path:
        path = self._inside(*parts)
        if not path.is_file():
            fix = "Restore it from a copy." if self.status == "complete" else self._unfinished()
            raise RunFolderError(f"{path} is missing. {fix}")
        if (written := self.record.files.get("/".join(parts))) and sha256(path) != written:
            raise damaged(path, "its checksum is wrong")
        return path

    def _unfinished(self) -> str:
        return f"The run's status is {self.status!r}: see log.txt, and `soilcli resume` it."


def load_run(path: str | PathLike[str]) -> Run:
    """Open a run folder."""
    return Run(Path(path), Record.read(Path(path)))


def _pick(kind: str, name: str | None, names: list[str]) -> str:
    if name is None:
        if len(names) == 1:
            return names[0]
        raise InputError(f"Say which {kind} with --{kind}: {', '.join(map(repr, names))}.")
    matches = [name] if name in names else [n for n in names if n.casefold() == name.casefold()]
    if len(matches) != 1:
        raise InputError(f"This run has no {kind} {name!r}. {suggest(name, names)}")
    return matches[0]

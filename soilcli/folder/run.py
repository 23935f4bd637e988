"""An opened run folder: its record, tables, rows and models."""

import json
from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import yaml

from soilcli.errors import InputError, RunFolderError, suggest
from soilcli.folder.migrations import migrations
from soilcli.folder.record import RunRecord
from soilcli.folder.storage import damaged, read_json, reading, sha256
from soilcli.models.fitted import FittedModel
from soilcli.models.known import with_known
from soilcli.models.new_rows import NameMap, NewRows
from soilcli.results.finding import Finding
from soilcli.results.rows import TargetRows
from soilcli.tabular.names import find_name, matches
from soilcli.tabular.writing import read_csv

if TYPE_CHECKING:
    from soilcli.analysis.evaluation import Evaluation
    from soilcli.results.definition import ResultTable


class Run:
    """A run folder. Each result table is an attribute: `run.metrics`, `run.predictions`, ..."""

    def __init__(self, path: Path, record: RunRecord) -> None:
        self.path = path
        self.record = record
        self._tables: dict[str, pd.DataFrame] = {}

    def __repr__(self) -> str:
        return f"<Run {self.path.name}: {self.status}>"

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in _definitions():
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
    def fitted_on_all_rows(self) -> bool:
        """Whether `model(final=True)` has seen every row."""
        return self.config["refit"] == "all" or self.config["split"]["method"] == "cross_validation"

    @property
    def findings(self) -> list[Finding]:
        """The rows of `audit.csv`."""
        rows = self.table("audit").fillna("").itertuples(index=False)
        return [Finding(c, t, tuple(filter(None, n.split("; "))), text) for c, t, n, text in rows]

    def table(self, name: str) -> pd.DataFrame:
        """Return a result table with all of today's columns, whatever the folder's format."""
        if name not in self._tables:
            self._tables[name] = self._read(_definitions()[name])
        return self._tables[name]

    def settings_of(self, target: str, model: str) -> dict[str, Any]:
        """Return the settings that a model was fitted with: in a sweep, the chosen trial's."""
        table = self.table("settings")
        rows = table[(table["target"] == target) & (table["model"] == model)]
        return dict(zip(rows["setting"], map(json.loads, rows["value"]), strict=True))

    def rows(self, target: str | None = None) -> TargetRows:
        folder = self.record.targets[self.target(target)].folder
        path = self._file("rows", f"{folder}.json")
        with reading(path):
            return TargetRows.from_data(read_json(path))

    def check_files(self) -> None:
        """Raise a `RunFolderError` that names the first result file that is missing or damaged."""
        for name in self.record.files:
            self._file(*name.split("/"))
        for name in _definitions():
            self.table(name)
        for migration in migrations(self.record.format):
            migration.check(self)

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
        if refit := final and point is None and (folder / "refit").is_dir():
            folder /= "refit"
        path = self._file(*folder.relative_to(self.path).parts, "model.json")
        with reading(path):
            data = read_json(path)
            for migration in migrations(self.record.format):
                data = migration.model(self, data, refit)
            fitted = FittedModel.from_data(data)
        return fitted if point is None else fitted.at_point(point)

    def ranked_models(
        self, target: str | None = None, model: str | None = None
    ) -> dict[str, list[FittedModel]]:
        """Return the models of each target, or of this one, the recommended one first."""
        found = {}
        for name in self.record.targets if target is None else [self.target(target)]:
            ranking = self.table("ranking").sort_values("rank")
            ranked = ranking.loc[ranking["target"] == name, "model"].tolist()
            if target or len(self.record.targets) == 1 or model in (None, *ranked):
                found[name] = [self.model(name, one) for one in ([model] if model else ranked)]
        if not any(found.values()):
            raise InputError(f"This run has no model{f' {model!r}' if model else ''}.")
        return {name: models for name, models in found.items() if models}

    def predict(
        self,
        rows: pd.DataFrame,
        target: str | None = None,
        model: str | None = None,
        *,
        known: pd.DataFrame | None = None,
        map: Mapping[str, str] | None = None,
        explain: bool = False,
    ) -> pd.DataFrame:
        """Return `predicted`, `lower`, `upper` and `in_range` for each of these rows.

        `known` holds measured rows of the soil in question, which adjust the model.
        `map` gives the run's name for each column or level that the rows call otherwise.
        `explain` adds `why_outside` and `nearest_row`.
        """
        fitted = self.model(target, model)
        names, codes = NameMap.of((map or {}).items(), [fitted]), self.missing_values(fitted.target)
        fitted = self.adjusted(fitted, known, names)
        forecast = fitted.forecast(NewRows.of_frame(fitted, rows, names, False, codes).columns)
        more = forecast.explanation(fitted.domain.mixes) if explain else {}
        return pd.DataFrame(forecast.columns() | more, index=rows.index)

    def evaluate(
        self,
        rows: pd.DataFrame,
        target: str | None = None,
        model: str | None = None,
        *,
        known: pd.DataFrame | None = None,
        map: Mapping[str, str] | None = None,
    ) -> "Evaluation":
        """Score every model, or this one, on each target that these measured rows have."""
        from soilcli.analysis.evaluation import Evaluation

        models, headers = self.ranked_models(target, model), [str(name) for name in rows]
        names = NameMap.of((map or {}).items(), [ranked[0] for ranked in models.values()])
        measured = [name for name in models if matches(names.theirs(name), headers)]
        cases = []
        for name in measured or models:
            new = NewRows.of_frame(models[name][0], rows, names, True, self.missing_values(name))
            cases += [(self.adjusted(fitted, known, names), new) for fitted in models[name]]
        return Evaluation.of(cases)

    def adjusted(
        self, model: FittedModel, known: pd.DataFrame | None, names: NameMap | None = None
    ) -> FittedModel:
        """Return the model given measured rows of the user's own soil, if there are any."""
        if known is None:
            return model
        names = (names or NameMap()).among([str(name) for name in known])
        rows = NewRows.of_frame(model, known, names, True, self.missing_values(model.target))
        assert rows.measured is not None
        return with_known(model, rows.columns, rows.measured)

    def missing_values(self, target: str) -> list[str] | None:
        """Return the codes for a gap that the config declares for this target's table."""
        sections = (data for data in self.config["data"] if target in data["targets"])
        return next((data.get("missing_values") for data in sections), None)

    def _read(self, definition: "ResultTable") -> pd.DataFrame:
        if definition.since > self.record.format:
            steps = [m.tables.get(definition.name) for m in migrations(self.record.format)]
            return definition.completed(pd.DataFrame([r for s in steps if s for r in s(self)]))
        path = self._file(f"{definition.name}.csv")
        with reading(path):
            table = read_csv(path, definition.text_columns)
            if "target" not in table or not path.read_bytes().endswith(b"\n"):
                raise damaged(path, "it is not a whole table")
            return definition.completed(table)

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
    return Run(Path(path), RunRecord.read(Path(path)))


def _definitions() -> dict[str, "ResultTable"]:
    from soilcli.results.tables import TABLES  # Slow to import, and `predict` needs no table.

    return TABLES


def _pick(kind: str, name: str | None, names: list[str]) -> str:
    if name is None:
        if len(names) == 1:
            return names[0]
        raise InputError(f"Say which {kind} with --{kind}: {', '.join(map(repr, names))}.")
    if (found := find_name(name, names)) is None:
        raise InputError(f"This run has no {kind} {name!r}. {suggest(name, names)}")
    return found

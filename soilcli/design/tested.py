"""The measured rows that a design stands on: the run's, and the user's own tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel
from soilcli.models.new_rows import NewRows
from soilcli.models.predictor import Columns
from soilcli.tabular.gaps import as_text


@dataclass(frozen=True)
class TestedRows:
    __test__ = False  # For pytest, which would take it for a class of tests.

    frame: pd.DataFrame
    """The inputs and targets, indexed by row number. The rows of --known count down from -1."""
    is_train: np.ndarray
    groups: np.ndarray
    """Each row's `split.group`, or ""."""

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        count = len(frame)
        return cls(frame, np.ones(count, bool), np.full(count, ""))

    @classmethod
    def of_run(cls, run: Run, targets: Sequence[str], all_train: bool) -> Self:
        """Return the rows of these targets. Those of one table are joined on the row number."""
        tables = []
        for section in run.config["data"]:
            if not (parts := [run.rows(name) for name in targets if name in section["targets"]]):
                continue
            frame, is_train, groups = parts[0].frame, pd.Series(dtype=bool), pd.Series(dtype=str)
            for part in parts:
                index = part.frame.index
                frame = frame if part is parts[0] else frame.combine_first(part.frame)
                is_train = is_train.combine_first(pd.Series(part.is_train | all_train, index))
                labels = "" if part.groups is None else as_text(part.groups)
                groups = groups.combine_first(pd.Series(labels, index))
            train, labels = is_train[frame.index].to_numpy(bool), groups[frame.index].to_numpy(str)
            tables.append(cls(frame, train, labels))
        return cls.joined(tables)

    @classmethod
    def of_known(cls, models: Sequence[FittedModel], tests: Sequence[NewRows]) -> Self:
        """Return the user's tests that have a result. Each model has read the same table."""
        columns: dict[str, Any] = {}
        for model, rows in zip(models, tests, strict=True):
            columns |= {c.name: c.read(rows.columns, rows.place) for c in model.inputs}
            columns[model.target] = rows.measured
        frame = pd.DataFrame(columns)
        frame.index = -1 - frame.index
        groups = as_text(tests[0].columns.get(models[0].group or "", np.full(len(frame), "")))
        kept = frame[[model.target for model in models]].notna().any(axis=1).to_numpy()
        return cls(frame[kept], np.ones(kept.sum(), bool), groups[kept])

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        frame = pd.concat([table.frame for table in tables])
        texts = frame.columns.difference(frame.select_dtypes("number").columns)
        marks = zip(*((t.is_train, t.groups) for t in tables), strict=True)
        return cls(frame.fillna(dict.fromkeys(texts, "")), *map(np.concatenate, marks))

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def is_known(self) -> np.ndarray:
        return np.asarray(self.frame.index < 0)

    def having(self, values: Mapping[str, float | str]) -> np.ndarray:
        mask = np.ones(len(self), bool)
        for name, value in values.items():
            column = self.frame[name].to_numpy()
            mask &= (
                column == value if isinstance(value, str) else np.isclose(column, value, 1e-9, 0)
            )
        return mask

    def columns(self, names: Sequence[str]) -> dict[str, np.ndarray]:
        return as_columns(self.frame[list(names)])


def as_columns(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    return {
        str(name): values.to_numpy(float if values.dtype.kind in "fiub" else str)
        for name, values in frame.items()
    }


def take(mixes: Columns, which: np.ndarray | list[int]) -> dict[str, np.ndarray]:
    return {name: column[which] for name, column in mixes.items()}


def one_mix(mixes: Columns, position: int) -> dict[str, float | str]:
    return {name: column[position].item() for name, column in mixes.items()}

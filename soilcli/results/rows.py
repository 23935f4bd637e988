"""The rows that a target's models saw."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class TargetRows:
    frame: pd.DataFrame
    """The inputs, with any gaps filled, and then the target, indexed by row number."""
    is_train: np.ndarray
    """Each row's part in the first split."""
    groups: np.ndarray | None = None
    """Each row's `split.group`, if the config names one."""
    gaps: dict[str, list[int]] = field(default_factory=dict)
    """For each input that had gaps, the numbers of those rows."""

    @property
    def as_measured(self) -> pd.DataFrame:
        """The frame with its gaps. What describes the table must not count a filled value."""
        frame = self.frame.copy()
        for name, rows in self.gaps.items():
            frame.loc[rows, name] = np.nan
        return frame

    @property
    def cross_validated(self) -> bool:
        """Whether every row is tested in a fold, and the stored models are fitted on all rows."""
        return bool(self.is_train.all())

    @property
    def is_test(self) -> np.ndarray:
        return self.is_train if self.cross_validated else ~self.is_train

    def columns(self, group: str | None) -> dict[str, np.ndarray]:
        """Return the columns as a model takes them, with the groups under this name."""
        columns = {name: self.frame[name].to_numpy() for name in self.frame}
        return columns if group is None or self.groups is None else columns | {group: self.groups}

    def to_data(self) -> dict[str, Any]:
        return {
            "row": self.frame.index.tolist(),
            "is_train": self.is_train.tolist(),
            "groups": None if self.groups is None else self.groups.tolist(),
            "columns": self.frame.to_dict("list"),
            "gaps": self.gaps,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        frame = pd.DataFrame(data["columns"], index=data["row"])
        groups = np.array(data["groups"]) if data.get("groups") else None
        return cls(frame, np.array(data["is_train"]), groups, data.get("gaps", {}))

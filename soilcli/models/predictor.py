"""The predictor: a fitted model as data, which predicts, saves and loads without its library."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from soilcli.expression.evaluate import Box
from soilcli.expression.graph import Expression
from soilcli.expression.poles import Pole
from soilcli.expression.single_tree import SingleTree
from soilcli.models.registry import predictor_class

Columns = Mapping[str, np.ndarray]
"""Equally long arrays by input: floats with NaN for a gap, or text with "" for a gap."""

GROUP = ""
"""The key under which `Columns` may hold each row's `split.group`. No column has this name."""

CONFIDENCE = 0.95


@dataclass(frozen=True)
class FittedConstant:
    """A named constant of a formula, with its interval at `CONFIDENCE` where one can be given."""

    name: str
    value: float
    level: str | None = None
    """The group that it holds for, or None for a shared constant or an overall value."""
    standard_error: float | None = None
    lower: float | None = None
    upper: float | None = None


class Predictor(ABC):
    """Predicts in the table's units. Beyond that it has abilities, which by default it lacks."""

    kind: ClassVar[str]
    """Its name in `model.json`, by which the registry finds the class again."""

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The inputs that it reads."""

    @abstractmethod
    def predict(self, columns: Columns) -> np.ndarray:
        """Return a new float64 array, with NaN or infinity where the model is undefined."""

    @abstractmethod
    def to_data(self) -> Any:
        """Return JSON data that `from_data` turns back into an equal predictor."""

    @classmethod
    @abstractmethod
    def from_data(cls, data: Any) -> Self: ...

    @property
    def seconds_per_row(self) -> float:
        """A rough time to predict one of many rows. It bounds the work of an explanation."""
        return 5e-6

    @property
    def uses_groups(self) -> bool:
        """Whether a row's `GROUP`, where it is given and known, changes its prediction."""
        return False

    @property
    def takes_gaps(self) -> bool:
        """Whether it predicts for a row that lacks some inputs."""
        return False

    @property
    def equation(self) -> Expression | None:
        return None

    @property
    def constants(self) -> list[FittedConstant]:
        """The constants that the user named and the fit has estimated."""
        return []

    @property
    def open_columns(self) -> list[str]:
        """The text inputs for which it has a prediction for a level that it never saw."""
        return []

    @property
    def tree(self) -> SingleTree | None:
        """The tree, if the model is one tree and nothing else."""
        return None

    @property
    def stepped_columns(self) -> list[str]:
        """The inputs along which the prediction may jump."""
        return []

    def poles(self, box: Box, levels: Mapping[str, str] | None = None) -> list[Pole]:
        """Return where it is not proven finite in the box, with text inputs at these levels."""
        return []

    def spread(self, columns: Columns) -> np.ndarray | None:
        """Return the standard deviation that it expects of a new specimen about its prediction."""
        return None

    def predict_with_spread(self, columns: Columns) -> tuple[np.ndarray, np.ndarray | None]:
        """Return both. A predictor whose spread needs its prediction can then make that once."""
        return self.predict(columns), self.spread(columns)

    def with_rows(self, columns: Columns, measured: np.ndarray) -> "Predictor | None":
        """Return the predictor conditioned exactly on these rows too, without fitting it again."""
        return None

    def spread_to_javascript(self) -> str | None:
        """Return `spread` as `to_javascript` returns `predict`. The calculator needs both."""
        return None

    def to_python(self, name: str) -> list[str] | None:
        """Return top-level blocks of source, one of which defines `name(rows)` for `Columns`.

        NumPy is imported as `np`. Equal blocks are written once, so every other name that a
        block defines must either start with `name` or always mean the same.
        """
        return None

    def to_javascript(self) -> str | None:
        """Return `(row) => number`, in ASCII that can stand inside a script element."""
        return None


def save(predictor: Predictor) -> dict[str, Any]:
    return {"kind": predictor.kind, "data": predictor.to_data()}


def load(saved: dict[str, Any]) -> Predictor:
    return predictor_class(saved["kind"]).from_data(saved["data"])

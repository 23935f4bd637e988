"""A predictor whose negative predictions are taken as zero."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from soilcli.expression.graph import Expression, apply
from soilcli.models.predictor import Columns, Predictor, load, save
from soilcli.models.wrapper import Wrapper


@dataclass(frozen=True)
class NotNegative(Wrapper):
    """Its `equation` is that of the inner predictor: see `floored` and `floor_notes`."""

    kind = "not_negative"

    def predict(self, columns: Columns) -> np.ndarray:
        return not_negative(self.inner.predict(columns))

    def predict_with_spread(self, columns: Columns) -> tuple[np.ndarray, np.ndarray | None]:
        predicted, spread = self.inner.predict_with_spread(columns)
        return not_negative(predicted), spread

    def with_rows(self, columns: Columns, measured: np.ndarray) -> Predictor | None:
        inner = self.inner.with_rows(columns, measured)
        return inner and NotNegative(inner)

    def to_data(self) -> Any:
        return save(self.inner)

    @classmethod
    def from_data(cls, data: Any) -> Self:
        return cls(load(data))

    def to_python(self, name: str) -> list[str] | None:
        blocks = self.inner.to_python(f"{name}_signed")
        lines = [f"y = {name}_signed(rows)", "return np.where((y < 0) & np.isfinite(y), 0.0, y)"]
        return blocks and ["\n    ".join([f"def {name}(rows):", *lines]), *blocks]

    def to_javascript(self) -> str | None:
        inner = self.inner.to_javascript()
        floor = "{ const y = f(row); return Number.isFinite(y) ? Math.max(y, 0) : y; }"
        return inner and f"((f) => (row) => {floor})({inner})"


def not_negative(predicted: np.ndarray) -> np.ndarray:
    """Minus infinity stays as it is: it marks a model that is undefined there."""
    return np.where((predicted < 0) & np.isfinite(predicted), 0.0, predicted)


def floored(equation: Expression, predictor: Predictor) -> Expression:
    """Return a predictor's equation as a program must compute it."""
    return apply("max", equation, 0.0) if isinstance(predictor, NotNegative) else equation


def floor_notes(predictor: Predictor) -> list[str]:
    """Return what must be said beside a predictor's printed equation."""
    return ["A value below 0 is taken as 0."] * isinstance(predictor, NotNegative)

"""A predictor of a scaled or logarithmic target, turned into one of the measured target."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from soilcli.expression.graph import Expression, apply, weighted_sum
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.predictor import Columns, Predictor, load, save
from soilcli.models.wrapper import Wrapper


@dataclass(frozen=True)
class TargetScale:
    """The measured target, or its logarithm if `logged`, is `low + span * the fitted target`."""

    low: float = 0.0
    span: float = 1.0
    logged: bool = False

    def of_expression(self, expression: Expression) -> Expression:
        unscaled = weighted_sum([self.span], [expression], self.low)
        return apply("exp", unscaled) if self.logged else unscaled

    def of_model(self, model: Expression | Predictor) -> Predictor:
        """Return the predictor of the measured target. An equation stays an equation."""
        if isinstance(model, Expression):
            return ExpressionPredictor(self.of_expression(model))
        if self == TargetScale():
            return model
        return Rescaled(model, self)


@dataclass(frozen=True)
class Rescaled(Wrapper):
    kind = "rescaled"
    scale: TargetScale

    @property
    def equation(self) -> Expression | None:
        return self.inner.equation and self.scale.of_expression(self.inner.equation)

    @property
    def tree(self) -> None:
        return None

    def predict(self, columns: Columns) -> np.ndarray:
        with np.errstate(all="ignore"):
            unscaled = self.scale.span * self.inner.predict(columns) + self.scale.low
            return np.exp(unscaled) if self.scale.logged else unscaled

    def to_data(self) -> Any:
        return {"inner": save(self.inner), "scale": asdict(self.scale)}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        return cls(load(data["inner"]), TargetScale(**data["scale"]))

    def spread(self, columns: Columns) -> np.ndarray | None:
        if (spread := self.inner.spread(columns)) is None:
            return None
        return spread * self.scale.span * (self.predict(columns) if self.scale.logged else 1.0)

    def with_rows(self, columns: Columns, measured: np.ndarray) -> Predictor | None:
        with np.errstate(all="ignore"):
            unscaled = np.log(measured) if self.scale.logged else measured
        if not np.isfinite(unscaled).all():
            return None
        inner = self.inner.with_rows(columns, (unscaled - self.scale.low) / self.scale.span)
        return inner and Rescaled(inner, self.scale)

    def spread_to_javascript(self) -> str | None:
        if (spread := self.inner.spread_to_javascript()) is None:
            return None
        factor = self.to_javascript() if self.scale.logged else "() => 1"
        return (
            f"((s, f) => (row) => s(row) * {float(self.scale.span)!r} * f(row))({spread}, {factor})"
        )

    def to_python(self, name: str) -> list[str] | None:
        blocks = self.inner.to_python(f"{name}_scaled")
        value = self._code(f"{name}_scaled(rows)", "np.exp")
        return blocks and [f"def {name}(rows):\n    return {value}", *blocks]

    def to_javascript(self) -> str | None:
        inner = self.inner.to_javascript()
        return inner and f"((f) => (row) => {self._code('f(row)', 'Math.exp')})({inner})"

    def _code(self, inner: str, exp: str) -> str:
        unscaled = f"{float(self.scale.span)!r} * {inner} + {float(self.scale.low)!r}"
        return f"{exp}({unscaled})" if self.scale.logged else unscaled

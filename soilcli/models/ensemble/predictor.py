"""A weighted sum of any predictors. It has the abilities that all of its members have."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from soilcli.expression.evaluate import Box
from soilcli.expression.graph import Expression, weighted_sum
from soilcli.expression.poles import Pole
from soilcli.models.predictor import Columns, Predictor, load, save


@dataclass(frozen=True)
class Ensemble(Predictor):
    kind = "ensemble"
    members: tuple[tuple[float, Predictor], ...]
    """Each member with its weight, which is above zero."""

    @classmethod
    def of(cls, weights: Iterable[float], members: Iterable[Predictor]) -> Self:
        pairs = zip(weights, members, strict=True)
        return cls(tuple((float(weight), member) for weight, member in pairs if weight > 0))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for _, member in self.members for name in member.columns))

    def predict(self, columns: Columns) -> np.ndarray:
        return self._sum(member.predict(columns) for _, member in self.members)

    def _sum(self, predictions: Iterable[np.ndarray]) -> np.ndarray:
        with np.errstate(all="ignore"):
            first, *others = (w * p for (w, _), p in zip(self.members, predictions, strict=True))
            return sum(others, first)

    def to_data(self) -> Any:
        return [[weight, save(member)] for weight, member in self.members]

    @classmethod
    def from_data(cls, data: Any) -> Self:
        return cls(tuple((weight, load(member)) for weight, member in data))

    @cached_property
    def equation(self) -> Expression | None:
        terms = [member.equation for _, member in self.members if member.equation]
        if len(terms) < len(self.members):
            return None
        return weighted_sum((weight for weight, _ in self.members), terms)

    @property
    def seconds_per_row(self) -> float:
        return sum(member.seconds_per_row for _, member in self.members)

    @property
    def uses_groups(self) -> bool:
        return any(member.uses_groups for _, member in self.members)

    @property
    def takes_gaps(self) -> bool:
        return all(member.takes_gaps for _, member in self.members)

    @property
    def stepped_columns(self) -> list[str]:
        return list(dict.fromkeys(n for _, member in self.members for n in member.stepped_columns))

    def poles(self, box: Box, levels: Mapping[str, str] | None = None) -> list[Pole]:
        found = {p.message: p for _, member in self.members for p in member.poles(box, levels)}
        return sorted(found.values(), key=lambda pole: not pole.certain)

    def spread(self, columns: Columns) -> np.ndarray | None:
        return self.predict_with_spread(columns)[1]

    def predict_with_spread(self, columns: Columns) -> tuple[np.ndarray, np.ndarray | None]:
        outputs = [member.predict_with_spread(columns) for _, member in self.members]
        predicted = self._sum(predicted for predicted, _ in outputs)
        if all(spread is None for _, spread in outputs):
            return predicted, None
        return predicted, blended_spread([weight for weight, _ in self.members], outputs)

    def with_rows(self, columns: Columns, measured: np.ndarray) -> Predictor | None:
        members = [(w, given) for w, m in self.members if (given := m.with_rows(columns, measured))]
        return Ensemble(tuple(members)) if len(members) == len(self.members) else None

    def spread_to_javascript(self) -> str | None:
        if not any(member.spread_to_javascript() for _, member in self.members):
            return None
        members = (
            f"[{weight!r}, {member.to_javascript()}, {member.spread_to_javascript() or 'null'}]"
            for weight, member in self.members
        )
        return f"({_BLENDED_SPREAD})([{', '.join(members)}])"

    def to_python(self, name: str) -> list[str] | None:
        terms, blocks = [], []
        for number, (weight, member) in enumerate(self.members, 1):
            if (source := member.to_python(f"{name}_{number}")) is None:
                return None
            terms.append(f"{weight!r} * {name}_{number}(rows)")
            blocks += source
        return [f"def {name}(rows):\n    return {' + '.join(terms)}", *blocks]

    def to_javascript(self) -> str | None:
        functions = [source for _, member in self.members if (source := member.to_javascript())]
        if len(functions) < len(self.members):
            return None
        terms = (f"{weight!r} * f[{i}](row)" for i, (weight, _) in enumerate(self.members))
        return f"((f) => (row) => {' + '.join(terms)})([{', '.join(functions)}])"


def blended_spread(
    weights: Iterable[float], members: Iterable[tuple[np.ndarray, np.ndarray | None]]
) -> np.ndarray:
    """Return the spread of a blend, from each member's predictions and spreads.

    Its square is the mean variance of the members that have a spread, plus the variance among
    the members' predictions, both by weight. It is NaN if no member has a spread.
    """
    kept = [
        (weight, *member) for weight, member in zip(weights, members, strict=True) if weight > 0
    ]
    shares, predictions = np.array([k[0] for k in kept]), np.array([k[1] for k in kept])
    spreads = np.array([np.full_like(p, np.nan) if s is None else s for _, p, s in kept])
    shares /= shares.sum()
    with np.errstate(all="ignore"):
        variance = shares @ np.nan_to_num(spreads**2) / (shares @ ~np.isnan(spreads))
        return np.sqrt(variance + shares @ (predictions - shares @ predictions) ** 2)


_BLENDED_SPREAD = """(members) => (row) => {
  const outputs = members.map(([weight, f, spread]) => [weight, f(row), spread && spread(row)]);
  const mean = (rows, g) =>
    rows.reduce((sum, m) => sum + m[0] * g(m), 0) / rows.reduce((sum, m) => sum + m[0], 0);
  const centre = mean(outputs, (m) => m[1]);
  const variance = mean(outputs.filter((m) => m[2] !== null), (m) => m[2] ** 2);
  return Math.sqrt(variance + mean(outputs, (m) => (m[1] - centre) ** 2));
}"""

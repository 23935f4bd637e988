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
        with np.errstate(all="ignore"):
            first, *others = (weight * member.predict(columns) for weight, member in self.members)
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

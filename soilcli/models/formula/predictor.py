"""A fitted formula: its equation, and its constants by name."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from soilcli.expression.evaluate import Box
from soilcli.expression.graph import Expression, constant, from_data, level, variable
from soilcli.expression.poles import Pole
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.predictor import GROUP, Columns, FittedConstant, Predictor


@dataclass(frozen=True)
class FormulaPredictor(Predictor):
    kind = "formula"
    formula: Expression
    """In the table's units, with its constants still as names."""
    fitted: tuple[FittedConstant, ...] = ()
    group_by: str | None = None
    """Where constants differ by group: the text input that holds the groups, or `GROUP`."""

    @property
    def columns(self) -> list[str]:
        return self._printed.columns

    def predict(self, columns: Columns) -> np.ndarray:
        return (self._by_group if GROUP in columns else self._printed).predict(columns)

    def to_data(self) -> Any:
        fitted = [asdict(c) for c in self.fitted]
        return {"formula": self.formula.to_data(), "fitted": fitted, "group_by": self.group_by}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        fitted = tuple(FittedConstant(**c) for c in data["fitted"])
        return cls(from_data(data["formula"]), fitted, data["group_by"])

    @property
    def constants(self) -> list[FittedConstant]:
        return list(self.fitted)

    @property
    def seconds_per_row(self) -> float:
        return self._printed.seconds_per_row

    @property
    def uses_groups(self) -> bool:
        return self.group_by == GROUP

    @property
    def open_columns(self) -> list[str]:
        return [self.group_by] if self.group_by else []

    @property
    def equation(self) -> Expression:
        return self._printed.expression

    @property
    def stepped_columns(self) -> list[str]:
        return self._printed.stepped_columns

    def poles(self, box: Box, levels: Mapping[str, str] | None = None) -> list[Pole]:
        """Take one group at a time: bounds over all groups at once would mix their constants."""
        found = self._by_group.poles(box, levels)
        if not found or self.group_by is None or self.group_by in (levels or {}):
            return found
        found = []
        for group in dict.fromkeys(c.level for c in self.fitted):
            where = f"the group {group}" if group else "a new or pooled group"
            for pole in self._by_group.poles(box, {**(levels or {}), self.group_by: group or ""}):
                found.append(replace(pole, message=f"{pole.message} This is for {where}."))
        return sorted(found, key=lambda pole: not pole.certain)

    def to_python(self, name: str) -> list[str]:
        if not self.uses_groups:
            return self._printed.to_python(name)
        call = f"{name}_by_group({{{GROUP!r}: np.array(['']), **rows}})"
        return [
            f"def {name}(rows):\n    return {call}",
            *self._by_group.to_python(f"{name}_by_group"),
        ]

    def to_javascript(self) -> str:
        return self._by_group.to_javascript()

    @cached_property
    def _overall(self) -> dict[Expression, Expression]:
        return {variable(c.name): constant(c.value) for c in self.fitted if c.level is None}

    @cached_property
    def _by_group(self) -> ExpressionPredictor:
        """Each constant is its overall value, plus the difference from that of the row's group."""
        values = dict(self._overall)
        for c in self.fitted:
            if c.level is not None and self.group_by is not None:
                difference = c.value - self._overall[variable(c.name)].value
                values[variable(c.name)] += difference * level(self.group_by, c.level)
        return ExpressionPredictor(self.formula.substitute(values))

    @cached_property
    def _printed(self) -> ExpressionPredictor:
        """An equation reads only inputs, so for `GROUP` it is that of a new group."""
        if self.uses_groups:
            return ExpressionPredictor(self.formula.substitute(self._overall))
        return self._by_group

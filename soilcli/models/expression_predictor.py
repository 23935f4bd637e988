"""The predictor of every model that is an expression: an equation, a tree or a sum of trees."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from soilcli.expression.evaluate import Box, evaluate
from soilcli.expression.graph import Expression, constant, from_data
from soilcli.expression.javascript import to_javascript
from soilcli.expression.poles import Pole, find_poles
from soilcli.expression.python import to_python
from soilcli.expression.single_tree import SingleTree, single_tree
from soilcli.models.predictor import Columns, Predictor


@dataclass(frozen=True)
class ExpressionPredictor(Predictor):
    kind = "expression"
    expression: Expression

    @cached_property
    def columns(self) -> list[str]:
        return self.expression.columns

    def predict(self, columns: Columns) -> np.ndarray:
        return evaluate(self.expression, columns)

    def to_data(self) -> Any:
        return self.expression.to_data()

    @classmethod
    def from_data(cls, data: Any) -> Self:
        return cls(from_data(data))

    @cached_property
    def seconds_per_row(self) -> float:
        nodes = self.expression.nodes()
        return sum(node.value.seconds_per_row if node.op == "trees" else 3e-9 for node in nodes)

    @cached_property
    def takes_gaps(self) -> bool:
        """Only trees with a direction for gaps do. Such a model reads no input outside them."""
        sums = [node.value for node in self.expression.nodes() if node.op == "trees"]
        return bool(sums) and all(trees.gaps_left is not None for trees in sums)

    @cached_property
    def equation(self) -> Expression | None:
        return self.expression if self.expression.is_equation else None

    @property
    def tree(self) -> SingleTree | None:
        return single_tree(self.expression)

    @cached_property
    def stepped_columns(self) -> list[str]:
        deciding: list[Expression] = []
        for node in self.expression.nodes():
            deciding += {"trees": node.args, "if_le": node.args[:2]}.get(node.op, ())
        return list(dict.fromkeys(name for node in deciding for name in node.columns))

    def poles(self, box: Box, levels: Mapping[str, str] | None = None) -> list[Pole]:
        indicators = {
            node: constant(levels[node.value[0]] == node.value[1])
            for node in self.expression.nodes()
            if levels and node.op == "level" and node.value[0] in levels
        }
        fixed = self.expression.substitute(indicators) if indicators else self.expression
        return find_poles(fixed, box)

    def to_python(self, name: str) -> list[str]:
        return to_python(self.expression, name)

    def to_javascript(self) -> str:
        return to_javascript(self.expression)

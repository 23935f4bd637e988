"""A predictor that changes what goes into or comes out of another, and shares its abilities."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from soilcli.expression.evaluate import Box
from soilcli.expression.graph import Expression
from soilcli.expression.poles import Pole
from soilcli.expression.single_tree import SingleTree
from soilcli.models.predictor import Columns, FittedConstant, Predictor


@dataclass(frozen=True)
class Wrapper(Predictor):
    inner: Predictor

    @property
    def columns(self) -> list[str]:
        return self.inner.columns

    @property
    def seconds_per_row(self) -> float:
        return self.inner.seconds_per_row

    @property
    def uses_groups(self) -> bool:
        return self.inner.uses_groups

    @property
    def takes_gaps(self) -> bool:
        return self.inner.takes_gaps

    @property
    def equation(self) -> Expression | None:
        return self.inner.equation

    @property
    def constants(self) -> list[FittedConstant]:
        return self.inner.constants

    @property
    def open_columns(self) -> list[str]:
        return self.inner.open_columns

    @property
    def tree(self) -> SingleTree | None:
        return self.inner.tree

    @property
    def stepped_columns(self) -> list[str]:
        return self.inner.stepped_columns

    def poles(self, box: Box, levels: Mapping[str, str] | None = None) -> list[Pole]:
        return self.inner.poles(box, levels)

    def spread(self, columns: Columns) -> np.ndarray | None:
        return self.inner.spread(columns)

    def spread_to_javascript(self) -> str | None:
        return self.inner.spread_to_javascript()

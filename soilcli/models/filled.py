"""A predictor that cannot use gaps, made fit to stand in an ensemble with others that can."""

from dataclasses import dataclass
from json import dumps
from typing import Any, Self

import numpy as np

from soilcli.models.predictor import Columns, load, save
from soilcli.models.wrapper import Wrapper
from soilcli.tabular.gaps import is_missing


@dataclass(frozen=True)
class Filled(Wrapper):
    kind = "filled"
    fills: dict[str, float | str]
    """What stands in for a gap in each input."""

    @property
    def takes_gaps(self) -> bool:
        return True

    def predict(self, columns: Columns) -> np.ndarray:
        return self.inner.predict(self._filled(columns))

    def spread(self, columns: Columns) -> np.ndarray | None:
        return self.inner.spread(self._filled(columns))

    def to_data(self) -> Any:
        return {"inner": save(self.inner), "fills": self.fills}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        return cls(load(data["inner"]), data["fills"])

    def to_python(self, name: str) -> list[str] | None:
        blocks = self.inner.to_python(f"{name}_filled")
        lines = [
            f"def {name}(rows):",
            "rows = dict(rows)",
            f"for column, fill in {self.fills!r}.items():",
            '    gaps = rows[column] == "" if isinstance(fill, str) else np.isnan(rows[column])',
            "    rows[column] = np.where(gaps, fill, rows[column])",
            f"return {name}_filled(rows)",
        ]
        return blocks and ["\n    ".join(lines), *blocks]

    def to_javascript(self) -> str | None:
        inner = self.inner.to_javascript()
        fills = dumps(list(self.fills.items())).replace("<", "\\u003c")
        value = '([k, fill]) => [k, row[k] === "" || Number.isNaN(row[k]) ? fill : row[k]]'
        row = f"{{...row, ...Object.fromEntries({fills}.map({value}))}}"
        return inner and f"((f) => (row) => f({row}))({inner})"

    def _filled(self, columns: Columns) -> Columns:
        given = {name: np.asarray(columns[name]) for name in self.fills}
        filled = {n: np.where(is_missing(c), self.fills[n], c) for n, c in given.items()}
        return {**columns, **filled}

"""An equation as a paper prints it: in short symbols, with a legend of their names and units."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from soilcli.expression.graph import Expression
from soilcli.expression.operators import OPERATORS
from soilcli.expression.text import name_text, to_text
from soilcli.models.fitted import FittedModel
from soilcli.tabular.names import plain, split_brackets, unit_in

MAX_LETTERS = 8
"""A name of one word stays as it is up to this length."""


@dataclass(frozen=True)
class Symbol:
    symbol: str
    name: str
    """The column that it stands for."""
    unit: str | None

    @property
    def meaning(self) -> str:
        """The name, and the unit unless the name shows it."""
        shown = not self.unit or unit_in(self.name) == self.unit
        return plain(self.name) if shown else f"{plain(self.name)} ({self.unit})"


@dataclass(frozen=True)
class PaperEquation:
    target: str
    """The target's symbol."""
    equation: Expression
    """The model's equation, with symbols in place of the columns."""
    legend: list[Symbol]
    """The target and the inputs that it uses, except those that a legend would say nothing of."""

    @property
    def text(self) -> str:
        *terms, result = to_text(self.equation).split("\n")
        return "\n".join([*terms, f"{self.target} = {result}"])


def paper_equation(model: FittedModel) -> PaperEquation:
    """Return a model's equation for print. All models of one table get the same symbols."""
    equation = model.predictor.equation
    assert equation
    units = {column.name: column.unit for column in model.inputs} | {model.target: model.unit}
    symbols = short_symbols(list(units))
    shown = [model.target, *(name for name in units if name in equation.columns)]
    legend = [Symbol(symbols[name], name, units[name]) for name in shown]
    legend = [entry for entry in legend if entry.meaning != entry.symbol]
    return PaperEquation(symbols[model.target], equation.renamed(symbols), legend)


def short_symbols(names: Sequence[str]) -> dict[str, str]:
    """Return a different plain word for each name. A name that is one already keeps itself."""
    symbols = {name: name for name in names if len(name) <= MAX_LETTERS and name_text(name) == name}
    taken = {*symbols, *OPERATORS, "ln"}
    for name in names:
        if name not in symbols:
            free = (s for s in _candidates(name) if s not in taken and name_text(s) == s)
            symbols[name] = next(free)
            taken.add(symbols[name])
    return symbols


def _candidates(name: str) -> Iterator[str]:
    """Yield `Age` for `Age (days)`, `sp` for `s'p`, and `FA`, `FlAs` and `FA2` for `Fly ash`."""
    bare = plain(name)
    while (parts := split_brackets(bare))[1] is not None:
        bare = parts[0]
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", bare))
    if unit_in(bare) and len(words) > 1 and "%" not in bare:  # As in cement_pct.
        words.pop()
    words = sorted(words or ["x"], key=lambda word: word[0].isdigit())
    if len(whole := "".join(words)) <= (MAX_LETTERS if len(words) == 1 else 5):
        yield whole
    first = "".join(w if w.isdigit() else w[0].upper() for w in words[:4])
    yield first if len(words) > 1 else whole[:4]
    yield "".join(word[:2].capitalize() for word in words[:3])
    stem = first if name_text(first) == first else "x"
    yield from (f"{stem}{number}" for number in count(2))

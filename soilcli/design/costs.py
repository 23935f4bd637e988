"""What a design keeps low: one input, or a cost in the equation language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from soilcli.errors import FormulaError, InputError, suggest
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression, column_uses, variable
from soilcli.expression.parse import parse
from soilcli.expression.text import to_text
from soilcli.models.formula.settings import with_input_names
from soilcli.models.inputs import Input
from soilcli.models.predictor import Columns
from soilcli.tabular.names import find_name

_SIGNS = re.compile(r"[-+*^=]")
_NAMED = re.compile(r"\s*(?:`((?:[^`]|``)+)`|(\w+))\s*=(?!=)")


@dataclass(frozen=True)
class Cost:
    name: str
    text: str
    """As the user wrote it."""
    formula: Expression
    dose: Input | None = None
    """The input, if the cost is one input and nothing else."""

    @property
    def formula_text(self) -> str:
        return to_text(self.formula)

    def of(self, mixes: Columns) -> np.ndarray:
        values = evaluate(self.formula, mixes)
        return np.where(np.isfinite(values), values, np.nan)


def read_costs(texts: list[str], inputs: Mapping[str, Input]) -> list[Cost]:
    names = ["cost"] if len(texts) == 1 else [f"cost {n}" for n in range(1, len(texts) + 1)]
    costs = [_cost(text, name, inputs) for text, name in zip(texts, names, strict=True)]
    if len({cost.name for cost in costs}) < len(costs):
        raise InputError(f"--minimise gives {costs[0].name!r} twice. Keep one, or rename one.")
    return costs


def _cost(text: str, default_name: str, inputs: Mapping[str, Input]) -> Cost:
    try:
        # Names are matched loosely, and `lime - ash` must not be taken for the input `lime_ash`.
        dose = text if text in inputs else not _SIGNS.search(text) and find_name(text, inputs)
        formula = variable(dose) if dose else with_input_names(parse(text, inputs), inputs)
    except FormulaError as error:
        hint = suggest(text, inputs)
        raise FormulaError(f"--minimise: {error} {hint * hint.endswith('?')}".strip()) from None
    if not formula.columns:
        raise InputError(f"--minimise {text}: a cost must hold at least one input.")
    for name in formula.columns:
        if name not in inputs:
            raise InputError(f"--minimise: there is no input {name!r}. {suggest(name, inputs)}")
    _check_kinds(text, formula, inputs)
    if formula is variable(formula.columns[0]):
        return Cost(formula.columns[0], text, formula, inputs[formula.columns[0]])
    named = _NAMED.match(text.strip().replace(";", "\n").splitlines()[-1])
    name = (named[2] or named[1].replace("``", "`")) if named else default_name
    return Cost(name, text, formula)


def _check_kinds(text: str, formula: Expression, inputs: Mapping[str, Input]) -> None:
    """Refuse a text input used as a number, and a level that the input does not have."""
    for name, label in column_uses(formula):
        levels = inputs[name].levels
        if label is None and levels is not None:
            raise InputError(
                f"--minimise {text}: {name!r} is text, so it cannot be minimised. Name a dose, "
                f'or price a level as in 90*dose*({name} == "{levels[0]}").'
            )
        if label is not None and label not in (levels or []):
            hint = suggest(label, levels or [])
            raise InputError(f"--minimise {text}: no row has the {name} {label!r}. {hint}")

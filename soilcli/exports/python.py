"""model.py: any model as a Python module that needs only numpy."""

import inspect
import json
from functools import cache

from soilcli.exports.program import Code, Program, description
from soilcli.expression.graph import Expression
from soilcli.expression.notation import Written
from soilcli.expression.trees import Trees, packed
from soilcli.expression.walking import sum_of_leaves, unpacked
from soilcli.folder.model import FittedModel, Input
from soilcli.tabular.gaps import as_level

_NUMBERS = """
def numbers(columns, name, fill=np.nan):
    values = np.atleast_1d(np.asarray(columns[name], dtype=float))
    return np.where(np.isnan(values), fill, values)
"""
_TEXTS = """
def texts(columns, name, levels, fill=""):
    values = np.atleast_1d(np.asarray(columns[name], dtype=object))
    values = [as_level(value, levels) or fill for value in values]
    unknown = set(values) - {"", *levels}
    if unknown:
        raise ValueError(f"{name!r} must be one of {levels}, not {unknown.pop()!r}.")
    return np.array(values, dtype=object)
"""


def to_python(model: FittedModel, program: Program) -> str:
    used = [column for column in model.inputs if program.reads(column.name)] or model.inputs[:1]
    notation = _Python()
    body = program.lines(notation, "        {} = {}", "        y = {}")
    missing = " | ".join(
        ('({} == "")' if column.levels else "np.isnan({})").format(program.names[column.name])
        for column in used
    )
    predict = [
        "def predict(columns):",
        '    """Take a mapping from column name to array, and return an array."""',
        *(f"    {program.names[column.name]} = {_reading(column)}" for column in used),
        '    with np.errstate(all="ignore"):',
        *body,
        f"    return np.where({missing}, np.nan, y)",
    ]
    head = ['"""A fitted model. It needs only numpy."""', ""]
    head += [f"# {line}".rstrip() for line in description(model, program)]
    if notation.sums:
        head += ["", "from base64 import b64decode", "from collections.abc import Sequence"]
    parts = [
        "\n".join([*head, "", "import numpy as np"]),
        "\n".join(predict),
        _NUMBERS if not all(column.levels for column in used) else "",
        *([_TEXTS, inspect.getsource(as_level)] if any(column.levels for column in used) else []),
        _tree_code() if notation.sums else "",
        *(_tree_data(name, trees) for trees, name in notation.sums.items()),
    ]
    return "\n\n\n".join(part.strip() for part in parts if part) + "\n"


class _Python(Code):
    language, infinity, nan = "python", "np.inf", "np.nan"

    def __init__(self) -> None:
        self.sums: dict[Trees, str] = {}

    def power(self, base: str, exponent: Written) -> str:
        return f"np.square({base})"  # Other powers have a spelling.

    def call(self, name: str, args: list[str]) -> str:
        return super().call(f"np.{name}", args)

    def level(self, column: str, text: str) -> str:
        return f"({column} == {text!r}).astype(float)"

    def trees(self, node: Expression, features: list[str]) -> str:
        name = self.sums.setdefault(node.value, f"TREES_{len(self.sums) + 1}")
        return f"sum_of_leaves([{', '.join(features)}], **{name})"


def _reading(column: Input) -> str:
    fill = "" if column.fill is None else f", fill={json.dumps(column.fill, ensure_ascii=False)}"
    if column.levels:
        return f"texts(columns, {column.name!r}, {[*map(str, column.levels)]}{fill})"
    return f"numbers(columns, {column.name!r}{fill})"


@cache
def _tree_code() -> str:
    return "\n\n".join(inspect.getsource(function) for function in (sum_of_leaves, unpacked))


def _tree_data(name: str, trees: Trees) -> str:
    line = '    "{}": unpacked("{}", "{}"),\n'
    arrays = "".join(line.format(key, *packed(array)) for key, array in trees.routes.items())
    return f"{name} = {{\n{arrays}}}"

"""An expression as a Python function that needs only numpy."""

import inspect
from functools import cache

from soilcli.expression.graph import Expression
from soilcli.expression.notation import Written
from soilcli.expression.program import Code, Program
from soilcli.expression.trees import Trees, packed
from soilcli.expression.walking import sum_of_leaves, unpacked


def to_python(expression: Expression, name: str) -> list[str]:
    """Return the blocks of source that define `name(rows)`."""
    program, notation = Program.of(expression, expression.columns), _Python(name)
    lines = [
        f"def {name}(rows):",
        *(f"    {identifier} = rows[{column!r}]" for column, identifier in program.names.items()),
        *program.lines(notation, "    {} = {}", "    return {}"),
    ]
    data = [_tree_data(constant, trees) for trees, constant in notation.sums.items()]
    return ["\n".join(lines), *(_tree_code() if data else []), *data]


class _Python(Code):
    language, infinity, nan = "python", "np.inf", "np.nan"

    def __init__(self, function: str) -> None:
        self.function = function
        self.sums: dict[Trees, str] = {}

    def power(self, base: str, exponent: Written) -> str:
        return f"np.square({base})"  # Other powers have a spelling.

    def call(self, name: str, args: list[str]) -> str:
        return super().call(f"np.{name}", args)

    def level(self, column: str, text: str) -> str:
        return f"({column} == {text!r}).astype(float)"

    def trees(self, node: Expression, features: list[str]) -> str:
        name = self.sums.setdefault(node.value, f"{self.function}_trees_{len(self.sums) + 1}")
        return f"sum_of_leaves([{', '.join(features)}], **{name})"


@cache
def _tree_code() -> list[str]:
    imports = ["from base64 import b64decode", "from collections.abc import Sequence"]
    return [*imports, inspect.getsource(sum_of_leaves), inspect.getsource(unpacked)]


def _tree_data(name: str, trees: Trees) -> str:
    line = '    "{}": unpacked("{}", "{}"),\n'
    arrays = "".join(line.format(key, *packed(array)) for key, array in trees.routes.items())
    return f"{name} = {{\n{arrays}}}"

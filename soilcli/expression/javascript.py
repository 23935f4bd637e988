"""An expression as a JavaScript function, for the report's calculator."""

import json
from typing import Any

import numpy as np

from soilcli.expression.graph import Expression
from soilcli.expression.program import Code, Program

_SUM_OF_LEAVES = """((x, roots, feature, number, left, right, gapsLeft) => {
  let sum = 0;
  for (let i of roots) {
    while (feature[i] >= 0) {
      const value = x[feature[i]] ?? NaN;
      i += (Number.isNaN(value) ? gapsLeft[i] === "1" : value <= number[i]) ? left[i] : right[i];
    }
    sum += number[i];
  }
  return sum;
})"""


def to_javascript(expression: Expression) -> str:
    """Return `(columns) => number`, where `columns` is an object that holds one row by name.

    The text is ASCII and can stand inside a script element.
    """
    program = Program.of(expression, expression.columns)
    inputs = [f"const {name} = columns[{literal(c)}];" for c, name in program.names.items()]
    body = program.lines(_JavaScript(), "const {} = {};", "return {};")
    return "\n".join(["(columns) => {", *inputs, *body, "}"])


class _JavaScript(Code):
    language, infinity, nan = "javascript", "Infinity", "NaN"

    def call(self, name: str, args: list[str]) -> str:
        return super().call(f"Math.{name}", args)

    def level(self, column: str, text: str) -> str:
        return f"({column} === {literal(text)} ? 1 : 0)"

    def trees(self, node: Expression, features: list[str]) -> str:
        trees = node.value
        leaf, here = trees.feature < 0, np.arange(len(trees.feature))
        # A node needs a threshold or a value, and the distance to a child has few digits.
        number = np.where(leaf, trees.value, trees.threshold)
        jumps = (np.where(leaf, 0, child - here) for child in (trees.left, trees.right))
        arrays = [literal(a.tolist()) for a in (trees.roots, trees.feature, number, *jumps)]
        gaps_left = [] if trees.gaps_left is None else trees.gaps_left.tolist()
        arrays.append(literal("".join(map(str, gaps_left))))
        return f"{_SUM_OF_LEAVES}([{', '.join(features)}], {', '.join(arrays)})"


def literal(value: Any) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")

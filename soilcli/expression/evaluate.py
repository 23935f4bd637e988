"""The evaluator: an expression's value on rows, and its range over a box."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from soilcli.expression.graph import Expression
from soilcli.expression.interval_rules import UNDEFINED, Range
from soilcli.expression.operators import OPERATORS

Box = Mapping[str, Range]
"""The lowest and highest value of each numeric column."""

_CHUNK_VALUES = 4_000_000  # Rows are taken in chunks, so that all nodes together hold this many.


def evaluate(expression: Expression, columns: Any) -> np.ndarray:
    """Return one float64 per row of `columns`, a DataFrame or a mapping of equally long arrays.

    Where an operator is undefined the value is NaN or infinite, without a warning.
    """
    n_rows = len(columns[next(iter(columns))])
    data = {name: np.asarray(columns[name]) for name in expression.columns}
    nodes = expression.nodes()
    step = max(1024, min(65_536, _CHUNK_VALUES // len(nodes)))
    last_reader = {arg: node for node in nodes for arg in node.args}
    result = np.empty(n_rows)
    with np.errstate(all="ignore"):
        for start in range(0, n_rows, step):
            chunk = {name: column[start : start + step] for name, column in data.items()}
            values: dict[Expression, Any] = {}
            for node in nodes:
                values[node] = _value(node, [values[arg] for arg in node.args], chunk)
                for arg in node.args:
                    if last_reader[arg] is node:  # Memory that is used again is still in the cache.
                        values.pop(arg, None)
            result[start : start + step] = values[expression]
    return result


def _value(node: Expression, args: list[Any], columns: Mapping[str, np.ndarray]) -> Any:
    match node.op:
        case "constant":
            return np.float64(node.value)
        case "variable":
            return np.ascontiguousarray(columns[node.value], dtype=np.float64)
        case "level":
            return (columns[node.value[0]] == node.value[1]).astype(np.float64)
        case "trees":
            return node.value.predict(args)
    return OPERATORS[node.op].compute(*args)


def interval(expression: Expression, box: Box) -> Range:
    """Return bounds on the expression over the box, or NaNs if it is not proven finite there.

    The bounds are safe but not tight where a column occurs more than once.
    """

    def visit(node: Expression, args: list[Range]) -> Range:
        match node.op:
            case "constant":
                return np.float64(node.value), np.float64(node.value)
            case "variable":
                return np.float64(box[node.value][0]), np.float64(box[node.value][1])
            case "level":
                return 0.0, 1.0
            case "trees":
                return node.value.range()
        ends = [end for arg in args for end in arg]
        if not all(map(math.isfinite, ends)):
            return UNDEFINED
        if node.op == "mul" and node.args[0] is node.args[1]:
            return OPERATORS["square"].interval(*args[0])
        return OPERATORS[node.op].interval(*ends)

    with np.errstate(all="ignore"):
        low, high = expression.fold(visit)
    return (float(low), float(high)) if math.isfinite(low) and math.isfinite(high) else UNDEFINED

"""Seeded random expressions over every operator, and rows to evaluate them on."""

import numpy as np

from soilcli.expression.graph import apply, constant, level, variable
from soilcli.expression.operators import OPERATORS

NAMES = [
    *["E", "e", "lambda", "pi", "t1", "np", "w/c", "γd (kN/m³)", "=1+1", "</script>", "a_b%"],
    *["../x", 'it\'s "so" `x`', "two\nlines", "*/ ??/ \\", "{0} $a #1 ^~&", "含水率", "28"],
]
TEXT = "soil <type>"
LEVELS = ["CL", "cl", "=A1", 'it\'s "µ"\\ ??/', "1", "a\nb", "</script>", "C*"]


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        kind = rng.random()
        if kind < 0.3:
            return constant(rng.choice([0, 1, 2, -1, -2.5, 1e-9, rng.normal(), rng.normal()]))
        if kind < 0.4:
            return level(TEXT, rng.choice(LEVELS))
        return variable(rng.choice(NAMES))
    # Half are the operators whose brackets can go wrong.
    infix = ["add", "sub", "mul", "div", "neg", "square", "pow"]
    name = str(rng.choice(infix if rng.random() < 0.5 else list(OPERATORS)))
    return apply(name, *(random_expression(rng, depth - 1) for _ in range(OPERATORS[name].arity)))


def random_rows(rng, n):
    """Rows of both signs, some on zero or on the edge of a protected operator's guard."""
    special = [0.0, 0.001, -0.0005, 2.0]
    rows = {
        name: np.where(rng.random(n) < 0.15, rng.choice(special, n), rng.normal(1, 1, n).round(4))
        for name in NAMES
    }
    return rows | {TEXT: np.resize(np.array(LEVELS, dtype=object), n)}


def doubling(times):
    """An expression whose text would double in length with each step, were no term named."""
    term = variable("t1")
    for _ in range(times):
        term = apply("sin", term) * 0.5 + term * 0.25 + 0.3
    return term

"""An expression as spreadsheet formulas."""

import math
import re
from collections.abc import Sequence
from typing import ClassVar

from soilcli.expression.graph import Expression, variable
from soilcli.expression.notation import ATOM, Written, number_text, with_subtractions
from soilcli.expression.program import Code, Program


class ExcelNotation(Code):
    """Powers are written with POWER, because Excel reads -a^2 as (-a)^2."""

    language, infinity, nan = "excel", "NA()", "NA()"
    signs: ClassVar = {op: sign.strip() for op, sign in Code.signs.items()}

    def __init__(self, cells: dict[str, str], levels: dict[tuple[str, str], str]) -> None:
        self.cells, self.levels = cells, levels
        self.exact_sums: set[Expression] = set()
        self.steps: list[tuple[str, str]] = []

    def add_program(self, program: Program) -> str:
        """Add each step of a program, and return what `add_step` gives for its result."""
        terms = [*program.steps, ("result", program.result)]
        self.exact_sums = _compared_sums(terms)
        for name, term in terms:
            self.cells[name] = self.add_step(name, self.line(term))
        return self.cells["result"]

    def add_step(self, name: str, formula: str) -> str:
        """Add a row for the sheet Steps, and return the cell of its formula."""
        self.steps.append((name, f"={formula}"))
        return f"B{len(self.steps)}"

    def write(self, node: Expression, args: list[Written]) -> Written:
        if node.op == "pow":
            return self._real_power(node, args), ATOM
        if node in self.exact_sums:
            # A spreadsheet rounds 0.3 - 0.1 - 0.2 to 0, which can put it on the other side of a
            # guard. FV(0,1,x,y), the future value without interest, is -(x + y) with no rounding.
            first, second = (self.operand(arg, ATOM) for arg in args)
            return f"FV(0,1,{'-' * (node.op == 'add')}{second},-{first})", ATOM
        return super().write(node, args)

    def _real_power(self, node: Expression, args: list[Written]) -> str:
        """Write a power as NumPy defines it. POWER refuses 0^0, and takes odd roots of -8."""
        exponent = node.args[1]
        if exponent.op == "constant" and exponent.value.is_integer():
            return super().write(node, args)[0] if exponent.value else "1"
        a, b = self._short("base", args[0][0]), self._short("exponent", args[1][0])
        power = super().write(node, [(a, ATOM), (b, ATOM)])[0]
        if exponent.op == "constant":
            return f"IF({a}<0,NA(),{power})"
        return f"IF({b}=0,1,IF(AND({a}<0,{b}<>INT({b})),NA(),{power}))"

    def _short(self, name: str, formula: str) -> str:
        """Give a formula its own cell unless it is a cell or a number, so it can be repeated."""
        is_short = re.fullmatch(r"(Model!)?B\d+|[-+()\d.E]+", formula)
        return formula if is_short else self.add_step(name, formula)

    def number(self, value: float) -> Written:
        """Excel reads 15 digits of a number, so any further ones are added to it."""
        if not math.isfinite(value):
            return super().number(value)
        short = float(f"{value:.15g}")
        rest = f"{value - short:+.3g}"
        return (number_text(short) if short == value else f"({short!r}{rest})").upper(), ATOM

    def variable(self, name: str) -> str:
        return self.cells[name]

    def call(self, name: str, args: list[str]) -> str:
        return f"{name.upper()}({','.join(args)})"

    def level(self, column: str, text: str) -> str:
        return f"IF(EXACT({self.cells[column]},{self.levels[column, text]}),1,0)"  # = ignores case.


def _compared_sums(terms: Sequence[tuple[str, Expression]]) -> set[Expression]:
    """Return the sums and differences on which a comparison, such as a guard, depends."""
    compared: set[Expression] = set()
    for name, term in reversed(terms):
        printed = with_subtractions(term)
        sides = [side for node in printed.nodes() if node.op == "if_le" for side in node.args[:2]]
        for side in [printed] if variable(name) in compared else sides:
            compared.update(side.nodes())
    return {node for node in compared if node.op in ("add", "sub")}

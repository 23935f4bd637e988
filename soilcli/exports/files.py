"""The files that stand beside model.json in a model's folder."""

from pathlib import Path

from soilcli.exports.c import to_c
from soilcli.exports.latex import to_latex
from soilcli.exports.matlab import to_matlab
from soilcli.exports.python import to_python
from soilcli.exports.rules import to_rules
from soilcli.expression.graph import Expression
from soilcli.expression.operators import OPERATORS
from soilcli.expression.program import Program
from soilcli.expression.text import to_text
from soilcli.expression.typeset import protected_operators
from soilcli.models.fitted import FittedModel
from soilcli.models.not_negative import floor_notes, floored

MAX_LEAVES = 5000
"""A larger tree is written only as rules.txt and model.py."""


def write_exports(model: FittedModel, folder: Path) -> None:
    """Write the model in every form that it has."""
    from soilcli.exports.excel import write_workbook  # openpyxl is slow to import.

    folder.mkdir(parents=True, exist_ok=True)
    tree, equation = model.predictor.tree, model.predictor.equation
    texts = {}
    if source := to_python(model):
        texts["model.py"] = source
    if tree:
        texts["rules.txt"] = to_rules(tree, model.target)
    elif equation:
        texts["equation.txt"] = _equation_text(equation, floor_notes(model.predictor))
    if tree and tree.n_leaves > MAX_LEAVES:
        texts["README.txt"] = (
            f"This tree has {tree.n_leaves:,} leaves. Excel, LaTeX, MATLAB and C are written for "
            f"trees of up to {MAX_LEAVES:,}.\nUse model.py, or set max_leaf_nodes and run again.\n"
        )
    elif (
        expression := tree.as_equation()
        if tree
        else equation and floored(equation, model.predictor)
    ):
        program = Program.of(expression, [column.name for column in model.inputs])
        texts["model.c"] = to_c(model, program)
        texts["model.m"] = to_matlab(model, program)
        texts["model.tex"] = to_latex(model)
        write_workbook(model, program, folder / "model.xlsx")
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def _equation_text(expression: Expression, remarks: list[str]) -> str:
    notes = [
        f"# {op}({', '.join('abcd'[: OPERATORS[op].arity])}) = {OPERATORS[op].definition}"
        for op in protected_operators(expression)
    ]
    if notes or expression.uses("if_le"):
        notes.append("# if_le(a, b, c, d) is c where a <= b, and d elsewhere")
    return "\n".join([to_text(expression), *notes, *(f"# {text}" for text in remarks), ""])

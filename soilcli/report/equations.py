"""Each model's equation: typeset, in the forms that can be copied, and with its notes."""

from collections.abc import Iterable, Iterator

from soilcli.exports.digits import digits_needed
from soilcli.exports.excel_formula import input_cells, to_formula
from soilcli.exports.latex import to_latex
from soilcli.exports.mathml import to_mathml
from soilcli.exports.symbols import Symbol, paper_equation
from soilcli.expression.text import size
from soilcli.models.fitted import FittedModel
from soilcli.models.not_negative import floor_notes, floored
from soilcli.phrases import listed
from soilcli.render.items import CopyForm, ShownEquation
from soilcli.render.words import STAND_IN
from soilcli.report.view import TargetView
from soilcli.tabular.names import without_unit

_MAX_TYPESET = 300


def shown_equations(results: TargetView) -> list[ShownEquation]:
    return [_shown(results, model) for model in results.ranked_equations]


def legend_notes(legend: Iterable[Symbol]) -> list[str]:
    """Say what each short symbol stands for, and give the units of the names that stay."""
    meanings, by_unit = [], dict[str, list[str]]()
    for entry in dict.fromkeys(legend):
        if entry.unit and without_unit(entry.meaning) == entry.symbol:
            by_unit.setdefault(entry.unit, []).append(entry.symbol)
        else:
            meanings.append(f"{entry.symbol} is {entry.meaning}")
    units = [f"{listed(names)} in {unit}" for unit, names in by_unit.items()]
    lists = {"Symbols": meanings, "Units": units}
    return [f"{title}: {'; '.join(items)}." for title, items in lists.items() if items]


def equation_notes(results: TargetView, model: str) -> list[str]:
    fitted = results.fitted(model)
    legend = legend_notes(paper_equation(fitted).legend)
    return [_needs(fitted), *legend, *floor_notes(fitted.predictor)]


def _needs(model: FittedModel) -> str:
    names = [column.name for column in model.inputs]
    needed = [name for name in names if name in model.predictor.columns]
    unused = listed((name for name in names if name not in needed), most=8)
    others = f" It does not use {unused}." if needed and unused else ""
    return f"It needs {listed(needed) or 'no input'}.{others}"


def _shown(results: TargetView, model: str) -> ShownEquation:
    fitted = results.fitted(model)
    equation = fitted.predictor.equation
    assert equation
    notes = [STAND_IN] * results.run.stand_in + equation_notes(results, model)
    caption = f"The equation of {model} for {results.label(results.target)}"
    if size(equation) > _MAX_TYPESET:
        return ShownEquation(results.target, model, caption, "", notes, [])
    paper, digits = paper_equation(fitted), digits_needed(fitted)
    if equation.rounded(digits) is not equation:
        notes.append("Constants are rounded here; equation.txt has every digit.")
    mathml = to_mathml(paper.equation, paper.target, digits)
    return ShownEquation(results.target, model, caption, mathml, notes, list(_forms(fitted)))


def _forms(model: FittedModel) -> Iterator[CopyForm]:
    equation, paper = model.predictor.equation, paper_equation(model)
    assert equation
    yield CopyForm("Text", paper.text, "It has every digit.")
    body = to_latex(model).partition("\\begin{document}\n")[2].rpartition("\\end{document}")[0]
    yield CopyForm("LaTeX", body, "It needs the package amsmath.")
    if formula := to_formula(floored(equation, model.predictor), model.inputs):
        cells = input_cells(model.inputs)
        read = [f"{name} in {cells[name]}" for name in cells if name in model.predictor.columns]
        note = f"Put {listed(read)}. " * bool(read) + "It is written for Excel in English."
        yield CopyForm("Excel formula", formula, note)

"""Each model's equation, with the notes that must stand beside it."""

from soilcli.exports.digits import digits_needed
from soilcli.exports.mathml import to_mathml
from soilcli.expression.text import size
from soilcli.models.not_negative import NotNegative
from soilcli.phrases import listed
from soilcli.render.items import ShownEquation
from soilcli.render.words import STAND_IN
from soilcli.report.view import TargetView

_MAX_TYPESET = 300


def shown_equations(results: TargetView) -> list[ShownEquation]:
    return [_shown(results, model) for model in results.table("equations")["model"]]


def equation_notes(results: TargetView, model: str) -> list[str]:
    predictor = results.fitted(model).predictor
    named = [results.target, *(name for name in results.about.inputs if name in predictor.columns)]
    units = [f"{n} in {results.about.units[n]}" for n in named if results.label(n) != n]
    floor = ["A value below 0 is taken as 0."] * isinstance(predictor, NotNegative)
    return [f"Units: {listed(units)}."] * bool(units) + floor


def _shown(results: TargetView, model: str) -> ShownEquation:
    fitted = results.fitted(model)
    equation = fitted.predictor.equation
    assert equation
    mathml = ""
    if size(equation) <= _MAX_TYPESET:
        mathml = to_mathml(equation, results.target, digits_needed(fitted))
    notes = [STAND_IN] * results.run.stand_in + equation_notes(results, model)
    caption = f"The equation of {model} for {results.label(results.target)}"
    return ShownEquation(results.target, model, caption, mathml, notes)

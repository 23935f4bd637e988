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


def _shown(results: TargetView, model: str) -> ShownEquation:
    fitted = results.fitted(model)
    equation = fitted.predictor.equation
    assert equation
    mathml = ""
    if size(equation) <= _MAX_TYPESET:
        mathml = to_mathml(equation, results.target, digits_needed(fitted))
    named = [results.target, *fitted.predictor.columns]
    units = [f"{name} in {unit}" for name in named if (unit := results.about.units.get(name))]
    notes = [STAND_IN] * results.run.stand_in + [f"Units: {listed(units)}."] * bool(units)
    if isinstance(fitted.predictor, NotNegative):
        notes.append("A value below 0 is taken as 0.")
    caption = f"The equation of {model} for {results.label(results.target)}"
    return ShownEquation(results.target, model, caption, mathml, notes)

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from soilcli.exports.symbols import paper_equation, short_symbols
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.fitted import FittedModel, Input
from tests.expression.samples import NAMES


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("LL", "LL"),
        ("Age (days)", "Age"),
        ("cement_pct", "cement"),
        ("s'p (kPa)", "sp"),
        ("γd [g.m-3]", "γd"),
        ("Blast Furnace Slag (component 2)(kg in a m^3 mixture)", "BFS"),
        ("Superplasticizer", "Supe"),
        ("28-day strength", "DS28"),
    ],
)
def test_a_symbol_is_short(name, symbol):
    assert short_symbols([name]) == {name: symbol}


def test_symbols_differ_and_need_no_backticks():
    names = [*NAMES, "Fly ash", "Fine aggregate", "FA", "Age (days)", "Age (years)", "%", "log (m)"]
    symbols = short_symbols(names)
    assert len(set(symbols.values())) == len(names) and symbols["FA"] == "FA"
    assert all(parse(symbol).columns == [symbol] for symbol in symbols.values())


def test_the_paper_equation_is_the_model_and_has_a_legend():
    equation = parse('2.5*`Cement (%)`*days^0.3 + 7*(`soil type` == "CL") + LL')
    inputs = [Input("Cement (%)", "%"), Input("days", "d"), Input("soil type"), Input("LL")]
    inputs.append(Input("unused (m)", "m"))
    predictor = ExpressionPredictor(equation)
    paper = paper_equation(FittedModel("UCS (kPa)", "best", "formula", predictor, inputs, "kPa"))
    assert paper.text == 'UCS = 2.5*Cement*days^0.3 + 7*(ST == "CL") + LL'
    legend = {entry.symbol: entry.meaning for entry in paper.legend}
    assert legend == {
        "UCS": "UCS (kPa)",
        "Cement": "Cement (%)",
        "days": "days (d)",
        "ST": "soil type",
    }
    rows = {"days": [7.0, 28.0], "LL": [40.0, 50.0]}
    dose, soil = [3.0, 5.0], np.array(["CL", "CH"])
    assert_array_equal(
        evaluate(parse(paper.text), rows | {"Cement": dose, "ST": soil}),
        evaluate(equation, rows | {"Cement (%)": dose, "soil type": soil}),
    )

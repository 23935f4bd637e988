from soilcli.exports.digits import digits_needed
from soilcli.expression.parse import parse
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.fitted import FittedModel, Input


def digits(text, low, high):
    return digits_needed(
        FittedModel(
            "y", "m", "formula", ExpressionPredictor(parse(text)), [Input("x", "", low, high)]
        )
    )


def test_constants_keep_more_digits_where_they_cancel():
    assert digits("1.23456789*x + 0.987654321", 0, 10) == 4
    assert digits("1.23456789123*x - 1234560.98765", 1e6, 1e6 + 1) >= 10

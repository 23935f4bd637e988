from itertools import product

import pandas as pd
import pytest

from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import variable
from soilcli.expression.parse import parse
from soilcli.models.domain import Domain
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.fitted import FittedModel, Input

_HARHA_EQUATIONS = {
    "CBR": "8 + 36.6*(X1 - (X1 - 0.32*X1)*X4*0.32 - X1^2*(X5 - X1)*(X1 - X3*X5)*X6*(X7 + X4))",
    "UCS": "125 + 107*(X1^(4/3) + 0.92*X1^2*(X2 - X6 + X3^3))",
    "Rvalue": "11.7 + 15.3*(X1 + (X4*X5 + X5 + 0.09)*0.09*X5)",
}


@pytest.fixture
def harha(data_dir):
    return pd.read_csv(data_dir / "harha" / "harha.csv")


@pytest.fixture
def harha_equations(harha_limits):
    """The HARHA paper's Equations 8 to 10, with the scaling of its Table 1."""
    scaled = {
        variable(f"X{i}"): (variable(name) - low) / (high - low)
        for i, (name, (low, high)) in enumerate(list(harha_limits.items())[:7], 1)
    }
    return {target: parse(text).substitute(scaled) for target, text in _HARHA_EQUATIONS.items()}


@pytest.fixture
def flyash_equations():
    """The fly-ash paper's Equations 1 and 2."""
    return (
        parse("7*F - 10*A + D - 5*(F-A)/(A + 2*D) + (A*D + 2*F*A/D)/(F-D) + F*A + F*A*D/8 + 258"),
        parse(
            "9*F - A + 2*A*(A + D + 1) - 4*(D + 1)/(F - 1)"
            " + A*(A + 4*(D + 1)/(F - 1) + A*(F - 1)) - F*A/D + 162"
        ),
    )


@pytest.fixture
def factorial():
    """The fly-ash study's design: 64 mixes, six times."""
    mixes = list(product((0, 10, 15, 20), (0, 1, 2, 4), (1, 7, 14, 28)))
    return pd.DataFrame(mixes * 6, columns=["F", "A", "D"], dtype=float)


@pytest.fixture
def modelled():
    """Return a function that gives an equation as a model, and the rows with its values as y."""

    def build(equation, inputs, interval=None):
        expression = parse(equation) if isinstance(equation, str) else equation
        columns = [
            Input(name, low=values.min(), high=values.max(), typical=values.mean())
            if values.dtype == float
            else Input(name, typical=values.mode()[0], levels=sorted(set(values)))
            for name, values in inputs.items()
        ]
        predictor, y = ExpressionPredictor(expression), evaluate(expression, inputs)
        domain = Domain.of(
            {name: inputs[name].to_numpy() for name in inputs}, y, inputs.index.values
        )
        model = FittedModel(
            "y", "mine", "formula", predictor, columns, None, interval, domain=domain
        )
        return model, inputs.assign(y=y)

    return build

"""A table of mixes whose shares total 100, a stored model of any table, and rows to try it on."""

from itertools import product

import numpy as np
import pandas as pd

from soilcli.expression.graph import variable
from soilcli.models.domain import Domain
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.interval import Factor, InputEffect, Interval
from soilcli.models.not_negative import NotNegative


def blended_mixes():
    """The soil CH was tested with at most 10 % of ash."""
    mixes = product((0.0, 5, 10, 20, 30), (0.0, 2, 4, 6, 8), (7.0, 14, 28), ("CL", "CH"))
    table = pd.DataFrame(mixes, columns=["ash", "cement", "days", "soil"])
    table.insert(0, "clay", 100 - table["ash"] - table["cement"])
    return table.query("soil == 'CL' or ash <= 10").reset_index(drop=True)


def columns_of(table):
    return {name: table[name].to_numpy() for name in table}


def model_of(table, interval=None):
    """Return a model that fills gaps, and predicts the first input."""
    inputs = [
        Input(name, None, values.min(), values.max(), values.mean(), values.median())
        if values.dtype == float
        else Input(name, typical=values.iloc[0], fill=values.iloc[0], levels=sorted(set(values)))
        for name, values in table.items()
    ]
    domain = Domain.of(columns_of(table), np.arange(len(table)), np.arange(len(table)) + 1)
    predictor = ExpressionPredictor(variable(inputs[0].name))
    return FittedModel("UCS", "mine", "formula", predictor, inputs, None, interval, domain=domain)


def probes(table, count=300, gaps=True):
    """Return rows like `blended_mixes`. Some are outside, break the total, or have a gap."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.uniform((0, 0, 7), (30, 8, 31), (count, 3)), columns=list(table)[1:4])
    excess = rng.choice([0, 0, 0, 0.3, -6], count)
    rows.insert(0, "clay", 100 - rows["ash"] - rows["cement"] + excess)
    rows = rows.mask(rng.random(rows.shape) < 0.08 * gaps)
    return rows.assign(soil=rng.choice(["CL", "CH"], count))


class WithSpread(NotNegative):
    """A predictor whose spread is a tenth of its prediction."""

    def spread(self, columns):
        return self.predict(columns) / 10

    def predict_with_spread(self, columns):
        return self.predict(columns), self.spread(columns)

    def spread_to_javascript(self):
        return f"(row) => ({self.to_javascript()})(row) / 10"


_FACTORS = [
    Factor("size", 0.7, 85.0, 17.0),
    Factor("distance", 0.5, 0.3, 0.2, 0.1),
    Factor("gaps", 0.8, 1.0, 1.0),
]
_EFFECTS = [InputEffect("ash", 4.0, [0.0, 10.0], [2.0, 0.5]), InputEffect("days", 1.5)]
INTERVALS = [
    Interval(0.9, 8.0, factors=_FACTORS, effects=_EFFECTS),
    Interval(0.9, 0.2, log=True, factors=_FACTORS),
    Interval(0.9, 90.0, False, 17.0, _FACTORS, [], _EFFECTS, Interval(0.9, 80.0), ["A"]),
]

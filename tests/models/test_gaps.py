import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.utils import get_tags

from soilcli import EnsembleRegressor, LinearRegressor
from soilcli.expression.graph import constant
from soilcli.models.base import Regressor
from soilcli.models.settings import Settings
from soilcli.models.training import Solution

X = pd.DataFrame(
    {
        "lime": [2, np.nan, 4, 6, 10, np.nan],
        "soil": ["clay", None, "clay", None, "clay", None],
        "untested": np.nan,
    }
)
Y = np.arange(6.0)


class Recorder(Settings, Regressor):
    _takes_gaps = True

    def _solve(self, settings, data, rng):
        self.data_ = data
        return Solution(constant(0))


def test_a_model_that_takes_gaps_is_given_them():
    model = Recorder(scale="minmax").fit(X, Y)
    expected = [[0, np.nan, 0.25, 0.5, 1, np.nan], [1, 0, 1, 0, 1, 0], [np.nan] * 6]
    assert_array_equal(model.data_.X.T, expected)
    assert list(model.data_.columns["soil"]) == ["clay", ""] * 3
    assert_array_equal(model.predict(X), np.zeros(6))


def test_infinity_is_no_gap():
    with pytest.raises(ValueError, match="infinity"):
        Recorder().fit(X.assign(lime=np.inf), Y)


@pytest.mark.parametrize("column", ["lime", "soil"])
def test_other_models_refuse_gaps(column):
    with pytest.raises(ValueError, match="NaN"):
        LinearRegressor().fit(X[[column]], Y)


def test_an_ensemble_takes_gaps_if_all_its_members_do():
    assert np.isfinite(EnsembleRegressor(members=[Recorder()]).fit(X, Y).predict(X)).all()
    assert not get_tags(EnsembleRegressor(members=[Recorder(), "linear"])).input_tags.allow_nan

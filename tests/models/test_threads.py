import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from soilcli import GPRRegressor
from soilcli.models import threads


def test_parts_predicted_in_threads_give_the_result_of_one_call(monkeypatch):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 9, (3500, 2)), columns=["cement", "days"])
    y = X["cement"] * np.log1p(X["days"]) + rng.normal(0, 0.1, len(X))
    predictor = GPRRegressor().fit(X[:50], y[:50]).predictor_
    columns = {name: X[name].to_numpy() for name in X}
    monkeypatch.setattr(threads, "_PART_SECONDS", 0)
    predicted, spread = threads.predict_in_threads(predictor, columns, with_spread=True)
    assert_allclose(predicted, predictor.predict(columns), rtol=1e-9)
    assert_allclose(spread, predictor.spread(columns), rtol=1e-7)
    assert threads.predict_in_threads(predictor, columns, with_spread=False)[1] is None

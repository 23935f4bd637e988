from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

from soilcli.analysis.sensitivity.importance import ModelAndRows
from soilcli.analysis.sensitivity.ranking import sensitivity
from soilcli.analysis.shapley import shapley
from soilcli.expression.parse import parse
from soilcli.models.expression_predictor import ExpressionPredictor
from soilcli.models.registry import MODEL_TYPES
from soilcli.models.wrapper import Wrapper

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:shap")

CURVED = "a*b*c + 3*sin(4*d) + e/a"


@dataclass(frozen=True)
class Counted(Wrapper):
    """A slow predictor that counts the rows that it is asked for."""

    calls: list = field(default_factory=list)
    seconds_per_row = 1e-5
    to_data = from_data = None

    def predict(self, columns):
        self.calls.append(len(predicted := self.inner.predict(columns)))
        return predicted


def equation(text):
    return ExpressionPredictor(parse(text))


def table(n_rows, names="abcde"):
    values = np.random.default_rng(0).uniform(1, 2, (n_rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


@pytest.fixture
def shap():
    import shap  # It takes seconds, so it is not imported while tests are collected.

    return shap


@pytest.mark.parametrize("kind", ["equation", "gbr", "gpr"])
def test_exact_values_equal_the_shap_librarys(kind, shap):
    rows = table(20).round(1).iloc[[*range(20), 0, 0, 3]].reset_index(drop=True)
    rows["soil"] = np.array(["clay", "silt", "peat"])[(rows["b"] * 10).astype(int) % 3]
    predictor = equation(f'{CURVED} + 2*a*(soil == "peat")')
    if kind != "equation":
        predictor = (
            MODEL_TYPES[kind].estimator_class().fit(rows, predictor.predict(rows)).predictor_
        )
    codes, levels = pd.factorize(rows["soil"].to_numpy(str))

    def predict(X):
        columns = dict(zip(rows, X.T, strict=True))
        return predictor.predict(columns | {"soil": levels[columns["soil"].astype(int)]})

    found, values = shapley(predictor, rows, 10, seed=0), rows.assign(soil=codes).to_numpy()
    # With these few inputs it visits every coalition, and needs no compiling as `Exact` does.
    explainer = shap.KernelExplainer(predict, values)
    assert found.exact
    assert_allclose(found.values, explainer.shap_values(values, l1_reg=0, silent=True), atol=1e-8)
    assert_allclose(found.base, explainer.expected_value)


def test_interactions_equal_the_shap_librarys(shap, factorial):
    """In a full factorial, the library's values for a tree are the interventional ones."""
    rows, predictor = factorial[:64], equation("F*A*D + F^2*A - D")
    tree = DecisionTreeRegressor(random_state=0).fit(rows, predictor.predict(rows))
    values = shap.TreeExplainer(tree).shap_interaction_values(rows)
    sizes = pd.DataFrame(np.abs(values).mean(axis=0), rows.columns, rows.columns)
    found = shapley(predictor, rows, 1, seed=0).interactions
    assert len(found) == 3
    assert found == pytest.approx({pair: sizes.at[pair] for pair in found})


def test_sampled_values_are_near_the_exact_ones_add_up_and_keep_to_their_work():
    rows, slow = table(200, "abcdefgh"), Counted(equation(f"{CURVED} + f*g - h"))
    exact, sampled = shapley(slow.inner, rows, 10, seed=0), shapley(slow, rows, 0.7, seed=0)
    assert (exact.exact, sampled.exact) == (True, False)
    assert sum(slow.calls) <= 1.05 * 0.7 / slow.seconds_per_row
    assert_allclose(sampled.values.abs().mean(), exact.values.abs().mean(), rtol=0.02)
    assert_allclose(sampled.values.sum(axis=1) + sampled.base, slow.predict(rows))
    # Interactions come from about 35 of the rows.
    assert sampled.interactions == pytest.approx(exact.interactions, rel=0.25, abs=1e-9)
    assert sampled.values.equals(shapley(slow, rows, 0.7, seed=0).values)


def test_very_many_inputs_take_bounded_work_and_a_sum_stays_exact():
    rows, slopes = table(300, [f"x{i}" for i in range(150)]), np.arange(1, 151)
    slow = Counted(equation(" + ".join(f"{i + 1}*x{i}" for i in range(150))))
    found = shapley(slow, rows, 0.1, seed=0)
    explained = rows.loc[found.values.index]
    assert len(explained) == 40 and sum(slow.calls) < 50_000
    assert_allclose(found.values, slopes * (explained - explained.mean()), atol=1e-8)


def test_a_designed_table_is_exact_at_the_cost_of_its_distinct_mixes(factorial):
    slow = Counted(equation("F*A*D"))
    assert shapley(slow, factorial, 0.01, seed=0).exact
    assert sum(slow.calls) == 4 * 64


@pytest.mark.parametrize("text", ["5", "2*a", "a*c"])
def test_unused_and_constant_inputs_get_zero(text):
    rows = table(9, "ab").assign(c=2.0)
    found = shapley(equation(text), rows, 1, seed=0)
    assert_allclose(found.values["a"], 2 * (text != "5") * (rows["a"] - rows["a"].mean()))
    assert not found.values[["b", "c"]].any(axis=None)


def test_nothing_is_ranked_if_a_mixed_row_lands_on_a_pole(modelled):
    inputs = table(100, "ac").assign(b=lambda rows: rows["a"] + 0.3)
    model, rows = modelled("c + 1/(b - a)", inputs)
    found = sensitivity("shap", ModelAndRows(model, rows, rows[:0], 0))
    assert all(np.isnan(each.value) and "pole" in each.note for each in found)


def test_the_default_explains_the_recommended_model_and_the_name_explains_all(fitted, lab):
    models = {"linear": {}, "cart": {"max_leaf_nodes": 2}}
    run = fitted(lab, models=models, split=None)
    assert set(run.shap["model"]) == {"linear"}
    inputs = lab.drop(columns="UCS")
    slopes = np.linalg.lstsq(inputs.assign(one=1.0), lab["UCS"])[0][:-1]
    # The stored equation has rounded constants.
    values = run.sensitivity.query("method == 'shap'")["value"]
    assert_allclose(values, (slopes * (inputs - inputs.mean())).abs().mean(), rtol=0.02)
    totals = run.shap.groupby("row")["value"].sum() + run.shap["base"][0]
    assert_allclose(totals, run.predict(lab)["predicted"])
    assert set(fitted(lab, models=models, sensitivity="shap").shap["model"]) == set(models)

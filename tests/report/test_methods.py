from importlib.metadata import version

from soilcli.report.methods import methods_paragraph
from soilcli.report.view import TargetView


def test_methods_state_the_runs_own_settings_and_versions(run):
    text = methods_paragraph(run, [TargetView(run, target) for target in run.record.targets])
    chosen = run.trials.query("target == 'UCS' and model == '_tree' and chosen").iloc[0]
    for words in (
        "on 70 rows, of which 56 were used for training and 14 for testing",
        "The split was made 2 times",
        "3-fold cross-validation",
        "90 % conformal",
        "n_estimators = 15",
        f"max_leaf_nodes = {chosen['max_leaf_nodes']:.0f}",
        "chosen among 4 trials by validation error",
        "The logarithm of k/<i> was fitted",
        "No cross-validation or prediction interval was used for pole",
        f"scikit-learn {version('scikit-learn')}",
    ):
        assert words in text


def test_a_sweep_over_runs_is_described(lab, fitted):
    run = fitted(lab, models={"gp": {"generations": 1, "population": 10, "grid": {"runs": [1, 2]}}})
    assert "runs chosen among 2 trials" in (run.path / "tables" / "methods.md").read_text("utf-8")


def test_methods_state_what_ran_where_the_config_asked_for_more(lab, fitted):
    table = lab.assign(site=["a", "b", "c"] * 20)
    table.loc[:4, "UCS"] = None
    data = {"missing": "fill", "correlation_filter": 0.95}
    run = fitted(table, data=data, split={"group": "site", "folds": 10, "compare": False})
    text = (run.path / "tables" / "methods.md").read_text("utf-8")
    for words in (
        "on 55 rows",
        "has 60 rows; 5 with",
        "Each of 3 folds",
        "2-fold cross-validation",
    ):
        assert words in text
    assert "filled" not in text and "filter" not in text


def test_no_interval_is_claimed_for_a_table_too_small_for_one(lab, fitted):
    text = (fitted(lab[:8], split={"test_size": 3}).path / "tables" / "methods.md").read_text(
        "utf-8"
    )
    assert "no prediction interval" in text and "conformal" not in text


def test_a_default_run_names_its_gaps_its_choice_and_each_setting_as_given(lab, fitted):
    lab.loc[:5, "water"] = None
    run = fitted(lab, split=None, models={"cart": {"max_features": 1.0}})
    text = methods_paragraph(run, [TargetView(run, "UCS")])
    for words in (
        "Rows that lack water were kept",
        "max_features = 1.0",
        f"cart was chosen, and the RMSE on the cross-validated rows was {run.verdicts.rmse[0]:.4g}",
    ):
        assert words in text

from importlib.metadata import version

from soilcli.report.methods import methods_paragraph
from soilcli.report.results import Results


def test_methods_state_the_runs_own_settings_and_versions(run):
    text = methods_paragraph(run, [Results(run, target) for target in run.record.targets])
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

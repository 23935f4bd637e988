import numpy as np

from soilcli.cli.summary import print_run

MODELS = {"linear": {}, "cart": {"grid": {"max_depth": [1, 2]}}}


def printed(capsys, run, everything=False):
    print_run(run, everything)
    return capsys.readouterr().out


def test_a_target_has_its_verdict_one_table_and_its_equation(lab, fitted, capsys):
    run = fitted(lab, models=MODELS, split=None)
    text = printed(capsys, run)
    assert " ".join(run.verdicts[["reason", "next_step"]].iloc[0]) in text
    assert sum(line.startswith("───") for line in text.splitlines()) == 1
    assert "A value below 0 is taken as 0." in text
    assert "new mix" in text and "grouped" not in text
    assert "trials of cart" not in text
    assert "trials of cart" in printed(capsys, run, everything=True)


def test_a_model_that_is_no_better_than_the_mean_is_not_recommended(lab, fitted, capsys):
    noise = lab.assign(UCS=np.random.default_rng(0).normal(100, 10, len(lab)))
    run = fitted(noise, models=MODELS, split=None)
    text = printed(capsys, run)
    assert "Not usable" in text and "No model is recommended" in text
    for shown in (text, (run.path / "report.html").read_text(encoding="utf-8")):
        assert "Recommended" not in shown and "best equation" not in shown
        assert "(recommended)" not in shown


def test_an_exact_fit_has_an_error_of_zero_in_any_unit(lab, fitted, capsys):
    run = fitted(lab.assign(UCS=1e-9 * (3.3 * lab["cement"] + 0.7 * lab["water"])), split=None)
    assert 0 < run.verdicts["rmse"].item() < 1e-19
    (row,) = [line for line in printed(capsys, run).splitlines() if line.startswith("linear *")]
    assert row.split()[2:6] == ["0", "0", "1.000", "0"]


def test_a_small_error_of_a_small_target_is_kept(lab, fitted, capsys):
    run = fitted(lab.assign(UCS=1e-14 * lab["UCS"]), split=None)
    assert f"{run.verdicts['rmse'].item():.3e}" in printed(capsys, run)

"""The default run's figures of the inputs, on a table with awkward names, text and gaps."""

from xml.etree import ElementTree

import numpy as np

from soilcli.report.figures.catalogue import draw


def drawn(run):
    figures = [*draw("effects", run, ["UCS"], False), *draw("shap", run, ["UCS"], False)]
    return {figure.stem.removesuffix("-UCS"): figure for figure in figures}


def texts(figure):
    return [node.text for node in ElementTree.parse(figure.file("svg")).iterfind(".//{*}text")]


def test_each_figure_states_the_runs_own_numbers(fitted, lab):
    table = lab.assign(soil=["clay", "$silt^$", "_peat"] * 20)
    table["UCS"] += 60 * (table["soil"] == "clay")
    table.loc[:3, "water"] = np.nan
    run = fitted(table, split=None, models={"gpr": {}}, data={"missing": "keep"})
    figures = drawn(run)
    shap = [
        f"shap-{kind}" for kind in ("bar", "beeswarm", "dependence", "interactions", "waterfall")
    ]
    assert list(figures) == ["dose-curves", "effects", "contour", *shap]
    largest = run.sensitivity.query("method == 'shap'")["value"].max()
    assert f"{largest:.0f}" in texts(figures["shap-bar"])
    assert f"This mix: {run.predict(table)['predicted'].max():.0f}" in texts(
        figures["shap-waterfall"]
    )
    assert {"days = 7", "days = 28"} <= set(texts(figures["dose-curves"]))
    assert {"$silt^$", "_peat"} <= set(texts(figures["shap-dependence"]))
    assert "days" in next(text for text in texts(figures["shap-interactions"]) if "×" in text)


def test_a_gap_is_not_drawn_as_a_measurement(fitted, lab):
    lab.loc[[*lab["UCS"].nlargest(3).index, *range(5)], "water"] = np.nan
    run = fitted(lab, split=None)
    figures = drawn(run)
    highest = run.predict(lab.dropna())["predicted"].max()
    assert highest < run.predict(lab)["predicted"].max()
    assert f"This mix: {highest:.0f}" in texts(figures["shap-waterfall"])
    assert "Category or missing value" in texts(figures["shap-beeswarm"])
    assert "A panel leaves out the rows that lack its input." in texts(figures["shap-dependence"])


def test_one_input_gets_only_the_figures_that_it_can_fill(fitted, lab):
    table = lab[["cement"]].assign(UCS=lab["cement"] * 9 + lab["water"])
    figures = drawn(fitted(table, split=None))
    assert "shap-bar" in figures and not {"contour", "shap-interactions"} & set(figures)


def test_a_model_of_noise_gets_none(fitted, lab):
    noise = lab.assign(UCS=np.random.default_rng(0).normal(100, 5, len(lab)))
    assert drawn(fitted(noise, split=None)) == {}

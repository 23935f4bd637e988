from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from PIL import Image

from soilcli.render.words import STAND_IN
from soilcli.report.figures.fit import draw_fit
from soilcli.report.figures.inputs import poles_between
from soilcli.report.figures.marks import MAX_POINTS, scatter
from soilcli.report.figures.style import drawing
from soilcli.report.figures.taylor import position
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView

# Each label is measured by the browser, a little inside its line's box, which has room to spare.
CLASHES = """() => {
  const page = document.documentElement.getBoundingClientRect();
  const labels = [...document.querySelectorAll("text")].map((label) => {
    const { x, y, right, bottom } = label.getBoundingClientRect();
    return { text: label.textContent, x: x + 1, y: y + 1, right: right - 1, bottom: bottom - 1 };
  });
  const meet = (a, b) => a.x < b.right && b.x < a.right && a.y < b.bottom && b.y < a.bottom;
  const cut = (a) => a.x < page.x || a.y < page.y || a.right > page.right || a.bottom > page.bottom;
  return labels.flatMap((a, i) => [
    ...(cut(a) ? [[a.text]] : []),
    ...labels.slice(0, i).filter((b) => meet(a, b)).map((b) => [a.text, b.text]),
  ]);
}"""


def texts(path):
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


def test_each_figure_is_a_300_dpi_png_and_an_svg(run):
    kinds = ["predicted-measured", "residuals", "by-row", "taylor", "convergence", "importance"]
    kinds += ["effects", "dose-curves", "contour", "curves", "tree-_tree", "sweep-_tree"]
    stems = ["box-plots", "histograms", "dose", "correlations"]
    stems += [f"{kind}-{about.folder}" for kind in kinds for about in run.record.targets.values()]
    files = {f"{stem}.{ending}" for stem in stems for ending in ("png", "svg")}
    assert {path.name for path in run.path.glob("figures/*")} == files
    for stem in stems:
        with Image.open(run.path / "figures" / f"{stem}.png") as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
            assert 3.4 <= image.width / 300 <= 7.2


def test_axes_have_units_and_names_as_typed(run):
    labels = texts(run.path / "figures" / "curves-UCS.svg")
    assert {"UCS (kPa)", "=1+1 (%)", "a_b% $x^$", "../x", "_tree"} <= set(labels)


def test_no_label_touches_another_or_the_edge(run, browser):
    page, clashes = browser.new_page(), {}
    for path in run.path.glob("figures/*.svg"):
        page.goto(path.as_uri())
        clashes[path.name] = page.evaluate(CLASHES)
    page.close()
    assert clashes
    assert {name: found for name, found in clashes.items() if found} == {}


def test_a_tree_shows_each_leaf_of_its_rules(run):
    rules = (run.model_path("UCS", "_tree") / "rules.txt").read_text(encoding="utf-8")
    leaves = [line.split() for line in rules.splitlines() if "# n = " in line]
    labels = texts(run.path / "figures" / "tree-_tree-UCS.svg")
    drawn = [(labels[i - 1], text) for i, text in enumerate(labels) if text.startswith("n = ")]
    assert drawn == [(f"{float(words[2]):.1f}", f"n = {words[-1]}") for words in leaves]


def test_a_curve_is_broken_where_its_pole_lies(run):
    x = np.linspace(1, 9, 17)
    assert poles_between(run.model("UCS", "pole"), "=1+1", x) == {7: pytest.approx(4.444)}
    assert poles_between(run.model("UCS", "linear"), "=1+1", x) == {}


def test_a_taylor_point_has_the_spread_correlation_and_centred_error_of_its_model():
    measured, noise = np.random.default_rng(0).normal(size=(2, 50))
    predicted = 3 + 0.7 * measured + 0.4 * noise
    point = position(measured, predicted)
    assert abs(point) == pytest.approx(predicted.std())
    assert np.cos(np.angle(point)) == pytest.approx(np.corrcoef(measured, predicted)[0, 1])
    assert abs(point - measured.std()) == pytest.approx((predicted - measured).std())


@pytest.mark.parametrize("unit", [1e-15, 1e-9, 1, 1e9])
def test_ticks_state_their_values_in_any_unit(tmp_path, unit):
    with drawing(tmp_path / "a") as grid:
        grid.axes[0].plot([0, 1], np.array([1000.1, 1000.9]) * unit)
    axis = grid.axes[0].yaxis
    stated = [float(label.get_text().replace("−", "-")) for label in axis.get_ticklabels()]
    assert len(set(stated)) >= 3
    assert stated == pytest.approx(list(axis.get_ticklocs()), rel=1e-10, abs=0)


def test_a_large_cloud_is_thinned_keeps_its_extremes_and_says_so(tmp_path):
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    with drawing(tmp_path / "a") as grid:
        drawn = scatter(grid, grid.axes[0], x, y, marker="o").get_ydata()
    assert len(drawn) <= MAX_POINTS
    assert (drawn.min(), drawn.max()) == (y.min(), y.max())
    assert (tmp_path / "a.svg").stat().st_size < 500_000
    assert "extreme" in " ".join(texts(tmp_path / "a.svg"))


def test_a_stand_in_is_named_and_the_callers_style_is_left_alone(tmp_path):
    with mpl.rc_context({"text.usetex": True, "font.size": 30}):
        with drawing(tmp_path / "a.b", stand_in=True) as grid:
            grid.axes[0].set_xlabel("土 $\\frac$ \x00")
        assert mpl.rcParams["font.size"] == 30
    assert {STAND_IN, "土 $\\frac$  "} <= set(texts(tmp_path / "a.b.svg"))


def test_a_wild_model_does_not_flatten_the_shared_axes(lab, fitted):
    models = {"linear": {}, "wild": {"type": "formula", "expression": "300*cement"}}
    results = TargetView(fitted(lab, models=models), "UCS", every_model=True)
    writer = FigureWriter(results.run, "UCS")
    draw_fit(results, writer)
    labels = texts(writer.figures[0].file("svg"))
    assert max(int(label) for label in labels if label.isdigit()) <= 1.3 * lab["UCS"].max()
    assert any(label.startswith("wild") and "off" in label for label in labels)
    assert TargetView(results.run, "UCS").drawn_models == ["linear"]

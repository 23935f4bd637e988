import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from soilcli.exports.symbols import paper_equation


@pytest.fixture(scope="module")
def opened(browser, run):
    """The page, with every address that it asked for and every error that it raised."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: errors.append(message.text))
    page.goto((run.path / "report.html").as_uri())
    yield page, requests, errors
    page.close()


@pytest.fixture
def page(opened):
    return opened[0]


def calculate(page, target, label, row):
    page.select_option("#target", label=target)
    options = page.locator("#model option").all_text_contents()
    names = [option.removesuffix(" (recommended)") for option in options]
    page.select_option("#model", index=names.index(label))
    for field, value in zip(page.locator("#inputs input, #inputs select").all(), row, strict=True):
        field.select_option(value) if isinstance(value, str) else field.fill(repr(value))
    found = page.evaluate("({...document.getElementById('predicted').dataset})")
    return {name: float(value) for name, value in found.items()}


def test_page_loads_nothing_else_and_raises_no_error(opened, run):
    page, requests, errors = opened
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len(list(run.path.glob("figures/*.svg")))
    assert min(widths) > 0


def test_users_text_is_shown_as_typed_and_never_run(page, run):
    assert page.evaluate("window.ran") is None
    assert page.inner_text("h1") == "<u>lab</u>"
    assert page.locator("u, i, b").count() == 0
    for name in run.record.targets["UCS"].inputs:
        assert name in page.inner_text("#findings")
        assert name in page.inner_text("#inputs")


def test_the_first_screen_has_a_row_for_every_target(page, run):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate("scrollTo(0, 0)")
    rows = page.locator("#findings tbody tr").all()
    for row, found in zip(rows, run.verdicts.itertuples(), strict=True):
        box, (_, verdict, model, error, limits) = row.bounding_box(), cell_texts(row)
        assert box["y"] + box["height"] <= 800
        assert verdict.lower().startswith(found.verdict) and model.startswith(found.model)
        assert float(error.split()[0].replace("−", "-")) == pytest.approx(found.rmse, rel=1e-3)
        assert f"{run.model(found.target).inputs[0].high:g}" in limits
    assert page.locator("#target-1 math").first.bounding_box()["width"] > 0
    assert "pole may be infinite or undefined" in page.inner_text("#audit")
    assert "Its MAE exceeds its RMSE." in page.inner_text("#published")


def cell_texts(row):
    return [cell.inner_text() for cell in row.locator("th, td").all()]


def test_no_internal_key_is_shown(page):
    text = page.evaluate("[...document.querySelectorAll('th, td, dt')].map(c => c.textContent)")
    keys = {"grouped", "new_group", "train", "test", "k_prime", "near_copy", "few_rows", "nan"}
    assert not keys & {word for cell in text for word in re.split("[ ,]+", cell)[:1]}


def test_an_equation_is_copied_in_three_forms(page, run):
    formula, copied = page.locator("#target-1 .formula").first, {}
    for name in ("Text", "LaTeX", "Excel formula"):
        formula.get_by_role("button", name=name).click()
        copied[name] = formula.locator("textarea").input_value()
    assert copied["Text"] == paper_equation(run.model("UCS", "linear")).text
    assert copied["LaTeX"] in (run.model_path("UCS", "linear") / "model.tex").read_text("utf-8")
    assert copied["Excel formula"].startswith("=") and "A2" in copied["Excel formula"]


def test_the_page_sent_alone_gives_its_tables_and_figures(browser, run, tmp_path):
    page = browser.new_page()
    page.goto(Path(shutil.copy(run.path / "report.html", tmp_path)).as_uri())
    saved = {}
    for name in ("CSV", "LaTeX", "Save as SVG", "Save as PNG"):
        with page.expect_download() as download:
            page.locator("#target-1 .overview").get_by_text(name, exact=True).click()
        download.value.save_as(saved.setdefault(name, tmp_path / download.value.suggested_filename))
    page.close()
    for name, folder in (("CSV", "tables"), ("LaTeX", "tables"), ("Save as SVG", "figures")):
        assert saved[name].read_bytes() == (run.path / folder / saved[name].name).read_bytes()
    with Image.open(saved["Save as PNG"]) as image:
        assert image.width == 2160 and len(image.getcolors(2**24)) > 100


def test_in_print_every_cell_is_shown_within_the_sheet(browser, run):
    page = browser.new_page(viewport={"width": round(186 / 25.4 * 96), "height": 1000})  # A4.
    page.goto((run.path / "report.html").as_uri())
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    lost = page.evaluate(
        """[...document.querySelectorAll("th, td, math, img")]
        .filter((part) => !part.closest("#calculator"))
        .filter((p) => !p.checkVisibility() || p.getBoundingClientRect().right > innerWidth)
        .map((part) => part.textContent)"""
    )
    page.close()
    assert lost == []


def test_on_a_phone_a_figure_can_be_enlarged(page):
    page.set_viewport_size({"width": 360, "height": 800})
    image = page.locator("#target-1 img").first
    assert image.bounding_box()["width"] <= 360
    image.click()
    assert image.bounding_box()["width"] >= 7.2 * 96
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    image.click(position={"x": 5, "y": 5})


@pytest.mark.parametrize(
    ("row", "in_range"),
    [
        ([4.2, 3.3, 5.0, 6.1, '<b>"silt"</b>'], True),
        ([14.5, 3.3, -2.0, 6.1, "clay"], False),
        ([4.2, 3.3, 5.0, 6.1, "rare"], False),
    ],
)
def test_calculator_agrees_with_predict(page, run, row, in_range):
    for target, about in run.record.targets.items():
        for model in about.models:
            expected = run.predict(pd.DataFrame([row], columns=about.inputs), target, model).iloc[0]
            found = calculate(page, target, model, row)
            for name in ("predicted", "lower", "upper"):
                assert found[name] == pytest.approx(expected[name], rel=1e-9, abs=0, nan_ok=True)
            shown = re.search(r" = (\S+)", page.inner_text("#predicted"))[1]
            assert float(shown) == pytest.approx(expected["predicted"], rel=1e-3, abs=0)
            assert page.is_hidden("#warning") == expected["in_range"] == in_range


def test_calculator_offers_the_refit_apart_from_the_scored_model(page, run):
    row = [4.2, 3.3, 5.0, 6.1, "clay"]
    refit = run.model("UCS", "linear", final=True)
    expected = refit.predict(pd.DataFrame([row], columns=run.record.targets["UCS"].inputs))
    found = calculate(page, "UCS", "linear, refitted on all rows", row)["predicted"]
    assert found == pytest.approx(expected["predicted"][0], rel=1e-9)
    assert found != calculate(page, "UCS", "linear", row)["predicted"]


def test_calculator_gives_no_number_on_a_pole_or_for_a_wrong_input(page):
    calculate(page, "UCS", "pole", [4.444, 3.3, 5.0, 6.1, "clay"])
    assert "undefined" in page.inner_text("#warning")
    page.locator("#inputs input").first.fill("")
    assert "without =1+1" in page.inner_text("#warning")
    page.locator("#inputs input").first.fill("?")
    assert page.inner_text("#warning") == "Type a number for =1+1."
    assert page.inner_text("#predicted") == "UCS = –"


@pytest.mark.parametrize("width", [360, 1280])
def test_page_is_no_wider_than_the_screen(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_every_link_leads_somewhere_and_every_export_has_one(page, run):
    links = page.evaluate(
        "[...document.links].map(a => decodeURIComponent(a.getAttribute('href')))"
    )
    for link in links:
        if not link.startswith("data:"):
            assert page.locator(link).count() if link[0] == "#" else (run.path / link).is_file()
    exports = {path for path in run.path.glob("models/**/*") if path.is_file()}
    assert exports and exports <= {run.path / link for link in links}

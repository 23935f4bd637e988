import re

import pandas as pd
import pytest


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


def test_page_opens_with_the_recommended_model_its_error_and_its_equation(page, run):
    assert page.locator("section").first.get_attribute("id") == "findings"
    card, about = page.locator("#findings article").first, run.record.targets["UCS"]
    assert f"Recommended: {about.recommended}" in card.inner_text()
    assert f"{about.best_score['rmse']:#.3g} kPa" in card.inner_text()
    assert "over 2 splits" in card.inner_text()
    assert card.locator("math").first.bounding_box()["width"] > 0
    assert "pole may be infinite or undefined" in page.inner_text("#audit")
    assert "Its MAE exceeds its RMSE." in page.inner_text("#published")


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


def test_calculator_gives_no_number_on_a_pole_or_without_an_input(page):
    calculate(page, "UCS", "pole", [4.444, 3.3, 5.0, 6.1, "clay"])
    assert "undefined" in page.inner_text("#warning")
    page.locator("#inputs input").first.fill("")
    assert page.inner_text("#warning") == "Type a number for =1+1."
    assert page.inner_text("#predicted") == "UCS = –"


@pytest.mark.parametrize("width", [360, 1280])
def test_page_is_no_wider_than_the_screen(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_every_link_leads_somewhere(page, run):
    links = page.evaluate(
        "[...document.links].map(a => decodeURIComponent(a.getAttribute('href')))"
    )
    assert len(links) > 50
    for link in links:
        assert page.locator(link).count() if link[0] == "#" else (run.path / link).is_file(), link

import pandas as pd
import pytest


@pytest.fixture
def page(browser, run):
    page = browser.new_page()
    page.goto((run.path / "report.html").as_uri())
    yield page
    page.close()


def shown(page):
    return float(page.get_attribute("#predicted", "data-predicted"))


def predicted_from_form(page, run, dose=None):
    """Return what the Python API predicts for the target, model and inputs that the form shows."""
    target = page.input_value("#target")
    model = page.inner_text("#model option:checked").removesuffix(" (recommended)")
    row = [field.input_value() for field in page.locator("#inputs input, #inputs select").all()]
    row[:-1] = [float(row[0]) if dose is None else dose, *map(float, row[1:-1])]
    rows = pd.DataFrame([row], columns=run.record.targets[target].inputs)
    return pytest.approx(run.predict(rows, target, model)["predicted"][0], rel=1e-9, abs=0)


def type_dose(page, text):
    field = page.locator("#inputs input").first
    field.clear()
    field.press_sequentially(text)
    return field


def test_a_decimal_comma_is_a_decimal_mark(page, run):
    for text, dose in {"0,5": 0.5, " 2,25 ": 2.25, "0,125": 0.125, "−1,5e0": -1.5}.items():
        type_dose(page, text)
        assert shown(page) == predicted_from_form(page, run, dose)


def test_text_that_is_not_plainly_a_number_gives_no_answer(page):
    for text in ("1,2,3", "1.234,5", "5 kg", "0x10", "1e999", "1,500"):
        type_dose(page, text)
        assert page.inner_text("#predicted") == "UCS = –"
    assert "Type 1500 or 1.500" in page.inner_text("#warning")


def test_the_mouse_wheel_changes_no_value(page):
    field = type_dose(page, "4")
    # Chromium steps a field of type "number" only on a page that listens to the wheel.
    field.evaluate("field => field.addEventListener('wheel', () => window.turned = true)")
    field.hover()
    page.mouse.wheel(0, -120)
    page.wait_for_function("() => window.turned")
    assert field.input_value() == "4"


@pytest.mark.parametrize("target", ["UCS", "k/<i>"])
def test_after_the_back_button_the_answer_belongs_to_the_form(page, run, tmp_path, target):
    page.select_option("#target", label=target)
    page.select_option("#model", label="_tree")
    page.select_option("#inputs select", "_peat")
    type_dose(page, "8.5")
    (tmp_path / "other.html").write_text("<p>Another page", encoding="utf-8")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    page.evaluate("new Promise(done => setTimeout(done, 100))")  # A form is refilled after `load`.
    assert shown(page) == predicted_from_form(page, run)

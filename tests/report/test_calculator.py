import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose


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


def test_it_starts_at_a_tested_mix_and_repeats_the_verdict(page, run):
    values = [field.input_value() for field in page.locator("#inputs input").all()]
    table = run.rows("UCS").frame
    (row,) = table.index[(table.iloc[:, :4] == list(map(float, values))).all(axis=1)]
    assert f"(row {row}) and gave {table['UCS'][row]:.1f} kPa" in page.inner_text("#measured")
    assert page.is_hidden("#warning")
    assert run.verdicts["reason"][0] in page.inner_text("#verdict")


def test_unused_inputs_are_marked_and_the_verdict_is_not_lent_to_another_model(page):
    page.select_option("#model", label="pole")
    marked = ["not used" in label for label in page.locator("#inputs label").all_inner_texts()]
    assert marked == [False, True, True, True, True]
    assert page.inner_text("#verdict").startswith("Not usable.")


def test_the_curve_and_its_band_are_those_of_predict(page, run):
    page.select_option("#model", label="boost")
    page.evaluate("() => { drawChart = (_, data) => { window.drawn = data; }; }")
    start = run.model("UCS").domain.mixes.mix(page.evaluate("table.start"))
    for name in ("../x", "soil"):
        page.select_option("#along", name)
        drawn = page.evaluate("drawn")
        curve = pd.DataFrame(drawn["curve"])
        expected = run.predict(
            pd.DataFrame(start | {name: drawn["levels"] or curve["x"]}), "UCS", "boost"
        )
        assert_allclose(curve[["predicted", "lower", "upper"]], expected.iloc[:, :3], rtol=1e-9)
        assert (curve["reason"] == "").tolist() == expected["in_range"].tolist()
        assert {test["y"] for test in drawn["tests"]} <= set(run.rows("UCS").frame["UCS"])


def test_alone_it_fills_in_a_soil_and_takes_a_gap(browser, fitted, lab, tmp_path):
    sites = np.arange(len(lab)) % 6
    table = lab.assign(site=[f"site {n}" for n in sites], LL=30.0 + 7 * sites)
    table["UCS"] += 40 * np.sin(5 * sites)
    table.loc[::9, "water"] = None
    run = fitted(table, data={"missing": "fill"}, split={"group": "site"})
    alone = Path(shutil.copy(run.path / "calculator.html", tmp_path))
    assert alone.stat().st_size < 100_000
    page = browser.new_page()
    page.goto(alone.as_uri())
    fields = page.locator("#inputs input")
    assert page.locator("#chart .curve").count() and page.locator("#chart .band").count()

    def agrees(**soil):
        row = [float(field.input_value() or "nan") for field in fields.all()]
        rows = pd.DataFrame([row], columns=["cement", "days", "water", "LL"]).assign(**soil)
        found = page.evaluate("({...document.getElementById('predicted').dataset})")
        return list(map(float, found.values())) == pytest.approx([*run.predict(rows).iloc[0, :3]])

    fields.first.fill("5")
    page.select_option("#soil", "site 4")
    assert (fields.first.input_value(), fields.last.input_value()) == ("5", "58")
    assert agrees(site="site 4")
    fields.last.fill("50")  # It is then another soil.
    fields.nth(2).fill("")
    assert page.input_value("#soil") == ""
    assert agrees()
    page.close()


def test_dependent_inputs_follow_along_the_curve(browser, fitted):
    ash = np.linspace(0, 12, 40)
    table = pd.DataFrame({"ash": ash, "LL": 66 - 3 * ash, "UCS": 120 + 9 * ash + np.sin(9 * ash)})
    page = browser.new_page()
    page.goto((fitted(table).path / "calculator.html").as_uri())
    page.evaluate("() => { drawChart = (_, data) => { window.drawn = data; }; }")
    page.select_option("#along", "ash")
    curve, note = pd.DataFrame(page.evaluate("drawn.curve")), page.inner_text("#others")
    page.close()
    assert "move with ash" in note and note.endswith("LL.")
    assert (curve["reason"] == "").all()
    assert_allclose(curve["predicted"], 120 + 9 * curve["x"], atol=1)

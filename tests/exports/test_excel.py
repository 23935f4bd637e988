import re
from dataclasses import replace
from itertools import accumulate
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from openpyxl import load_workbook

from soilcli.exports.files import write_exports
from soilcli.expression.evaluate import evaluate
from tests.expression.samples import NAMES, TEXT
from tests.models.tables import INTERVALS, blended_mixes, columns_of, model_of, probes


def typed_in(case, values, path):
    book = load_workbook(case.folder / "model.xlsx")
    for name, cell in book["Model"].iter_rows(min_row=10, max_col=2):
        cell.value = values[name.value]
        if isinstance(cell.value, str):
            cell.data_type = "s"
    book.save(path)
    return path


def recalculated(paths, run, folder):
    """Return the prediction, its bounds and the in-range flag as LibreOffice works them out."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *paths)
    books = [load_workbook(folder / "done" / path.name, data_only=True) for path in paths]
    return [[cell.value for (cell,) in book["Model"]["B4:B7"]] for book in books]


def row_of(case, i):
    return {name: column[i] for name, column in case.rows.items()}


def defined_rows(case):
    """A spreadsheet has no infinity, so it agrees on the rows where every part is finite."""
    parts = [evaluate(node, case.rows) for node in case.model.predictor.expression.nodes()[-100:]]
    return np.flatnonzero(np.isfinite(parts).all(axis=0)).tolist()


def test_libreoffice_predicts_the_same_from_typed_inputs(equations, trees, run, tmp_path):
    trials = [(case, i) for case in trees[:2] for i in range(3)] + [(trees[2], 0)]
    for n, case in enumerate(equations):
        if rows := defined_rows(case):
            trials.append((case, rows[n % len(rows)]))
    wrong = [{"E": None}, {"E": "text"}, {TEXT: "Cl"}]
    typed = [(case, row_of(case, i)) for case, i in trials]
    typed += [(trees[0], row_of(trees[0], 0) | change) for change in wrong]
    paths = [typed_in(*trial, tmp_path / f"{n}.xlsx") for n, trial in enumerate(typed)]
    results = recalculated(paths, run, tmp_path)
    for (case, i), found in zip(trials, results, strict=False):
        expected = [column[i] for column in case.model.predict(case.rows).values()]
        assert_allclose(np.array(found, float), expected, rtol=1e-9, err_msg=str(case.folder))
    assert {found[3] for found in results[: len(trials)]} == {True, False}
    assert results[len(trials) :] == [["check the inputs", None, None, False]] * len(wrong)


def test_every_formula_is_within_the_limits_of_excel(equations, trees):
    for case in [*equations, *trees]:
        for _, formula in load_workbook(case.folder / "model.xlsx")["Steps"].values:
            assert len(formula) <= 8192
            assert max(accumulate((c == "(") - (c == ")") for c in formula)) <= 64
            assert "^" not in formula
            numbers = re.findall(r"[\d.]+", formula)
            assert all(len(number.replace(".", "").strip("0")) <= 15 for number in numbers)


@pytest.mark.parametrize("sheet", ["Model", "Levels"])
def test_names_and_levels_are_text_as_typed(equations, sheet):
    book = load_workbook(equations[0].folder / "model.xlsx")
    texts = {cell.value for row in book[sheet] for cell in row if cell.data_type == "s"}
    assert texts >= ({*NAMES, TEXT} if sheet == "Model" else set(equations[0].rows[TEXT]))


def test_the_whole_mix_is_judged_as_predict_judges_it(run, tmp_path):
    table = blended_mixes()
    model, rows = model_of(table), probes(table, gaps=False)
    model = replace(model, domain=replace(model.domain, never_together=[["ash", "cement"]]))
    rows.loc[30:, "cement"], rows["clay"] = 0.0, rows["clay"] + rows["cement"] * (rows.index >= 30)
    write_exports(model, tmp_path)
    check = model.judge(columns_of(rows))
    chosen = np.unique(check.codes, return_index=True)[1]
    case = SimpleNamespace(folder=tmp_path)
    paths = [typed_in(case, rows.iloc[i], tmp_path / f"{i}.xlsx") for i in chosen]
    assert [found[3] for found in recalculated(paths, run, tmp_path)] == [*check.in_range[chosen]]
    sheets = [load_workbook(tmp_path / "done" / p.name, data_only=True)["Model"] for p in paths]
    assert [sheet["C7"].value or "" for sheet in sheets] == [*check.reason[chosen]]
    assert [sheet["B8"].value for sheet in sheets] == [*check.nearest[chosen] + 1]
    assert len(chosen) >= 5


def test_the_bounds_follow_the_mix_as_in_predict(run, tmp_path):
    table, paths, expected = blended_mixes(), [], []
    rows = probes(table, 3, gaps=False)
    for n, interval in enumerate(INTERVALS):
        model = replace(model_of(table, interval), group="site")
        write_exports(model, tmp_path)
        case = SimpleNamespace(folder=tmp_path)
        paths += [typed_in(case, row, tmp_path / f"{n}-{i}.xlsx") for i, row in rows.iterrows()]
        expected += zip(*model.forecast(columns_of(rows)).bounds(), strict=True)
    found = [cells[1:3] for cells in recalculated(paths, run, tmp_path)]
    assert_allclose(found, expected, rtol=1e-9)

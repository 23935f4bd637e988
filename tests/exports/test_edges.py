"""Every operator at its edges, in every export that calculates."""

import json
import runpy
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from openpyxl import load_workbook
from openpyxl.formula.translate import Translator

from soilcli.expression.graph import apply, variable
from soilcli.expression.javascript import to_javascript
from soilcli.expression.operators import OPERATORS
from soilcli.expression.parse import parse
from soilcli.models.fitted import Input

INPUTS = [Input(name, None, -9, 9, 1.0) for name in "ab"]
EDGES = [0, 1, -1, 2, -8, 0.5, 0.2, 0.001, -0.001, 0.0005, 0.00100000000000001, 1e-30]
# In binary, 0.101 - 0.1 is a little over 0.001, and 0.3 - 0.1 - 0.2 is a little under 0.
NEAR_GUARDS = [(0.101, 0.1), (0.1, 0.101), (0.3, 0.1), (0.4, 0.2), (0.8, 0.6), (0.011, 0.01)]
COMPOUND = [
    *("pdiv(5, a - b)", "pinv(a - b)", "plog(a - b)", "div0(5, a - b - 0.2)", "log0(a - b - 0.2)"),
    *("sqrt0(b + 0.2 - a)", "if_le(b + 0.2, a, 3, 4)", "a^0", "a^0.2", "a^3", "0^b", "a^(a*b)"),
]
# A spreadsheet shows an error where a part is infinite or undefined. Code does not.
NOT_FINITE = ["a^(1/b)", "(1/a)^b", "a^sqrt(b)", "log(-1/a)", "sqrt(-1/a)", "sqrt0(log(a))"]


@pytest.fixture(scope="module")
def cases(export):
    pairs = np.array([*product(EDGES, EDGES), *NEAR_GUARDS], dtype=float)
    rows = {"a": pairs[:, 0], "b": pairs[:, 1]}
    arguments = [variable("a"), variable("b"), 3.0, 4.0]
    expressions = {name: apply(name, *arguments[: op.arity]) for name, op in OPERATORS.items()}
    expressions |= {text: parse(text) for text in [*COMPOUND, *NOT_FINITE]}
    return {name: export(expression, rows, INPUTS) for name, expression in expressions.items()}


def check(cases, results):
    """An export may say "no value" by NaN or by an infinity."""
    for (name, case), found in zip(cases.items(), results, strict=True):
        found, expected = (np.where(np.isfinite(v), v, np.nan) for v in (found, case.expected))
        assert_allclose(found, expected, rtol=1e-9, atol=1e-300, err_msg=name)


def printed(output, cases):
    return np.array(output.split(), dtype=float).reshape(len(cases), -1)


def pairs_of(case):
    return np.column_stack([case.rows["a"], case.rows["b"]]).tolist()


def test_python(cases):
    modules = (runpy.run_path(str(case.folder / "model.py")) for case in cases.values())
    check(cases, [module["predict"](cases["add"].rows) for module in modules])


def test_javascript(cases, run, tmp_path):
    rows = json.dumps([{"a": a, "b": b} for a, b in pairs_of(cases["add"])])
    functions = (to_javascript(case.model.predictor.expression) for case in cases.values())
    script = [f"console.log({rows}.map({function}).join(' '));" for function in functions]
    (tmp_path / "all.js").write_text("\n".join(script), "utf-8")
    check(cases, printed(run("node", "all.js"), cases))


def test_c(cases, run, tmp_path):
    rows = pairs_of(cases["add"])
    source = ["#include <stdio.h>", f"double rows[] = {{{str(np.ravel(rows).tolist())[1:-1]}}};"]
    loops = []
    for i, case in enumerate(cases.values()):
        source += [f"#undef predict\n#define predict predict{i}"]
        source += [f'#include "{(case.folder / "model.c").as_posix()}"']
        loops += [f"for (int r = 0; r < {2 * len(rows)}; r += 2)"]
        loops += [f'printf("%.17g ", predict{i}(rows[r], rows[r + 1]));']
    (tmp_path / "all.c").write_text("\n".join([*source, "int main(void) {", *loops, "}"]), "utf-8")
    run("gcc", "-std=c99", "all.c", "-oall", "-lm")
    check(cases, printed(run(tmp_path / "all"), cases))


def test_octave(cases, run, tmp_path):
    script = [f"{name} = {column.tolist()}';" for name, column in cases["add"].rows.items()]
    script += [
        f"cd('{case.folder}'); clear model; printf('%.17g ', model(a, b));"
        for case in cases.values()
    ]
    (tmp_path / "edges.m").write_text("\n".join(script), "utf-8")
    output = run("octave", "--no-gui", "--norc", "--no-history", "--quiet", "edges.m")
    check(cases, printed(output, cases))


def filled_right(case, path):
    """Save the workbook with a column for each row, as a user would by dragging its formulas."""
    book = load_workbook(case.folder / "model.xlsx")
    steps = [cell for (cell,) in book["Steps"].iter_rows(min_col=2, max_col=2)]
    formulas = [Translator(cell.value, cell.coordinate) for cell in steps]
    for shift, (a, b) in enumerate(pairs_of(case)):
        book["Model"].cell(10, 2 + shift).value, book["Model"].cell(11, 2 + shift).value = a, b
        for cell, formula in zip(steps, formulas, strict=True):
            cell.offset(0, shift).value = formula.translate_formula(col_delta=shift)
    book.save(path)
    return path


def test_libreoffice(cases, run, tmp_path):
    cases = {name: case for name, case in cases.items() if name not in NOT_FINITE}
    paths = [filled_right(case, tmp_path / f"{i}.xlsx") for i, case in enumerate(cases.values())]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *paths)
    results = []
    for path in paths:
        *_, last = load_workbook(tmp_path / "done" / path.name, data_only=True)["Steps"].values
        results.append(np.array([np.nan if isinstance(v, str) else v for v in last[1:]]))
    check(cases, results)


def test_no_workbook_asks_for_zero_to_the_power_of_zero(cases):
    """LibreOffice answers 1, but Excel gives #NUM!."""
    formulas = {
        name: list(load_workbook(cases[name].folder / "model.xlsx")["Steps"].values)[-1][1]
        for name in ("pow", "a^0")
    }
    assert formulas["pow"].startswith("=IF(Model!B11=0,1,") and formulas["a^0"] == "=1"

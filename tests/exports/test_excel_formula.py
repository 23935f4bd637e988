import numpy as np
from numpy.testing import assert_allclose
from openpyxl import Workbook, load_workbook

from soilcli.exports.excel_formula import to_formula
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import apply, level, variable
from soilcli.expression.parse import parse
from soilcli.models.inputs import Input

SOIL = 'the "red" one'
INPUTS = [Input("a"), Input("soil", levels=[SOIL, "silt"]), Input("b c")]


def test_libreoffice_gives_the_equations_value(run, tmp_path):
    sources = ["-a^2 + 0.1234567890123456789", "(a + 1)^(`b c` - 0.5)", "pdiv(a, `b c` - 3)*log(a)"]
    equations = [*map(parse, sources), apply("mul", level("soil", SOIL), variable("a"))]
    book = Workbook()
    book.active.append(["a", "soil", "b c"])
    book.active.append([2.5, SOIL, 3, *(to_formula(equation, INPUTS) for equation in equations)])
    book.save(tmp_path / "a.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", "a.xlsx")
    _, found = load_workbook(tmp_path / "done" / "a.xlsx", data_only=True).active.values
    row = {"a": np.array([2.5]), "soil": np.array([SOIL]), "b c": np.array([3.0])}
    assert_allclose(found[3:], [evaluate(equation, row)[0] for equation in equations], rtol=1e-12)


def test_an_equation_that_no_cell_can_hold_has_no_formula():
    doubling, deep = variable("a"), variable("a")
    for _ in range(70):
        doubling, deep = apply("pdiv", 2.0, doubling), apply("tanh", deep)
    assert to_formula(doubling, INPUTS) is None
    assert to_formula(deep, INPUTS) is None

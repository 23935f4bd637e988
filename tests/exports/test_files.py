from soilcli.exports import files
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse

OTHERS = {"model.py", "model.c", "model.m", "model.tex", "model.xlsx"}


def names(case):
    return {path.name for path in case.folder.iterdir()}


def test_each_kind_of_model_gets_its_files(equations, trees, ensembles):
    assert names(equations[0]) == {"equation.txt", *OTHERS}
    assert names(trees[0]) == {"rules.txt", *OTHERS}
    assert names(ensembles[0]) == {"model.py"}


def test_the_equation_reads_back_as_the_model(equations):
    for case in equations:
        case.check(evaluate(parse((case.folder / "equation.txt").read_text("utf-8")), case.rows))


def test_a_protected_operator_is_defined_below_the_equation(export):
    lines = (export(parse("pinv(E)")).folder / "equation.txt").read_text("utf-8").splitlines()
    assert lines[:2] == ["pinv(E)", "# pinv(a) = if_le(abs(a), 0.001, 0, 1/a)"]


def test_a_tree_past_the_limit_says_why_it_has_fewer_files(export, trees, monkeypatch):
    monkeypatch.setattr(files, "MAX_LEAVES", 7)
    case = export(trees[0].model.predictor.expression)
    assert names(case) == {"rules.txt", "model.py", "README.txt"}
    assert "has 8 leaves" in (case.folder / "README.txt").read_text("utf-8")

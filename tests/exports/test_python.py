import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import soilcli
from soilcli.expression.graph import level, variable
from soilcli.models.fitted import Input
from tests.expression.samples import TEXT


def load(case):
    return runpy.run_path(str(case.folder / "model.py"))["predict"]


def test_every_kind_of_model_predicts_the_same(equations, trees, ensembles):
    for case in [*equations, *trees, *ensembles]:
        case.check(load(case)(case.rows))


def test_it_imports_no_package_but_numpy(ensembles, run):
    script = "import runpy, sys; runpy.run_path(sys.argv[1]); print(*sys.modules)"
    modules = run(sys.executable, "-c", script, ensembles[-1].folder / "model.py").split()
    assert {"numpy", "soilcli", "pandas", "scipy", "sklearn"} & set(modules) == {"numpy"}


def test_missing_values_are_filled_as_the_config_asked(export):
    inputs = [Input("dose", None, 0, 9, 4, 5.0), Input("soil", fill="CH", levels=["CH", "CL"])]
    predict = load(export(variable("dose") + 10 * level("soil", "CH"), inputs=inputs))
    rows = pd.DataFrame({"soil": ["CL", None, "CH"], "dose": [None, 1, 2]})
    assert_array_equal(predict(rows), [5, 11, 12])
    with pytest.raises(ValueError, match="not 'ML'"):
        predict({"dose": 1, "soil": "ML"})


def test_a_tree_gives_no_number_for_a_row_with_a_missing_input(trees):
    case = trees[0]
    assert np.isnan(load(case)(case.rows | {"w/c": np.full(8, np.nan)})).all()
    assert np.isnan(load(trees[1])(case.rows | {TEXT: [None] * 8})).all()


@pytest.mark.parametrize(
    ("levels", "values"),
    [
        (["FALSE", "TRUE"], [False, True, None]),
        (["false", "true"], pd.array([False, True, None], "boolean")),
        (["FALSE", "TRUE"], [0.0, 1.0, np.nan]),
        (["0", "1"], [False, True, None]),
        (["3", "7"], [3.0, 7.0, np.nan]),
        (["3", "7"], pd.array([3, 7, None], "Int64")),
        (["None", "Lime"], ["None", "lime ", None]),
    ],
)
def test_levels_are_understood_as_pandas_reads_them(export, levels, values):
    case = export(1 + 10 * level("kind", levels[1]), inputs=[Input("kind", levels=levels)])
    rows = pd.DataFrame({"kind": values})
    assert_array_equal(load(case)(rows), [1, 11, np.nan])
    assert_array_equal(case.model.predict(rows)["predicted"], [1, 11, np.nan])


def test_a_workbook_of_booleans_predicts_the_same_at_every_entry_point(lab, experiment, tmp_path):
    table = lab.assign(soaked=lab.index % 2 == 0, UCS=lab["UCS"] - 100 * (lab.index % 2 == 0))
    table.to_excel(tmp_path / "lab.xlsx", index=False)
    config = experiment(table, data={"source": "lab.xlsx"})
    run = soilcli.run(config, out=tmp_path / "runs", jobs=1)
    stored = run.predictions.query("part != 'validation'").sort_values("row")["predicted"]
    exported = runpy.run_path(str(run.model_path("UCS", "linear") / "model.py"))["predict"]
    assert_allclose(run.predict(table)["predicted"], stored)
    assert_allclose(exported(table), stored)

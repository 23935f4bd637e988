import json

import numpy as np
import pandas as pd

from soilcli.expression.javascript import to_javascript


def test_every_kind_of_model_predicts_the_same(equations, trees, ensembles, run, tmp_path):
    cases = [*equations, *trees, *ensembles]
    script = [
        f"console.log({json.dumps(pd.DataFrame(case.rows).to_dict('records'))}"
        f".map({to_javascript(case.model.predictor.expression)}).join(' '));"
        for case in cases
    ]
    (tmp_path / "all.js").write_text("\n".join(script), "utf-8")
    for case, line in zip(cases, run("node", "all.js").splitlines(), strict=True):
        case.check(np.array(line.split(), dtype=float))


def test_nothing_in_it_can_end_a_script_element(equations):
    for case in equations:
        code = to_javascript(case.model.predictor.expression)
        assert code.isascii() and "</" not in code and "<!" not in code

from itertools import accumulate

import numpy as np


def literal(column):
    if column.dtype == object:
        return "{" + "; ".join(f"char({list(text.encode())})" for text in column) + "}"
    return f"{column.tolist()}'"


def test_octave_predicts_the_same_for_arrays(equations, trees, run, tmp_path):
    cases = [*equations, *trees]
    script = [
        f"cd('{case.folder}'); clear model; "
        f"printf('%.17g ', model({', '.join(map(literal, case.rows.values()))}));"
        for case in cases
    ]
    (tmp_path / "all_models.m").write_text("\n".join(script), "utf-8")
    output = run("octave", "--no-gui", "--norc", "--no-history", "--quiet", "all_models.m")
    values = np.array(output.split(), dtype=float).reshape(len(cases), -1)
    for case, found in zip(cases, values, strict=True):
        case.check(found)


def test_no_line_passes_the_nesting_limit_of_matlab(equations, trees):
    for case in [*equations, *trees]:
        text = (case.folder / "model.m").read_text("utf-8")
        assert max(accumulate((c == "(") - (c == ")") for c in text)) <= 32

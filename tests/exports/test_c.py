import numpy as np


def literal(value):
    if isinstance(value, str):
        return '"' + "".join(f"\\x{byte:02x}" for byte in value.encode()) + '"'
    return float(value).hex()


def test_it_compiles_without_a_warning_and_predicts_the_same(equations, trees, run, tmp_path):
    cases = [*equations, *trees]
    source, calls = ["#include <stdio.h>"], []
    for i, case in enumerate(cases):
        for name in ("predict", "minimum", "maximum"):
            source += [f"#undef {name}", f"#define {name} {name}{i}"]
        source.append(f'#include "{(case.folder / "model.c").as_posix()}"')
        for row in zip(*case.rows.values(), strict=True):
            calls.append(f'printf("%.17g ", predict{i}({", ".join(map(literal, row))}));')
    (tmp_path / "all.c").write_text("\n".join([*source, "int main(void) {", *calls, "}"]), "utf-8")
    run("gcc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "all.c", "-oall", "-lm")
    values = np.array(run(tmp_path / "all").split(), dtype=float).reshape(len(cases), -1)
    for case, found in zip(cases, values, strict=True):
        case.check(found)

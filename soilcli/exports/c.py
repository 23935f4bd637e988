"""model.c: an equation or a single tree as one C99 function."""

from soilcli.exports.description import description
from soilcli.expression.program import Code, Program
from soilcli.models.fitted import FittedModel

# fmin and fmax would hide an undefined argument.
_HELPERS = {
    "min": "static double minimum(double a, double b) { return a < b || isnan(a) ? a : b; }",
    "max": "static double maximum(double a, double b) { return a > b || isnan(a) ? a : b; }",
}


def to_c(model: FittedModel, program: Program) -> str:
    parameters = [
        ("const char *" if column.levels else "double ") + program.names[column.name]
        for column in model.inputs
    ]
    lines = [
        *(f"// {line}".rstrip() for line in description(model, program.names)),
        "",
        "#include <math.h>",
        *(["#include <string.h>"] if program.uses("level") else []),
        *(f"\n{helper}" for op, helper in _HELPERS.items() if program.uses(op)),
        "",
        f"double predict({', '.join(parameters)})",
        "{",
        *(f"    (void){name};" for c, name in program.names.items() if not program.reads(c)),
        *program.lines(_C(), "    const double {} = {};", "    return {};"),
        "}",
    ]
    return "\n".join(lines) + "\n"


class _C(Code):
    language, infinity, nan = "c", "INFINITY", "NAN"

    def level(self, column: str, text: str) -> str:
        # A question mark could start a trigraph.
        plain = set(range(32, 127)) - set(b'"\\?')
        literal = "".join(chr(b) if b in plain else f"\\{b:03o}" for b in text.encode())
        return f'(strcmp({column}, "{literal}") == 0 ? 1.0 : 0.0)'

"""model.m: an equation or a single tree as a MATLAB and Octave function of arrays."""

import re

from soilcli.exports.description import description
from soilcli.expression.program import Code, Program
from soilcli.models.fitted import FittedModel

_HELPERS = {
    "real_or_nan": """function y = real_or_nan(z)
    y = real(z);
    y(imag(z) ~= 0) = NaN;
end""",
    # One complex result makes the whole array complex, and 0^0 is then NaN in Octave.
    "real_power": """function y = real_power(a, b)
    y = power(abs(a), b);
    odd = a < 0 & mod(b, 2) == 1;
    y(odd) = -y(odd);
    y(a < 0 & isfinite(a) & b ~= fix(b)) = NaN;
end""",
    "minimum": """function y = minimum(a, b)
    y = min(a, b);
    y(isnan(a) | isnan(b)) = NaN;
end""",
    "maximum": """function y = maximum(a, b)
    y = max(a, b);
    y(isnan(a) | isnan(b)) = NaN;
end""",
    "if_le": """function y = if_le(a, b, c, d)
    blank = zeros(size(a + b + c + d));
    holds = a + blank <= b;
    c = c + blank;
    y = d + blank;
    y(holds) = c(holds);
end""",
}


def to_matlab(model: FittedModel, program: Program) -> str:
    body = program.lines(_Matlab(), "    {} = {};", "    y = {};")
    if not any(map(program.reads, program.names)):
        first = model.inputs[0]
        rows = ("cellstr({})" if first.levels else "{}").format(program.names[first.name])
        body.append(f"    y = y + zeros(size({rows}));")
    lines = [
        f"function y = model({', '.join(program.names.values())})",
        *(f"% {line}".rstrip() for line in description(model, program.names)),
        "% Give arrays of one size. A text input is a string or a cell array of strings.",
        *body,
        "end",
        *(f"\n{code}" for name, code in _HELPERS.items() if any(f"{name}(" in b for b in body)),
    ]
    return "\n".join(lines) + "\n"


class _Matlab(Code):
    language, infinity, nan = "matlab", "Inf", "NaN"
    signs = Code.signs | {"mul": ".*", "div": "./"}

    def level(self, column: str, text: str) -> str:
        quoted = text.replace("'", "''")
        literal, controls = re.subn(r"[\x00-\x1f]", lambda m: f"' char({ord(m[0])}) '", quoted)
        literal = f"['{literal}']" if controls else f"'{literal}'"
        return f"double(strcmp({column}, {literal}))"

"""Reading an equation with unknown parts, such as `f(cement, water) * g(days)`."""

import re

from soilcli.errors import FormulaError
from soilcli.expression.graph import Expression
from soilcli.expression.parse import parse
from soilcli.expression.text import name_text, to_text

_QUOTED = r"`(?:[^`]|``)+`"
# A name in backticks and a level in quotes are matched too, so that nothing is found inside them.
_PART = re.compile(rf'{_QUOTED}|"[^"]*"|\b([A-Za-z]\d*)\s*\(((?:{_QUOTED}|[^)`])*)\)')
_NAME = rf"{_QUOTED}|\w+"


def parse_form(text: str) -> tuple[Expression, dict[str, list[str]]]:
    """Return the form with a variable in place of each unknown part, and each part's inputs.

    A part's name is one letter and perhaps a number, so that a mistyped function is still an error.
    """
    parts: dict[str, list[str]] = {}

    def as_variable(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        name, inputs = f"{match[1]}(...)", re.findall(_NAME, match[2])
        if re.sub(r"\s", "", re.sub(_NAME, "x", match[2])) != ",".join("x" * len(inputs) or "x"):
            raise FormulaError(f"write {name} with a list of inputs, as in f(cement, water).")
        if name in parts:
            raise FormulaError(f"{name} occurs twice. Give each unknown part another letter.")
        parts[name] = [n[1:-1].replace("``", "`") if n[0] == "`" else n for n in inputs]
        return name_text(name)

    form = parse(_PART.sub(as_variable, text))
    if not parts:
        raise FormulaError(
            "it has no unknown part, such as f(days). For a complete equation use start, or a "
            "model of type formula."
        )
    return form, parts


def form_text(form: Expression, parts: dict[str, list[str]]) -> str:
    """Undo `parse_form`."""
    text = to_text(form)
    for name, inputs in parts.items():
        text = text.replace(name_text(name), name.replace("...", ", ".join(map(name_text, inputs))))
    return text

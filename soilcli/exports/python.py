"""model.py: any model as a Python module that needs only numpy."""

import inspect

from soilcli.exports.description import description
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.predictor import GROUP
from soilcli.tabular.gaps import as_level

_NUMBERS = """
def numbers(columns, name, fill=np.nan):
    values = np.atleast_1d(np.asarray(columns[name], dtype=float))
    return np.where(np.isnan(values), fill, values)
"""
_TEXTS = """
def texts(columns, name, levels, fill=""):
    values = np.atleast_1d(np.asarray(columns[name], dtype=object))
    values = [as_level(value, levels) or fill for value in values]
    unknown = set(values) - {"", *levels}
    if unknown:
        raise ValueError(f"{name!r} must be one of {levels}, not {unknown.pop()!r}.")
    return np.array(values, dtype=object)
"""


def to_python(model: FittedModel) -> str | None:
    """Return the module's source, if the predictor can write its own."""
    if (blocks := model.predictor.to_python("model")) is None:
        return None
    used = [i for i in model.inputs if i.name in model.predictor.columns] or model.inputs[:1]
    missing = [
        ('(rows[{!r}] == "")' if column.levels else "np.isnan(rows[{!r}])").format(column.name)
        for column in used
        if column.fill is None
    ]
    # Adding zeros gives a constant model a value for each row.
    result = f"y + np.zeros(len(rows[{used[0].name!r}]))"
    if missing:
        result = f"np.where({' | '.join(missing)}, np.nan, y)"
    predict = [
        "def predict(columns):",
        '    """Take a mapping from column name to array, and return an array."""',
        "    rows = {",
        *(f"        {column.name!r}: {_reading(column)}," for column in used),
        "    }",
        *_group_reading(model),
        '    with np.errstate(all="ignore"):',
        "        y = model(rows)",
        f"    return {result}",
    ]
    if not all(column.levels for column in used):
        blocks.append(_NUMBERS)
    if any(column.levels for column in used):
        blocks.append(_TEXTS)
    if _TEXTS in blocks or model.predictor.uses_groups:
        blocks.append(inspect.getsource(as_level))
    blocks = list(dict.fromkeys(block.strip() for block in blocks))
    imports = [block for block in blocks if block.startswith(("import ", "from "))]
    head = ['"""A fitted model. It needs only numpy."""', ""]
    head += [f"# {line}".rstrip() for line in description(model)]
    head += ["", *imports, "import numpy as np"]
    definitions = [block for block in blocks if block not in imports]
    return "\n\n\n".join(["\n".join(head), "\n".join(predict), *definitions]) + "\n"


def _group_reading(model: FittedModel) -> list[str]:
    if model.group is None or not model.predictor.uses_groups:
        return []
    return [
        f"    if {model.group!r} in columns:  # Without it, each row is taken as a new one.",
        f"        groups = {model.groups!r}",
        f"        labels = np.atleast_1d(np.asarray(columns[{model.group!r}], dtype=object))",
        f"        rows[{GROUP!r}] = np.array([as_level(label, groups) for label in labels])",
    ]


def _reading(column: Input) -> str:
    fill = "" if column.fill is None or column.gap == "kept" else f", fill={column.fill!r}"
    if column.levels:
        return f"texts(columns, {column.name!r}, {[*map(str, column.levels)]}{fill})"
    return f"numbers(columns, {column.name!r}{fill})"

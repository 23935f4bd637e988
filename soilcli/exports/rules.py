"""rules.txt: a single tree as indented text."""

import json

from soilcli.expression.notation import number_text
from soilcli.expression.single_tree import SingleTree, Test
from soilcli.expression.text import name_text


def to_rules(tree: SingleTree, target: str) -> str:
    """Return the tree as indented text, with every digit of its thresholds and values."""
    names = {name: _name(name) for f in tree.features for name in f.columns}
    result = _name(target)
    lines = ["# Of each pair of tests, follow the one that holds."]
    for depth, item in tree.outline():
        if isinstance(item, Test):
            value = _quoted(item.value) if isinstance(item.value, str) else number_text(item.value)
            text = f"if {names[item.column]} {item.relation} {value}:"
        else:
            text = f"{result} = {number_text(tree.values[item])}  # n = {tree.trees.count[item]}"
        lines.append("  " * depth + text)
    return "\n".join(lines) + "\n"


def _name(column: str) -> str:
    return name_text(column) if column.isprintable() else _quoted(column)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())

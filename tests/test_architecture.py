import ast

from soilcli.locations import PACKAGE

LAYERS = [
    *("__init__", "errors", "locations", "phrases", "process", "expression", "tabular"),
    *("models", "spec", "folder", "analysis", "data", "exports", "report", "runner", "api"),
    *("cli", "__main__"),
]


def test_imports_point_one_way():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("soilcli."):
                used = node.module.split(".")[1]
                upward += [(path.name, node.module)] * (LAYERS.index(used) > LAYERS.index(own))
    assert upward == []

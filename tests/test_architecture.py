import ast
from collections import Counter

from soilcli.folder.layout import FORMAT
from soilcli.folder.migrations import migrations
from soilcli.locations import PACKAGE
from soilcli.results.tables import TABLES

LAYERS = [
    *("errors", "locations", "phrases", "process", "expression", "tabular", "models", "__init__"),
    *("analysis", "spec", "results", "folder", "data", "design", "exports", "render", "report"),
    *("runner", "api", "cli", "__main__"),
]
SOURCES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported_layers(tree):
    """Yield the layer of everything imported from soilcli, in any of Python's spellings."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "Write imports in full."
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, layer, *_ = f"{prefix}{alias.name}.__init__".split(".")
                if package == "soilcli":
                    yield "__init__" if layer == "__version__" else layer


def test_every_spelling_of_an_import_is_seen():
    code = "import soilcli.cli.app\nfrom soilcli import api\nfrom soilcli.report.page import x"
    assert list(imported_layers(ast.parse(code))) == ["cli", "api", "report"]


def test_imports_point_one_way():
    upward = [
        (path.name, used)
        for path, tree in SOURCES.items()
        for used in imported_layers(tree)
        if LAYERS.index(used) > LAYERS.index(layer_of(path))
    ]
    assert upward == []


def test_only_models_and_expression_reach_into_a_graph():
    inner = {"op", "args", "nodes", "fold", "with_args", "substitute", "expression"}
    reaching = [
        (path.name, node.attr)
        for path, tree in SOURCES.items()
        if layer_of(path) not in ("models", "expression")
        for parent in ast.walk(tree)
        for node in ast.iter_child_nodes(parent)
        if isinstance(node, ast.Attribute) and node.attr in inner
        # A split has a fold too, which is a number and is never called.
        if node.attr != "fold" or getattr(parent, "func", None) is node
        if ast.unparse(node) != "error.args"
    ]
    assert reaching == []


def test_no_two_classes_share_a_name():
    classes = (node for tree in SOURCES.values() for node in ast.walk(tree))
    names = Counter(node.name for node in classes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_result_table_waits_for_a_later_format():
    assert max(table.since for table in TABLES.values()) <= FORMAT
    assert len(list(migrations(1))) == FORMAT - 1

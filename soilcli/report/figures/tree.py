"""A single tree, drawn downwards or, to fit more leaves, sideways. A large one is cut."""

from typing import Any

from matplotlib.axes import Axes

from soilcli.expression.single_tree import SingleTree
from soilcli.render.words import number, plain
from soilcli.report.figures.labels import text_height, text_width, wrapped
from soilcli.report.figures.panels import COLUMN_WIDTH, PAGE_WIDTH
from soilcli.report.figures.style import BLUE, GREY, PALE
from soilcli.report.figures.writer import FigureWriter
from soilcli.report.view import TargetView

_MAX_UPRIGHT_LEAVES = 8
_MAX_SIDEWAYS_LEAVES = 32
_MAX_SIDEWAYS_DEPTH = 6

Places = dict[int, tuple[float, int]]
"""Each drawn node's place among the leaves, and its depth."""


def draw_trees(results: TargetView, writer: FigureWriter) -> None:
    for model in results.models:
        if (tree := results.fitted(model).predictor.tree) and tree.n_leaves > 1:
            _draw(results, writer, model, tree)


def _draw(results: TargetView, writer: FigureWriter, model: str, tree: SingleTree) -> None:
    splits = _drawn_splits(tree, _MAX_SIDEWAYS_LEAVES, _MAX_SIDEWAYS_DEPTH)
    upright = not _MAX_UPRIGHT_LEAVES < tree.n_leaves <= _MAX_SIDEWAYS_LEAVES
    if upright:
        splits = _drawn_splits(tree, _MAX_UPRIGHT_LEAVES, _MAX_UPRIGHT_LEAVES)
    places = _places(splits)
    leaves, levels = len(splits) + 1, 1 + max(depth for _, depth in places.values())
    width = min(PAGE_WIDTH, max(COLUMN_WIDTH, 0.95 * leaves if upright else 1.3 * levels))
    slot = (width - 0.4) / (leaves if upright else levels)
    labels = {
        node: _test(tree, node, (1.4 if upright else 0.9) * slot - 0.1)
        if node in splits
        else _leaf(tree, node, "\n" if upright else ", ")
        for node in places
    }
    tallest = max(map(text_height, labels.values()))
    height = (tallest + 0.3) * levels if upright else max(0.22, (tallest + 0.12) / 1.5) * leaves
    caption = (
        f"The tree {model} for {results.target}. Thresholds are rounded; rules.txt has every digit."
    )
    with writer.figure(
        f"tree-{results.about.models[model]}", "trees", caption, width=width, height=height
    ) as grid:
        axes = grid.axes[0]
        points: dict[int, Any] = {
            node: place if upright else place[::-1] for node, place in places.items()
        }
        _branches(axes, splits, points, upright)
        for node, label in labels.items():
            face, edge = ("white", GREY) if node in splits else (PALE, BLUE)
            box = {"boxstyle": "square,pad=0.3", "facecolor": face, "edgecolor": edge}
            x, y = points[node]
            if upright or node in splits:
                axes.text(x, y, label, ha="center", va="center", bbox=box)
            else:
                axes.text(x - 0.35, y, label, va="center", bbox=box)
        across, down = (leaves, levels) if upright else (levels, leaves)
        overhang = max(0, max(map(text_width, labels.values())) / slot - 0.7) * (not upright)
        axes.set(
            xlim=(-0.5, across - 0.5 + overhang), ylim=(down - 0.5, -0.5), xticks=[], yticks=[]
        )
        axes.set_axis_off()
        grid.notes.append(
            f"Go {'left' if upright else 'up'} where a test holds. A leaf gives "
            f"{results.label(results.target)} and its n fitted rows."
        )
        if leaves < tree.n_leaves:
            grid.notes.append(f"The tree has {tree.n_leaves:,} leaves: it goes on below each “…”.")


def _drawn_splits(tree: SingleTree, max_leaves: int, max_depth: int) -> dict[int, tuple[int, int]]:
    """Return the children of the splits that have room, which are those with the most rows."""
    splits: dict[int, tuple[int, int]] = {}
    depths = {0: 0}
    while len(splits) + 1 < max_leaves:
        waiting = [
            n for n, depth in depths.items() if tree.trees.feature[n] >= 0 and depth < max_depth
        ]
        if not waiting:
            break
        node = max(waiting, key=lambda n: tree.trees.count[n])
        (_, holds), (_, fails) = tree.branches(node)
        splits[node] = holds, fails
        depths |= dict.fromkeys(splits[node], depths.pop(node) + 1)
    return splits


def _places(splits: dict[int, tuple[int, int]]) -> Places:
    places: Places = {}
    slots = iter(range(len(splits) + 1))

    def place(node: int, depth: int) -> float:
        children = [place(child, depth + 1) for child in splits.get(node, ())]
        places[node] = (sum(children) / 2 if children else next(slots)), depth
        return places[node][0]

    place(0, 0)
    return places


def _branches(
    axes: Axes,
    splits: dict[int, tuple[int, int]],
    points: dict[int, tuple[float, float]],
    upright: bool,
) -> None:
    path = []
    for node, children in splits.items():
        for child in children:
            (x, y), (to_x, to_y) = points[node], points[child]
            elbow = [(x, y + 0.5), (to_x, y + 0.5)] if upright else [(x + 0.5, y), (x + 0.5, to_y)]
            path += [(x, y), *elbow, (to_x, to_y), (float("nan"),) * 2]
    axes.plot([x for x, _ in path], [y for _, y in path], color=GREY, linewidth=0.7)


def _test(tree: SingleTree, node: int, width: float) -> str:
    test = tree.branches(node)[0][0]
    rule = f"is {test.value}" if isinstance(test.value, str) else f"≤ {plain(test.value, 5)}"
    if "\n" not in (whole := wrapped(f"{test.column} {rule}", width)):
        return whole
    return f"{wrapped(test.column, width, 2)}\n{wrapped(rule, width, 2)}"


def _leaf(tree: SingleTree, node: int, gap: str) -> str:
    more = " …" if tree.trees.feature[node] >= 0 else ""
    return f"{number(tree.values[node])}{more}{gap}n = {tree.trees.count[node]}"

"""The field's standard forms: a product or a sum with one usual curve for each input.

They are built one input at a time, without chance, so every seed finds the same ones.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from soilcli.expression.graph import constant, variable
from soilcli.expression.parse import parse
from soilcli.models.symbolic.fitting import fit, left_out_error, make_solver
from soilcli.models.symbolic.proof import is_safe
from soilcli.models.symbolic.reading import to_tree
from soilcli.models.symbolic.task import SearchTask
from soilcli.models.symbolic.tree import (
    DIV,
    NONE,
    ROOT,
    Tree,
    arrange,
    blank,
    graft,
    printed_size,
    resized,
)

PEAK = 1.234
"""In a curve, this stands for the input's mean in the rows with the highest targets."""

# By name: the curve as a factor and as a term. The inputs x and z have a mean size of 1, and the
# numbers are where fitting starts.
CURVES = [
    ("power of {x}", "x^0.6", None),
    ("power of {x}", "(x + 0.3)^0.6", None),
    ("linear in {x}", "x + 5", "x"),
    ("exponential in {x}", "exp(0.01*x)", None),
    ("logarithm of {x}", "log(x) + 5", "log(x)"),
    ("logarithm of {x}", "log(5*x + 1.5)", "log(x + 0.05)"),
    ("hyperbolic in {x}", "x/(x + 0.5)", None),
    ("hyperbolic in {x}", "1/(x + 1)", "1/(x + 0.5)"),
    ("hyperbolic in {x}", "1 - 0.3/(x + 0.5)", None),
    ("exponential saturation in {x}", "1 - 0.5*exp(-x)", "exp(-x)"),
    ("optimum in {x}", f"exp(-(x - {PEAK})^2)", f"(x - {PEAK})^2"),
    ("ratio of {x} to {z}", "(x/z)^0.6", "x/z"),
    ("ratio of {x} to {z}", "exp(-0.3*x/z)", None),
]
MAX_FEATURES, MAX_RATIO_FEATURES = 12, 4
"""The features that get curves, and ratios: those most correlated with the target."""
CAPACITY = 16
"""Room for the nodes of one curve."""


class StandardForm(NamedTuple):
    tree: Tree
    family: str
    parts: tuple["_Part", ...]

    def unlabelled(self) -> "StandardForm":
        tree = self.tree.copy()
        tree["label"] = 0
        return self._replace(tree=tree)

    def name(self, inputs: list[str]) -> str:
        """Say, for example, `product: power of cement, logarithm of days`."""
        named = (
            part.name.format(x=inputs[part.features[0]], z=inputs[part.features[-1]])
            for part in self.parts
        )
        return f"{self.family}: {', '.join(named)}"


class _Part(NamedTuple):
    name: str
    features: tuple[int, ...]
    tree: Tree


def standard_forms(task: SearchTask) -> list[StandardForm]:
    """Return each step of each family that keeps the constraints. The task is free of units."""
    task = task.coarsened()
    families = [("sum", list(_parts(task, 2)))]
    if not task.logged:  # A sum of logarithms is a product already.
        factors = list(_parts(task, 1))
        powers = [part for part in factors if part.name.startswith("power")]
        families += [("product", powers), ("product", factors)]
    prices = task.feature_prices
    # A property of the groups may pay its price only once the other inputs are in the form too.
    growers = [_Grower(task, share * prices) for share in ((1, 0) if prices.any() else (1,))]
    return [form for grower in growers for family in families for form in grower.grown(*family)]


def _parts(task: SearchTask, column: int) -> Iterator[_Part]:
    """Yield the curves in one column of `CURVES`, for each feature that they can apply to."""
    centred = task.X - task.X.mean(axis=0)
    varying = np.flatnonzero(np.ptp(task.X, axis=0) > 0)
    correlation = np.abs(task.y @ centred[:, varying]) / centred[:, varying].std(axis=0)
    ranked = varying[np.argsort(-correlation.round(6), kind="stable")][:MAX_FEATURES]
    curved = [j for j in ranked if len(np.unique(task.X[:, j])) > 2]
    pairs = list(combinations(curved[:MAX_RATIO_FEATURES], 2))
    low, peaks = (
        task.constraints.used[:, 0],
        task.X[task.y >= np.quantile(task.y, 0.8)].mean(axis=0),
    )
    for curve in CURVES:
        if (text := curve[column]) is None:
            continue
        tree = to_tree(parse(text), [variable("x"), variable("z")], task.allowed)
        nodes = tree[: tree["length"][0]]
        kinds = [*nodes["kind"][nodes["kind"] >= 0], *[DIV] * int(nodes["divides"].any())]
        if not task.allowed[kinds].all():
            continue
        if "z" in text:
            choices = [(x, z) for pair in pairs for x, z in (pair, pair[::-1]) if low[z] > 0]
        elif curve[0].startswith("linear"):
            choices = [(j,) for j in ranked]
        else:
            choices = [(j,) for j in curved if low[j] > 0 or "log(x)" not in text]
        for features in choices:
            (part,) = resized([tree], CAPACITY)
            uses = np.flatnonzero(nodes["feature"] != NONE)
            part["feature"][uses] = np.array(features)[nodes["feature"][uses]]
            part["value"][part["value"] == -PEAK] = -peaks[features[0]]
            yield _Part(curve[0], features, part)


class _Grower:
    """Builds a family's forms. Each node is labelled with the number of its part, from 1."""

    def __init__(self, task: SearchTask, feature_prices: np.ndarray) -> None:
        self._task, self._rows, self._solver = task, task.rows(), make_solver(task.capacity)
        self._constraints = task.constraints._replace(required=task.constraints.required[:0])
        self._feature_prices = feature_prices

    def grown(self, family: str, parts: list[_Part]) -> Iterator[StandardForm]:
        """Add the best part for a new input while one pays. Then choose each curve again."""
        (tree,) = resized([to_tree(constant(1), [], self._task.allowed)], self._task.capacity)
        fit(tree, self._rows, self._solver, np.inf, 0, 0.0)
        form, unused = StandardForm(tree, family, ()), parts
        while better := self._with_best(form, len(form.parts), unused):
            form = better
            unused = [
                part for part in unused if {*part.features}.isdisjoint(form.parts[-1].features)
            ]
            yield form.unlabelled()
        # An early curve was chosen while the effects of the other inputs were still in the rows.
        for place, old in enumerate(form.parts[:-1]):
            rivals = [part for part in parts if part.features == old.features and part is not old]
            if better := self._with_best(form, place, rivals):
                form = better
                yield form.unlabelled()

    def _with_best(self, form: StandardForm, place: int, parts: list[_Part]) -> StandardForm | None:
        """Return the form with the best of these parts in this place, if it is better and safe."""
        task, rows, solver, base = self._task, self._rows, self._solver, form.tree.copy()
        base["parent"][base["label"] == place + 1] = NONE
        spare = blank(len(base))
        arrange(base, spare)
        loss = left_out_error(form.tree, rows, solver)
        trees, losses = np.tile(base, (len(parts), 1)), np.full(len(parts), np.inf)
        for k, (tree, part) in enumerate(zip(trees, parts, strict=True)):
            _attach(tree, part.tree, form.family == "product")
            arrange(tree, spare)
            if fit(tree, rows, solver, 1.5 * loss, 10, 1e-3) < loss:
                losses[k] = left_out_error(tree, rows, solver)
        sizes = np.array([printed_size(tree) for tree in trees])
        prices = [self._feature_prices[list(part.features)].sum() for part in parts]
        is_new = place == len(form.parts)
        losses *= np.exp(
            task.price * (sizes - printed_size(form.tree)) + np.multiply(is_new, prices)
        )
        for best in np.argsort(losses, kind="stable")[: np.sum(losses < loss)]:
            tree = trees[best].copy()
            if sizes[best] <= task.max_size and is_safe(tree, self._constraints, False):
                labels = tree["label"][2 : tree["length"][0]]  # Node 1 is the first constant.
                labels[labels == 0] = place + 1
                chosen = (*form.parts[:place], parts[best], *form.parts[place + 1 :])
                return StandardForm(tree, form.family, chosen)
        return None


def _attach(tree: Tree, part: Tree, multiply: bool) -> None:
    """Add a part to a tree as a term, or multiply its first term by it."""
    if not multiply:
        graft(tree, ROOT, part, 1)
    elif part["stop"][0] > 2:
        graft(tree, 1, part, ROOT)
    else:
        for factor in range(part["first"][1], part["stop"][1]):
            graft(tree, 1, part, factor)

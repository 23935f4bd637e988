import json
import re

import numpy as np
from numpy.testing import assert_array_equal

from soilcli.expression.evaluate import evaluate
from tests.expression.samples import random_rows

TEST = re.compile(r'if (\w+|`.*`|".*?") (<=|>|is not|is) (.*):')


def follow(text, row):
    """Read the rules as a person would."""
    depth = 0
    for line in text.splitlines()[1:]:
        if len(line) - len(line.lstrip()) != depth:
            continue
        if not (test := TEST.fullmatch(line.strip())):
            return float(line.split()[-5])
        name, relation, other = test[1], test[2], json.loads(test[3])
        value = row[
            json.loads(name)
            if name[0] == '"'
            else name.replace("``", "\0").strip("`").replace("\0", "`")
        ]
        if relation.startswith("is"):
            depth += 2 * ((value == other) == (relation == "is"))
        else:
            depth += 2 * (value <= other if relation == "<=" else value > other)
    raise AssertionError("No rule holds.")


def test_following_the_text_reaches_the_leaf_of_the_tree(trees):
    rng = np.random.default_rng(0)
    for case in trees:
        rows, tree = random_rows(rng, 150), case.model.predictor.tree
        for i, feature in enumerate(tree.features):
            on = tree.trees.threshold[tree.trees.feature == i]
            if feature.op == "variable" and len(on):  # On each threshold, and one bit above it.
                rows[feature.value] = rng.choice([*on, *np.nextafter(on, np.inf)], 150)
        text = (case.folder / "rules.txt").read_text("utf-8")
        found = [follow(text, {name: rows[name][i] for name in rows}) for i in range(150)]
        assert_array_equal(found, evaluate(case.model.predictor.expression, rows))


def test_a_level_is_named_and_a_small_threshold_is_short(trees):
    text = (trees[1].folder / "rules.txt").read_text("utf-8")
    assert 'if `soil <type>` is "=A1":' in text and 'if `soil <type>` is not "=A1":' in text
    assert re.search(r"if `w/c` <= \d\.\d+e-\d\d:", text)


def test_only_one_tree_alone_is_a_single_tree(equations, ensembles, trees):
    assert not any(case.model.predictor.tree for case in [equations[0], *ensembles])
    assert trees[0].model.predictor.tree.n_leaves == 8

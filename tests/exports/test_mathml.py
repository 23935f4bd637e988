from xml.etree import ElementTree

from soilcli.exports.mathml import to_mathml
from soilcli.expression.parse import parse
from tests.expression.samples import doubling


def page(expression, target="UCS"):
    return ElementTree.fromstring(f"<p>{to_mathml(expression, target)}</p>".replace("wbr", "wbr/"))


def test_it_is_well_formed_and_names_stay_text(equations):
    for case in equations:
        root = page(case.model.predictor.expression, "<script>")
        shown = {element.text for element in root.iter("mtext")}
        assert shown >= {"<script>", *case.model.predictor.expression.columns}
        assert not list(root.iter("script"))


def test_each_term_of_a_sum_can_start_a_line():
    root = page(parse("1.23456789*a + -2e-9*b/c - (a - b)^2"))
    pieces = ["".join(math.itertext()) for math in root.iter("math")]
    assert pieces == ["UCS=", "1.23457⋅a", "−2×10−9⋅bc", "−(a−b)2"]


def test_a_large_equation_is_written_in_named_terms():
    blocks = list(page(doubling(60)))
    assert 10 < len(blocks) < 200
    assert max(len("".join(math.itertext())) for b in blocks for math in b.iter("math")) < 60

"""Small rearrangements for code that builds equations to be read."""

from soilcli.expression.graph import Expression, constant, weighted_sum


def times(factor: float, term: Expression) -> Expression:
    """Return `factor * term`, with the factor at the head of a product and not outside it."""
    if term.op in ("mul", "div"):
        return term.with_args([times(factor, term.args[0]), term.args[1]])
    if term.op == "constant":
        return constant(factor * term.value)
    return weighted_sum([factor], [term])


def reversed_difference(term: Expression) -> Expression | None:
    """Return `b - a` for `a - b`, and nothing for any other term."""
    return term.args[1] - term.args[0] if term.op == "sub" else None


def is_compound(term: Expression) -> bool:
    return bool(term.args)

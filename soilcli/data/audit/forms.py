"""The shapes of formula that the search for an identity tries.

Each is linear in its unknown numbers once the target is rearranged: `y*(1 + e)` is a sum of
terms, say, or `log(1 + y)` a sum of logarithms.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations, permutations

import numpy as np

from soilcli.data.audit.rounding import Columns
from soilcli.expression.algebra import is_compound, reversed_difference, times
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression, apply, constant, variable, weighted_sum

_MAX_INPUTS_FOR_TRIPLES = 8


@dataclass(frozen=True)
class Terms:
    expressions: list[Expression]
    values: np.ndarray
    """(rows, terms)."""

    @classmethod
    def of(cls, expressions: Sequence[Expression], rows: Columns) -> "Terms":
        """Evaluate the terms, and keep those that are finite in every row."""
        values = np.column_stack([evaluate(term, rows) for term in expressions])
        finite = np.flatnonzero(np.isfinite(values).all(axis=0))
        return cls([expressions[i] for i in finite.tolist()], values[:, finite])


@dataclass(frozen=True)
class Form:
    """`side` = a weighted sum of a few terms, or a product of their powers if `is_product`."""

    side: Expression
    solve: Callable[[Expression], Expression]
    """Gives the target from the value of `side`."""
    terms: Terms
    max_terms: int
    is_product: bool = False

    def linearised(self, values: np.ndarray) -> np.ndarray:
        if not self.is_product:
            return values
        size = np.abs(values)
        return np.log(np.maximum(size, 1e-6 * size.mean(axis=0) + 1e-300))

    def allows(self, subset: np.ndarray, numbers: np.ndarray) -> bool:
        """Refuse high powers, and roots of sums: these can imitate any smooth trend."""
        return not self.is_product or all(
            power in (1, 2, 3) or (0 < power <= 4 and not is_compound(self.terms.expressions[i]))
            for i, power in zip(subset, np.abs(numbers), strict=False)
        )

    def formula(self, subset: np.ndarray, numbers: np.ndarray, side: np.ndarray) -> Expression:
        """Return the target's formula. `numbers` has one per term, and then the intercept."""
        terms = [self.terms.expressions[i] for i in subset]
        if not self.is_product:
            order = np.argsort(numbers[:-1] < 0, kind="stable")
            return self.solve(_sum(numbers[order], [terms[i] for i in order], numbers[-1]))
        values = self.terms.values[:, subset]
        powers = np.where((values < 0).any(axis=0), np.round(numbers[:-1]), numbers[:-1])
        agreement = np.sum(np.sign(side) * np.prod(np.where(values < 0, -1, 1) ** powers, axis=1))
        factor = math.copysign(float(f"{np.exp(numbers[-1]):.12g}"), agreement)
        return self.solve(_product(factor, terms, powers))


def plain_forms(target: str, rows: Columns) -> list[Form]:
    """Return the sums of the inputs themselves, and the products of their powers."""
    y, inputs = variable(target), Terms.of(_inputs(target, rows), rows)
    return [Form(y, _same, inputs, 12), Form(y, _same, inputs, 6, is_product=True)]


def product_forms(target: str, rows: Columns) -> list[Form]:
    """Return the products of inputs, of their sums and differences, and of 1 ± an input."""
    y, inputs = variable(target), _inputs(target, rows)
    factors = [*inputs, *(shifted for x in inputs for shifted, _ in _shifts(x, rows))]
    sizes = {x: np.abs(rows[x.value]).mean() for x in inputs}
    for a, b in combinations(inputs, 2):
        if 1 / 30 < sizes[a] / sizes[b] < 30:  # Only quantities of one kind are added.
            factors += [a + b, a - b if rows[a.value].mean() > rows[b.value].mean() else b - a]
    terms = Terms.of(factors, rows)
    sides = [(y, _same), *_shifts(y, rows)]
    return [Form(side, solve, terms, 4, is_product=True) for side, solve in sides]


def sum_forms(target: str, rows: Columns) -> list[Form]:
    """Return the sums of products and ratios, also over or under an input or 1 + an input."""
    y, inputs = variable(target), _inputs(target, rows)
    terms = Terms.of(list(_monomials(inputs)), rows)
    divisors = [*inputs, *(s for x in inputs for s, _ in _shifts(x, rows) if s.uses("add"))]
    return [
        Form(y, _same, terms, 4),
        Form(1 / y, lambda side: 1 / side, terms, 3),
        Form(apply("square", y), partial(apply, "sqrt"), terms, 3),
        *(Form(y * d, partial(_over, divisor=d), terms, 3) for d in divisors),
        *(Form(x / y, partial(_over, x), terms, 3) for x in inputs),
    ]


def _inputs(target: str, rows: Columns) -> list[Expression]:
    return [variable(name) for name in rows if name != target]


def _same(side: Expression) -> Expression:
    return side


def _over(numerator: Expression, divisor: Expression) -> Expression:
    return numerator / divisor


def _shifts(
    x: Expression, rows: Columns
) -> Iterator[tuple[Expression, Callable[[Expression], Expression]]]:
    """Yield 1 ± x if x can be a ratio and 1 ± x/100 if a percentage, each with its inverse."""
    size = np.abs(rows[x.value]).mean()
    if 0.003 < size < 10:
        yield 1 + x, lambda side: side - 1
        yield (x - 1, lambda side: side + 1) if size > 1 else (1 - x, lambda side: 1 - side)
    if size < 300 and np.ptp(rows[x.value]) > 1:
        yield 1 + x / 100, lambda side: 100 * (side - 1)
        yield 1 - x / 100, lambda side: 100 * (1 - side)


def _monomials(inputs: list[Expression]) -> Iterator[Expression]:
    for x in inputs:
        yield from (x, 1 / x, apply("square", x), apply("sqrt", x), apply("log10", x))
    for a, b in combinations(inputs, 2):
        yield from (a * b, a / b, b / a, 1 / (a * b))
    if len(inputs) <= _MAX_INPUTS_FOR_TRIPLES:
        yield from (a * apply("square", b) for a, b in permutations(inputs, 2))
        for a, b, c in combinations(inputs, 3):
            yield from (a * b * c, a * b / c, a * c / b, b * c / a)


def _sum(weights: np.ndarray, terms: list[Expression], offset: float) -> Expression:
    """Return the weighted sum as a person would write it: `a - b` and `2/a`, not `2*(1/a)`."""
    total = constant(offset) if offset and weights[0] < 0 else None
    rest = 0.0 if total else offset
    for weight, term in zip(weights, terms, strict=True):
        part = times(abs(weight) if total else weight, term)
        total = part if total is None else total - part if weight < 0 else total + part
    return weighted_sum([1], [total] if total else [], rest)


def _product(factor: float, terms: list[Expression], powers: np.ndarray) -> Expression:
    pairs = list(zip(terms, powers, strict=True))
    for i, (term, power) in enumerate(pairs):
        if factor < 0 and power == 1 and (difference := reversed_difference(term)):
            factor, pairs[i] = -factor, (difference, power)
    above = [_power(term, power) for term, power in pairs if power > 0]
    below = [_power(term, -power) for term, power in pairs if power < 0]
    result = times(factor, reduce(Expression.__mul__, above or [constant(1)]))
    return result / reduce(Expression.__mul__, below) if below else result


def _power(term: Expression, power: float) -> Expression:
    if power == 0.5:
        return apply("sqrt", term)
    return term if power == 1 else apply("pow", term, power)

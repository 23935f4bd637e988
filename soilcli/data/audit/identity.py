"""The search for a formula that gives one column from the others to within their rounding."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from soilcli.data.audit.coefficients import count_fitted, least_squares, rounded_fit
from soilcli.data.audit.forms import Form, plain_forms, product_forms, sum_forms
from soilcli.data.audit.rounding import Columns, half_steps, propagated
from soilcli.data.audit.shortlist import Screening
from soilcli.data.audit.subsets import best_subsets
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression
from soilcli.expression.text import size

Family = Callable[[str, Columns], list[Form]]
ALL_FAMILIES = (plain_forms, product_forms, sum_forms)

_SEARCH_ROWS = 64
_MAX_INPUTS = 24  # The work grows with the cube of the inputs, so more than these are screened.
_TRIED_SUMS, _TRIED_PRODUCTS = 4, 12  # Of each size. Factors such as x and 1 + x fit almost alike.
_MAX_UNEXPLAINED = 0.05  # A subset that leaves more of the variance is not looked at.
_MISSES = 0.02  # The share of rows that may break an identity, as mistyped ones do.
_ODDS = math.log(1000)  # How much less likely than 1 in (formulas tried) a chance fit must be.
_FITTED_ODDS = np.log([1, 1e3, 1e10])  # More for 1, or 2 and more, numbers that bend to a trend.
_PLAIN_CHOICES = 8  # About how many plain values a number can be rounded to.
_DECISIVE = 25  # The last term of an identity divides the squared error by at least this.


@dataclass(frozen=True)
class Identity:
    formula: Expression
    misses: np.ndarray
    """The positions of the rows in which it does not hold."""
    fitted: int
    """How many of its numbers were fitted."""

    @property
    def cost(self) -> int:
        return size(self.formula) + 4 * self.fitted


def find_identity(
    target: str, columns: Columns, half: Columns, families: Sequence[Family] = ALL_FAMILIES
) -> Identity | None:
    """Return the simplest formula for `target` in the other columns, none of them constant.

    `half` is the rounding of each input's values.
    """
    if len(columns) < 2:
        return None
    with np.errstate(all="ignore"):
        columns = _shortlisted(target, columns)
        search = _IdentitySearch(target, columns, {**half, target: half_steps(columns[target])})
        found: list[Identity] = []
        for family in families if search.is_possible else ():
            forms = family(target, search.rows)
            found += (i for form in forms for i in search.identities(form, len(forms)))
            if any(identity.fitted <= 1 and not len(identity.misses) for identity in found):
                break
    return min(found, key=lambda identity: (len(identity.misses), identity.cost), default=None)


def _shortlisted(target: str, columns: Columns) -> Columns:
    """Return the target and at most `_MAX_INPUTS` inputs: those that explain it best."""
    inputs = [name for name in columns if name != target]
    if len(inputs) <= _MAX_INPUTS:
        return columns
    screening = Screening(np.column_stack([columns[name] for name in [*inputs, target]]))
    chosen, _ = screening.explain(len(inputs), range(len(inputs)), _MAX_INPUTS // 2)
    return {name: columns[name] for name in [*(inputs[i] for i in chosen or [0]), target]}


class _IdentitySearch:
    """Formulas are found on a sample of distinct rows, and then held against every row."""

    def __init__(self, target: str, columns: Columns, half: Columns) -> None:
        self.target, self.columns, self.half = target, columns, half
        y = columns[target]
        order = np.random.default_rng(0).permutation(len(y))[: 50 * _SEARCH_ROWS]
        order = order[y[order] != 0]  # A zero has neither a logarithm nor a reciprocal.
        table = np.column_stack([values[order] for values in columns.values()])
        sample = order[np.sort(np.unique(table, axis=0, return_index=True)[1])[:_SEARCH_ROWS]]
        self.rows = {name: values[sample] for name, values in columns.items()}
        self.rows_half = {name: values[sample] for name, values in half.items() if name in columns}
        self.y = y[sample]
        levels = np.unique(y)
        self.is_possible = len(np.unique(self.y)) >= 5
        self.spread = np.median(np.abs(levels - np.median(levels)))

    def identities(self, form: Form, n_forms: int) -> Iterator[Identity]:
        """Yield the identities of this form that have the fewest terms."""
        side = evaluate(form.side, self.rows)
        nudged = evaluate(form.side, {**self.rows, self.target: self.y * (1 + 1e-6)})
        response, terms = form.linearised(side), form.linearised(form.terms.values)
        # How much the response moves with the target: huge where a logarithm nears zero.
        slope = np.abs((nudged - side) / (1e-6 * self.y) / (side if form.is_product else 1))
        weights = np.nan_to_num(1 / (1 + slope / (3 * np.median(slope))))
        n_rows, n_terms = terms.shape
        max_terms = min(form.max_terms, n_terms, n_rows - 4)
        before = 1.0
        for subsets, shares in best_subsets(terms, response, weights, max_terms):
            k = subsets.shape[1]
            tried = math.log(n_forms * math.comb(n_terms, k) * _PLAIN_CHOICES**k)
            found = []
            best = subsets[: _TRIED_PRODUCTS if form.is_product else _TRIED_SUMS]
            for subset, share in zip(best, shares, strict=False):
                # Fitted numbers can bend a formula to a smooth measured trend. The last term of
                # a real identity removes far more of the error than the best of many by chance.
                by_chance = math.exp(2 * (tried + _ODDS) / (n_rows - k - 1))
                decisive = before / share > max(by_chance, _DECISIVE)
                if share > min(_MAX_UNEXPLAINED, before / 1.2):
                    break
                design = np.column_stack([terms[:, subset], np.ones(n_rows)])
                fit = self._fit(form, subset, design, side, weights, slope)
                if fit is None:
                    continue
                formula, fitted = fit
                is_rigid = fitted <= form.is_product  # A product's one factor may be a unit's.
                credible = is_rigid or (decisive and self._beats_a_plane(formula))
                if credible and (identity := self._proven(formula, fitted, tried)):
                    found.append(identity)
            if found:
                yield from found
                return
            before = shares[0]

    def _fit(
        self,
        form: Form,
        subset: np.ndarray,
        design: np.ndarray,
        side: np.ndarray,
        weights: np.ndarray,
        slope: np.ndarray,
    ) -> tuple[Expression, int] | None:
        """Return the formula and its count of fitted numbers, if it fits the sample."""
        response = form.linearised(side)
        numbers, _ = least_squares(design * weights[:, None], response * weights)
        if (
            not np.isfinite(numbers).all()
            or not (draft := form.formula(subset, numbers, side)).columns
        ):
            return None
        weights = 1 / (slope * self._tolerance(draft, self.rows, self.rows_half))
        weights = np.nan_to_num(weights, posinf=0)
        design, response = design * weights[:, None], response * weights
        for _ in range(1 + round(2 * _MISSES * len(response) - 0.5)):
            errors = response - design @ least_squares(design, response)[0]
            if np.abs(errors).max() <= 2:
                numbers = rounded_fit(design, response, form.is_product)
                if not form.allows(subset, numbers):
                    return None
                return form.formula(subset, numbers, side), count_fitted(numbers, form.is_product)
            keep = np.arange(len(errors)) != np.abs(errors).argmax()
            design, response = design[keep], response[keep]
        return None

    def _beats_a_plane(self, formula: Expression) -> bool:
        """Return whether the formula is linear, or far closer than a line in the same inputs.

        Terms that nearly cancel have a wide tolerance, within which a poor fit would pass.
        """
        if not formula.columns:
            return False
        plane = np.column_stack([*map(self.rows.__getitem__, formula.columns), self.y**0])
        values = evaluate(formula, self.rows)
        bend, linear = (np.std(v - plane @ least_squares(plane, v)[0]) for v in (values, self.y))
        return bool(bend < 1e-9 * self.spread or 3 * np.std(values - self.y) < linear)

    def _proven(self, formula: Expression, fitted: int, tried: float) -> Identity | None:
        """Return the identity if it holds in the whole table, more closely than chance allows."""
        if not formula.columns:
            return None
        # The chance that a row is matched by luck. Each fitted number matches one row for free.
        luck = np.fmin(self._tolerance(formula, self.rows, self.rows_half) / self.spread, 1)
        # Where rounding leaves the target only a few distinct values, one number bends enough.
        bends = 2 if fitted and np.median(luck) > 0.12 else min(fitted, 2)
        needed = tried + _ODDS + _FITTED_ODDS[bends]
        if np.median(luck) > 0.35 or -np.log(np.sort(luck)[fitted:]).sum() < needed:
            return None
        errors = evaluate(formula, self.columns) - self.columns[self.target]
        errors = np.abs(errors) / self._tolerance(formula, self.columns, self.half)
        holds = errors <= 2  # Twice the bound allows for values that were cut off, not rounded.
        if np.mean(~holds) > _MISSES or np.mean(errors[holds] ** 2) > 1:
            return None
        return Identity(formula, np.flatnonzero(~holds), fitted)

    def _tolerance(self, formula: Expression, rows: Columns, half: Columns) -> np.ndarray:
        # The floor allows for rounding that a later change of units has hidden.
        floor = 1e-3 * np.minimum(np.abs(rows[self.target]), self.spread) + 1e-9 * self.spread
        return np.maximum(half[self.target] + propagated(formula, rows, half), floor)

"""Least-squares constants of an equation, in any units.

Constants that enter linearly are solved for exactly, whatever the others are (variable
projection). The others are searched for from many starts, at the sizes that the columns suggest.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import least_squares

from soilcli.errors import SettingError
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression, constant
from soilcli.models.training import TrainingData

_STARTS = 200  # Drawn for each constant that is not linear, up to four of them.
_DESCENTS = 8  # From the best of the starts.
_SEARCH_ROWS = 300
_UNDEFINED = 1e6  # The residual of an undefined row, where the target's size is 1.

_Terms = dict[str | None, Expression]
"""What multiplies each linear constant and, under None, what is added to them."""


def fit_constants(
    expression: Expression,
    starts: Mapping[str, float],
    data: TrainingData,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Return the constants with the least squared error: of logarithms, for a log target."""
    linear: list[str] = []
    for name in starts:
        if _linear_terms(expression, [*linear, name]):
            linear.append(name)
    others = {name: value for name, value in starts.items() if name not in linear}
    y = data.measured
    # Relative errors are the linear stand-in for errors of logarithms.
    weights = 1 / y if data.logged else np.full(len(y), 1 / (y.std() or abs(y[0]) or 1.0))
    fit = _Fit(expression, _linear_terms(expression, linear), data.columns, y, weights)
    with np.errstate(all="ignore"):
        values = fit.project(_search(fit, others, data, rng) if others else {})[0]
        if not np.isfinite(fit.value(expression, values)).all():
            raise SettingError(
                f"expression: it is undefined on some rows of {data.target} for all constants "
                "tried. Look for a division by 0 or a logarithm of 0, or give starting values "
                "under fit.",
                "expression",
            )
        if data.logged:
            values = min(
                (_descend(fit.log_residuals, start) for start in (values, dict(starts))),
                key=lambda found: _cost(fit.log_residuals(found)),
            )
    return values


@dataclass(frozen=True)
class _Fit:
    expression: Expression
    terms: _Terms
    columns: Mapping[str, np.ndarray]
    y: np.ndarray
    weights: np.ndarray

    def on(self, rows: np.ndarray) -> "_Fit":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, columns=columns, y=self.y[rows], weights=self.weights[rows])

    def value(self, term: Expression, values: Mapping[str, float]) -> np.ndarray:
        constants = {name: np.full(len(self.y), value) for name, value in values.items()}
        return evaluate(term, {**self.columns, **constants})

    def project(self, others: dict[str, float]) -> tuple[dict[str, float], np.ndarray]:
        """Solve for the linear constants, given the others. Return all, and the residuals."""
        linear = [name for name in self.terms if name is not None]
        rest = self.y - (self.value(self.terms[None], others) if None in self.terms else 0.0)
        parts = [*(self.value(self.terms[name], others) for name in linear), rest]
        system = np.column_stack(parts) * self.weights[:, None]
        if not np.isfinite(system).all():
            return others | dict.fromkeys(linear, np.nan), np.full(len(rest), np.nan)
        peaks = np.abs(system[:, :-1]).max(axis=0)
        peaks[peaks == 0] = 1.0
        design = system[:, :-1] / peaks
        solved = np.linalg.lstsq(design, system[:, -1])[0]
        values = others | dict(zip(linear, solved / peaks, strict=True))
        return values, design @ solved - system[:, -1]

    def residuals(self, others: dict[str, float]) -> np.ndarray:
        return self.project(others)[1]

    def log_residuals(self, values: dict[str, float]) -> np.ndarray:
        return np.log(self.value(self.expression, values) / self.y)


def _search(
    fit: _Fit, given: dict[str, float], data: TrainingData, rng: np.random.Generator
) -> dict[str, float]:
    """Return the best values found for the constants that are not linear."""
    used = [name for name in fit.expression.columns if name in data.box]
    # The ends of each input stay in the sample: that is where an equation is undefined.
    ends = [end(data.columns[name]) for name in used for end in (np.argmin, np.argmax)]
    sample = fit.on(np.unique([*ends, *rng.permutation(len(fit.y))[:_SEARCH_ROWS]]))
    drawn = _draw_starts([data.columns[name] for name in used], fit.y, len(given), rng)
    starts = [dict(zip(given, row, strict=True)) for row in drawn]
    starts.sort(key=lambda start: _cost(sample.residuals(start)))
    found = [_descend(sample.residuals, start) for start in (given, *starts[:_DESCENTS])]
    costs = np.array([_cost(fit.residuals(values)) for values in found])
    # Among equally good fits, the one from the user's start comes first.
    return _descend(fit.residuals, found[np.argmax(costs <= costs.min() * (1 + 1e-6) + 1e-20)])


def _draw_starts(
    inputs: list[np.ndarray], y: np.ndarray, n_constants: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw values near 1, or near a column's size or its inverse, or near a product of two."""
    shape = _STARTS * min(n_constants, 4), n_constants
    sizes = np.array([size for c in (*inputs, y) for size in (np.abs(c).mean(), c.std()) if size])
    units = np.concatenate([sizes, 1 / sizes, np.ones(1 + len(sizes))])
    second = np.where(rng.random(shape) < 0.25, rng.choice(units, shape), 1.0)
    signs = rng.choice([1.0, -1.0], shape, p=[0.65, 0.35])
    return signs * rng.choice(units, shape) * second * rng.lognormal(0.0, 1.0, shape)


def _descend(
    residuals: Callable[[dict[str, float]], np.ndarray], start: dict[str, float]
) -> dict[str, float]:
    """Go downhill from a start, counting each constant in multiples of its starting size."""
    first = np.array(list(start.values()))
    sizes = np.where(first == 0, 1.0, np.abs(first))

    def named(x: np.ndarray) -> dict[str, float]:
        return dict(zip(start, (x * sizes).tolist(), strict=True))

    def bounded(x: np.ndarray) -> np.ndarray:
        return np.fmax(np.fmin(residuals(named(x)), _UNDEFINED), -_UNDEFINED)

    tight = {"ftol": 1e-12, "xtol": 1e-12, "gtol": 1e-14}
    return named(least_squares(bounded, first / sizes, max_nfev=100, **tight).x)


def _cost(residuals: np.ndarray) -> float:
    cost = float(residuals @ residuals)
    return cost if np.isfinite(cost) else np.inf


def _linear_terms(expression: Expression, constants: Collection[str]) -> _Terms:
    """Split an expression into its terms; there are none unless it is linear in the constants."""
    return expression.fold(partial(_split, constants))


def _split(constants: Collection[str], node: Expression, args: list[_Terms]) -> _Terms:
    if node.op == "variable" and node.value in constants:
        return {node.value: constant(1)}
    holding = [i for i, arg in enumerate(args) if list(arg) != [None]]
    if not holding:
        return {None: node}
    match node.op, holding:
        case ("add" | "sub" | "neg", _) | ("mul", [_]) | ("div", [0]) | ("if_le", [2 | 3, *_]):
            pass
        case _:
            return {}
    # The node is linear in these arguments together; the others are factors or conditions.
    carriers = {"mul": holding, "div": holding, "if_le": [2, 3]}.get(node.op, range(len(args)))
    names = dict.fromkeys(name for i in carriers for name in args[i]) if all(args) else {}
    return {
        name: node.with_args(
            args[i].get(name, constant(0)) if i in carriers else arg
            for i, arg in enumerate(node.args)
        )
        for name in names
    }

"""`gplearn` as one of our estimators: the library searches, and its program becomes an equation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gplearn.genetic import SymbolicRegressor

from soilcli.errors import SettingError
from soilcli.expression.graph import Expression, apply, constant
from soilcli.expression.simplify import simplify
from soilcli.models.base import Regressor
from soilcli.models.gplearn.settings import OPERATIONS, GplearnSettings
from soilcli.models.settings import SearchSettings
from soilcli.models.training import Solution, TrainingData

_PROTECTED = {"div": "pdiv", "inv": "pinv", "log": "plog"}


class GplearnRegressor(GplearnSettings, Regressor):
    """Evolves an equation with gplearn, on one thread. docs/gp.md explains each setting."""

    def _solve(
        self, settings: GplearnSettings, data: TrainingData, rng: np.random.Generator
    ) -> Solution:
        if settings.max_samples * len(data.y) < 1:
            raise SettingError(
                f"max_samples: {settings.max_samples:g} of {len(data.y)} training rows is less "
                "than one row. It is a share of the rows: raise it, or remove it to use them all.",
                "max_samples",
            )
        search = library_estimator(settings, int(rng.integers(2**31 - 1)))
        history = []
        # A warm start continues the very same search, and shows each generation's best program.
        with np.errstate(all="ignore"):
            for generations in range(1, settings.generations + 1):
                search.set_params(generations=generations).fit(data.X, data.y)
                history.append(float(np.sqrt(np.mean((search.predict(data.X) - data.y) ** 2))))
                if search.run_details_["best_fitness"][-1] <= settings.stopping_criteria:
                    break
        expression = simplify(to_expression(search._program.program, data.features))
        return Solution(expression, settings.population_size * len(history), history)


def library_estimator(settings: GplearnSettings, seed: int) -> SymbolicRegressor:
    given = settings.parameters(beyond=SearchSettings)
    # gplearn refuses a sum that passes 1 through rounding alone, such as 0.56 + 0.34 + 0.1.
    if (total := np.cumsum([given[name] for name in OPERATIONS])[-1]) > 1:
        given |= {name: given[name] / (total + 1e-12) for name in OPERATIONS}
    return SymbolicRegressor(**given, warm_start=True, low_memory=True, random_state=seed)


def to_expression(program: Sequence[Any], features: Sequence[Expression]) -> Expression:
    """Convert gplearn's list of functions, column numbers and constants, in prefix order."""
    stack: list[Expression] = []
    for node in reversed(program):
        if isinstance(node, int):
            stack.append(features[node])
        elif isinstance(node, float):
            stack.append(constant(node))
        elif node.name == "sqrt":
            stack.append(apply("sqrt", apply("abs", stack.pop())))
        else:
            args = [stack.pop() for _ in range(node.arity)]
            stack.append(apply(_PROTECTED.get(node.name, node.name), *args))
    return stack.pop()

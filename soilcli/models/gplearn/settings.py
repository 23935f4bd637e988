"""The settings of `gplearn`, under that library's own names and with its defaults."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from soilcli.errors import SettingError, suggest
from soilcli.models.settings import (
    Count,
    Number,
    Probability,
    Scale,
    SearchSettings,
    about,
    check_memory,
)

FUNCTIONS = (
    *("add", "sub", "mul", "div", "sqrt", "log", "abs"),
    *("neg", "inv", "max", "min", "sin", "cos", "tan"),
)
OPERATIONS = ("p_crossover", "p_subtree_mutation", "p_hoist_mutation", "p_point_mutation")
"""The settings that share out the children between them."""
MAX_INIT_DEPTH = 18

_Depth = Annotated[Count, Field(le=MAX_INIT_DEPTH)]


@dataclass(kw_only=True, eq=False, repr=False)
class GplearnSettings(SearchSettings):
    """Tree genetic programming by gplearn's `SymbolicRegressor`."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "tournament_size": {"low": 2, "high": 40, "log": True},
        "parsimony_coefficient": {"low": 1e-5, "high": 1e-2, "log": True},
    }

    population_size: Annotated[Count, about("Programs in each generation.", le=10**9)] = 1000
    generations: Annotated[Count, about("Generations, the random one included.")] = 20
    tournament_size: Annotated[Count, about("Programs in a tournament.", le=10**6)] = 20
    stopping_criteria: Annotated[Number, about("Stop at this training error.", ge=0)] = 0.0
    const_range: Annotated[
        tuple[Number, Number] | None, about("The interval of the constants, or null for none.")
    ] = (-1.0, 1.0)
    init_depth: Annotated[
        tuple[_Depth, _Depth], about("The depths of random programs; the upper end is left out.")
    ] = (2, 6)
    init_method: Annotated[
        Literal["half and half", "grow", "full"], about("The shape of the random programs.")
    ] = "half and half"
    function_set: Annotated[
        tuple[str, ...], about("The functions, by gplearn's names.", min_length=1)
    ] = ("add", "sub", "mul", "div")
    metric: Annotated[
        Literal["mean absolute error", "mse", "rmse"], about("The error that ranks programs.")
    ] = "mean absolute error"
    parsimony_coefficient: Annotated[
        Number | Literal["auto"], about("The penalty for each node, in tournaments.")
    ] = 0.001
    p_crossover: Annotated[Probability, about("The share of children from crossover.")] = 0.9
    p_subtree_mutation: Annotated[Probability, about("The share with a new subtree.")] = 0.01
    p_hoist_mutation: Annotated[Probability, about("The share with a subtree hoisted.")] = 0.01
    p_point_mutation: Annotated[Probability, about("The share with nodes replaced.")] = 0.01
    p_point_replace: Annotated[
        Probability, about("The chance that a point mutation replaces each node.")
    ] = 0.05
    max_samples: Annotated[
        Number, about("The share of the rows that scores each program.", gt=0, le=1)
    ] = 1.0
    scale: Scale = "minmax"

    def check(self) -> None:
        for name in self.function_set:
            if name not in FUNCTIONS:
                raise SettingError(
                    f"function_set: {name!r} is not a function. {suggest(name, FUNCTIONS)}",
                    "function_set",
                )
        if (total := sum(getattr(self, name) for name in OPERATIONS)) > 1 + 1e-9:
            raise SettingError(
                f"{' + '.join(OPERATIONS)} is {total:.10g}, and gplearn allows at most 1. "
                "Lower one of them, or use type: gp, whose rates are independent.",
                "p_crossover",
            )
        if self.init_depth[0] >= self.init_depth[1]:
            raise SettingError(
                f"init_depth: {list(self.init_depth)} holds no depth, since the upper end is left "
                f"out. Use [{min(self.init_depth)}, {max(self.init_depth) + 1}].",
                "init_depth",
            )
        if self.const_range and self.const_range[0] > self.const_range[1]:
            raise SettingError("const_range: give the lower end first.", "const_range")
        # Two generations are alive at once; a program is an object and a list of its nodes.
        per_program = 1000 + 8 * 2 ** self.init_depth[1]
        check_memory(2 * self.population_size * per_program, "population_size")

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        return self.population_size * self.generations * (4e-4 + 2e-8 * n_rows)

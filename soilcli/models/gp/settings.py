"""The settings of `gp`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from soilcli.errors import SettingError
from soilcli.models.settings import (
    Count,
    Number,
    Probability,
    Scale,
    SearchSettings,
    Whole,
    about,
    check_memory,
    operator_names,
)

INITIAL_MULTIPLE = 3
"""The random trees at the start, for each member of the population."""
LEAF_PROBABILITY = 0.2
"""The chance that a grown node above the deepest level is a leaf."""
MAX_LEVEL = 17
MAX_CONSTANTS = 1000

_PROTECTED = {"div": "div0", "sqrt": "sqrt0", "log": "log0"}
_SLOW = {"pow", "log", "log0", "plog", "log10", "exp", "sin", "cos", "tan", "tanh", "atan"}


@dataclass(kw_only=True, eq=False, repr=False)
class GPSettings(SearchSettings):
    """Tree genetic programming: the best of a large pool of children survive each generation."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "crossover_probability": {"low": 0.5, "high": 1.0},
        "mutation_probability": {"low": 0.1, "high": 1.0},
        "constants": {"low": 1, "high": 10},
        "selection": ["rank", "tournament"],
    }

    population: Annotated[Count, about("Trees that survive each generation.", ge=2, le=10**9)] = 300
    generations: Annotated[Count, about("Rounds of breeding after the random start.")] = 120
    crossover_probability: Annotated[
        Probability, about("The chance that each of population/2 trials makes a brood of matings.")
    ] = 0.99
    mutation_probability: Annotated[
        Probability, about("The chance that each of population trials makes a brood of mutants.")
    ] = 0.95
    reproduction_probability: Annotated[
        Probability, about("Selected trees copied into the pool, as a share of the population.")
    ] = 0.2
    elitism: Annotated[Whole, about("Best trees copied into the pool.", ge=0)] = 1
    brood_size: Annotated[
        Count, about("Matings or mutants for each successful trial.", le=10**9)
    ] = 6
    initialisation: Annotated[
        Literal["half_and_half", "full", "grow"], about("The shape of the random trees.")
    ] = "half_and_half"
    max_initial_level: Annotated[
        Count, about("The deepest level of a random tree; the root is level 0.", le=MAX_LEVEL)
    ] = 6
    max_operation_level: Annotated[Count, about("The deepest level of a child.", le=MAX_LEVEL)] = 6
    selection: Annotated[Literal["rank", "tournament"], about("How parents are drawn.")] = "rank"
    rank_pressure: Annotated[
        Number, about("How many times the average chance the best tree has.", ge=0, le=2)
    ] = 2.0
    tournament_size: Annotated[Count, about("Trees in a tournament.", le=10**6)] = 2
    constants: Annotated[
        Annotated[Whole, Field(ge=0, le=MAX_CONSTANTS)]
        | Annotated[tuple[Number, ...], Field(max_length=MAX_CONSTANTS)],
        about("How many constants to draw for each run, or a fixed list of them."),
    ] = 3
    constant_range: Annotated[
        tuple[Number, Number], about("The interval that constants are drawn from.")
    ] = (0.0, 1.0)
    functions: Annotated[
        tuple[str, ...], about("The operators, by name or as + - * / ^.", min_length=1)
    ] = ("add", "sub", "mul", "div")
    protected: Annotated[
        bool, about("Give 0 for a division by zero, and for sqrt or log of a negative number.")
    ] = True
    error: Annotated[Literal["rmse", "mae"], about("The training error that ranks trees.")] = "rmse"
    scale: Scale = "minmax"

    def operator_names(self) -> list[str]:
        """Return each of `functions` once, by its name in the operator table."""
        names = operator_names(self.functions)
        return list(dict.fromkeys(_PROTECTED.get(n, n) if self.protected else n for n in names))

    def children_per_generation(self) -> float:
        """Return the expected number of new trees in a generation."""
        crossed = 2 * (self.population // 2) * self.crossover_probability
        return self.brood_size * (crossed + self.population * self.mutation_probability)

    def check(self) -> None:
        operator_names(self.functions)
        if self.max_operation_level < self.max_initial_level:
            raise SettingError(
                f"max_operation_level ({self.max_operation_level}) is below max_initial_level "
                f"({self.max_initial_level}). Make it at least as large.",
                "max_operation_level",
            )
        if self.elitism > self.population:
            raise SettingError(
                f"elitism ({self.elitism}) is above population ({self.population}). Lower it.",
                "elitism",
            )
        if not 0 < self.constant_range[1] - self.constant_range[0] < float("inf"):
            raise SettingError(
                f"constant_range: {list(self.constant_range)} is not an interval. "
                "Give the lower end first, as in [0, 1].",
                "constant_range",
            )
        self._check_memory()

    def _check_memory(self) -> None:
        # A parent's node holds 16 values and its links; a child holds genes and its recipe.
        parents = 200 * INITIAL_MULTIPLE * self.population * self._functions_per_parent()
        children = self.children_per_generation() * (150 + 24 * self._genes_per_child())
        factors = {
            "population": self.population,
            "brood_size": self.brood_size,
            "max_initial_level": 2.0**self.max_initial_level,
            "max_operation_level": self._grown_functions(),
        }
        check_memory(parents + children, max(factors, key=factors.__getitem__))

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        names = self.operator_names()
        row_costs = n_rows * (1 + 50 * len(_SLOW.intersection(names)) / len(names))
        children = self.children_per_generation() * self._genes_per_child()
        parents = self.population * self._functions_per_parent()
        per_generation = 3e-4 + children * (4e-8 + 8e-11 * row_costs)
        return parents * (1e-7 + 6e-10 * row_costs) + self.generations * per_generation

    def _functions_per_parent(self) -> float:
        return max(2.0**self.max_initial_level, self._grown_functions())

    def _genes_per_child(self) -> float:
        """Estimate the path to the cut point, and the subtree that a mutation grows there."""
        return self.max_operation_level + self._grown_functions() / 8

    def _grown_functions(self) -> float:
        return (2 * (1 - LEAF_PROBABILITY)) ** self.max_operation_level

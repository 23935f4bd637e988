"""The settings of multi expression programming, with their limits and their cost."""

import math
from collections.abc import Mapping, Sized
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Discriminator, Field, Tag

from soilcli.errors import SettingError
from soilcli.models.settings import (
    Count,
    Number,
    Probability,
    Scale,
    SearchSettings,
    about,
    check_memory,
    operator_names,
)

MAX_CODE_LENGTH = 1000
MAX_CONSTANTS = 100
MAX_FEATURES = 3000
"""Numeric inputs and levels of text inputs together."""

_Constants = Annotated[
    Annotated[Count, Field(le=MAX_CONSTANTS), Tag("count")]
    | Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_CONSTANTS), Tag("list")],
    Discriminator(lambda value: "list" if isinstance(value, Sized) else "count"),
]


@dataclass(kw_only=True, eq=False, repr=False)
class MEPSettings(SearchSettings):
    """Multi expression programming. Each setting means what it does in MEPX."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "code_length": {"low": 10, "high": 100, "log": True},
        "tournament_size": {"low": 2, "high": 8},
        "crossover_probability": {"low": 0.5, "high": 1.0},
        "mutation_probability": {"low": 0.002, "high": 0.1, "log": True},
    }

    subpopulations: Annotated[Count, about("Subpopulations, joined in a ring.")] = 2
    subpopulation_size: Annotated[Count, about("Chromosomes in each subpopulation.")] = 100
    code_length: Annotated[Count, about("Genes in a chromosome.", le=MAX_CODE_LENGTH)] = 50
    generations: Annotated[Count, about("Generations, the random one included.", le=10**6)] = 100
    tournament_size: Annotated[Count, about("Members drawn to pick one parent.", le=10**4)] = 2
    crossover: Annotated[
        Literal["uniform", "one_point"], about("Toss a coin for each gene, or swap the tails.")
    ] = "uniform"
    crossover_probability: Annotated[Probability, about("Chance that two parents cross.")] = 0.9
    mutation_probability: Annotated[
        Probability, about("Chance that each symbol, address and constant mutates.")
    ] = 0.01
    operator_probability: Annotated[Probability, about("Chance that a gene is an operator.")] = 0.5
    variable_probability: Annotated[Probability, about("Chance that a gene is an input.")] = 0.5
    constant_probability: Annotated[Probability, about("Chance that a gene is a constant.")] = 0.0
    constants: Annotated[
        _Constants, about("How many constants each chromosome draws, or a fixed list of them.")
    ] = 5
    constant_range: Annotated[
        tuple[Number, Number], about("The lowest and highest value of a drawn constant.")
    ] = (0.0, 1.0)
    evolve_constants: Annotated[bool, about("Whether drawn constants mutate.")] = True
    constant_deviation: Annotated[Number, about("A constant's largest step.", ge=0)] = 1.0
    constants_leave_range: Annotated[bool, about("Whether a step may leave the range.")] = False
    functions: Annotated[
        tuple[str, ...], about("The operators, by name or as + - * / ^.", min_length=1)
    ] = ("add", "sub", "mul", "div")
    error: Annotated[
        Literal["mse", "mae"], about("Minimise the mean squared or the mean absolute error.")
    ] = "mse"
    scale: Scale = "auto"

    @property
    def operators(self) -> list[str]:
        """The distinct functions, by their names in the operator table."""
        return operator_names(self.functions)

    @property
    def n_constants(self) -> int:
        if self.constant_probability == 0:
            return 0
        return self.constants if isinstance(self.constants, int) else len(self.constants)

    @property
    def n_individuals(self) -> int:
        """The chromosomes that one run scores. Offspring come in pairs."""
        size = self.subpopulation_size
        return self.subpopulations * (size + (self.generations - 1) * (size + size % 2))

    def check(self) -> None:
        operator_names(self.functions)
        self._check_probabilities()
        if self.constant_range[0] > self.constant_range[1]:
            raise SettingError("constant_range: Give the lower end first.", "constant_range")
        members = self.subpopulations * self.subpopulation_size
        member_bytes = 4 * (self.code_length + 15) + 8 * self.n_constants + 16
        larger = "subpopulations" if self.subpopulations**2 > members else "subpopulation_size"
        check_memory(members * member_bytes, larger)

    def _check_probabilities(self) -> None:
        terminals = self.variable_probability + self.constant_probability
        if not math.isclose(total := self.operator_probability + terminals, 1, abs_tol=1e-6):
            raise SettingError(
                "operator_probability, variable_probability and constant_probability add up to "
                f"{total:g}. Set them so that they add up to 1.",
                "constant_probability" if self.constant_probability else "variable_probability",
            )
        if terminals == 0:
            raise SettingError(
                "variable_probability: The first gene has nothing to operate on, so it must be an "
                "input or a constant. Give inputs a probability above 0.",
                "variable_probability",
            )

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        per_gene = 7e-9 + 1.2e-11 * n_rows
        # Only + - * and / have the branch-free path.
        others = set(self.operators) - set(MEPSettings.functions)
        slowdown = 1 + 6 * len(others) / len(self.operators) + 8 * self.constant_probability
        return 0.01 + self.n_individuals * (1.5e-7 + self.code_length * per_gene * slowdown)

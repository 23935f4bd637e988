"""The settings of the `symbolic` model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from soilcli.errors import SettingError, suggest
from soilcli.models.settings import Count, Number, SearchSettings, about, operator_names

ARITHMETIC = ("add", "sub", "mul", "div")
FUNCTIONS = ("square", "sqrt", "pow", "log", "exp", "tanh", "abs", "tan")
"""What a factor may apply to its argument. Each needs a derivative in the operator table."""
MAX_SIZE = 200
MAX_SEARCH_ROWS = 1024
"""A larger table is searched on a sample of this many rows, and its front is fitted to all."""
GUIDED_ROWS = range(20, 201)
"""The numbers of distinct rows for which made-up rows guide the search."""


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicSettings(SearchSettings):
    """How large an equation may be, what it must obey, and how long it is searched for."""

    max_size: Annotated[
        Count, about("Most operators, inputs and constants in the equation.", ge=2, le=MAX_SIZE)
    ] = 33
    max_evaluations: Annotated[
        Count | None, about("Candidate equations tried in a run; by default set by the row count.")
    ] = None
    time_limit: Annotated[
        Annotated[Number, about("Seconds.", gt=0)] | None,
        about("Seconds after which a run stops early. A seed then no longer repeats its result."),
    ] = None
    functions: Annotated[
        tuple[str, ...], about("The operators, by name or as + - * / ^. Sums and products stay.")
    ] = (*ARITHMETIC, "square", "sqrt", "pow", "log", "exp", "tanh", "abs")
    bounds: Annotated[
        dict[str, tuple[Number, Number]] | None,
        about("[low, high] by input: where the equation must hold beyond the training rows."),
    ] = None
    monotonic: Annotated[
        dict[str, Literal["increasing", "decreasing"]] | None,
        about("The inputs with which the target only rises, or only falls."),
    ] = None
    positive: Annotated[bool, about("Keep the equation above zero.")] = False

    def evaluations(self, n_rows: int) -> int:
        """Return the budget of a run. By default it grows with the size and falls with the rows."""
        rows = min(max(n_rows, 100), MAX_SEARCH_ROWS)
        return self.max_evaluations or round(58_000 * (100 / rows) ** 0.15 * self._growth())

    def operators(self) -> list[str]:
        return operator_names(self.functions, (*ARITHMETIC, *FUNCTIONS))

    def check(self) -> None:
        self.operators()
        for name, (low, high) in (self.bounds or {}).items():
            if low > high:
                raise SettingError(
                    f"bounds: {name!r} runs from {low:g} down to {high:g}. Write [low, high].",
                    "bounds",
                )

    def check_columns(self, inputs: Sequence[str], targets: Sequence[str]) -> None:
        for setting, names in (("bounds", self.bounds), ("monotonic", self.monotonic)):
            for name in names or ():
                if name not in inputs:
                    hint = suggest(name, inputs)
                    raise SettingError(f"{setting}: {name!r} is not an input. {hint}", setting)

    def named_inputs(self) -> list[str]:
        return [*(self.bounds or ()), *(self.monotonic or ())]

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        # Over all stages, guiding rows about double those that a candidate is fitted to.
        rows = 2 * n_rows if n_rows in GUIDED_ROWS else min(n_rows, MAX_SEARCH_ROWS)
        candidate = (4e-6 + 5.5e-8 * rows) * self._growth()
        search = min(self.evaluations(n_rows) * candidate, self.time_limit or float("inf"))
        return 0.05 + search + 2e-5 * n_rows

    def _growth(self) -> float:
        return max(1.0, self.max_size / SymbolicSettings.max_size)

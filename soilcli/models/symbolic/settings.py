"""The settings of the `symbolic` model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, ClassVar, Literal, Self

from soilcli.errors import FormulaError, SettingError, suggest
from soilcli.expression.graph import Expression
from soilcli.expression.parse import parse
from soilcli.expression.text import size
from soilcli.models.settings import Count, Number, SearchSettings, about, operator_names
from soilcli.models.symbolic.form import form_text, parse_form
from soilcli.tabular.names import renamed_keys

ARITHMETIC = ("add", "sub", "mul", "div")
FUNCTIONS = ("square", "sqrt", "pow", "log", "exp", "tanh", "abs", "tan")
"""What a factor may apply to its argument. Each needs a derivative in the operator table."""
MAX_SIZE = 200
MAX_SEARCH_ROWS = 1024
"""A larger table is searched on a sample of this many rows, and its front is fitted to all."""
GUIDED_ROWS = range(9, MAX_SEARCH_ROWS)
"""The numbers of distinct rows for which made-up rows guide the search."""


@dataclass(kw_only=True, eq=False, repr=False)
class SymbolicSettings(SearchSettings):
    """How large an equation may be, what it must obey, and how long it is searched for."""

    search_space: ClassVar = {"max_size": {"low": 9, "high": 60}}

    max_size: Annotated[
        Count, about("Most operators, inputs and constants in the equation.", ge=2, le=MAX_SIZE)
    ] = 45
    max_evaluations: Annotated[
        Count | None, about("Candidate equations tried in a run; by default set by the row count.")
    ] = None
    time_limit: Annotated[
        Annotated[Number, about("Seconds.", gt=0)] | None,
        about("Seconds after which a run stops early. A seed then no longer repeats its result."),
    ] = None
    functions: Annotated[
        tuple[str, ...], about("The operators, by name or as + - * / ^. Sums and products stay.")
    ] = (*ARITHMETIC, "square", "sqrt", "pow", "log", "exp", "tanh")
    bounds: Annotated[
        dict[str, tuple[Number, Number]] | None,
        about("[low, high] by input: where the equation must hold, in place of the default."),
    ] = None
    monotonic: Annotated[
        dict[str, Literal["increasing", "decreasing"]] | None,
        about("The inputs with which the target only rises, or only falls."),
    ] = None
    positive: Annotated[
        bool | None,
        about("Keep the equation above zero. By default it is not negative if no target is."),
    ] = None
    form: Annotated[
        str | None, about("An equation with unknown parts, such as f(cement, water) * g(days).")
    ] = None
    start: Annotated[str | None, about("An equation from which the search starts.")] = None
    required: Annotated[tuple[str, ...], about("The inputs that the equation must use.")] = ()

    def evaluations(self, n_rows: int) -> int:
        """Return the budget of a run. By default it grows with the size and falls with the rows."""
        share = (min(max(n_rows, 100), 200) - 100) / 100
        return self.max_evaluations or round((40_000 - 20_000 * share) * self._growth())

    def operators(self) -> list[str]:
        return operator_names(self.functions, (*ARITHMETIC, *FUNCTIONS))

    def check(self) -> None:
        self.operators()
        if self.form and self.start:
            raise SettingError("Give either form or start, and remove the other.", "form")
        for setting, (equation, _) in self._equations().items():
            for name in sorted({node.op for node in equation.nodes() if node.args}):
                if name not in (*ARITHMETIC, *FUNCTIONS, "neg", "log10"):
                    raise SettingError(f"{setting}: this model does not have {name}.", setting)
            if size(equation) > MAX_SIZE:
                raise SettingError(f"{setting}: the limit is a size of {MAX_SIZE}.", setting)
        for name, (low, high) in (self.bounds or {}).items():
            if low > high:
                raise SettingError(
                    f"bounds: {name!r} runs from {low:g} down to {high:g}. Write [low, high].",
                    "bounds",
                )

    def with_columns(self, inputs: Sequence[str], targets: Sequence[str]) -> Self:
        def spelled(name: str) -> str:
            return next(iter(renamed_keys({name: None}, inputs)))

        settings = super().with_columns(inputs, targets)
        settings.required = tuple(map(spelled, self.required))
        for setting, (equation, parts) in self._equations().items():
            names = {name: name if name in parts else spelled(name) for name in equation.columns}
            parts = {part: list(map(spelled, listed)) for part, listed in parts.items()}
            setattr(settings, setting, form_text(equation.renamed(names), parts))
        return settings

    def check_columns(self, inputs: Sequence[str], targets: Sequence[str]) -> None:
        for setting, names in (*self._numeric_inputs().items(), *self._any_inputs().items()):
            for name in names:
                if name not in inputs:
                    hint = suggest(name, inputs)
                    raise SettingError(f"{setting}: {name!r} is not an input. {hint}", setting)

    def check_kinds(self, texts: Collection[str]) -> None:
        for setting, names in self._numeric_inputs().items():
            for name in set(names).intersection(texts):
                cause = f"{name!r} holds text. Name a numeric input in its place."
                raise SettingError(f"{setting}: {cause}", setting)

    def named_inputs(self) -> list[str]:
        return [*chain(*self._numeric_inputs().values(), *self._any_inputs().values())]

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        rows = min(n_rows, MAX_SEARCH_ROWS) + 120 * (n_rows in GUIDED_ROWS)  # With guiding rows.
        candidate = (8e-6 + 5e-8 * rows) * self._growth()
        search = min(self.evaluations(n_rows) * candidate, self.time_limit or float("inf"))
        return 0.2 + search + 2e-5 * n_rows

    def _equations(self) -> dict[str, tuple[Expression, dict[str, list[str]]]]:
        """Return `form` or `start` as an expression, and the inputs of each unknown part."""
        setting = "form" if self.form else "start"
        try:
            if self.form:
                return {setting: parse_form(self.form)}
            return {setting: (parse(self.start), {})} if self.start else {}
        except FormulaError as error:
            raise SettingError(f"{setting}: {error}", setting) from None

    def _numeric_inputs(self) -> dict[str, list[str]]:
        """Return by setting the inputs that it takes for numbers."""
        named = {"bounds": list(self.bounds or ()), "monotonic": list(self.monotonic or ())}
        for setting, (equation, parts) in self._equations().items():
            variables = (node.value for node in equation.nodes() if node.op == "variable")
            named[setting] = [name for name in variables if name not in parts]
        return named

    def _any_inputs(self) -> dict[str, list[str]]:
        """Return by setting the inputs that it names, and that may hold text."""
        named = {"required": list(self.required)}
        for setting, (equation, parts) in self._equations().items():
            levels = (node.value[0] for node in equation.nodes() if node.op == "level")
            named[setting] = [*levels, *chain(*parts.values())]
        return named

    def _growth(self) -> float:
        return max(1.0, self.max_size / SymbolicSettings.max_size)

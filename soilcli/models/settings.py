"""What the settings of all models share.

A model's settings are a dataclass that imports nothing heavy. Its estimator inherits from it, so
the config's keys, the JSON Schema and the estimator's parameters are one list.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self, cast

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from soilcli.errors import SettingError, suggest
from soilcli.expression.operators import OPERATORS, SYMBOLS
from soilcli.tabular.names import renamed_keys

MAX_POPULATION_BYTES = 4 * 2**30

_SEARCHABLE = [name for name, operator in OPERATORS.items() if operator.arity <= 2]


def _plain_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value.item() if isinstance(value, np.generic) else value


Whole = Annotated[int, BeforeValidator(_plain_number)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_plain_number)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_plain_number)]
Probability = Annotated[float, Field(ge=0, le=1), BeforeValidator(_plain_number)]


def about(description: str, **constraints: Any) -> Any:
    """Describe a setting: `size: Annotated[Count, about("Trees kept.", le=10**6)] = 500`."""
    return Field(description=description, **constraints)


Scale = Annotated[
    Literal["minmax", "none", "auto"],
    about("Scale inputs and target to [0, 1]; `auto` does so only for very large or small values."),
]


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    """The settings of every model."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    search_space: ClassVar[Mapping[str, Any]] = {}
    """What `tune` tries: for each setting a list, or a mapping of `low`, `high` and `log`."""

    scale: Scale = "none"
    transform_target: Annotated[
        Literal["none", "log"], about("Fit the target's logarithm; the model is in its own units.")
    ] = "none"
    random_state: Any = None

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Return these settings converted to their types, or raise a `SettingError`."""
        names = [field.name for field in fields(cls)]
        for name in values:
            if name not in names:
                raise SettingError(f"Unknown setting {name!r}. {suggest(name, names)}", name)
        try:
            settings: Self = _adapter(cast(type, cls)).validate_python(dict(values))
        except ValidationError as error:
            first = error.errors()[0]
            name, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            raise SettingError(f"{name}: {cause}, not {values.get(name)!r}.", name) from None
        settings.check()
        return settings

    def parameters(self, beyond: "type[Settings] | None" = None) -> dict[str, Any]:
        """Return the settings by name, leaving out those that the class `beyond` also has."""
        left_out = {field.name for field in fields(beyond)} if beyond else ()
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in left_out}

    def check(self) -> None:
        """Raise a `SettingError` if settings contradict each other or pass a limit."""

    def with_columns(self, inputs: Sequence[str], targets: Sequence[str]) -> Self:
        """Return the settings with each column spelled as the table has it: `Cement (%)`."""
        settings = copy(self)
        for setting, value in self._by_input().items():
            setattr(settings, setting, renamed_keys(value, inputs))
        return settings

    def check_columns(self, inputs: Sequence[str], targets: Sequence[str]) -> None:
        """Raise a `SettingError` if a setting names a column that is not among these."""
        for setting, names in self._by_input().items():
            for name in names:
                if name not in inputs:
                    cause = f"{setting}: {name!r} is not an input. {suggest(name, inputs)}"
                    raise SettingError(cause, setting)

    def check_kinds(self, texts: Collection[str]) -> None:
        """Raise a `SettingError` if a setting takes one of these text inputs for a number."""
        for name in self.named_inputs():
            if name in texts:
                raise SettingError(f"{name!r} holds text. Name a numeric input in its place.")

    def named_inputs(self) -> list[str]:
        """Return the inputs that these settings speak of, which no filter may then drop."""
        return [name for names in self._by_input().values() for name in names]

    def _by_input(self) -> dict[str, dict[str, Any]]:
        """Return the settings that are mappings. Their keys are names of inputs."""
        return {name: value for name, value in self.parameters().items() if isinstance(value, dict)}

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        """Estimate the time of one run on one core: it orders the tasks and paces the progress."""
        return 0.005 + 1e-7 * n_rows * n_inputs


@dataclass(kw_only=True, eq=False, repr=False)
class SearchSettings(Settings):
    """The settings of every model that searches for an equation."""

    runs: Annotated[Count, about("Independent searches, of which the best is kept.")] = 1


def operator_names(functions: Iterable[str], usable: Sequence[str] = _SEARCHABLE) -> list[str]:
    """Return each of a search's `functions` once, by its name in the operator table."""
    names = list(dict.fromkeys(SYMBOLS.get(name, name) for name in functions))
    for name in names:
        if name not in usable:
            cause = f"functions: {name!r} is not a function of this model."
            raise SettingError(f"{cause} {suggest(name, usable)}", "functions")
    return names


def check_memory(n_bytes: float, setting: str) -> None:
    """Refuse a population that would need more memory than the stated limit."""
    if n_bytes > MAX_POPULATION_BYTES:
        raise SettingError(
            f"The population would take {n_bytes / 2**30:,.1f} GiB, above the limit of "
            f"{MAX_POPULATION_BYTES // 2**30} GiB. Lower {setting}.",
            setting,
        )


@cache
def _adapter(settings: type) -> TypeAdapter[Any]:
    return TypeAdapter(settings)

"""The settings of a formula."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices

from soilcli.errors import FormulaError, SettingError, suggest
from soilcli.expression.graph import Expression, level, variable
from soilcli.expression.parse import parse
from soilcli.expression.text import to_text
from soilcli.models.settings import Number, Settings, about
from soilcli.tabular.names import find_name, renamed_keys, without_unit

MAX_CONSTANTS = 100


def with_input_names(
    expression: Expression, inputs: Collection[str], constants: Collection[str] = ()
) -> Expression:
    """Spell each name in a typed equation as the input that it fits."""
    replacements = {}
    for node in expression.nodes():
        if node.op == "variable" and node.value not in constants:
            replacements[node] = variable(find_name(node.value, inputs) or node.value)
        elif node.op == "level":
            name, label = node.value
            replacements[node] = level(find_name(name, inputs) or name, label)
    return expression.substitute(replacements)


@dataclass(kw_only=True, eq=False, repr=False)
class FormulaSettings(Settings):
    """A config's key `fit` is the field `constants`, since an estimator's `fit` is its method."""

    expression: Annotated[
        str, about("The equation for the target, in the inputs' names.", coerce_numbers_to_str=True)
    ] = ""
    constants: Annotated[
        tuple[str, ...] | dict[str, Number],
        about(
            "The constants to fit: their names, or a starting value for each.",
            validation_alias=AliasChoices("fit", "constants"),
        ),
    ] = ()
    per_group: Annotated[
        tuple[str, ...], about("The constants under `fit` that get a value for each group.")
    ] = ()
    group_by: Annotated[
        str | None, about("The text input whose levels are the groups; by default `split.group`.")
    ] = None
    limits: Annotated[
        dict[str, tuple[Number, Number]] | None,
        about("By input or target: the fixed values that the equation scales to 0 and 1."),
    ] = None
    scale: Annotated[
        Literal["minmax", "none"],
        about("Scale the columns that have no `limits` to [0, 1] over the training rows."),
    ] = "none"

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        if "fit" not in values:
            return super().checked(values)
        renamed = {"constants" if name == "fit" else name: value for name, value in values.items()}
        try:
            return super().checked(renamed)
        except SettingError as error:
            if error.setting != "constants":
                raise
            raise SettingError(str(error).replace("constants:", "fit:", 1), "fit") from None

    def check(self) -> None:
        names = self._parsed(self.constants).columns
        if len(self.constants) > MAX_CONSTANTS:
            raise SettingError(f"fit: the limit is {MAX_CONSTANTS} constants.", "fit")
        for name in self.constants:
            if name not in names:
                cause = f"fit: {name!r} is not in the expression. {suggest(name, names)}"
                raise SettingError(cause, "fit")
        for name in self.per_group:
            if name not in self.constants:
                cause = f"per_group: {name!r} is not under fit. {suggest(name, self.constants)}"
                raise SettingError(cause, "per_group")
        if self.group_by and not self.per_group:
            raise SettingError(
                "group_by: name the constants that differ under per_group.", "group_by"
            )
        for name, (low, high) in (self.limits or {}).items():
            if low >= high:
                raise SettingError(f"limits: give {name!r} as [low, high], low first.", "limits")

    def _parsed(self, names: Collection[str]) -> Expression:
        try:
            return parse(self.expression, names)
        except FormulaError as error:
            raise SettingError(f"expression: {error}", "expression") from None

    def named_inputs(self) -> list[str]:
        names = [*parse(self.expression).columns, *filter(None, [self.group_by])]
        return [name for name in dict.fromkeys(names) if name not in self.constants]

    def with_columns(self, inputs: Sequence[str], targets: Sequence[str]) -> Self:
        typed = self._parsed([*inputs, *map(without_unit, inputs)])
        named = with_input_names(typed, inputs, self.constants)
        text = self.expression if named.columns == typed.columns else to_text(named)
        limits = self.limits and renamed_keys(self.limits, [*inputs, *targets])
        return replace(self, expression=text, limits=limits)

    def check_columns(self, inputs: Sequence[str], targets: Sequence[str]) -> None:
        self._parsed(inputs)
        for name in self.constants:
            if name in inputs:
                raise SettingError(f"fit: {name!r} is an input. Rename the constant.", "fit")
        if self.group_by and self.group_by not in inputs:
            cause = f"group_by: {self.group_by!r} is not an input. {suggest(self.group_by, inputs)}"
            raise SettingError(
                f"{cause} For the column of split.group, remove group_by.", "group_by"
            )
        used = self.named_inputs()
        for name in used:
            if name not in inputs:
                raise SettingError(
                    f"expression: {name!r} is not an input. {suggest(name, inputs)} "
                    "If it is a constant, list it under fit.",
                    "expression",
                )
        # A name that is not known here may be another target's, unless it looks like a slip.
        limits = self.limits or {}
        unlimited = {name.casefold(): name for name in (*used, *targets) if name not in limits}
        for name in [name for name in limits if name not in (*inputs, *targets)]:
            if near := get_close_matches(name.casefold(), unlimited, n=1):
                cause = f"limits: {name!r} is not a column. Did you mean {unlimited[near[0]]!r}?"
                raise SettingError(cause, "limits")

    def check_kinds(self, texts: Collection[str]) -> None:
        if self.group_by and self.group_by not in texts:
            cause = f"group_by: {self.group_by!r} holds numbers. List it under data.categories."
            raise SettingError(cause, "group_by")
        for node in parse(self.expression).nodes():
            if node.op == "variable" and node.value in texts:
                test = f'({to_text(node)} == "LEVEL")'
                cause = f"{node.value!r} holds text. Test for one of its levels, as in {test}."
            elif node.op == "level" and node.value[0] not in texts:
                cause = f"{node.value[0]!r} is not a text input. {suggest(node.value[0], texts)}"
            else:
                continue
            raise SettingError(f"expression: {cause}", "expression")

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        return 0.003 + len(self.constants) * (0.02 + 1e-6 * n_rows)

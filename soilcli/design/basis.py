"""The basis of a design: a request, checked against a run's models and rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from soilcli.design.costs import Cost, read_costs
from soilcli.design.request import Request, as_number
from soilcli.design.requirements import Outcome, Requirement
from soilcli.design.tested import TestedRows
from soilcli.design.trust import ModelChoice
from soilcli.errors import InputError, suggest
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.predictor import Columns
from soilcli.tabular.gaps import as_level
from soilcli.tabular.names import renamed_keys


@dataclass(frozen=True)
class Basis:
    request: Request
    choices: list[ModelChoice]
    """One for each target."""
    tested: TestedRows
    inputs: dict[str, Input]
    """The inputs of all the models, each with the range that they share."""
    requirements: list[Requirement]
    costs: list[Cost]
    fixed: dict[str, float | str]
    group: dict[str, str] = field(default_factory=dict)
    """The run's `split.group` with its label, if --fix or --known names a soil."""

    @classmethod
    def of(cls, request: Request, choices: Sequence[ModelChoice], tested: TestedRows) -> Self:
        """Raise `InputError` if the request cannot be answered. Its limits name their targets."""
        models = {choice.model.target: choice.model for choice in choices}
        inputs = _shared_inputs(list(models.values()))
        requirements = [
            Requirement(models[str(target)], value, sign)
            for sign, limits in ((1, request.at_least), (-1, request.at_most))
            for target, value in limits.items()
        ]
        for target in request.at_least.keys() & request.at_most.keys():
            if request.at_least[target] >= request.at_most[target]:
                raise InputError(f"{target}: --at-least must be below --at-most.")
        name, group = choices[0].model.group or "", {}
        fix = renamed_keys(request.fix, [*inputs, name])
        ranges, steps = renamed_keys(request.range, inputs), renamed_keys(request.step, inputs)
        request = replace(request, range=ranges, step=steps)
        if name and name in fix and name not in inputs:
            labels = [label for label in np.unique(tested.groups).tolist() if label]
            group[name] = str(_checked_value(Input(name, levels=labels), fix.pop(name)))
        elif name not in inputs and (soils := set(tested.groups[tested.is_known].tolist()) - {""}):
            if len(soils) > 1:
                raise InputError(
                    f"--known holds {len(soils)} values of {name}. Say which one with --fix, as in "
                    f"--fix {name}={min(soils)}."
                )
            group[name] = soils.pop()
        for option, names in (("fix", fix), ("range", request.range), ("step", request.step)):
            for key in names:
                if key not in inputs:
                    hint = suggest(key, inputs)
                    raise InputError(f"--{option}: there is no input {key!r}. {hint}")
                if option != "fix" and (key in fix or inputs[key].levels is not None):
                    cause = "is fixed" if key in fix else "is text"
                    raise InputError(f"--{option}: {key!r} {cause}. Leave it out of --{option}.")
        fixed = {key: _checked_value(inputs[key], value) for key, value in fix.items()}
        costs = read_costs(request.minimise, inputs)
        for cost in costs:
            _check_can_vary(cost, inputs, fixed)
        return cls(request, list(choices), tested, inputs, requirements, costs, fixed, group)

    @property
    def models(self) -> list[FittedModel]:
        return [choice.model for choice in self.choices]

    @cached_property
    def training(self) -> pd.DataFrame:
        return self.tested.frame[self.tested.is_train]

    @cached_property
    def is_own(self) -> np.ndarray:
        """Which tested rows are of the soil in question. None are, unless the request says so."""
        if self.group:
            return np.isin(self.tested.groups, list(self.group.values()))
        return self.tested.is_known

    def outcomes(self, mixes: Columns) -> list[Outcome]:
        rows = self.with_group(mixes)
        return [r.outcome(rows, self.training, self.request.bound) for r in self.requirements]

    def costs_of(self, mixes: Columns) -> np.ndarray:
        """Return (n_mixes, n_costs)."""
        count = len(next(iter(mixes.values())))
        return np.reshape([cost.of(mixes) for cost in self.costs], (len(self.costs), count)).T

    def named_costs(self, costs: np.ndarray) -> dict[str, float]:
        return {c.name: float(f"{value:.12g}") for c, value in zip(self.costs, costs, strict=True)}

    def in_ranges(self, mixes: Columns) -> np.ndarray:
        """Return whether each mix keeps every --range. It may lie outside the tested range."""
        kept = np.ones(len(next(iter(mixes.values()))), bool)
        for name, (low, high) in self.request.range.items():
            kept &= mixes[name] >= (-np.inf if low is None else low)
            kept &= mixes[name] <= (np.inf if high is None else high)
        return kept

    def with_group(self, mixes: Columns) -> Columns:
        count = len(next(iter(mixes.values())))
        return {**mixes, **{name: np.full(count, label) for name, label in self.group.items()}}


def _shared_inputs(models: Sequence[FittedModel]) -> dict[str, Input]:
    inputs: dict[str, Input] = {}
    for column in (column for model in models for column in model.inputs):
        first = inputs.setdefault(column.name, column)
        if None not in (first.low, first.high, column.low, column.high):
            low, high = max(first.low, column.low), min(first.high, column.high)  # type: ignore[type-var]
            inputs[column.name] = replace(first, low=low, high=high)
        elif first.levels is not None and column.levels is not None:
            levels = [level for level in first.levels if level in column.levels]
            pooled = [*first.pooled, *column.pooled]
            inputs[column.name] = replace(first, levels=levels, pooled=pooled)
        else:
            raise InputError(f"{column.name!r} is text for one target, and a number for another.")
    if both := [model.target for model in models if model.target in inputs]:
        raise InputError(f"{both[0]!r} is an input of another target. Limit it with --range.")
    return inputs


def _check_can_vary(cost: Cost, inputs: Mapping[str, Input], fixed: Mapping[str, object]) -> None:
    free = [inputs[name] for name in cost.formula.columns if name not in fixed]
    if not free:
        name = cost.formula.columns[0]
        raise InputError(f"{name!r} cannot be both minimised and fixed. Leave it out of --fix.")
    if all(column.levels is None and column.low == column.high for column in free):
        raise InputError(
            f"{free[0].name!r} has one value in every training row, so it cannot be minimised. "
            "Name a dose."
        )


def _checked_value(column: Input, value: object) -> float | str:
    """Return a value of --fix as a number in the tested range, or as a level of a text input."""
    place = f"--fix {column.name}={value}"
    if column.low is None or column.high is None:
        levels = column.levels or []
        if (level := as_level(str(value), levels)) not in levels:
            raise InputError(f"{place}: no row has that {column.name}. {suggest(value, levels)}")
        if level in column.pooled:
            raise InputError(f"{place}: too few training rows have it for the model to know it.")
        return level
    try:
        number = as_number(value)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if not column.low <= number <= column.high:
        raise InputError(f"{place}: keep to the tested range, {column.low:g} to {column.high:g}.")
    return number

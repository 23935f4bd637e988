"""A model's `trials`, `grid` and `per_target`, multiplied out into the settings of each trial."""

import math
from itertools import accumulate, product
from operator import or_
from typing import Any

from soilcli.spec.document import Key
from soilcli.spec.load import Spec
from soilcli.spec.schema import Sweep

MAX_TRIALS = 20_000

Layer = dict[str, tuple[Any, Key]]
"""Settings, each with the key at which it was written."""


def sweeps_of(spec: Spec, name: str, target: str) -> dict[Key, Sweep]:
    """Return a model's section and then its section for the target, by their keys."""
    model = spec.config.models[name]
    sweeps: dict[Key, Sweep] = {("models", name): model}
    if target in model.per_target:
        sweeps["models", name, "per_target", target] = model.per_target[target]
    return sweeps


def trial_layers(spec: Spec, name: str, target: str) -> tuple[list[Layer], list[str]]:
    """Return the settings of each trial, and the names of those that the sweep varies."""
    current: Layer = {}
    steps: list[Layer] = [{}]
    axes: dict[str, list[tuple[Any, Key]]] = {}
    for key, sweep in sweeps_of(spec, name, target).items():
        stated = _layer(sweep.settings, key)
        current |= stated
        steps = [{n: v for n, v in step.items() if n not in stated} for step in steps]
        named = {*stated, *(setting for step in sweep.trials or [] for setting in step)}
        axes = {n: values for n, values in axes.items() if n not in named}
        if sweep.trials:
            steps = [_layer(step, (*key, "trials", i)) for i, step in enumerate(sweep.trials)]
        for setting, values in (sweep.grid or {}).items():
            axes[setting] = [(value, (*key, "grid", setting)) for value in values]
    if (count := len(steps) * math.prod(map(len, axes.values()))) > MAX_TRIALS:
        message = f"This sweep has {count:,} trials, above the limit of {MAX_TRIALS:,}. Shorten it."
        raise spec.document.error(("models", name), message)
    swept = list(dict.fromkeys([*(setting for step in steps for setting in step), *axes]))
    points = [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]
    return [current | step | point for step in accumulate(steps, or_) for point in points], swept


def _layer(settings: dict[str, Any], key: Key) -> Layer:
    return {name: (value, (*key, name)) for name, value in settings.items()}

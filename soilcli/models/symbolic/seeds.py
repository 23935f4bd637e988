"""The trees that the user gives a search to start from: a published equation, or a form."""

from dataclasses import replace

import numpy as np

from soilcli.errors import FormulaError, SettingError
from soilcli.expression.graph import Expression, apply, variable, weighted_sum
from soilcli.expression.parse import parse
from soilcli.models.symbolic.form import parse_form
from soilcli.models.symbolic.reading import to_tree, with_plain_operators
from soilcli.models.symbolic.settings import SymbolicSettings
from soilcli.models.symbolic.task import SearchTask, Units
from soilcli.models.symbolic.template import Template
from soilcli.models.symbolic.tree import (
    NONE,
    PLAIN,
    POW,
    ROOT,
    TERM,
    Tree,
    append,
    arrange,
    blank,
    printed_size,
    resized,
)
from soilcli.models.training import TrainingData


def with_seeds(
    task: SearchTask, settings: SymbolicSettings, data: TrainingData, units: Units
) -> SearchTask:
    """Return the task, which is free of units, with the seeds that the settings ask for."""
    template, setting = task.template, "form" if settings.form else "start"
    try:
        if settings.form:
            template = _template(*parse_form(settings.form), task, data, units)
            seeds = [_filled(template, slope) for slope in (0.0, 0.1)]
        elif settings.start:
            seeds = [_unit_free_tree(parse(settings.start), [], task, data, units)]
        elif settings.required:
            features = [data.features[j] for j in task.constraints.required.argmax(axis=1)]
            seeds = [
                to_tree(
                    weighted_sum([0.1] * len(features), features, 1.0), data.features, task.allowed
                )
            ]
            setting = "required"
        else:
            return task
    except FormulaError as error:
        raise SettingError(f"{setting}: {error}", setting) from None
    if (size := printed_size(seeds[0]) + task.logged) > settings.max_size:
        raise SettingError(
            f"{setting}: with a fitted weight for each term this has a size of {size}. "
            f"Raise max_size, which is {settings.max_size}.",
            setting,
        )
    seeds = [seed for seed in seeds if printed_size(seed) <= task.max_size]
    return replace(task, template=template, seeds=resized(seeds, task.capacity))


def _unit_free_tree(
    equation: Expression,
    parts: list[Expression],
    task: SearchTask,
    data: TrainingData,
    units: Units,
) -> Tree:
    scaled = {f: float(scale) * f for f, scale in zip(data.features, units.x, strict=True)}
    equation = with_plain_operators(equation).substitute(scaled)
    if task.logged:
        equation = apply("log", equation) - units.origin
    return to_tree(equation / units.y, [*data.features, *parts], task.allowed)


def _template(
    form: Expression,
    parts: dict[str, list[str]],
    task: SearchTask,
    data: TrainingData,
    units: Units,
) -> Template:
    """Read each part as if it were one more feature, and then empty its factor."""
    tree, n_features = (
        _unit_free_tree(form, list(map(variable, parts)), task, data, units),
        len(units.x),
    )
    inputs = np.zeros((len(tree), n_features), np.bool_)
    names = [feature.columns[0] for feature in data.features]
    for i in range(tree["length"][0]):
        tree["label"][i] = i
        if (part := tree["feature"][i] - n_features) >= 0:
            tree["feature"][i] = NONE
            inputs[i] = np.isin(names, list(parts.values())[part])
    tree["pinned"] = tree["kind"] == POW
    # The logarithm of the target is the logarithm of the form itself, and not of a power of it.
    tree["pinned"] |= task.logged & (tree["parent"] == ROOT) & (tree["first"] < tree["stop"])
    return Template(tree, inputs)


def _filled(template: Template, slope: float) -> Tree:
    """Return the form with a constant in each part, and with a slope also its inputs."""
    (tree,) = resized([template.skeleton], len(template.skeleton) * 2 + 2 * template.inputs.sum())
    for number, part in enumerate(np.flatnonzero(template.inputs.any(axis=1))):
        append(tree, part, TERM, NONE, 1.5 + 0.2 * number)  # Neither log(f) nor f - g is zero.
        for feature in np.flatnonzero(template.inputs[part]) if slope else ():
            append(tree, append(tree, part, TERM, NONE, slope), PLAIN, feature, 0.0)
    arrange(tree, blank(len(tree)))
    return tree

"""An experiment's audit: the checks of its data, and what the run does to its rows and inputs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from soilcli.analysis.statistics import correlation_filter
from soilcli.data.audit.blocks import soil_blocks
from soilcli.data.audit.checks import CHECKS, audit
from soilcli.data.audit.typing_errors import typing_errors
from soilcli.results.finding import Finding
from soilcli.runner.experiment import Experiment, TargetSetup
from soilcli.runner.observer import Observer

_LEVELS_SHOWN = 20


def audit_experiment(experiment: Experiment, observer: Observer) -> list[Finding]:
    observer.stage("Checking the data", [1.0] * len(CHECKS) * len(experiment.targets))
    tables = {name: source.table for source in experiment.sources for name in source.data.targets}
    findings = []
    for setup in experiment.targets:
        findings += typing_errors(setup.dataset, tables[setup.target].short_place)
        findings += [*soil_blocks(setup.dataset), *_audit_target(setup, observer)]
    return findings


def _audit_target(setup: TargetSetup, observer: Observer) -> Iterator[Finding]:
    dataset, is_train = setup.dataset, setup.partitions[0].is_train
    frame = dataset.frame(is_train)
    inputs = frame[list(dataset.columns)]
    numbers = {name: dataset.columns[name] for name in inputs if name not in dataset.levels}
    measured = pd.DataFrame(dict(inputs) | numbers, index=frame.index)
    yield from audit(measured, frame[setup.target], lambda: observer.advance(1.0))
    yield from setup.left_out
    for name in dataset.levels:
        if pooled := dataset.pooled(name, is_train):
            count = np.isin(dataset.columns[name], pooled).sum()
            shown = ", ".join(pooled[:_LEVELS_SHOWN]) + ", ..." * (len(pooled) > _LEVELS_SHOWN)
            message = (
                f"Levels of {name} with few or no training rows are pooled as one "
                f"({len(pooled)} of {len(dataset.levels[name])} levels, {count} of "
                f"{len(frame)} rows): {shown}."
            )
            yield Finding("pooled", setup.target, (name,), message)
    if threshold := dataset.correlation_filter:
        dropped = correlation_filter(inputs[is_train], dataset.y[is_train], threshold)
        for name, kept in dropped.items():
            message = f"The correlation filter drops {name}, which follows {kept}."
            yield Finding("filtered", setup.target, (name, kept), message)

"""From a chosen fit to the model that is stored: its inputs' ranges and its intervals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from soilcli.data.dataset import Dataset
from soilcli.expression.text import size
from soilcli.models.domain import Domain
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.predictor import Predictor, load
from soilcli.runner.intervals import Calibration, for_new_and_known_groups, with_interval
from soilcli.runner.trials import TrialFit
from soilcli.tabular.gaps import fill_value, is_missing


def stored_model(fit: TrialFit, others: Sequence[TrialFit] = ()) -> FittedModel:
    """`others` are the same model's fits on the run's further partitions."""
    dataset, is_train, spec = fit.plan.setup.dataset, fit.plan.partition.is_train, fit.plan.model
    predictor, unit = fit.predictor(), dataset.units.get(dataset.target)
    inputs = _describe_inputs(dataset, is_train, predictor)
    names, group = (dataset.target, spec.name, spec.type), fit.plan.setup.group_column
    model = FittedModel(*names, predictor, inputs, unit, group=group, domain=_domain(fit))
    calibration = Calibration(fit)
    model = with_interval(model, for_new_and_known_groups(calibration, others))
    points = [load(point) for point in fit.result.front] if fit.result else []
    front = []
    for point, out_of_fold in zip(points, front_out_of_fold(points, fit), strict=True):
        at_point = replace(model, predictor=point)
        if point.equation is not model.predictor.equation:
            at_point = with_interval(at_point, calibration.interval(out_of_fold))
        front.append((point, at_point.interval))
    return replace(model, front=front)


def refitted_model(model: FittedModel, refit: TrialFit) -> FittedModel:
    """Return the model as fitted on all rows. It keeps the interval of the scored one."""
    dataset, is_train = refit.plan.setup.dataset, refit.plan.partition.is_train
    inputs = _describe_inputs(dataset, is_train, model.predictor)
    return replace(
        model, predictor=refit.predictor(), inputs=inputs, front=[], domain=_domain(refit)
    )


def _domain(fit: TrialFit) -> Domain:
    dataset, is_train = fit.plan.setup.dataset, fit.plan.partition.is_train
    columns = {name: column[is_train] for name, column in dataset.columns.items()}
    return Domain.of(columns, dataset.y[is_train], dataset.rows[is_train])


def _describe_inputs(dataset: Dataset, is_train: np.ndarray, predictor: Predictor) -> list[Input]:
    inputs = []
    for name, column in dataset.filled(is_train).items():
        values, unit = column[is_train], dataset.units.get(name)
        fill = dataset.stand_in(name, is_train)
        if name in dataset.levels:
            levels, pooled = dataset.levels[name], dataset.pooled(name, is_train)
            inputs.append(Input(name, unit, None, None, fill_value(values), fill, levels, pooled))
        else:
            low, high = float(values.min()), float(values.max())
            mean = float(np.clip(values.mean(), low, high))
            inputs.append(Input(name, unit, low, high, mean, fill))
        if name in dataset.doses:
            inputs[-1] = replace(inputs[-1], gap="none")
        elif dataset.missing == "keep" and _can_use_gaps(predictor, name, dataset, is_train):
            inputs[-1] = replace(inputs[-1], gap="kept")
    return inputs


def _can_use_gaps(predictor: Predictor, name: str, dataset: Dataset, is_train: np.ndarray) -> bool:
    """A tree that has seen no gap in an input would send one to an arbitrary side."""
    has_seen_gaps = bool(is_missing(dataset.columns[name][is_train]).any())
    return predictor.takes_gaps and (has_seen_gaps or name not in predictor.stepped_columns)


def front_out_of_fold(points: list[Predictor], fit: TrialFit) -> np.ndarray:
    """Predict each fold, for each point, by that fold's largest equation that is no larger."""
    predictions = np.full((len(points), len(fit.predicted)), np.nan)
    if not points:
        return predictions
    dataset, is_train, sizes = fit.plan.setup.dataset, fit.plan.partition.is_train, _sizes(points)
    for held, result in zip(fit.plan.folds, fit.fold_results, strict=True):
        rows = {name: column[held] for name, column in dataset.filled(is_train & ~held).items()}
        fold_points = [load(point) for point in result.front]
        nearest = np.searchsorted(_sizes(fold_points), sizes, side="right") - 1
        predictions[:, held] = [fold_points[max(i, 0)].predict(rows) for i in nearest]
    return predictions


def _sizes(points: list[Predictor]) -> list[int]:
    return [size(point.equation) for point in points if point.equation]

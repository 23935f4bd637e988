"""From a chosen fit to the model that is stored: its inputs' ranges and its intervals."""

from dataclasses import replace

import numpy as np

from soilcli.analysis.conformal import conformal_interval
from soilcli.data.dataset import Dataset
from soilcli.expression.text import size
from soilcli.models.domain import Domain
from soilcli.models.fitted import FittedModel, Interval
from soilcli.models.inputs import Input
from soilcli.models.predictor import Predictor, load
from soilcli.runner.trials import TrialFit
from soilcli.tabular.gaps import fill_value


def stored_model(fit: TrialFit) -> FittedModel:
    dataset, is_train, model = fit.plan.setup.dataset, fit.plan.partition.is_train, fit.plan.model

    def interval_from(out_of_fold: np.ndarray) -> Interval | None:
        if not fit.validated:
            return None
        level = model.validation.level
        return conformal_interval(dataset.y[is_train], out_of_fold[is_train], level, model.logged)

    predictor, interval = fit.predictor(), interval_from(fit.out_of_fold)
    points = [load(point) for point in fit.result.front] if fit.result else []
    front = [
        (point, interval if point.equation is predictor.equation else interval_from(out_of_fold))
        for point, out_of_fold in zip(points, front_out_of_fold(points, fit), strict=True)
    ]
    inputs, unit = _describe_inputs(dataset, is_train), dataset.units.get(dataset.target)
    group = fit.plan.setup.group_column
    names = dataset.target, model.name, model.type
    return FittedModel(*names, predictor, inputs, unit, interval, front, group, _domain(fit))


def out_of_fold_bounds(fit: TrialFit) -> tuple[np.ndarray, np.ndarray]:
    """Return each fold's lower and upper bounds, calibrated on the other folds alone."""
    y, model = fit.plan.setup.dataset.y, fit.plan.model
    lower, upper = np.full((2, len(y)), np.nan)
    for held in fit.plan.folds if fit.validated else []:
        level = model.validation.level
        if interval := conformal_interval(y[~held], fit.out_of_fold[~held], level, model.logged):
            lower[held], upper[held] = interval.around(fit.out_of_fold[held])
    return lower, upper


def refitted_model(model: FittedModel, refit: TrialFit) -> FittedModel:
    """Return the model as fitted on all rows. It keeps the interval of the scored one."""
    inputs = _describe_inputs(refit.plan.setup.dataset, refit.plan.partition.is_train)
    return replace(
        model, predictor=refit.predictor(), inputs=inputs, front=[], domain=_domain(refit)
    )


def _domain(fit: TrialFit) -> Domain:
    dataset, is_train = fit.plan.setup.dataset, fit.plan.partition.is_train
    columns = {name: column[is_train] for name, column in dataset.columns.items()}
    return Domain.of(columns, dataset.y[is_train], dataset.rows[is_train])


def _describe_inputs(dataset: Dataset, is_train: np.ndarray) -> list[Input]:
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
    return inputs


def front_out_of_fold(points: list[Predictor], fit: TrialFit) -> np.ndarray:
    """Predict each fold, for each point, by that fold's largest equation that is no larger."""
    predictions = np.full((len(points), len(fit.predicted)), np.nan)
    if not points:
        return predictions
    columns, sizes = fit.plan.setup.dataset.filled(fit.plan.partition.is_train), _sizes(points)
    for held, result in zip(fit.plan.folds, fit.fold_results, strict=True):
        rows = {name: column[held] for name, column in columns.items()}
        fold_points = [load(point) for point in result.front]
        nearest = np.searchsorted(_sizes(fold_points), sizes, side="right") - 1
        predictions[:, held] = [fold_points[max(i, 0)].predict(rows) for i in nearest]
    return predictions


def _sizes(points: list[Predictor]) -> list[int]:
    return [size(point.equation) for point in points if point.equation]

"""From a chosen fit to the model that is stored: its inputs' ranges and its intervals."""

import numpy as np

from soilcli.analysis.conformal import conformal_interval
from soilcli.data.dataset import Dataset
from soilcli.expression.evaluate import evaluate
from soilcli.expression.graph import Expression, from_data
from soilcli.expression.text import size
from soilcli.folder.model import FittedModel, Input, Interval
from soilcli.runner.choose import Fit, expression_of
from soilcli.runner.experiment import Study
from soilcli.tabular.gaps import fill_value


def fitted_model(study: Study, name: str, fits: dict[str, Fit]) -> FittedModel:
    """Return a model of the first split."""
    dataset, is_train = study.dataset, study.partitions[0].is_train
    model, fit = study.models[name], fits[name]

    def interval(out_of_fold: np.ndarray) -> Interval | None:
        if not model.validation.folds:
            return None
        level = model.validation.level
        return conformal_interval(dataset.y[is_train], out_of_fold[is_train], level, model.logged)

    expression, own = expression_of(name, fits), interval(fit.out_of_fold)
    points = [from_data(point) for point in fit.outcome.front] if fit.outcome else []
    predictions = _front_out_of_fold(points, fit, dataset.filled(is_train))
    front = [
        (point, own if point is expression else interval(out_of_fold))
        for point, out_of_fold in zip(points, predictions, strict=True)
    ]
    inputs, unit = describe_inputs(dataset, is_train), dataset.units.get(study.target)
    return FittedModel(study.target, name, model.type, expression, inputs, unit, own, front)


def describe_inputs(dataset: Dataset, is_train: np.ndarray) -> list[Input]:
    inputs = []
    for name, column in dataset.filled(is_train).items():
        values, unit = column[is_train], dataset.units.get(name)
        fill = fill_value(dataset.columns[name][is_train]) if dataset.fill else None
        if name in dataset.levels:
            levels, pooled = dataset.levels[name], dataset.pooled(name, is_train)
            inputs.append(Input(name, unit, None, None, fill_value(values), fill, levels, pooled))
        else:
            low, high = float(values.min()), float(values.max())
            mean = float(np.clip(values.mean(), low, high))
            inputs.append(Input(name, unit, low, high, mean, fill))
    return inputs


def _front_out_of_fold(
    points: list[Expression], fit: Fit, columns: dict[str, np.ndarray]
) -> np.ndarray:
    """Predict each fold, for each point, by that fold's largest equation that is no larger."""
    predictions = np.full((len(points), len(fit.predicted)), np.nan)
    sizes = [size(point) for point in points]
    for held, outcome in zip(fit.folds, fit.fold_outcomes if points else [], strict=False):
        rows = {name: column[held] for name, column in columns.items()}
        own = [from_data(point) for point in outcome.front]
        nearest = np.searchsorted([size(point) for point in own], sizes, side="right") - 1
        predictions[:, held] = [evaluate(own[max(position, 0)], rows) for position in nearest]
    return predictions

"""The stage that scores a target's chosen fits, recommends one, and gives the verdict."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from soilcli.analysis.metrics import score
from soilcli.models.fitted import FittedModel
from soilcli.models.not_negative import not_negative
from soilcli.results.finding import Finding
from soilcli.results.rows import TargetRows
from soilcli.results.values import ModelResult, SplitScore, TargetResults
from soilcli.runner.compare import compare_models
from soilcli.runner.conclude import Selection, conclude
from soilcli.runner.experiment import Experiment
from soilcli.runner.intervals import Calibration
from soilcli.runner.rounds import TargetFits
from soilcli.runner.stored_model import (
    front_out_of_fold,
    refitted_model,
    stored_model,
)
from soilcli.runner.trials import TrialFit
from soilcli.spec.models import setting_names
from soilcli.tabular.gaps import is_missing


def select(experiment: Experiment, fits: TargetFits, findings: list[Finding]) -> TargetResults:
    setup, first = fits.setup, fits.setup.partitions[0]
    dataset = setup.dataset
    gaps = {name: dataset.rows[is_missing(c)].tolist() for name, c in dataset.columns.items()}
    gaps = {name: numbers for name, numbers in gaps.items() if numbers}
    rows = TargetRows(dataset.frame(first.is_train), first.is_train, dataset.groups, gaps)
    findings = [finding for finding in findings if finding.target == setup.target]
    results = TargetResults(
        setup.target,
        experiment.spec.config,
        experiment.provenance == "stand-in",
        first.split,
        rows,
        findings,
    )
    chosen = fits.by_partition[0]
    if not chosen:
        return results
    selection = Selection.among([chosen[name].fit for name in setup.models if name in chosen])
    models = {name: _model(fits, name, rows, selection) for name in selection.fits}
    ranked = [models[name] for name in selection.ranking]
    return replace(
        results,
        models=list(models.values()),
        ranking=selection.ranking,
        comparisons=list(compare_models(ranked, first)),
        conclusion=conclude(selection, ranked[0], results),
    )


def _model(fits: TargetFits, name: str, rows: TargetRows, selection: Selection) -> ModelResult:
    choice, spec = fits.by_partition[0][name], fits.setup.models[name]
    floored = name == selection.ranking[0] and selection.needs_floor
    all_fits = [chosen[name].fit for chosen in fits.by_partition if name in chosen]
    fit, *others = map(_floored, all_fits) if floored else all_fits
    fitted, refit = stored_model(fit, others), fits.refits.get(name)
    return ModelResult(
        fitted=fitted,
        refit=refitted_model(fitted, replace(refit, not_negative=floored)) if refit else None,
        settings=_settings(fit),
        logged=spec.logged,
        folds=len(fit.plan.folds) if fit.validated else 0,
        level=spec.validation.level,
        rmse=fit.mse() ** 0.5,
        beats_the_mean=selection.beats_the_mean(fit),
        poles=selection.poles[name],
        predictions=_predictions(fitted, fit, rows),
        front_notes=fit.result.front_notes if fit.result else [],
        front_predictions=_front_predictions(fitted, fit, rows),
        trials=choice.trials,
        split_scores=[s for other in (fit, *others) for s in _split_scores(other, other is fit)],
        weights=fit.weights,
        history=np.array(fit.result.history if fit.result else []),
        impurity=fit.result.impurity if fit.result else {},
        fold_models=fit.fold_models(),
    )


def _floored(fit: TrialFit) -> TrialFit:
    predicted, out_of_fold = not_negative(fit.predicted), not_negative(fit.out_of_fold)
    return replace(fit, predicted=predicted, out_of_fold=out_of_fold, not_negative=True)


def _settings(fit: TrialFit) -> dict[str, Any]:
    settings = fit.plan.model.trials[fit.trial - 1].settings
    names = setting_names(fit.plan.model.type)
    return {key: getattr(settings, field) for key, field in names.items()}


def _predictions(fitted: FittedModel, fit: TrialFit, rows: TargetRows) -> pd.DataFrame:
    """Under cross-validation each row stands twice: as it is fitted, and as it is tested."""
    predicted = fitted.predict(rows.columns(fitted.group) | fit.plan.setup.dataset.columns)
    table = pd.DataFrame(
        {
            "row": rows.frame.index,
            "part": np.where(rows.is_train, "train", "test"),
            "measured": fit.plan.setup.dataset.y,
            **{column: predicted[column] for column in ("predicted", "lower", "upper")},
        }
    )
    if not rows.cross_validated:
        return table
    lower, upper = Calibration(fit).tested_bounds()
    tested = table.assign(part="test", predicted=fit.out_of_fold, lower=lower, upper=upper)
    return pd.concat([table, tested], ignore_index=True)


def _front_predictions(fitted: FittedModel, fit: TrialFit, rows: TargetRows) -> list[np.ndarray]:
    points = [point for point, _ in fitted.front]
    if rows.cross_validated:
        return list(front_out_of_fold(points, fit))
    return [point.predict(rows.columns(None)) for point in points]


def _split_scores(fit: TrialFit, is_first: bool) -> Iterator[SplitScore]:
    partition, y = fit.plan.partition, fit.plan.setup.dataset.y
    parts = [("test", partition.fold, partition.is_test, fit.tested)]
    if fit.plan.fits_training_part:
        parts.insert(0, ("train", partition.fold, partition.is_train, fit.predicted))
    if is_first and fit.validated:
        folds = enumerate(fit.plan.folds, 1)
        parts += [("validation", number, held, fit.out_of_fold) for number, held in folds]
    for part, fold, mask, predicted in parts:
        scores = score(y[mask], predicted[mask]).values
        yield SplitScore(partition.split, partition.repeat, fold, part, int(mask.sum()), scores)

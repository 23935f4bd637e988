"""The stage that scores a target's chosen fits, recommends one, and compares it with the rest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from soilcli.analysis.comparison import beats_the_mean
from soilcli.analysis.metrics import score
from soilcli.models.fitted import FittedModel
from soilcli.models.ranking import model_sort_key
from soilcli.results.finding import Finding
from soilcli.results.rows import TargetRows
from soilcli.results.values import ModelResult, SplitScore, TargetResults
from soilcli.runner.choose import TrialFit
from soilcli.runner.compare import compare_models
from soilcli.runner.experiment import Experiment
from soilcli.runner.rounds import TargetFits
from soilcli.runner.stored_model import refitted_model, stored_model
from soilcli.spec.models import setting_names


def select(experiment: Experiment, fits: TargetFits, findings: list[Finding]) -> TargetResults:
    setup, first = fits.setup, fits.setup.partitions[0]
    rows = TargetRows(setup.dataset.frame(first.is_train), first.is_train, setup.dataset.groups)
    models = [_model(fits, name, rows) for name in setup.models if name in fits.by_partition[0]]
    ranked = sorted(models, key=lambda model: model.sort_key)
    return TargetResults(
        target=setup.target,
        config=experiment.spec.config,
        stand_in=experiment.provenance == "stand-in",
        split=first.split,
        rows=rows,
        findings=[finding for finding in findings if finding.target == setup.target],
        models=models,
        ranking=[model.name for model in ranked],
        reason=_reason(ranked) if ranked else "",
        comparisons=list(compare_models(ranked, first)),
    )


def _model(fits: TargetFits, name: str, rows: TargetRows) -> ModelResult:
    choice = fits.by_partition[0][name]
    fit, spec, y = choice.fit, choice.fit.plan.model, fits.setup.dataset.y
    fitted = stored_model(fit)
    poles = fitted.predictor.poles(fitted.box)
    return ModelResult(
        fitted=fitted,
        refit=refitted_model(fitted, fits.refits[name]) if name in fits.refits else None,
        settings=_settings(fit),
        logged=spec.logged,
        folds=len(fit.plan.folds) if fit.validated else 0,
        level=spec.validation.level,
        sort_key=model_sort_key(fit.mse, fit.validated, bool(poles)),
        beats_the_mean=beats_the_mean(y, fit.predicted, fit.out_of_fold, rows.is_train),
        poles=poles,
        predictions=_predictions(fitted, fit, rows),
        trials=choice.trials,
        split_scores=[
            split_score
            for chosen in fits.by_partition
            if name in chosen
            for split_score in _split_scores(chosen[name].fit, chosen[name].fit is fit)
        ],
        weights=fit.weights,
        history=np.array(fit.result.history if fit.result else []),
        impurity=fit.result.impurity if fit.result else {},
    )


def _settings(fit: TrialFit) -> dict[str, Any]:
    settings = fit.plan.model.trials[fit.trial - 1].settings
    names = setting_names(fit.plan.model.type)
    return {key: getattr(settings, field) for key, field in names.items()}


def _predictions(fitted: FittedModel, fit: TrialFit, rows: TargetRows) -> pd.DataFrame:
    predicted = fitted.predict(rows.columns(fitted.group))
    return pd.DataFrame(
        {
            "row": rows.frame.index,
            "part": np.where(rows.is_train, "train", "test"),
            "measured": fit.plan.setup.dataset.y,
            **{column: predicted[column] for column in ("predicted", "lower", "upper")},
        }
    )


def _split_scores(fit: TrialFit, with_folds: bool) -> Iterator[SplitScore]:
    partition, y = fit.plan.partition, fit.plan.setup.dataset.y
    parts = [
        ("train", partition.fold, partition.is_train, fit.predicted),
        ("test", partition.fold, ~partition.is_train, fit.predicted),
    ]
    if with_folds and fit.validated:
        folds = enumerate(fit.plan.folds, 1)
        parts += [("validation", number, held, fit.out_of_fold) for number, held in folds]
    for part, fold, mask, predicted in parts:
        scores = score(y[mask], predicted[mask]).values
        yield SplitScore(partition.split, partition.repeat, fold, part, int(mask.sum()), scores)


def _reason(ranked: list[ModelResult]) -> str:
    best = ranked[0]
    kind = "cross-validated RMSE" if best.folds else "RMSE"
    passed_over = not best.poles and any(model.poles for model in ranked)
    among = " among the models without poles" * passed_over
    return f"It has the lowest {kind} on the training rows{among}: {best.sort_key.mse**0.5:.4g}."

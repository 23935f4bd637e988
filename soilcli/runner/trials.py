"""One trial of a model, put together from its finished tasks or from an ensemble's members."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from soilcli.models.ensemble.blending import Blend, blend, weighted
from soilcli.models.ensemble.predictor import Ensemble, blended_spread
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.filled import Filled
from soilcli.models.fold_model import FoldModel
from soilcli.models.not_negative import NotNegative
from soilcli.models.predictor import Predictor, load
from soilcli.models.ranking import best_run, mean_squared_error
from soilcli.runner.fit import FitResult
from soilcli.runner.plan import ModelPlan
from soilcli.runner.store import TaskStore
from soilcli.tabular.gaps import fill_value


@dataclass(frozen=True)
class TrialFit:
    """One trial of a model on one partition: its kept run, and the kept run of each fold."""

    plan: ModelPlan
    trial: int
    predicted: np.ndarray
    """For every row; NaN where the plan fits only folds."""
    out_of_fold: np.ndarray
    """For every row; NaN for a row that no fold held out."""
    out_of_fold_spread: np.ndarray
    """Likewise, the predictor's own spread; NaN if it has none."""
    run_mses: list[float]
    seconds: float = 0.0
    result: FitResult | None = None
    fold_results: list[FitResult] = field(default_factory=list)
    blend: Blend | None = None
    members: Mapping[str, "TrialFit"] = field(default_factory=dict)
    not_negative: bool = False

    @property
    def validated(self) -> bool:
        return bool(self.plan.folds and self.plan.model.validation.folds)

    @property
    def tested(self) -> np.ndarray:
        """For every row, the prediction by which it is tested if it is a test row."""
        return self.out_of_fold if self.plan.partition.folds else self.predicted

    def mse(self, without: int | None = None) -> float:
        """Return the error that it is chosen by, leaving out the fold with this position.

        That is the error out of fold or, without validation, the error on the fitted rows.
        """
        if not self.validated and without is not None and self.fold_results:
            return self.fold_results[without].sort_key.train_mse
        rows = self.plan.partition.is_train
        rows = rows if without is None else rows & ~self.plan.folds[without]
        unseen = self.validated or without is not None
        predicted = self.out_of_fold if unseen else self.predicted
        return mean_squared_error(self.plan.setup.dataset.y[rows], predicted[rows])

    @property
    def weights(self) -> dict[str, float]:
        weights = self.blend.weights.tolist() if self.blend else []
        return dict(zip(self.members, weights, strict=True))

    @property
    def has_fold_models(self) -> bool:
        kept = all(result.predictor for result in self.fold_results)
        return kept and all(member.has_fold_models for member in self.members.values())

    def fold_models(self) -> list[FoldModel]:
        is_train, results = self.plan.partition.is_train, self.fold_results
        return [
            FoldModel(self.predictor(k), held[is_train], results[k].impurity if results else {})
            for k, held in enumerate(self.plan.folds if self.has_fold_models else [])
        ]

    def predictor(self, fold: int | None = None) -> Predictor:
        """Return the model of all training rows, or the one without the fold at this position."""
        predictor: Predictor
        if self.blend:
            weights = self.blend.weights if fold is None else self.blend.fold_weights[fold]
            predictor = Ensemble.of(weights, self._member_predictors(fold))
        else:
            result = self.result if fold is None else self.fold_results[fold]
            assert result
            predictor = load(result.predictor)
        return NotNegative(predictor) if self.not_negative else predictor

    def _member_predictors(self, fold: int | None) -> list[Predictor]:
        """If some members were fitted with the gaps, the others must fill them for themselves."""
        members = [fit.predictor(fold) for fit in self.members.values()]
        dataset, is_train = self.plan.setup.dataset, self.plan.partition.is_train
        if dataset.missing != "keep" or not any(member.takes_gaps for member in members):
            return members
        is_train = is_train if fold is None else is_train & ~self.plan.folds[fold]
        fills = {name: fill_value(column[is_train]) for name, column in dataset.columns.items()}
        return [
            m if m.takes_gaps else Filled(m, {name: fills[name] for name in m.columns})
            for m in members
        ]


def gather(plan: ModelPlan, trial: int, store: TaskStore) -> TrialFit | None:
    """Return a trial's fit from the store, or None if any of its tasks failed."""
    runs: dict[int | None, list[FitResult]] = {}
    for inner, tasks in groupby(plan.tasks(trial), lambda task: task.id.inner):
        found = [store.get(task.id) for task in tasks]
        runs[inner] = [result for result in found if result]
        if len(runs[inner]) < len(found):
            return None
    kept = {inner: best_run(rivals, [r.sort_key for r in rivals]) for inner, rivals in runs.items()}
    result, fold_results = kept.pop(None, None), list(kept.values())
    predicted, out_of_fold, spread = np.full((3, len(plan.partition.is_train)), np.nan)
    for held, fold_result in zip(plan.folds, fold_results, strict=True):
        out_of_fold[held] = fold_result.predicted
        spread[held] = np.nan if fold_result.spread is None else fold_result.spread
    return TrialFit(
        plan,
        trial,
        result.predicted if result else predicted,
        out_of_fold,
        spread,
        run_mses=[run.sort_key.train_mse for run in runs.get(None, [])],
        seconds=sum(run.seconds for rivals in runs.values() for run in rivals),
        result=result,
        fold_results=fold_results,
    )


def blended(plan: ModelPlan, trial: int, fits: Mapping[str, TrialFit]) -> TrialFit | None:
    """Return an ensemble's trial from the fits of its members, or None if one of them failed."""
    settings = plan.model.trials[trial - 1].settings
    assert isinstance(settings, EnsembleSettings)
    if not fits.keys() >= set(settings.members):
        return None
    members = {name: fits[name] for name in settings.members}
    is_train, y = plan.partition.is_train, plan.setup.dataset.y
    found = blend(settings, [fit.out_of_fold for fit in members.values()], y, plan.folds)
    predicted = weighted(np.column_stack([m.predicted for m in members.values()]), found.weights)
    error = mean_squared_error(y[is_train], predicted[is_train])
    spread = np.full(len(y), np.nan)
    for held, weights in zip(plan.folds, found.fold_weights, strict=True):
        outputs = [(m.out_of_fold[held], m.out_of_fold_spread[held]) for m in members.values()]
        spread[held] = blended_spread(weights, outputs)
    return TrialFit(
        plan, trial, predicted, found.out_of_fold, spread, [error], blend=found, members=members
    )

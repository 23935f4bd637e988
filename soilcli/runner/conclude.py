"""A target's conclusion: the recommended model, the error that its choice earns, the verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from soilcli.analysis.comparison import beats_the_mean
from soilcli.analysis.metrics import score
from soilcli.analysis.recommendation import Candidate, Recommendation, on_scale, recommend
from soilcli.analysis.verdict import VerdictFacts, better_than_chance, explained, judge
from soilcli.expression.poles import Pole
from soilcli.models.folds import mix_numbers
from soilcli.models.not_negative import not_negative
from soilcli.models.settings import SearchSettings
from soilcli.models.training import box_of
from soilcli.results.values import Conclusion, ModelResult, TargetResults
from soilcli.runner.experiment import TargetSetup
from soilcli.runner.trials import TrialFit


@dataclass(frozen=True)
class Selection:
    """The choice among the models of the first partition."""

    setup: TargetSetup
    fits: dict[str, TrialFit]
    poles: dict[str, list[Pole]]
    candidates: list[Candidate]

    @classmethod
    def among(cls, fits: Sequence[TrialFit]) -> Self:
        setup, is_train = fits[0].plan.setup, fits[0].plan.partition.is_train
        box = box_of({name: c[is_train] for name, c in setup.dataset.filled(is_train).items()})
        poles, candidates = {}, []
        for fit in fits:
            name, predictor = fit.plan.model.name, fit.predictor()
            poles[name] = predictor.poles(box)
            candidates.append(
                Candidate(
                    name,
                    predicted=fit.out_of_fold if fit.validated else fit.predicted,
                    validated=fit.validated,
                    has_poles=bool(poles[name]),
                    stepped=any(column in box for column in predictor.stepped_columns),
                    members=tuple(fit.members),
                    searched=isinstance(fit.plan.model.trials[0].settings, SearchSettings),
                    has_spread=bool(np.isfinite(fit.out_of_fold_spread).any()),
                )
            )
        return cls(setup, {fit.plan.model.name: fit for fit in fits}, poles, candidates)

    @cached_property
    def recommendation(self) -> Recommendation:
        return self._recommend(self.setup.partitions[0].is_train)

    @property
    def ranking(self) -> list[str]:
        return [candidate.name for candidate in self.recommendation.ranking]

    @property
    def needs_floor(self) -> bool:
        """Whether the target is never negative, while a model of it could be."""
        training = self.setup.dataset.y[self.setup.partitions[0].is_train]
        return bool(training.min() >= 0) and not self.fits[self.ranking[0]].plan.model.logged

    @cached_property
    def tested(self) -> np.ndarray:
        """The prediction that tests each row: of the model that is recommended without its fold."""
        folds, tested = self.setup.partitions[0].folds, self.fits[self.ranking[0]].tested
        if folds:
            winners = [self._recommend(~held).ranking[0].name for held in folds]
            tested = np.select(folds, [self.fits[name].out_of_fold for name in winners])
        return not_negative(tested) if self.needs_floor else tested

    @cached_property
    def mixes(self) -> np.ndarray:
        return mix_numbers(pd.DataFrame(self.setup.dataset.columns))

    def beats_the_mean(self, fit: TrialFit, tested: np.ndarray | None = None) -> bool:
        first, kept = self.setup.partitions[0], ~self.recommendation.wild
        y, tested = self.setup.dataset.y, fit.tested if tested is None else tested
        if not first.folds:
            return beats_the_mean(
                y[kept], tested[kept], fit.out_of_fold[kept], first.is_train[kept]
            )
        y, tested = (on_scale(values[kept], self.setup.logged) for values in (y, tested))
        return better_than_chance(y, tested, int(self.mixes.max()) + 1)

    def _recommend(self, rows: np.ndarray) -> Recommendation:
        by_group = self.setup.partitions[0].split == "new_group"
        return recommend(self.candidates, self.setup.dataset.y, rows, self.setup.logged, by_group)


def conclude(selection: Selection, best: ModelResult, results: TargetResults) -> Conclusion:
    is_test, y = selection.setup.partitions[0].is_test, selection.setup.dataset.y
    evidence = _evidence(selection, best, results)
    return Conclusion(
        verdict=judge(evidence),
        choice=_choice(selection),
        n=int(is_test.sum()),
        scores=score(y[is_test], selection.tested[is_test]).values,
        suspect_rows=evidence.suspect_rows,
    )


def _evidence(selection: Selection, best: ModelResult, results: TargetResults) -> VerdictFacts:
    setup, first, wild = (
        selection.setup,
        selection.setup.partitions[0],
        selection.recommendation.wild,
    )
    rows = first.is_test & ~wild
    y, tested = (on_scale(v[rows], setup.logged) for v in (setup.dataset.y, selection.tested))
    with np.errstate(all="ignore"):
        rmse = np.sqrt(np.mean((y - tested) ** 2))
        relative = np.expm1(rmse) if setup.logged else rmse / y.mean() if y.min() >= 0 else math.nan
    by_group = first.split == "new_group"
    known = [s.scores["r2"] for s in best.split_scores if (s.split, s.part) == ("grouped", "test")]
    replicated = np.isin(selection.mixes[first.is_test], selection.mixes[first.is_train])
    return VerdictFacts(
        r2=explained(y, tested),
        relative_error=float(relative),
        beats_the_mean=best.beats_the_mean
        and selection.beats_the_mean(selection.fits[best.name], selection.tested),
        n_inputs=len(setup.dataset.columns),
        n_mixes=int(selection.mixes.max()) + 1,
        tested_mixes=len(np.unique(selection.mixes[first.is_test])),
        tested_on_replicates=not (first.folds or by_group) and bool(replicated.mean() > 0.5),
        group=setup.group_column if by_group else None,
        tested_groups=len(np.unique(first.groups[first.is_test])),
        known_group_r2=float(np.mean(known)) if by_group and known else math.nan,
        suspect_rows=setup.dataset.rows[wild].tolist(),
        has_interval=best.fitted.interval is not None,
        has_poles=bool(best.poles),
        computed_target=any(
            finding.check in ("identity", "near_copy") for finding in results.findings
        ),
        stand_in=results.stand_in,
    )


def _choice(selection: Selection) -> str:
    """Say why the first model was chosen."""
    found = selection.recommendation
    best, *others = found.ranking
    error = "cross-validated RMSE" if best.validated else "RMSE on the training rows"
    error += " of the logarithm" * selection.setup.logged
    error += " (without the rows on which every model has a very large error)" * bool(
        found.wild.any()
    )
    closer = [other for other in others if found.rmse[other.name] < found.rmse[best.name]]
    if not closer:
        return f"It has the lowest {error}."
    rival = min(closer, key=lambda other: found.rmse[other.name])
    if best.validated and not rival.validated:
        flaw = "it was not cross-validated"
    elif rival.has_poles:
        flaw = "it may be infinite or undefined inside the tested range"
    elif not np.isfinite(rival.predicted[selection.setup.partitions[0].is_train]).all():
        flaw = "it is undefined on some rows"
    elif rival.stepped and not best.stepped:
        flaw = "not by much, and it jumps between the tested values where this model is smooth"
    elif rival.searched and not best.searched:
        flaw = "not by much, and an equation from a search is less safe beyond the tested rows"
    else:
        flaw = "not by much, and a blend is safer on a group that was not tested"
    return f"The model {rival.name} has a lower {error}, but {flaw}."

"""One target's results: every table and model that the run folder holds for it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from soilcli.analysis.comparison import beats_the_mean
from soilcli.analysis.paper import compare
from soilcli.analysis.sensitivity import ModelAndRows, rank_sum
from soilcli.analysis.statistics import correlations, describe
from soilcli.data.split import Partition
from soilcli.folder.record import TargetRecord
from soilcli.folder.run import Rows
from soilcli.models.ranking import Merit, mean_squared_error, merit
from soilcli.runner import scoring
from soilcli.runner.choose import Fit, choose, expression_of, gather
from soilcli.runner.experiment import Study
from soilcli.runner.explain import Explanation, Request
from soilcli.runner.fitted import describe_inputs, fitted_model
from soilcli.runner.plan import Task, trial_tasks
from soilcli.runner.store import Store
from soilcli.runner.tables import joined
from soilcli.spec.models import members_first
from soilcli.spec.schema import Config


class Results:
    """Built in three steps: the scores, then each model's explanation, then the conclusions."""

    def __init__(self, study: Study, config: Config, store: Store) -> None:
        self.study, self.config, self.store = study, config, store
        first = study.partitions[0]
        self.rows = Rows(study.dataset.frame(first.is_train), first.is_train)
        self.everything = Partition("all", 1, None, np.ones_like(first.is_train), first.groups, 0)
        self.fits: dict[str, Fit] = {}
        self.with_poles: set[str] = set()
        self._parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self._describe_data()
        self._score()

    def table(self, name: str) -> pd.DataFrame:
        return joined(name, self._parts[name])

    def refit_tasks(self) -> list[Task]:
        """Return the fits, on all rows, of each model's chosen trial."""
        fits = self.fits.items() if self.config.refit == "all" else []
        return [
            task
            for name, fit in fits
            for task in trial_tasks(
                self.study, self.everything, self.study.models[name], fit.trial, []
            )
        ]

    def requests(self, folders: dict[str, Path]) -> list[Request]:
        """Score each model, and return the slower work that is left to do on it."""
        refits = self._refits()
        frame, is_train, y = self.rows.frame, self.rows.is_train, self.study.dataset.y
        requests = []
        for name, fit in self.fits.items():
            model = fitted_model(self.study, name, self.fits)
            predictions = scoring.predictions(model, self.rows)
            self.add("predictions", predictions, model=name)
            self.add("metrics", scoring.metrics(predictions), model=name)
            self.add("front", scoring.front(model, self.rows), model=name)
            if model.expression.is_equation:
                self.add("equations", [scoring.equation(model.expression)], model=name)
            refit = None
            if name in refits:
                ranges = describe_inputs(self.study.dataset, self.everything.is_train)
                expression = expression_of(name, refits)
                refit = replace(model, expression=expression, inputs=ranges, front=[])
            subject = ModelAndRows(
                model,
                frame[is_train],
                frame[~is_train],
                self.study.seed,
                fit.outcome.importances if fit.outcome else {},
                beats_the_mean(y, fit.predicted, fit.out_of_fold, is_train),
            )
            requests.append(Request(subject, refit, folders[name], list(self.config.sensitivity)))
        return requests

    def explained(self, name: str, explanation: Explanation) -> None:
        for method, importances in explanation.sensitivity.items():
            table = pd.DataFrame(importances).dropna(axis="columns", how="all")
            self.add("sensitivity", table, model=name, method=method)
        self.add("curves", explanation.curves, model=name)
        poles = ({"message": f"{name}: {pole.message}"} for pole in explanation.poles)
        self.add("audit", poles, check="pole", columns="")
        if explanation.poles:
            self.with_poles.add(name)

    def conclude(self, record: TargetRecord, stand_in: bool) -> None:
        """Recommend a model, and compare the models with each other and with the paper."""
        if not self.fits:
            return
        ranked = sorted(self.fits, key=self._merit)
        record.recommended, record.reason = ranked[0], self._reason(ranked[0])
        scores = self.table("metrics").set_index(["model", "part"]).loc[ranked[0], "test"]
        record.best_score = {m: None if np.isnan(scores[m]) else scores[m] for m in ("rmse", "r2")}
        repeats = self.table("repeats")
        self.add("summary", scoring.summary(repeats))
        self.add("comparison", scoring.comparisons(self.study, ranked, self.fits, repeats))
        ranks = self.table("sensitivity").query("method == 'perturbation'").dropna(subset="rank")
        summed = self.fits if self.config.rank_sum is None else self.config.rank_sum
        if len(ranks := ranks[ranks["model"].isin(summed)]):
            self.add("ranks", rank_sum(ranks))
        if paper := self.config.paper:
            needed = ("metrics", "summary", "trials", "sensitivity", "ranks")
            tables = {name: self.table(name) for name in needed}
            split = self.study.partitions[0].split
            self.add("paper", compare(paper, self.study.target, tables, split, stand_in))

    def add(self, name: str, rows: pd.DataFrame | Iterable[dict[str, Any]], **same: str) -> None:
        table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
        if len(table):
            self._parts[name].append(table.assign(target=self.study.target, **same))

    def _describe_data(self) -> None:
        frame, is_train = self.rows.frame, self.rows.is_train
        for part, own in (("all", frame), ("train", frame[is_train]), ("test", frame[~is_train])):
            self.add("statistics", describe(own), part=part)
        self.add("correlations", correlations(frame))

    def _score(self) -> None:
        study, repeats = self.study, list[dict[str, Any]]()
        for partition in study.partitions:
            for name, choice in choose(study, partition, self.store).items():
                repeats += scoring.repeats(study, partition, name, choice.fit)
                if partition is study.partitions[0]:
                    self.fits[name] = choice.fit
                    self.add("trials", choice.trials, model=name)
        self.add("repeats", repeats)
        y = study.dataset.y[self.rows.is_train]
        for name, fit in self.fits.items():
            weights = ({"member": m, "weight": weight} for m, weight in fit.weights.items())
            self.add("weights", weights, model=name)
            if fit.outcome:
                fitted = np.log(y) if study.models[name].logged else y
                self.add(
                    "convergence", scoring.convergence(fit.outcome.history, fitted), model=name
                )

    def _refits(self) -> dict[str, Fit]:
        """Return each model on all rows; an ensemble keeps its weights."""
        if self.config.refit != "all":
            return {}
        refits = {}
        for model in members_first(self.study.models):
            fit = self.fits.get(model.name)
            if fit and fit.outcome:
                fit = gather(self.study, self.everything, model, fit.trial, [], self.store)
            if fit and all(member in refits for member in fit.weights):
                refits[model.name] = fit
        return refits

    def _merit(self, name: str) -> Merit:
        fit, is_train = self.fits[name], self.rows.is_train
        validated = bool(self.study.models[name].validation.folds)
        predicted = fit.out_of_fold if validated else fit.predicted
        error = mean_squared_error(self.study.dataset.y[is_train], predicted[is_train])
        return merit(error, validated, name in self.with_poles)

    def _reason(self, name: str) -> str:
        _, unvalidated, has_poles, error = self._merit(name)
        kind = "RMSE" if unvalidated else "cross-validated RMSE"
        among = " among the models without poles" if self.with_poles and not has_poles else ""
        return f"It has the lowest {kind} on the training rows{among}: {error**0.5:.4g}."

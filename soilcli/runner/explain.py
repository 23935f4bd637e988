"""The slow work on one fitted model, done in a worker: its files, its sensitivity, its curves."""

import math
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from soilcli.analysis.curves import curves
from soilcli.analysis.sensitivity.importance import ModelAndRows
from soilcli.analysis.sensitivity.ranking import rank_inputs
from soilcli.analysis.sensitivity.registry import methods_for
from soilcli.analysis.shapley import QUICK_SECONDS
from soilcli.exports.files import write_exports
from soilcli.folder.storage import write_json
from soilcli.models.fitted import FittedModel
from soilcli.results.values import Effects, Explanation, ModelResult, TargetResults
from soilcli.runner.effects import EffectsTask, find_effects

_ASKED_SECONDS = 10.0  # For the Shapley values of each model, where the config names them.


@dataclass(frozen=True)
class ExplainTask:
    subject: ModelAndRows
    methods: list[str]
    effects: EffectsTask | None = None
    folder: Path | None = None
    """Where the model's files go. The task that writes them also finds the model's curves."""
    refit: FittedModel | None = None


def explain_tasks(model: ModelResult, results: TargetResults, folder: Path) -> list[ExplainTask]:
    """Return a model's tasks. Shapley values with effects take long, so they go separately."""
    frame, is_train, config = results.rows.frame, results.rows.is_train, results.config
    quick = QUICK_SECONDS * min(3.0, max(1.0, len(frame) / 200))
    subject = ModelAndRows(
        model.fitted,
        frame[is_train],
        frame[~is_train],
        config.seed,
        model.impurity,
        model.beats_the_mean,
        model.fold_models,
        seconds=_ASKED_SECONDS if "shap" in config.sensitivity else quick,
    )
    is_recommended = model.name == results.ranking[0]
    methods = methods_for(config.sensitivity, is_recommended)
    effects = None
    if is_recommended and model.beats_the_mean and methods:
        groups = results.rows.groups
        by_row = None if groups is None else pd.Series(groups, frame.index)
        effects = EffectsTask(model.logged, config.dose, by_row)
    if effects and methods[0] == "shap":
        others = ExplainTask(subject, methods[1:], None, folder, model.refit)
        return [ExplainTask(subject, ["shap"], effects), others]
    return [ExplainTask(subject, methods, effects, folder, model.refit)]


def explain(task: ExplainTask) -> Explanation | str:
    """Write a model's folder and return what was found, or the traceback of a failure."""
    model = task.subject.model
    try:
        if task.folder:
            _write_model(model, task.folder)
        if task.folder and task.refit:
            _write_model(task.refit, task.folder / "refit")
        found = rank_inputs(task.methods, task.subject)
        has_shap = "shap" in found and not math.isnan(found["shap"][0].value)
        shapley, effects = task.subject.shapley if has_shap else None, Effects()
        if task.effects:
            effects = find_effects(task.effects, task.subject, next(iter(found.values()), []))
        return Explanation(
            found, curves(model) if task.folder else pd.DataFrame(), shapley, effects
        )
    except OSError:
        raise
    except Exception:
        return traceback.format_exc()


def joined(parts: Sequence[Explanation]) -> Explanation:
    """Put together what a model's tasks have found."""
    if not parts:
        return Explanation()
    return Explanation(
        {method: found for part in parts for method, found in part.sensitivity.items()},
        parts[-1].curves,
        parts[0].shapley,
        parts[0].effects,
    )


def _write_model(model: FittedModel, folder: Path) -> None:
    write_json(folder / "model.json", model.to_data())
    write_exports(model, folder)

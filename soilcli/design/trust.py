"""Which model a design uses, and whether it may. The report shares the rule for that."""

from dataclasses import dataclass, field

import numpy as np

from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel

ABOUT_AS_GOOD = 1.25
"""A model is good if its RMSE is at most this many times that of the recommended one."""
_MAX_RIVALS = 3


@dataclass(frozen=True)
class ModelChoice:
    model: FittedModel
    objection: str | None = None
    """Why it must not give a dose."""
    remarks: list[str] = field(default_factory=list)
    """How it differs from the recommended model, if the user did not name it."""
    verdict: str = ""
    """The run's verdict on the target, in a sentence."""
    rivals: list[FittedModel] = field(default_factory=list)
    """The other good models."""


def choose_for_design(run: Run, target: str, name: str | None, point: int | None) -> ModelChoice:
    """Take the named model or the recommended one, or a good smooth one if that one is stepped."""
    model, remarks = run.model(target, name, point, final=True), []
    others = [other for other in _good_models(run, target) if other != model.name][:_MAX_RIVALS]
    rivals = [run.model(target, other, final=True) for other in others]
    objection = reason_not_to_design(run, target, model.name, point)
    smooth = [other for other in rivals if other.interval and not other.predictor.stepped_columns]
    if not (name or point or objection) and model.predictor.stepped_columns and smooth:
        remarks.append(
            f"The recommended model of {target}, {model.name}, jumps between tested values. "
            f"{smooth[0].name} is smooth and about as accurate, so it was used, with its own "
            f"interval. For tested values only, give --model {model.name}."
        )
        model, rivals = smooth[0], [model, *(other for other in rivals if other is not smooth[0])]
    return ModelChoice(model, objection, remarks, run.record.targets[target].message, rivals)


def choose_for_tests(run: Run, target: str, name: str | None, point: int | None) -> ModelChoice:
    """Prefer a Gaussian process, whose interval knows where the tests are few."""
    ranking = run.table("ranking").query("type == 'gpr' and validated").sort_values("rank")
    processes = ranking.loc[ranking["target"] == target, "model"].tolist()
    if processes and not (name or point):
        name = processes[0]
    model = run.model(target, name, point, final=True)
    objection = reason_not_to_design(run, target, model.name, point)
    return ModelChoice(model, objection, verdict=run.record.targets[target].message)


def _good_models(run: Run, target: str) -> list[str]:
    table = run.table("ranking")
    table = table[table["target"] == target].sort_values("rank")
    best = table.loc[table["model"] == run.record.targets[target].recommended, "rmse"].min()
    sound = table["validated"] & table["beats_the_mean"] & ~table["has_poles"].astype(bool)
    return table.loc[sound & (table["rmse"] <= ABOUT_AS_GOOD * best), "model"].tolist()


def reason_not_to_design(run: Run, target: str, model: str, point: int | None = None) -> str | None:
    """Return a sentence that says why the model must not give a dose, or nothing if it may."""
    if not _beats_the_mean(run, target, model, point):
        return "It predicts the test rows no better than their mean does."
    about = run.record.targets[target]
    if model == about.recommended and point is None and about.verdict == "not usable":
        return about.message
    return None


def _beats_the_mean(run: Run, target: str, model: str, point: int | None) -> bool:
    table = run.table("ranking" if point is None else "front")
    scores = table[(table["target"] == target) & (table["model"] == model)]
    if point is None:
        return bool(scores["beats_the_mean"].all())
    rows = run.rows(target)
    spread = float(np.std(rows.frame[target].to_numpy()[rows.is_test]))
    return not 0 < spread <= scores.loc[scores["point"] == point, "test_rmse"].min()

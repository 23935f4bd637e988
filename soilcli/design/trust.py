"""Whether a model may be used for design. The report and `soilcli design` share this rule."""

import numpy as np

from soilcli.folder.run import Run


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

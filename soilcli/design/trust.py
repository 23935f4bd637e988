"""Whether a model may be used for design. The report and `soilcli design` share this rule."""

import numpy as np

from soilcli.folder.run import Run


def reason_not_to_design(run: Run, target: str, model: str, point: int | None = None) -> str | None:
    """Return a sentence that says why the model must not give a dose, or nothing if it may."""
    if _test_r2(run, target, model, point) <= 0:
        return "It predicts the test rows no better than their mean does."
    return None


def _test_r2(run: Run, target: str, model: str, point: int | None) -> float:
    """Return the R² on the first split's test rows, or NaN if it is not known."""
    table = run.table("metrics" if point is None else "front")
    scores = table[(table["target"] == target) & (table["model"] == model)]
    if point is None:
        return float(scores.loc[scores["part"] == "test", "r2"].min())
    rows = run.rows(target)
    variance = float(np.var(rows.frame[target].to_numpy()[~rows.is_train]))
    rmse = float(scores.loc[scores["point"] == point, "test_rmse"].min())
    return 1 - rmse**2 / variance if variance > 0 else np.nan

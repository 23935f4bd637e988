"""The step from format 1 to format 2.

Format 1 stored every model as one expression, and had no tables of poles, ranks or settings. It
kept a pole as a sentence of the audit, and left the settings to be worked out from the config.
A model did not hold its tested mixes.
"""

import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from soilcli.folder.migrations import Migration
from soilcli.folder.storage import damaged
from soilcli.models.domain import Domain

if TYPE_CHECKING:
    from soilcli.folder.run import Run

_NOT_SETTINGS = ("type", "trials", "grid", "targets", "per_target", "validation", "transform")


def _model(run: "Run", data: dict[str, Any], refit: bool) -> dict[str, Any]:
    def with_predictor(point: dict[str, Any]) -> dict[str, Any]:
        return point | {"predictor": {"kind": "expression", "data": point["expression"]}}

    front = [with_predictor(point) for point in data["front"]]
    rows = run.rows(data["target"])
    tested = rows.frame if refit else rows.frame[rows.is_train]
    columns = {column["name"]: tested[column["name"]].to_numpy() for column in data["inputs"]}
    domain = Domain.of(columns, tested[data["target"]].to_numpy(), tested.index.to_numpy())
    return with_predictor(data) | {"front": front, "group": None, "domain": domain.to_data()}


def _poles(run: "Run") -> Iterator[dict[str, Any]]:
    for target, text in run.audit.query("check == 'pole'")[["target", "message"]].to_numpy():
        names = [name for name in run.record.targets[target].models if text.startswith(f"{name}: ")]
        model = max(names, key=len)
        message = text.removeprefix(f"{model}: ")
        certain = "has a pole" in message or "leaves the equation undefined" in message
        yield {"target": target, "model": model, "certain": certain, "message": message}


def _chosen_trials(run: "Run") -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yield each model's chosen trial, and its entry in the config as it applies to that target."""
    for trial in run.trials.query("chosen").to_dict("records"):
        entry = run.config["models"][trial["model"]]
        yield trial, entry | entry.get("per_target", {}).get(trial["target"], {})


def _settings(run: "Run") -> Iterator[dict[str, Any]]:
    for trial, entry in _chosen_trials(run):
        swept = [*entry.get("grid", {}), *(n for layer in entry.get("trials", []) for n in layer)]
        for name, value in (entry | {name: _plain(trial[name]) for name in swept}).items():
            if name not in _NOT_SETTINGS:
                text = json.dumps(value, ensure_ascii=False)
                yield trial | {"setting": name, "value": text, "swept": name in swept}


def _plain(value: Any) -> Any:
    """Undo what a column with gaps did to a setting: 3 became 3.0, and null became NaN."""
    if isinstance(value, float) and (math.isnan(value) or value.is_integer()):
        return None if math.isnan(value) else int(value)
    return value


def _ranking(run: "Run") -> Iterator[dict[str, Any]]:
    with_poles = set(zip(run.poles["target"], run.poles["model"], strict=True))
    folds = run.repeats.query("part == 'validation'").groupby(["target", "model"]).size()
    test_r2 = run.metrics.query("part == 'test'").set_index(["target", "model"])["r2"]
    by_target: dict[str, list[dict[str, Any]]] = {}
    for trial, entry in _chosen_trials(run):
        key = target, model = trial["target"], trial["model"]
        validation = entry.get("validation", run.config["validation"])
        transform = entry.get("transform", run.config["transform"])
        rmse = trial["validation_rmse"] if key in folds else trial["mse"] ** 0.5
        row = {"target": target, "model": model, "type": entry["type"]}
        row["rmse"] = math.inf if math.isnan(rmse) else rmse
        row["validated"], row["folds"] = key in folds, folds.get(key, 0)
        row["has_poles"], row["beats_the_mean"] = key in with_poles, not test_r2[key] <= 0
        row["level"] = None if validation == "none" else validation["level"]
        row["transform"] = (
            transform if isinstance(transform, str) else transform.get(target, "none")
        )
        by_target.setdefault(target, []).append(row)
    for rows in by_target.values():
        ranked = sorted(
            rows,
            key=lambda r: (r["rmse"] == math.inf, not r["validated"], r["has_poles"], r["rmse"]),
        )
        yield from (row | {"rank": ranked.index(row) + 1} for row in rows)


def _check(run: "Run") -> None:
    """Without checksums, a table that was cut at the end of a line is known by what it lacks."""
    for target in run.record.targets:
        least = {
            "predictions": len(run.rows(target).frame),
            "metrics": 2,
            "repeats": 2,
            "trials": 1,
        }
        for name, count in least.items():
            table = run.table(name)
            counts = table.loc[table["target"] == target, "model"].value_counts()
            if short := [model for model in run.models(target) if counts.get(model, 0) < count]:
                raise damaged(run.path / f"{name}.csv", f"it lacks rows of the model {short[0]}")


MIGRATION = Migration(_model, {"poles": _poles, "settings": _settings, "ranking": _ranking}, _check)

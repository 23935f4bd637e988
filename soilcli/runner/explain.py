"""The work on one fitted model: its files, its poles, its sensitivity and its curves."""

import traceback
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from soilcli.analysis.curves import curves
from soilcli.analysis.sensitivity import ranks, sensitivity
from soilcli.exports.files import write_exports
from soilcli.expression.poles import Pole, find_poles
from soilcli.folder.model import FittedModel
from soilcli.folder.run import Rows
from soilcli.folder.storage import write_json


@dataclass(frozen=True)
class Request:
    model: FittedModel
    refit: FittedModel | None
    folder: Path
    rows: Rows
    methods: list[str]
    importances: dict[str, float]
    seed: int


@dataclass(frozen=True)
class Explanation:
    poles: list[Pole]
    sensitivity: list[pd.DataFrame]
    curves: pd.DataFrame


def explain(request: Request) -> Explanation | str:
    """Write a model's folder and return what was found, or the traceback of a failure."""
    model = request.model
    try:
        for own, folder in ((model, request.folder), (request.refit, request.folder / "refit")):
            if own:
                write_json(folder / "model.json", own.to_data())
                write_exports(own, folder)
        tables = [_sensitivity(method, request).assign(method=method) for method in request.methods]
        return Explanation(find_poles(model.expression, model.box), tables, curves(model))
    except OSError:
        raise
    except Exception:
        return traceback.format_exc()


def _sensitivity(method: str, request: Request) -> pd.DataFrame:
    if method == "impurity":
        values = list(request.importances.values())
        return pd.DataFrame(
            {"input": list(request.importances), "value": values, "rank": ranks(values)}
        )
    frame, is_train = request.rows.frame, request.rows.is_train
    return sensitivity(method, request.model, frame[is_train], frame[~is_train], request.seed)

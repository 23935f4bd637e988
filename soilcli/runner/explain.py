"""The work on one fitted model: its files, its poles, its sensitivity and its curves."""

import traceback
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from soilcli.analysis.curves import curves
from soilcli.analysis.sensitivity import Importance, ModelAndRows, rank_inputs
from soilcli.exports.files import write_exports
from soilcli.expression.poles import Pole, find_poles
from soilcli.folder.model import FittedModel
from soilcli.folder.storage import write_json


@dataclass(frozen=True)
class Request:
    subject: ModelAndRows
    refit: FittedModel | None
    folder: Path
    methods: list[str]

    @property
    def model(self) -> FittedModel:
        return self.subject.model


@dataclass(frozen=True)
class Explanation:
    poles: list[Pole]
    sensitivity: dict[str, list[Importance]]
    curves: pd.DataFrame


def explain(request: Request) -> Explanation | str:
    """Write a model's folder and return what was found, or the traceback of a failure."""
    model = request.subject.model
    try:
        for own, folder in ((model, request.folder), (request.refit, request.folder / "refit")):
            if own:
                write_json(folder / "model.json", own.to_data())
                write_exports(own, folder)
        importances = rank_inputs(request.methods, request.subject)
        return Explanation(find_poles(model.expression, model.box), importances, curves(model))
    except OSError:
        raise
    except Exception:
        return traceback.format_exc()

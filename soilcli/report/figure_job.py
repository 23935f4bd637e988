"""One family of figures as a job. A worker that runs it imports nothing of the page or Word."""

from dataclasses import dataclass
from importlib import import_module

from soilcli.folder.run import Run
from soilcli.render.items import SavedFigure

FAMILIES = ("fit", "effects", "shap", "model")
"""Those of each target. The family `data` is for all targets that share their rows."""
FIGURES_MODULE = "soilcli.report.figures.catalogue"
"""Only a job that runs imports it, as it loads matplotlib."""


@dataclass(frozen=True)
class FigureJob:
    family: str
    run: Run
    targets: list[str]
    every_model: bool

    def __call__(self) -> list[SavedFigure]:
        draw = import_module(FIGURES_MODULE).draw
        return draw(self.family, self.run, self.targets, self.every_model)

"""One family of figures as a job. A worker that runs it imports nothing of the page or Word."""

from dataclasses import dataclass

from soilcli.folder.run import Run
from soilcli.render.items import SavedFigure


@dataclass(frozen=True)
class FigureJob:
    family: str
    run: Run
    targets: list[str]
    every_model: bool

    def __call__(self) -> list[SavedFigure]:
        from soilcli.report.figures.catalogue import draw  # Only a job that runs loads matplotlib.

        return draw(self.family, self.run, self.targets, self.every_model)

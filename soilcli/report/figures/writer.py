"""Saves figures whose file names share a suffix, and lists them for the page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from soilcli.folder.run import Run
from soilcli.render.items import SavedFigure
from soilcli.report.figures.panels import PanelGrid
from soilcli.report.figures.style import drawing


@dataclass
class FigureWriter:
    run: Run
    suffix: str
    target: str | None = None
    figures: list[SavedFigure] = field(default_factory=list)

    @contextmanager
    def figure(
        self, name: str, section: str, caption: str, panels: int = 1, **shape: Any
    ) -> Iterator[PanelGrid]:
        stem = f"{name}-{self.suffix}" if self.suffix else name
        path = self.run.path / "figures" / stem
        with drawing(path, panels, self.run.stand_in, **shape) as grid:
            yield grid
        width, height = map(float, grid.figure.get_size_inches())
        self.figures.append(SavedFigure(path, section, self.target, caption, width, height))

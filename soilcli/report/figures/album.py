"""A set of figures that share the end of their file names, and the list of those drawn."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from soilcli.folder.run import Run
from soilcli.report.figures.sheet import Sheet
from soilcli.report.figures.style import drawing
from soilcli.report.picture import Picture


@dataclass
class Album:
    run: Run
    suffix: str
    target: str | None = None
    pictures: list[Picture] = field(default_factory=list)

    @contextmanager
    def sheet(
        self, name: str, section: str, caption: str, panels: int = 1, **shape: Any
    ) -> Iterator[Sheet]:
        stem = f"{name}-{self.suffix}" if self.suffix else name
        with drawing(self.run.path / "figures" / stem, panels, self.run.stand_in, **shape) as sheet:
            yield sheet
        self.pictures.append(Picture(stem, section, self.target, caption, sheet.width))

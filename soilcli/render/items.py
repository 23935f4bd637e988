"""A figure and an equation, as the page and the Word file take them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SavedFigure:
    path: Path
    """Without `.png` or `.svg`."""
    section: str
    target: str | None
    caption: str
    width: float
    height: float
    """Both in inches."""

    @property
    def stem(self) -> str:
        return self.path.name

    def file(self, ending: str) -> Path:
        return self.path.with_name(f"{self.stem}.{ending}")


@dataclass(frozen=True)
class CopyForm:
    """An equation as text to paste into another program."""

    name: str
    text: str
    note: str


@dataclass(frozen=True)
class ShownEquation:
    target: str
    model: str
    caption: str
    mathml: str
    """Empty if the equation is too large to be read."""
    notes: list[str]
    forms: list[CopyForm]

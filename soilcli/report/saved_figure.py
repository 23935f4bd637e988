"""What the page needs to know of a figure that was drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SavedFigure:
    stem: str
    """Its name under `figures/`, without `.png` or `.svg`."""
    section: str
    target: str | None
    caption: str
    width: float
    """In inches."""

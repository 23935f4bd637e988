"""A grid of panels, laid out in one pass from the measured size of its labels.

Matplotlib's layout engines draw a figure several times over, which would double a report's time.
"""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from soilcli.render.words import STAND_IN
from soilcli.report.figures.labels import fix_ticks, text_height, text_width, wrapped

PAGE_WIDTH = 7.2
COLUMN_WIDTH = 3.5
"""A journal's two usual widths. Every length here is in inches."""

_EDGE, _GAP, _TICK = 0.06, 0.05, 0.065
_HANDLE = 0.45


class PanelGrid:
    """Draw on `axes`, name series in `legend`, and add any remark to `notes`.

    `height` is that of one panel's plotting area, which is square without it.
    """

    def __init__(
        self,
        figure: Figure,
        panels: int,
        stand_in: bool,
        columns: int = 4,
        height: float | None = None,
        width: float | None = None,
    ) -> None:
        self.figure = figure
        self.axes: list[Axes] = [figure.add_axes((0, 0, 1, 1)) for _ in range(panels)]
        self.legend: dict[str, Any] = {}
        """Each label with its artist."""
        self.notes = [STAND_IN] if stand_in else []
        self.columns = math.ceil(panels / math.ceil(panels / columns))
        self.width = width or (COLUMN_WIDTH if panels == 1 else PAGE_WIDTH)
        self._height = height

    def share_y(self, *labels: str) -> None:
        """Label a y axis that is the same along each row only at its start.

        The first row gets the first label, the second row the second, and so on in turn.
        """
        for index, axes in enumerate(self.axes):
            if index % self.columns:
                axes.tick_params(labelleft=False)
            else:
                axes.set_ylabel(labels[index // self.columns % len(labels)])

    def lay_out(self) -> None:
        rows = [self.axes[i : i + self.columns] for i in range(0, len(self.axes), self.columns)]
        rough = self._height or (self.width - 0.5) / self.columns - 0.3
        lefts = [self._left(self.axes[i :: self.columns], rough) for i in range(self.columns)]
        right = 0.16
        width = (self.width - sum(margin for _, margin in lefts)) / self.columns - right
        height = self._height or width
        notes = "\n".join(wrapped(note, self.width - 2 * _EDGE, 4) for note in self.notes)
        legend_top = _EDGE + text_height(notes) + (_GAP if notes else 0)
        labels, legend_columns = self._legend_labels()
        legend_rows = math.ceil(len(labels) / legend_columns)
        y = legend_top + legend_rows * (max(map(text_height, labels), default=0) + _GAP)
        corners = []
        for row in rows:
            y += self._top(row, width) + height
            x = 0.0
            for axes, (label_at, margin) in zip(row, lefts, strict=False):
                axes.yaxis.set_label_coords(-label_at / width, 0.5)
                corners.append((x + margin, y))
                x += margin + width + right
            y += self._bottom(row, width, height, width if self._height else rough)
        self.figure.set_size_inches(self.width, total := round(y + _EDGE, 2))
        for axes, (x, y) in zip(self.axes, corners, strict=True):
            axes.set_position((x / self.width, 1 - y / total, width / self.width, height / total))
        self.figure.text(_EDGE / self.width, 1 - _EDGE / total, notes, va="top", style="italic")
        if labels:
            self.figure.legend(
                self.legend.values(),
                labels,
                loc="upper center",
                bbox_to_anchor=(0.5, 1 - legend_top / total),
                ncols=legend_columns,
                borderaxespad=0,
                borderpad=0,
                columnspacing=1.2,
                handletextpad=0.5,
                labelspacing=0.4,
            )

    def _legend_labels(self) -> tuple[list[str], int]:
        labels = [wrapped(label, self.width - _HANDLE - 2 * _EDGE, 2) for label in self.legend]
        widths = [text_width(label) + _HANDLE for label in labels]
        if sum(widths) <= self.width:
            return labels, max(1, len(labels))
        return labels, max(1, int(self.width / max(widths)))

    @staticmethod
    def _left(column: list[Axes], height: float) -> tuple[float, float]:
        """Return how far left of a column its axis labels end, and its whole margin."""
        ticks = [label for axes in column for label in fix_ticks(axes.yaxis, height, height)]
        label_at = max(map(text_width, ticks), default=0) + _TICK + _GAP
        for axes in column:
            axes.yaxis.label.set_text(wrapped(axes.get_ylabel(), height + 0.1))
        return label_at, label_at + max(text_height(axes.get_ylabel()) for axes in column) + _EDGE

    @staticmethod
    def _top(row: list[Axes], width: float) -> float:
        titles = [wrapped(axes.get_title("left"), width + 0.1) for axes in row]
        for axes, title in zip(row, titles, strict=True):
            if title:
                axes.set_title(title)
        return max(map(text_height, titles)) + 2 * _GAP

    @staticmethod
    def _bottom(row: list[Axes], width: float, height: float, usual: float) -> float:
        """Return a row's lower margin. `usual` gives a square panel the ticks of its y axis."""
        margins = []
        for axes in row:
            ticks = fix_ticks(axes.xaxis, width, usual)
            upright = axes.xaxis.get_tick_params().get("rotation") == 90
            label_at = max(map(text_width if upright else text_height, [*ticks, ""])) + _TICK
            axes.xaxis.label.set_text(wrapped(axes.get_xlabel(), width + 0.2))
            axes.xaxis.set_label_coords(0.5, -(label_at + _GAP / 2) / height)
            margins.append(label_at + text_height(axes.get_xlabel()) + 1.5 * _GAP)
        return max(margins)

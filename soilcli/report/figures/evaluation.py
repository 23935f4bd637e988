"""The figure of `soilcli evaluate`: each model's predictions against an independent table."""

from pathlib import Path

import numpy as np

from soilcli.analysis.evaluation import Evaluation
from soilcli.render.words import number, with_unit
from soilcli.report.figures.marks import limits, scatter
from soilcli.report.figures.style import BLUE, INK, ORANGE, PALE, drawing

_MAX_BARS = 300
_KINDS = {
    True: ("In range", {"marker": "o", "color": BLUE, "markerfacecolor": "none"}),
    False: ("Out of range", {"marker": "x", "color": ORANGE}),
}


def draw_evaluation(
    evaluation: Evaluation, units: dict[str, str | None], stem: Path, stand_in: bool
) -> None:
    """Write STEM.png and STEM.svg, with a panel for each target and model."""
    everything = evaluation.predictions
    panels = evaluation.metrics.query("rows == 'all'").to_dict("records")
    with drawing(stem, len(panels), stand_in, columns=3) as grid:
        for axes, scores in zip(grid.axes, panels, strict=True):
            target = scores["target"]
            of_target = everything[everything["target"] == target]
            ends = limits(of_target["measured"], of_target["predicted"])
            rows = of_target[of_target["model"] == scores["model"]]
            if np.isfinite(scores["coverage"]):
                some = rows[:: 1 + len(rows) // _MAX_BARS]
                bars = some["measured"], some["lower"], some["upper"]
                label = f"{100 * scores['level']:g} % interval"
                grid.legend[label] = axes.vlines(*bars, color=PALE, linewidth=0.8, zorder=1)
            for in_range, part in rows.groupby("in_range"):
                label, style = _KINDS[bool(in_range)]
                grid.legend[label] = scatter(
                    grid, axes, part["measured"], part["predicted"], **style
                )
            axes.plot(ends, ends, color=INK, linewidth=0.6)
            name = with_unit(target, units[target])
            axes.set(xlim=ends, ylim=ends, xlabel=f"Measured {name}", ylabel=f"Predicted {name}")
            off = int((~rows["predicted"].between(*ends)).sum())
            title = f"{scores['model']}: RMSE {number(scores['rmse'], 3)}"
            axes.set_title(title + f"; {off} not shown" * bool(off))

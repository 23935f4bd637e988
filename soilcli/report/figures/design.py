"""The design chart: strength against dose, with the goal and the least dose that reaches it."""

from pathlib import Path

import numpy as np

from soilcli.design.search import Design
from soilcli.phrases import listed
from soilcli.render.words import plain, with_unit
from soilcli.report.figures.style import BLUE, GREY, INK, ORANGE, PALE, drawing


def draw_design(design: Design, stem: Path, stand_in: bool) -> None:
    """Write STEM.png and STEM.svg. The curve is left out where a mix is unlike any tested row."""
    model, curve = design.model, design.curve
    dose, shown = curve["dose"], curve[["predicted", "lower", "upper"]].where(curve["tested"])
    unit = next(column.unit for column in model.inputs if column.name == design.minimise)
    with drawing(stem, stand_in=stand_in, width=5.0, height=2.6) as grid:
        axes, key = grid.axes[0], grid.legend
        # A line between the tested doses of a stepped model would show strengths it never gave.
        line = "s" if design.stepped else "-"
        key[f"Predicted ({model.name})"] = axes.plot(dose, shown["predicted"], line, color=BLUE)[0]
        if model.interval:
            ends = shown["lower"], shown["upper"]
            band = (
                axes.vlines(dose, *ends, color=PALE, lw=5, zorder=1)
                if design.stepped
                else axes.fill_between(dose, *ends, color=PALE, lw=0)
            )
            key[f"{plain(100 * model.interval.level)} % interval"] = band
        if len(design.measured):
            points = design.measured["dose"], design.measured["measured"]
            key["Nearest tested rows"] = axes.plot(*points, "o", color=GREY, ms=2.2, mew=0)[0]
        key[f"Required: {plain(design.at_least)}"] = axes.axhline(
            design.at_least, color=INK, linestyle=(0, (4, 1.5)), linewidth=0.8
        )
        if design.proposal:
            least = float(design.proposal.inputs[design.minimise])
            axes.axvline(least, color=ORANGE, linewidth=0.8)
            mark = axes.plot(least, getattr(design.proposal, design.bound), "D", color=ORANGE, ms=5)
            key[f"Least dose: {plain(least)}"] = mark[0]
        margin = 0.03 * (np.ptp(dose.to_numpy()) or 1)
        axes.set(
            xlabel=with_unit(design.minimise, unit),
            ylabel=with_unit(model.target, model.unit),
            xlim=(dose.min() - margin, dose.max() + margin),
        )
        grid.notes.extend(
            filter(None, [_conditions(design), "" if design.proposal else design.message])
        )


def _conditions(design: Design) -> str:
    mix = design.proposal or design.strongest
    still = [
        f"{name} = {value if isinstance(value, str) else plain(value)}"
        for name, value in (mix.inputs.items() if mix else ())
        if design.sources[name] in ("fixed", "held")
    ]
    moving = [name for name, source in design.sources.items() if source in ("follows", "derived")]
    sentences = (
        f"At {listed(still)}." if still else "",
        f"Moving with {design.minimise}: {listed(moving)}." if moving else "",
    )
    return " ".join(filter(None, sentences))

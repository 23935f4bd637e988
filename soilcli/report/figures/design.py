"""The design chart: each target along each varied input or, with two costs, their front."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from soilcli.design.cheapest import Design
from soilcli.design.sections import CrossSection
from soilcli.design.tested import take
from soilcli.models.fitted import FittedModel
from soilcli.phrases import listed
from soilcli.render.words import plain, with_unit
from soilcli.report.design_tables import cost_label
from soilcli.report.figures.panels import PanelGrid
from soilcli.report.figures.style import BLUE, GREY, INK, ORANGE, PALE, drawing

_MAX_INPUTS = 6
_NEAR = 0.15  # With several varied inputs, a tested mix is shown within this distance of a curve.


def draw_design(design: Design, stem: Path, stand_in: bool) -> None:
    """Write STEM.png and STEM.svg. A curve is left out where a mix is unlike any tested row."""
    sections, models = design.sections[:_MAX_INPUTS], design.basis.models
    panels = len(sections) * len(models)
    if len(design.front) > 1 or panels <= 1:
        shape = {"panels": 1, "width": 5.0, "height": 2.6}
    else:
        columns = len(sections) if len(sections) > 1 else 3
        shape = {"panels": panels, "columns": columns, "height": 1.7 if panels <= columns else 1.2}
    with drawing(stem, stand_in=stand_in, **shape) as grid:  # type: ignore[arg-type]
        if len(design.front) > 1:
            _draw_front(design, grid)
        elif sections:
            _draw_sections(design, sections, grid)
        else:
            grid.axes[0].set(xticks=[], yticks=[])
        grid.notes.extend(filter(None, [_conditions(design)]))
        if not (design.proposal and sections):
            grid.notes.append(design.message)


def _draw_front(design: Design, grid: PanelGrid) -> None:
    axes, costs = grid.axes[0], np.array([list(mix.costs.values()) for mix in design.front])
    grid.legend["Best compromises"] = axes.plot(*costs.T, "o-", color=BLUE, ms=4)[0]
    for position, point in enumerate(costs, 1):
        axes.annotate(str(position), point, (3, 3), textcoords="offset points")
    if tested := design.cheapest_tested:
        label = f"Tested and passed, with the least {design.basis.costs[0].name}"
        grid.legend[label] = axes.plot(*tested.costs.values(), "s", color=GREY, ms=4)[0]
    axes.margins(0.08)
    axes.set(xlabel=cost_label(design.basis, 0), ylabel=cost_label(design.basis, 1))
    grid.notes.append(f"Each mix gives {listed(design.basis.requirements)}.")


def _draw_sections(design: Design, sections: list[CrossSection], grid: PanelGrid) -> None:
    panels = iter(grid.axes)
    for model in design.basis.models:
        row = [next(panels) for _ in sections]
        for axes, section in zip(row, sections, strict=True):
            _draw_section(design, section, model, axes, grid)
        limits = np.array([axes.get_ylim() for axes in row])
        for axes in row:
            axes.set_ylim(limits.min(), limits.max())
            axes.tick_params(labelleft=axes is row[0])
        row[0].set_ylabel(with_unit(model.target, model.unit))


def _draw_section(
    design: Design, section: CrossSection, model: FittedModel, axes: Axes, grid: PanelGrid
) -> None:
    basis, key, values = design.basis, grid.legend, section.values
    of_model = [
        at for at, requirement in enumerate(basis.requirements) if requirement.model is model
    ]
    first, last = section.outcomes[of_model[0]], section.outcomes[of_model[-1]]
    predicted, *ends = np.where(section.allowed, [first.predicted, first.lower, last.upper], np.nan)
    # A line between the tested doses of a stepped model would show strengths it never gave.
    as_points = section.stepped or section.allowed.sum() == 1
    label = f"Predicted ({model.name})" if len(basis.models) == 1 else "Predicted"
    key[label] = axes.plot(values, predicted, "s" if as_points else "-", color=BLUE)[0]
    if model.interval:
        key[f"{plain(100 * model.interval.level)} % interval"] = (
            axes.vlines(values, *ends, color=PALE, lw=5, zorder=1)
            if as_points
            else axes.fill_between(values, *ends, color=PALE, lw=0)
        )
    tested = model.domain.mixes
    nearest, distance = tested.nearest(take(section.mixes, section.allowed))
    near = np.unique(nearest[(distance <= _NEAR) | (len(design.sections) == 1)])
    if len(near) and section.input in tested.columns:
        points = tested.columns[section.input][near], tested.measured[near]
        key["Nearest tested mixes"] = axes.plot(*points, "o", color=GREY, ms=2.2, mew=0)[0]
    for requirement in (basis.requirements[at] for at in of_model):
        label = (
            f"Required: {plain(requirement.value)}" if len(section.outcomes) == 1 else "Required"
        )
        key[label] = axes.axhline(requirement.value, color=INK, ls=(0, (4, 1.5)), lw=0.8)
    if design.proposal:
        value = float(design.proposal.inputs[section.input])
        axes.axvline(value, color=ORANGE, linewidth=0.8)
        is_dose = basis.costs[0].dose and len(design.sections) == 1
        for at in of_model:
            deciding = section.outcomes[at].deciding[np.searchsorted(values, value)]
            mark = axes.plot(value, deciding, "D", color=ORANGE, ms=4)[0]
            key[f"Least dose: {plain(value)}" if is_dose else "Proposed mix"] = mark
    margin = 0.04 * (np.ptp(values) or 1)
    axes.set_xlabel(with_unit(section.input, basis.inputs[section.input].unit))
    axes.set_xlim(values.min() - margin, values.max() + margin)


def _conditions(design: Design) -> str:
    still = [
        f"{name} = {value if isinstance(value, str) else plain(value)}"
        for name, value in (design.shown.inputs.items() if design.shown else ())
        if design.sources[name] in ("fixed", "held")
    ]
    moving = [name for name, source in design.sources.items() if source in ("follows", "derived")]
    sections = design.sections if len(design.front) <= 1 else []
    has_gaps = not all(section.allowed.all() for section in sections)
    sentences = (
        "Each panel changes one input of the mix." * (len(sections) > 1),
        f"At {listed(still, 8)}." if still else "",
        f"Moving with the dose: {listed(moving, 8)}." if moving and sections else "",
        "Mixes that are unlike the tested ones are left out." * has_gaps,
    )
    return " ".join(filter(None, sentences))

"""The interval of `models/interval.py` as formulas, on the sheet Interval."""

from openpyxl import Workbook

from soilcli.exports.cells import put_row, set_widths
from soilcli.exports.excel_range import DISTANCE, number, way_to_level
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input
from soilcli.models.interval import Interval, normal_multiple
from soilcli.phrases import group_noun

_SIGNS = {
    "size": ("ABS(Model!B4)", "the size of the prediction"),
    "distance": (DISTANCE, "the distance to the nearest tested mix"),
}
"""A workbook holds a complete row, and a model without a spread."""


def write_interval(book: Workbook, model: FittedModel, rows: dict[int, Input]) -> None:
    """Fill rows 5 and 6 of the sheet Model, whose `rows` hold the inputs."""
    if (interval := model.interval) is None:
        return
    sheet, steps = book["Model"], book.create_sheet("Interval")

    def step(label: str, formula: str) -> str:
        row = steps.max_row + 1
        put_row(steps, row, [label])
        steps[f"B{row}"] = f'=IF(ISNUMBER(Model!B4),{formula},"")'
        return f"B{row}"

    def calibrated(one: Interval, kind: str) -> str:
        parts = [step(f"Typical margin{kind}", number(one.margin))]
        for factor in one.factors:
            value, meaning = _SIGNS.get(factor.sign, ("0", "gaps, of which there are none"))
            root = f"SQRT(SUMSQ(MAX({value},{number(factor.least)}),{number(factor.offset)}))"
            formula = f"POWER({root}/({number(factor.typical)}),{number(factor.power)})"
            parts.append(step(f"Factor for {meaning}", formula))
        return step(f"Margin{kind}", "*".join(parts))

    put_row(steps, 1, ["How the interval follows from the mix"], bold=True)
    margin = calibrated(interval, "")
    if interval.known:
        group = group_noun(str(model.group))
        known = calibrated(interval.known, f" for a {group} of the table")
        put_row(sheet, 5, [None] * 3 + [f"For a new {group}: see the sheet Interval."])
        applies = f"MAX({margin},{known})"
        if not model.predictor.uses_groups:  # Else the sheet has only the equation of a new group.
            put_row(steps, row := steps.max_row + 1, [f"Is the {group} one of the table?", False])
            applies = f"IF(B{row},{known},{applies})"
        margin = step("Margin that applies", applies)
    cells = {column.name: f"Model!B{row}" for row, column in rows.items()}
    unseen = []
    for effect in (effect for effect in interval.effects if effect.slopes):
        slope = number(effect.slopes[0])
        for start, later in zip(effect.starts[1:], effect.slopes[1:], strict=True):
            slope = f"IF({cells[effect.name]}>={number(start)},{number(later)},{slope})"
        error = f"{slope}*{way_to_level(model, effect.name)}"
        multiple = number(normal_multiple(interval.level))
        unseen.append(step(f"Between tested values of {effect.name}", f"{multiple}*{error}"))
    if unseen:
        margin = step("Whole margin", f"SQRT(SUMSQ({margin},{unseen[0]}:{unseen[-1]}))")
    for row, end, sign in ((5, "Lower", "-"), (6, "Upper", "+")):
        put_row(sheet, row, [f"{end} bound ({100 * interval.level:g} %)", None, model.unit])
        sheet[f"B{row}"] = f'=IF(ISNUMBER(B4),{_moved(interval, f"{sign}Interval!{margin}")},"")'
    set_widths(steps, (56, 14))


def _moved(interval: Interval, error: str) -> str:
    if interval.log:
        return f"B4*EXP({error})"
    if interval.shift is None:
        return f"B4{error}"
    shifted = f"(MAX(B4,0)+{number(interval.shift)})"
    error = f"MAX({error},-2*{shifted})"
    return f"MAX(MAX(B4,0)+{error}+SUMSQ({error})/(4*{shifted}),0)"

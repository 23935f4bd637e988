"""The test of `models/domain.py` as formulas, for the complete row that a workbook holds.

The sheet Tested lists the tested mixes, each with its squared distance from that row. The sheet
Range holds each test, with its reason.
"""

from typing import Any

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from soilcli.exports.cells import put_row, set_widths
from soilcli.expression.excel import ExcelNotation
from soilcli.expression.graph import constant
from soilcli.models.domain import FAR, SAME_MIX, outside_reason, together_reason
from soilcli.models.fitted import FittedModel
from soilcli.models.inputs import Input

DISTANCE = "Range!B1"
"""The cell that holds the distance to the nearest tested mix."""
_FIRST_MIX, _FIRST_COLUMN = 5, 4
_FIRST_TEST = 6


def number(value: float) -> str:
    """Return a number as a formula holds it, with all its digits."""
    return ExcelNotation({}, {}).line(constant(value))


def way_to_level(model: FittedModel, name: str) -> str:
    """Return the formula of how far an input is from its nearest tested value."""
    letter = get_column_letter(_FIRST_COLUMN + list(model.domain.mixes.spans).index(name))
    return f"Tested!{letter}3*Tested!{letter}2"


def write_range_test(book: Workbook, model: FittedModel, rows: dict[int, Input]) -> None:
    """Fill rows 7 and 8 of the sheet Model, whose `rows` hold the inputs."""
    sheet, tests = book["Model"], book.create_sheet("Range")
    valid = f"COUNTIF(Model!G{min(rows)}:G{max(rows)},FALSE)=0"
    failures = [(outside_reason(column), f"NOT(Model!F{row})") for row, column in rows.items()]
    used = {column.name: f"Model!B{row}>0" for row, column in rows.items()}
    for first, second in model.domain.never_together:
        failures.append((together_reason([first, second]), f"AND({used[first]},{used[second]})"))
    put_row(tests, 1, ["Distance to the nearest tested mix", 0])
    if len(model.domain.mixes):
        failures += _write_mixes(book, model, rows, _FIRST_TEST + len(failures))
        sheet["A8"], sheet["B8"] = "Nearest tested row", f'=IF({valid},Range!B2,"")'
    put_row(tests, _FIRST_TEST - 1, ["Test", "Fails", "Deviation"], bold=True)
    for row, (reason, fails) in enumerate(failures, _FIRST_TEST):
        put_row(tests, row, [reason])
        tests[f"B{row}"] = f"={fails}"
    reasons, outcomes = (f"Range!{c}{_FIRST_TEST}:{c}{tests.max_row}" for c in "AB")
    sheet["A7"], sheet["B7"] = "In the tested range", f"=IF({valid},NOT(OR({outcomes})),FALSE)"
    sheet["C7"] = f'=IF(AND({valid},NOT(B7)),INDEX({reasons},MATCH(TRUE,{outcomes},0)),"")'
    set_widths(tests, (70, 12, 12))


def _write_mixes(
    book: Workbook, model: FittedModel, rows: dict[int, Input], first_test: int
) -> list[tuple[str, str]]:
    """Write the tested mixes. Return the tests of the relations and of the distance."""
    domain, mixes = model.domain, model.domain.mixes
    sheet, tests = book.create_sheet("Tested"), book["Range"]
    names = [*mixes.spans, *(name for name in mixes.filled if name not in mixes.spans)]
    cells = {column.name: f"Model!B{row}" for row, column in rows.items()}
    letters = {name: get_column_letter(at) for at, name in enumerate(names, _FIRST_COLUMN)}
    last, n_numeric = _FIRST_MIX + len(mixes) - 1, len(mixes.spans)

    def across(row: int, start: int = 0, stop: int = n_numeric) -> str:
        return f"{letters[names[start]]}{row}:{letters[names[stop - 1]]}{row}"

    put_row(sheet, 1, ["Typed mix"])
    put_row(sheet, 2, ["Tested span", None, None, *mixes.spans.values()])
    put_row(sheet, 3, ["To the nearest tested value"])
    put_row(sheet, 4, ["Row", model.target, "Squared distance", *names], bold=True)
    for name, at in letters.items():
        sheet[f"{at}1"] = f"={cells[name]}"
        if name in mixes.spans:
            sheet[f"{at}3"] = f"=SUMPRODUCT(MIN(ABS({at}{_FIRST_MIX}:{at}{last}-{at}1)))/{at}2"
    columns: list[Any] = [mixes.rows, mixes.measured, *(mixes.filled[name] for name in names)]
    for row, (label, measured, *values) in enumerate(
        zip(*(column.tolist() for column in columns), strict=True), _FIRST_MIX
    ):
        put_row(sheet, row, [label, measured, None, *values])
        terms = [f"SUMPRODUCT((({across(row)}-{across(1)})/{across(2)})^2)"] if n_numeric else []
        if len(names) > n_numeric:
            levels = (across(at, n_numeric, len(names)) for at in (row, 1))
            terms.append(f"SUMPRODUCT(1-EXACT({','.join(levels)}))")
        sheet[f"C{row}"] = f"={'+'.join(terms) or 0}"
    set_widths(sheet, (26, 14, 16))

    labels, squares = (f"Tested!{c}{_FIRST_MIX}:{c}{last}" for c in "AC")
    free = f"SUMSQ(Tested!{across(3)})" if n_numeric else "0"
    tests["B1"] = f"=SQRT(MIN({squares}))"
    tests["A2"], tests["B2"] = "Its row", f"=INDEX({labels},MATCH(MIN({squares}),{squares},0))"
    tests["A3"] = "The distance, less the way to each input's nearest tested value"
    tests["B3"] = f"=SQRT(MAX(B1*B1-{free},0))"
    failures = []
    deviations = f"C{first_test}:C{first_test + len(domain.relations) - 1}"
    for row, relation in enumerate(domain.relations, first_test):
        put_row(sheet, weights := last + 2 + row - first_test, [f"Weights for {relation.input}"])
        put_row(sheet, weights, [None] * 3 + [relation.weights.get(n, 0) for n in mixes.spans])
        total = f"SUMPRODUCT(Tested!{across(1)},Tested!{across(weights)})"
        centre, room = (relation.high + relation.low) / 2, (relation.high - relation.low) / 2
        tests[f"C{row}"] = f"=ABS({total}-({number(centre)}))/({number(room)})"
        worst = f"C{row}*1.000001>=MAX({deviations})"
        failures.append((relation.reason, f"AND(B1>{SAME_MIX},C{row}>1,{worst})"))
    return [*failures, (FAR, f"B3>{number(domain.radius)}")]

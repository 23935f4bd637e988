"""`report.html`: the answer for every target first, then each target with its details folded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from textwrap import shorten
from urllib.parse import quote

from soilcli.folder.run import Run
from soilcli.render.items import SavedFigure, ShownEquation
from soilcli.render.table import PROSE, ShownTable
from soilcli.render.words import quantity
from soilcli.report.calculator import calculator
from soilcli.report.findings import TargetSummary, audit_lines, summary
from soilcli.report.html import data_address, rendered, write_html
from soilcli.report.view import TargetView

MAX_TABLE_ROWS = 200
_TABLE_WIDTH = 104  # The characters that an A4 page holds at the size of a printed table.
_MAX_EMBEDDED_BYTES = 200_000
_PIXELS_PER_INCH = 120
_RANGE_CHARACTERS = 160  # For each of up to four targets, on the first screen.
_LONGEST_RANGE = 50
_FOLDS = {
    "published": "Against the paper",
    "models": "Errors in detail",
    "sensitivity": "Which inputs matter",
    "curves": "How each input acts",
    "equations": "Every equation",
    "trees": "Trees",
    "sweeps": "Trials of settings",
    "search": "How the models were found",
    "data": "Statistics and figures of the table",
    "methods": "Settings of each model",
}
_FILE_KINDS = {
    "equation.txt": "Text",
    "rules.txt": "Rules",
    "model.xlsx": "Excel",
    "model.py": "Python",
    "model.m": "MATLAB",
    "model.c": "C",
    "model.tex": "LaTeX",
    "model.json": "JSON",
}

Links = list[tuple[str, str]]
"""The text and the address of each link."""


@dataclass(frozen=True)
class PageSection:
    title: str
    tables: list[ShownTable]
    figures: list[SavedFigure]


@dataclass(frozen=True)
class TargetPart:
    summary: TargetSummary
    brief_ranges: dict[str, str]
    """The ranges that have room on the first screen."""
    equations: dict[str, ShownEquation]
    leading_equation: str | None
    equation_error: str
    sections: dict[str, PageSection]
    files: dict[str, Links]


def write_page(
    run: Run,
    targets: list[TargetView],
    equations: list[ShownEquation],
    tables: list[ShownTable],
    figures: list[SavedFigure],
    methods: str,
) -> None:
    room = min(_RANGE_CHARACTERS, 4 * _RANGE_CHARACTERS // len(targets))
    parts = [
        TargetPart(
            answer := summary(results),
            _brief_ranges(results, answer.ranges, room),
            {e.model: e for e in equations if e.target == results.target},
            results.leading_equation,
            quantity(results.error_of(results.leading_equation), results.unit),
            _sections(results.target, tables, figures),
            dict(_model_files(results)),
        )
        for results in targets
    ]
    found = calculator(targets)
    write_html(
        run.path / "report.html",
        rendered("base.css", "report.css"),
        found.script + "\n" + rendered("report.js"),
        run=run,
        record=run.record,
        paper=run.config.get("paper") or {},
        parts=parts,
        shared=_sections(None, tables, figures),
        audit=audit_lines(run, targets),
        calculator=found,
        methods=methods,
        results=_links(run, sorted(run.path.glob("*.csv"))),
        drawn=_links(run, [f.file(ending) for f in figures for ending in ("png", "svg")]),
        pieces=_pieces,
        table_file=partial(_table_file, run),
        image=lambda figure: data_address(figure.file("svg"), "image/svg+xml"),
        limits={"rows": MAX_TABLE_ROWS, "prose": PROSE, "pixels": _PIXELS_PER_INCH},
    )


def _brief_ranges(results: TargetView, ranges: dict[str, str], room: int) -> dict[str, str]:
    """Return the ranges of the most important inputs, in about so many characters."""
    brief: dict[str, str] = {}
    for name in filter(ranges.__contains__, results.inputs_by_importance):
        text = shorten(ranges[name], _LONGEST_RANGE, placeholder=" …")
        if (room := room - len(name) - len(text) - 3) < 0 and brief:
            break
        brief[name] = text
    return {name: brief[name] for name in ranges if name in brief}


def _sections(
    target: str | None, tables: list[ShownTable], figures: list[SavedFigure]
) -> dict[str, PageSection]:
    """Return the sections that have something to show of one target, or of the whole run."""
    tables = [table for table in tables if table.target == target]
    figures = [figure for figure in figures if figure.target == target]
    used = [table.section for table in tables] + [figure.section for figure in figures]
    return {
        name: PageSection(
            _FOLDS.get(name, name.capitalize()),
            [table for table in tables if table.section == name],
            [figure for figure in figures if figure.section == name],
        )
        for name in dict.fromkeys([*_FOLDS, *used])
        if name in used
    }


def _pieces(table: ShownTable) -> list[ShownTable]:
    """Split a table that is too wide to be printed."""
    return list(replace(table, rows=table.rows[:MAX_TABLE_ROWS]).pieces(_TABLE_WIDTH))


def _table_file(run: Run, table: ShownTable, ending: str) -> str:
    """Return an address that holds the file itself, so that it works without the folder."""
    path = run.path / "tables" / f"{table.stem}.{ending}"
    if path.stat().st_size > _MAX_EMBEDDED_BYTES:
        return _links(run, [path])[0][1]
    return data_address(path, "text/csv" if ending == "csv" else "application/octet-stream")


def _model_files(results: TargetView) -> Iterator[tuple[str, Links]]:
    order = {name: place for place, name in enumerate(_FILE_KINDS)}
    for model in results.models:
        folder = results.run.model_path(results.target, model)
        for label, place in ((model, folder), (f"{model}, refitted on all rows", folder / "refit")):
            files = [path for path in sorted(place.glob("[!.]*")) if path.is_file()]
            if files:
                files.sort(key=lambda path: order.get(path.name, len(order)))
                yield label, _links(results.run, files)


def _links(run: Run, paths: Sequence[Path]) -> Links:
    return [
        (_FILE_KINDS.get(path.name, path.name), quote(path.relative_to(run.path).as_posix()))
        for path in paths
    ]

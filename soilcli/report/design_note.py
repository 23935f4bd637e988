"""The design note: one page with the mix, its predictions and its chart. It loads nothing else."""

from datetime import date
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from soilcli import __version__
from soilcli.design.cheapest import Design
from soilcli.errors import InputError
from soilcli.folder.run import Run
from soilcli.report.design_tables import design_tables, verdicts
from soilcli.report.figures.design import draw_design
from soilcli.report.html import data_address, html_page, rendered


def note_html(design: Design, run: Run, chart: Path) -> str:
    """`chart` is the design's chart as an SVG file."""
    return html_page(
        "design.html",
        rendered("base.css", "design.css"),
        "",
        design=design,
        run=run,
        tables=list(design_tables(design)),
        verdicts=verdicts(design.basis),
        chart=data_address(chart, "image/svg+xml") if design.sections else None,
        version=__version__,
        today=date.today().isoformat(),
    )


def write_design_note(
    design: Design, run: Run, path: str | PathLike[str], force: bool = False
) -> None:
    """Write the note of a design made from this run, as HTML. Only `force` replaces a file."""
    if Path(path).exists() and not force:
        raise InputError(f"{path} exists. Give another name, or force=True to replace it.")
    with TemporaryDirectory() as folder:
        draw_design(design, Path(folder) / "chart", run.stand_in)
        page = note_html(design, run, Path(folder) / "chart.svg")
    Path(path).write_text(page, encoding="utf-8")

"""Write `figures/`, `tables/` and `report.html` from a run folder alone."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import call
from pathlib import Path

from soilcli.folder.run import Run
from soilcli.report.backups import keeping_edits
from soilcli.report.methods import methods_paragraph
from soilcli.report.page import write_page
from soilcli.report.picture import Picture
from soilcli.report.results import Results, data_sets
from soilcli.report.tables.catalogue import all_tables
from soilcli.report.tables.table import Table
from soilcli.report.tables.text import write_methods, write_texts
from soilcli.report.tables.word import write_word
from soilcli.report.tables.workbook import write_workbook

Job = Callable[[], list[Picture]]


def write_report(run: Run, map_: Callable[..., Iterable[list[Picture]]] = map) -> list[Path]:
    """Write the report, and return the copies that were kept of files that the user had edited.

    `map_` may be a process pool's: the jobs are small and independent.
    """
    targets = [Results(run, target) for target in run.record.targets]
    tables = all_tables(run, targets)
    methods = methods_paragraph(run, targets)
    jobs = _figure_jobs(run, targets) if run.config.get("figures", True) else []
    jobs.append(partial(_write_tables, run.record.name, methods, tables, run.path / "tables"))
    with keeping_edits(run.path, ["report.html", "tables/*", "figures/*"]) as backups:
        pictures = [picture for drawn in map_(call, jobs) for picture in drawn]
        write_page(run, targets, tables, pictures, methods)
    return backups


def _figure_jobs(run: Run, targets: list[Results]) -> list[Job]:
    unread = Run(run.path, run.record)  # It has no tables in memory, so it is cheap to send.
    groups = [[results.target for results in group] for group in data_sets(targets)]
    return [
        *(partial(_draw, "data", unread, names) for names in groups),
        *(
            partial(_draw, family, unread, [r.target])
            for r in targets
            for family in ("fit", "model")
        ),
    ]


def _draw(family: str, run: Run, targets: list[str]) -> list[Picture]:
    from soilcli.report.figures.gallery import draw  # Only a process that draws loads matplotlib.

    return draw(family, run, targets)


def _write_tables(title: str, methods: str, tables: list[Table], folder: Path) -> list[Picture]:
    for table in tables:
        write_texts(table, folder)
    write_methods(methods, folder)
    write_workbook(tables, folder / "tables.xlsx")
    write_word(title, methods, tables, folder / "tables.docx")
    return []

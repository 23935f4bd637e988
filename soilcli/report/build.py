"""Write `figures/`, `tables/`, `report.html` and `calculator.html` from a run folder alone."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from operator import call
from pathlib import Path
from typing import Any

from soilcli.folder.run import Run
from soilcli.render.files import write_tables
from soilcli.render.word import write_word
from soilcli.report.backups import keeping_edits
from soilcli.report.calculator import write_calculator
from soilcli.report.equations import shown_equations
from soilcli.report.figure_job import FAMILIES, FigureJob
from soilcli.report.methods import methods_paragraph
from soilcli.report.page import write_page
from soilcli.report.tables.catalogue import all_tables
from soilcli.report.view import TargetView, data_sets

_FILES = ("report.html", "calculator.html", "tables/*", "figures/*")


@contextmanager
def _in_this_process(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[list[Any]]:
    yield list(map(function, items))


def write_report(
    run: Run,
    running: Callable[..., AbstractContextManager[list[Any]]] = _in_this_process,
    every_model: bool = False,
) -> list[Path]:
    """Write the report, and return the copies that were kept of files that the user had edited.

    `running` may be a pool's, whose workers then draw the figures while the tables are written.
    `every_model` draws all models in each figure, as a study does.
    """
    targets = [TargetView(run, target) for target in run.record.targets]
    drawn = every_model or run.config.get("figures", True)
    jobs = _figure_jobs(run, targets, every_model) if drawn else []
    with keeping_edits(run.path, _FILES) as backups:
        with running(call, jobs) as by_job:
            tables = all_tables(run, targets)
            methods = methods_paragraph(run, targets)
            write_tables(methods, tables, run.path / "tables")
            equations = [equation for results in targets for equation in shown_equations(results)]
            write_calculator(targets)
        figures = [figure for saved in by_job for figure in saved]
        word_file = run.path / "tables" / "tables.docx"
        write_word(run.record.name, methods, equations, tables, figures, word_file)
        write_page(run, targets, equations, tables, figures, methods)
    return backups


def _figure_jobs(run: Run, targets: list[TargetView], every_model: bool) -> list[FigureJob]:
    unread = Run(run.path, run.record)  # It has no tables in memory, so it is cheap to send.
    groups = [[results.target for results in group] for group in data_sets(targets)]
    return [
        *(FigureJob("data", unread, names, every_model) for names in groups),
        *(
            FigureJob(family, unread, [r.target], every_model)
            for r in targets
            for family in FAMILIES
        ),
    ]

"""Which tables a run shows, with their file names and the paper's numbers."""

from collections.abc import Iterator
from dataclasses import replace

from soilcli.folder.layout import file_names
from soilcli.folder.run import Run
from soilcli.render.table import ShownTable
from soilcli.render.words import STAND_IN
from soilcli.report.tables import data, inputs, models, published, scores
from soilcli.report.view import TargetView, cells, data_sets, paper_numbers
from soilcli.results.tables import TABLES

_UNFOLDED_ROWS = 30


def captioned(results: TargetView) -> Iterator[ShownTable]:
    """Yield each result table whose definition has a caption, with the columns that it heads."""
    for name, definition in TABLES.items():
        if definition.caption:
            headings = {n: c.heading for n, c in definition.columns.items() if c.heading}
            yield ShownTable(
                f"{definition.caption} for {results.target}",
                list(headings.values()),
                cells(results.table(name), list(headings)),
                key=f"{name}/{results.target}",
                section="models",
                folded=len(results.table(name)) > _UNFOLDED_ROWS,
            )


OF_A_TARGET = (
    scores.overview,
    scores.main_metrics,
    scores.spread,
    scores.comparison,
    scores.all_metrics,
    scores.external_validation,
    models.equations,
    captioned,
    published.published,
    models.trials,
    models.front,
    inputs.rank_sum,
    inputs.shap_values,
    inputs.by_rank,
    inputs.sobol_indices,
    inputs.importance,
    inputs.effects,
)
"""The functions that yield a target's tables, in the order of the report."""


def all_tables(run: Run, targets: list[TargetView]) -> list[ShownTable]:
    tables = [table for table in _tables(run, targets) if table.rows]
    names: dict[str, ShownTable] = {}
    for table in tables:
        table.number = paper_numbers(run).get(table.key)
        table.notes = [STAND_IN] * run.stand_in + table.notes
        name = f"table-{table.number:0>2}-" if table.number else ""
        name += table.key.replace("/", "-")
        # The targets `w/c` and `w-c` would share a file.
        names[f"{name}-{len(names)}" if name in names else name] = table
    for name, stem in file_names(names).items():
        names[name].stem = stem
    return tables


def _tables(run: Run, targets: list[TargetView]) -> Iterator[ShownTable]:
    groups = data_sets(targets)
    yield from data.statistics(groups)
    yield from data.correlations(groups)
    yield data.audit(run)
    if "metrics" in paper_numbers(run):
        yield scores.metrics("metrics", targets)
    yield published.in_brief(targets)
    for results in targets:
        for build in OF_A_TARGET:
            yield from (replace(table, target=results.target) for table in build(results))
    for model in run.config["models"]:
        if fitted_for := [results for results in targets if model in results.models]:
            yield models.settings(model, fitted_for)

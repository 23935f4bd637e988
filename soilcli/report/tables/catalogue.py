"""Which tables a run has, with their file names and the paper's numbers."""

from collections.abc import Container, Iterator

from soilcli.folder.layout import file_names
from soilcli.folder.run import Run
from soilcli.report.results import Results, data_sets
from soilcli.report.tables import data, inputs, models, scores
from soilcli.report.tables.table import Table
from soilcli.report.words import STAND_IN


def all_tables(run: Run, targets: list[Results]) -> list[Table]:
    numbers = (run.config.get("paper") or {}).get("tables", {})
    tables = [table for table in _tables(run, targets, numbers) if table.rows]
    for table in tables:
        table.number = numbers.get(table.key)
        table.notes = [STAND_IN] * run.stand_in + table.notes
    names = [_name(table) for table in tables]
    stems = file_names(names)
    for table, name in zip(tables, names, strict=True):
        table.stem = stems[name]
    return tables


def _name(table: Table) -> str:
    prefix = f"table-{table.number:0>2}-" if table.number else ""
    return prefix + table.key.replace("/", "-")


def _tables(run: Run, targets: list[Results], numbered: Container[str]) -> Iterator[Table]:
    groups = data_sets(targets)
    yield from data.statistics(groups)
    yield from data.correlations(groups)
    yield data.audit(run)
    if "metrics" in numbered:
        yield scores.metrics("metrics", targets)
    for results in targets:
        yield scores.metrics(f"metrics/{results.target}", [results])
        yield scores.spread(results)
        yield scores.comparison(results)
        yield scores.all_metrics(results)
        for model in results.about.models:
            if (key := f"metrics/{results.target}/{model}") in numbered:
                yield scores.metrics(key, [results], only=model)
        yield models.equations(results)
        yield models.weights(results)
        yield from scores.published(results)
        yield from models.trials(results)
        yield models.front(results)
        yield inputs.ranks(results)
        yield from inputs.importance(results)
    for model in run.config["models"]:
        if own := [results for results in targets if model in results.about.models]:
            yield models.settings(model, own)

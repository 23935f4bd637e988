"""The result table that sets a paper's printed figures beside ours."""

from soilcli.analysis.paper import compare
from soilcli.results import inputs, models, scores
from soilcli.results.definition import Content, result_table
from soilcli.results.values import TargetResults


@result_table(
    {"model": str, "part": str, "metric": str, "published": float, "reproduced": float}
    | {"verdict": str, "low": float, "high": float}
)
def paper(results: TargetResults) -> Content:
    if not (study := results.config.paper):
        return []
    needed = (scores.metrics, scores.summary, models.trials, inputs.sensitivity, inputs.ranks)
    tables = {table.name: table.of_target(results) for table in needed}
    printed = study.results.get(results.target, {})
    return compare(printed, study.disputed, tables, results.split, results.stand_in)

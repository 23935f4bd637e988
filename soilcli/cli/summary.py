"""A finished run's results on the terminal: some of the report's tables, and a few sentences."""

from collections.abc import Iterable

from soilcli.analysis.paper import MIN_SPLITS
from soilcli.cli.console import err, out, to_paste
from soilcli.cli.tables import print_table
from soilcli.folder.run import Run
from soilcli.render.table import ShownTable
from soilcli.report.tables import inputs, models, scores
from soilcli.report.view import TargetView

_LONGEST_EQUATION = 400
_MOST_ROWS = 60
_MOST_INPUTS = 12


def print_run(run: Run) -> None:
    if not (run.path / "paper.csv").is_file():  # The last of the result tables to be written.
        return
    for target, about in run.record.targets.items():
        if about.recommended:
            results = TargetView(run, target)
            _print_tables(scores.overview(results))
            _print_recommendation(results, about.recommended)
            _print_tables(models.trials(results), _MOST_ROWS)
            _print_equations(results)
            _print_tables(inputs.by_rank(results), _MOST_INPUTS)
            _print_tables(scores.published(results), _MOST_ROWS)
    if len(run.paper):
        _print_paper_notes(run)
    out.print()


def print_failures(run: Run) -> None:
    failures = run.record.failures
    kinds = {(f["target"], f["model"], f["error"]): f for f in reversed(failures)}
    for failure in list(kinds.values())[:10]:
        err.print(f"Failed: {failure['task']}: {failure['error']}", style="red")
    if failures:
        err.print(
            f"{len(failures)} failed; {run.path / 'log.txt'} has the details. If the cause lies "
            f"outside the config, try them again: {to_paste('resume', run.path)}"
        )


def _print_tables(tables: Iterable[ShownTable], most_rows: int | None = None) -> None:
    for table in tables:
        print_table(table, most_rows)


def _print_recommendation(results: TargetView, model: str) -> None:
    splits, asked = list(results.about.splits), results.run.config["split"]
    if splits[0] == asked["method"] == "random" and asked["compare"] and "grouped" not in splits:
        out.print("No two rows have equal inputs, so the grouped score is the same.")
    heading = "Least bad" if results.about.verdict == "not usable" else "Recommended"
    out.print(f"* {heading}: {model}. {results.about.reason}")
    if results.about.message:
        out.print(results.about.message, style="yellow" if heading == "Least bad" else None)
    first_poles = [text for name in results.models for text in results.pole_messages(name)[:1]]
    for message in [*results.table("comparison")["message"], *first_poles]:
        out.print(message)


def _print_equations(results: TargetView) -> None:
    """Print each equation on a line of its own, so that it can be copied."""
    run, target = results.run, results.target
    for row in results.table("equations").to_dict("records"):
        if len(row["equation"]) <= _LONGEST_EQUATION and "\n" not in row["equation"]:
            out.print(f"\n{row['model']}: {target} = {row['equation']}")
        else:
            file = run.model_path(target, row["model"]).relative_to(run.path) / "equation.txt"
            out.print(f"\n{row['model']}: {row['size']} nodes, in {file}")


def _print_paper_notes(run: Run) -> None:
    out.print()
    for note in run.config["paper"]["notes"]:
        out.print(f"Note: {note}")
    if run.stand_in:
        out.print("The data are a stand-in, so there is no verdict on the paper.")
    if run.paper["low"].isna().all():
        out.print(
            f"The paper's split is unknown, and a verdict needs at least {MIN_SPLITS} splits of "
            "measured data: --set split.repeats=20 gives verdicts."
        )
    elif not run.stand_in:
        out.print("A figure is `within` if it lies in our 5-95 % band over the repeated splits.")

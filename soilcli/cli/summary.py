"""A finished run on the terminal: each target's verdict, models and equation, or every table."""

from collections.abc import Iterable

from soilcli.analysis.paper import MIN_SPLITS
from soilcli.cli.console import err, out, to_paste
from soilcli.cli.tables import print_table
from soilcli.exports.symbols import paper_equation
from soilcli.folder.run import Run
from soilcli.render.table import ShownTable
from soilcli.report import findings
from soilcli.report.equations import equation_notes
from soilcli.report.tables import published, scores
from soilcli.report.tables.catalogue import all_tables
from soilcli.report.view import TargetView

_LONGEST_EQUATION = 400
_MOST_ROWS = 60


def print_run(run: Run, everything: bool = False) -> None:
    if not (run.path / "paper.csv").is_file():  # The last of the result tables to be written.
        return
    targets = [TargetView(run, target) for target in run.record.targets]
    for results in targets:
        _print_target(results, everything)
    if everything:
        printed = ("overview/", "equations/")
        _print_tables(t for t in all_tables(run, targets) if not t.key.startswith(printed))
    if len(run.paper):
        if not everything:
            _print_published(targets)
        _print_paper_notes(run, everything)
    out.print()
    if not everything:
        out.print(f"Open report.html in the folder, or run: {to_paste('show', run.path, '--all')}")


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


def _print_target(results: TargetView, everything: bool) -> None:
    out.print(f"\n{results.label(results.target)}, tested on {results.tested_on()}", style="bold")
    if results.about.recommended is None:
        return out.print("No model could be fitted.", style="yellow")
    if results.about.message:
        out.print(findings.verdict(results).sentence, style="bold" if results.usable else "yellow")
    for table in scores.overview(results):
        print_table(table, caption=False)
    out.print(f"* {findings.choice(results)}")
    for caution in findings.cautions(results):
        out.print(caution, style="yellow")
    if everything:
        for sentence in findings.remarks(results):
            out.print(sentence)
    leading = [results.leading_equation] if results.leading_equation else []
    for model in results.table("equations")["model"] if everything else leading:
        _print_equation(results, model, everything)


def _print_equation(results: TargetView, model: str, whole: bool) -> None:
    """Print an equation on a line of its own, so that it can be copied."""
    text = paper_equation(results.fitted(model)).text
    if whole or (len(text) <= _LONGEST_EQUATION and "\n" not in text):
        out.print(f"The equation of {model}: {text}")
        if notes := equation_notes(results, model):
            out.print(" ".join(notes))
    else:
        file = results.model_folder(model) / "equation.txt"
        out.print(f"The equation of {model} is long. It is in {file}")


def _print_published(targets: list[TargetView]) -> None:
    if (brief := published.in_brief(targets)).rows:
        return print_table(brief)
    for results in targets:  # A study that prints no test errors, such as one of a sweep.
        _print_tables([t for t in published.published(results) if t.rows][:1], _MOST_ROWS // 4)


def _print_paper_notes(run: Run, everything: bool) -> None:
    for note in run.config["paper"]["notes"] * everything:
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

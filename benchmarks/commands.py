"""The time and memory of every command, beside its target where it has one."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.markdown import print_header, print_row
from benchmarks.processes import SOILCLI, Usage, made_up, save_experiment, typical, watch
from soilcli.folder.record import RunRecord

PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"


def report(name: str, usage: Usage, target: str = "") -> Usage:
    print_row(name, f"{usage.seconds:.2f}", f"{usage.peak:,.0f}" if usage.peak else "", target)
    return usage


def resumed(run: str) -> Usage:
    """Mark a finished run, which keeps no tasks, as interrupted, and resume it."""
    record = RunRecord.read(Path(run))
    record.status = "interrupted"
    record.write(Path(run))
    return watch(SOILCLI, "resume", run)


def time_commands(folder: Path) -> None:
    def soilcli(name: str, target: str, *arguments: object, status: int = 0) -> Usage:
        return report(name, typical(SOILCLI, *arguments, status=status), target)

    config, runs = save_experiment(folder, made_up(200, 6)), folder / "runs"
    table, result = folder / "table.csv", folder / "result.csv"
    print_header("Command", "Seconds", "Peak MB", "Target")
    cold = watch(
        SOILCLI, "run", config, "--out", runs, env={"SOILCLI_CACHE_DIR": str(folder / "c")}
    )
    report("`run`, 200 rows, default models, nothing compiled yet", cold, "10 s more than below")
    watch(SOILCLI, "run", config, "--out", runs)
    run = soilcli("`run`, 200 rows, default models", "15 s", "run", config, "--out", runs).last_line
    if os.environ.get("SOILCLI_DATA_DIR"):
        watch(SOILCLI, "run", "harha", "--out", runs)
        soilcli("`run harha`, measured table", "30 s, 1,000 MB", "run", "harha", "--out", runs)
    soilcli("`--help`", "0.3 s", "--help")
    soilcli("`runs`", "0.3 s", "runs", "--out", runs)
    soilcli("`run`, mistyped key", "1 s", "run", config, "--set", "modles=1", status=2)
    soilcli("`run`, missing column", "1 s", "run", config, "--set", "data.targets=z", status=2)
    soilcli("`run --dry-run`", "", "run", config, "--dry-run")
    soilcli("`init`", "", "init", table, "--target", "y", "--output", folder / "i.yaml", "--force")
    soilcli("`audit`", "", "audit", config, "--out", runs)
    soilcli("`show`", "", "show", run)
    soilcli("`compare`", "", "compare", run, run)
    soilcli("`report`", "", "report", run)
    report("`resume`, all fits missing", resumed(run))
    soilcli("`design`, one input", "", "design", run, "--at-least", 300, "--minimise", "x0")
    asked = ("--at-least", 300, "--minimise", "5*x0 + 3*x1 + 2*x2 + x3 + x4")
    sheet = ("--output", result, "--force")
    soilcli("`design`, five inputs", "2 s", "design", run, *asked)
    soilcli("`suggest`, five inputs", "3 s", "suggest", run, *asked, *sheet)
    soilcli("`suggest`, no requirement", "3 s", "suggest", run, *sheet)
    soilcli("`schema`", "", "schema")
    soilcli("`data list`", "", "data", "list")
    made_up(1, 6).to_csv(table, index=False)
    soilcli("`predict`, 1 row", "1 s", "predict", run, table, "--output", result, "--force")
    made_up(1_000_000, 6).to_csv(table, index=False)
    pandas = report(
        "pandas reads and writes 1,000,000 rows",
        typical(sys.executable, "-c", PANDAS, table, result),
    )
    for model in ("symbolic", "gpr"):
        arguments = ("predict", run, table, "--model", model, "--output", result, "--force")
        soilcli(f"`predict`, 1,000,000 rows, `{model}`", f"{3 * pandas.seconds:.1f} s", *arguments)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(Path(scratch))

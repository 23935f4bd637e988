"""What `soilcli run --dry-run` prints."""

from collections import defaultdict
from collections.abc import Sequence

from soilcli.cli.console import err, out
from soilcli.cli.tables import print_table
from soilcli.render.table import ShownTable
from soilcli.runner.experiment import Experiment
from soilcli.runner.plan import FitTask
from soilcli.runner.pool import WorkerPool


def print_plans(plans: Sequence[tuple[Experiment, list[FitTask]]], jobs: int | None) -> None:
    for experiment, tasks in plans:
        for notice in experiment.notices:
            err.print(notice, style="yellow")
        trials: dict[tuple[str, str, int], list[FitTask]] = defaultdict(list)
        for task in tasks:
            trials[task.id.target, task.id.model, task.id.trial].append(task)
        models = {setup.target: setup.models for setup in experiment.targets}
        swept = {key: models[key[0]][key[1]].trials[key[2] - 1].swept for key in trials}
        names = list(dict.fromkeys(name for settings in swept.values() for name in settings))
        rows = [
            [*key, *map(swept[key].get, names), len(fits), _duration(sum(t.seconds for t in fits))]
            for key, fits in trials.items()
        ]
        header = ["target", "model", "trial", *names, "tasks", "time"]
        print_table(
            ShownTable(f"The plan of {experiment.spec.name}", header, rows, given=tuple(names))
        )
    seconds = [task.seconds for _, tasks in plans for task in tasks]
    jobs = WorkerPool(jobs).jobs
    total = _duration(max(sum(seconds) / jobs, *seconds))
    out.print(f"\n{len(seconds):,} tasks. Estimated fitting time with {jobs} jobs: {total}.")


def _duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.1f} s"

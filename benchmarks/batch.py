"""Sweeps: the gain from a second job, the overhead of a task, and how soon a signal stops a run.

Given a finished run of flyash_trials, it estimates that study on more cores instead.
"""

import argparse
import heapq
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import soilcli
from benchmarks.markdown import print_header, print_row
from benchmarks.processes import SOILCLI, made_up, save_experiment, watch

PLAIN = {"validation": "none", "figures": False}


def second_job(folder: Path) -> None:
    sweep = {
        "runs": 8,
        "subpopulations": 20,
        "subpopulation_size": 500,
        "grid": {"code_length": [30, 40, 50]},
    }
    config = save_experiment(folder, made_up(100, 3), models={"mep": sweep}, **PLAIN)
    watch(SOILCLI, "run", config, "--out", folder, "--set", "models.mep.generations=2")
    for generations in (100, 500):
        command = (SOILCLI, "run", config, "--out", folder, "--set")
        one, two = (
            watch(*command, f"models.mep.generations={generations}", "--jobs", jobs).seconds
            for jobs in (1, 2)
        )
        print_row(
            f"24 MEP runs of {generations} generations, whole command",
            f"{one:.1f} s on one job, {two:.1f} s on two: {one / two:.2f}x",
        )


def overhead(folder: Path) -> None:
    grid = {"max_leaf_nodes": [*range(2, 102)], "min_samples_split": [*range(2, 102)]}
    config = save_experiment(folder, made_up(100, 3), models={"cart": {"grid": grid}}, **PLAIN)
    for jobs in (1, 2):
        usage = watch(SOILCLI, "run", config, "--out", folder, "--jobs", jobs)
        fitting = soilcli.load_run(usage.last_line).trials["seconds"].sum()
        each = (usage.seconds - fitting / jobs) / 10_000
        quarters = [f"{part.max():.0f}" for part in np.array_split(usage.megabytes["Fitting"], 4)]
        print_row(
            f"10,000 small trees, `--jobs {jobs}`",
            f"{usage.seconds:.1f} s, of which {1e3 * each:.1f} ms a task is not fitting; "
            f"peak MB by quarter of the sweep: {', '.join(quarters)}",
        )


def stopping(folder: Path) -> None:
    large = {"subpopulations": 100, "subpopulation_size": 2000, "code_length": 100, "runs": 2}
    config = save_experiment(folder, made_up(300, 3), models={"mep": large}, **PLAIN)
    for number, jobs in ((signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 2)):
        command = [SOILCLI, "run", config, "--out", folder, "--jobs", str(jobs)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            while b"Fitting" not in run.stderr.readline():
                pass
            time.sleep(5)
            start = time.perf_counter()
            run.send_signal(number)
            run.wait()
        print_row(
            f"{number.name} inside MEP, `--jobs {jobs}`",
            f"{time.perf_counter() - start:.2f} s to exit",
        )


def estimate(run: soilcli.Run) -> None:
    """Deal the measured tasks, longest first, to the core that is free soonest."""
    trials = run.trials
    tasks = sorted(np.repeat(trials["seconds"] / trials["runs"], trials["runs"]), reverse=True)
    print_header("Cores", "Estimated fitting time, minutes")
    for count in (2, 16, 128):
        cores = [0.0] * count
        for seconds in tasks:
            heapq.heapreplace(cores, cores[0] + seconds)
        print_row(count, f"{max(cores) / 60:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", type=soilcli.load_run)
    if finished := parser.parse_args().run:
        estimate(finished)
    else:
        print_header("Measure", "Result")
        with tempfile.TemporaryDirectory() as scratch:
            for measure in (second_job, overhead, stopping):
                measure(Path(scratch))

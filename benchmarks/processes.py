"""Made-up tables, and the time and memory of a command with all its workers."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil

SOILCLI = str(Path(sys.executable).with_name("soilcli"))


def made_up(n_rows: int, n_inputs: int, seed: int = 0) -> pd.DataFrame:
    """Return inputs x0, x1, ... and a noisy, curved target y that three to five of them decide."""
    rng = np.random.default_rng([seed, n_rows, n_inputs])
    X = rng.uniform(1, 20, (n_rows, n_inputs)).round(3)
    y = 50 + 8 * X[:, 0] * np.log1p(X[:, 1]) + 90 * np.tanh(X[:, 2] / 6) - X[:, 3:5].sum(axis=1)
    table = pd.DataFrame(X, columns=[f"x{i}" for i in range(n_inputs)])
    return table.assign(y=(y * rng.lognormal(0, 0.05, n_rows)).round(2))


def save_experiment(folder: Path, table: pd.DataFrame, **keys: object) -> Path:
    table.to_csv(folder / "table.csv", index=False)
    data = {"source": "table.csv", "inputs": list(table)[:-1], "targets": ["y"]}
    (folder / "table.yaml").write_text(json.dumps({"data": data, **keys}), encoding="utf-8")
    return folder / "table.yaml"


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: dict[str, list[float]]
    """Samples of the resident memory of all its processes together, by the stage it printed."""
    output: str
    status: int

    @property
    def peak(self) -> float:
        return max((max(samples) for samples in self.megabytes.values()), default=0.0)

    @property
    def last_line(self) -> str:
        return self.output.splitlines()[-1]


def watch(*command: object, status: int | None = 0, env: dict[str, str] | None = None) -> Usage:
    """Run a command, which must end with this status unless it is None."""
    start = time.perf_counter()
    process = psutil.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | (env or {}),
        encoding="utf-8",
    )
    lines: list[str] = []
    stage, done, megabytes = "Checking", threading.Event(), {}

    def sample() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                total = sum(member.memory_info().rss for member in family) / 1e6
                megabytes.setdefault(stage, []).append(total)

    threading.Thread(target=sample, daemon=True).start()
    for line in process.stdout:
        lines.append(line)
        if line.startswith(("Compiling", "Fitting", "Explaining", "Writing")):
            stage = line.split()[0].rstrip(":")
    process.wait()
    done.set()
    if status not in (None, process.returncode):
        sys.exit(f"{command} ended with {process.returncode}:\n{''.join(lines)}")
    return Usage(time.perf_counter() - start, megabytes, "".join(lines), process.returncode)


def typical(*command: object, status: int = 0) -> Usage:
    """Return the median of three runs."""
    runs = [watch(*command, status=status) for _ in range(3)]
    return next(run for run in runs if run.seconds == median(r.seconds for r in runs))

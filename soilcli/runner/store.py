"""The outcomes of finished tasks, a file each, so that a killed run loses none."""

import base64
import shutil
from pathlib import Path

import numpy as np

from soilcli.folder.storage import read_json, write_json
from soilcli.runner.fit import Outcome
from soilcli.runner.plan import TaskId


class Store:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "tasks"

    def put(self, task: TaskId, outcome: Outcome) -> None:
        predicted = base64.b64encode(outcome.predicted.astype("<f8").tobytes()).decode("ascii")
        write_json(self._path(task), vars(outcome) | {"predicted": predicted})

    def get(self, task: TaskId) -> Outcome | None:
        """Return a task's outcome, or None if it has none or a power cut has torn its file."""
        try:
            data = read_json(self._path(task))
        except (FileNotFoundError, ValueError):
            return None
        predicted = np.frombuffer(base64.b64decode(data["predicted"]), "<f8")
        return Outcome(**data | {"predicted": predicted})

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, task: TaskId) -> Path:
        return self.folder / f"{task.digest()}.json"

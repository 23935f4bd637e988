"""The results of finished tasks, a file each, so that a killed run loses none."""

import base64
import json
import shutil
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from soilcli.folder.storage import read_json, write_json
from soilcli.models.ranking import RunSortKey
from soilcli.runner.fit import FitResult
from soilcli.runner.plan import TaskId

_ARRAYS = ("predicted", "spread")


class TaskStore:
    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / "tasks"

    def put(self, task: TaskId, result: FitResult) -> None:
        arrays = {name: getattr(result, name) for name in _ARRAYS}
        data = vars(result) | {name: _packed(a) for name, a in arrays.items() if a is not None}
        write_json(self._path(task), [_checksum(data), data])

    def get(self, task: TaskId) -> FitResult | None:
        """Return a task's result, or None if it has none or its file is damaged."""
        try:
            checksum, data = read_json(self._path(task))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        if checksum != _checksum(data):
            return None
        arrays = {name: _unpacked(data[name]) for name in _ARRAYS if data[name] is not None}
        return FitResult(**data | arrays | {"sort_key": RunSortKey(*data["sort_key"])})

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, task: TaskId) -> Path:
        return self.folder / f"{task.digest()}.json"


def _packed(array: np.ndarray) -> str:
    return base64.b64encode(array.astype("<f8").tobytes()).decode("ascii")


def _unpacked(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f8")


def _checksum(data: Any) -> int:
    return zlib.crc32(json.dumps(data).encode())

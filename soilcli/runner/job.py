"""A prepared experiment with its folder, and the record of its times and failures."""

import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from soilcli.runner.experiment import Experiment
from soilcli.runner.locked_folder import LockedRunFolder


@dataclass(frozen=True, eq=False)
class Job:
    experiment: Experiment
    folder: LockedRunFolder

    @contextmanager
    def recording_failure(self, step: str) -> Iterator[None]:
        """Record a fault in one step and go on. A fault of the disk stops every job."""
        try:
            yield
        except OSError:
            raise
        except Exception:
            self.folder.fail("", "", step, traceback.format_exc())


@contextmanager
def timed(stage: str, jobs: Sequence[Job]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    for job in jobs:
        job.folder.add_time(stage, seconds)

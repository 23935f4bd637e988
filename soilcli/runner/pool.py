"""Worker processes on this machine, through joblib."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config

T = TypeVar("T")
R = TypeVar("R")


class Pool:
    """Runs functions on `jobs` processes, or in this one if `jobs` is 1."""

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = jobs or cpu_count()

    def as_completed(
        self, function: Callable[[T], R], items: Sequence[T]
    ) -> Generator[tuple[int, R]]:
        """Start the items in order, and yield each one's position and result when it is done."""
        with parallel_config(
            "loky", inner_max_num_threads=1, initializer=_serve, initargs=(os.getpid(),)
        ):
            # No batches: a result must come back, and be stored, as soon as it exists.
            parallel = Parallel(
                self.jobs,
                return_as="generator_unordered",
                batch_size=1,
                pre_dispatch="4*n_jobs",
                max_nbytes="200K",
            )
        results = parallel(delayed(_numbered)(function, *item) for item in enumerate(items))
        try:
            for result in results:  # noqa: UP028  (`yield from` would close it before the filter.)
                yield result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of cancelled tasks.
                results.close()

    def map(self, function: Callable[[T], R], items: Any) -> list[R]:
        done = dict(self.as_completed(function, list(items)))
        return [done[position] for position in range(len(done))]


def _numbered(function: Callable[[T], R], position: int, item: T) -> tuple[int, R]:
    return position, function(item)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(pid: int) -> None:
    try:
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    except psutil.NoSuchProcess:
        pass
    os._exit(1)

"""Worker processes on this machine, through joblib."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from importlib import import_module
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config

from soilcli import process

T = TypeVar("T")
R = TypeVar("R")

LOST = "Its worker process died, perhaps for lack of memory. Resume with fewer --jobs."


class WorkerPool:
    """Runs functions on `jobs` processes, or in this one if `jobs` is 1.

    joblib keeps its workers from one use to the next, and replaces them when `purpose` changes.
    """

    def __init__(self, jobs: int | None = None, purpose: str = "fitting") -> None:
        self.jobs = jobs or cpu_count()
        self.purpose = purpose

    def as_completed(
        self, function: Callable[[T], R], items: Iterable[T]
    ) -> Generator[tuple[int, R | str]]:
        """Start the items in order, and yield each one's position and result when it is done.

        A worker's death ends all that are running, so the oldest is then tried alone. If its
        worker dies again, its result is the text `LOST`.
        """
        with closing(self._events(function, items)) as events:
            yield from filter(None, events)

    @contextmanager
    def running(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[list[R]]:
        """Work on the items while the block runs. After it, the yielded list has their results."""
        results: list[R] = []
        with closing(self._events(function, items)) as events:
            next(events, None)
            yield results
            done: dict[int, Any] = dict(filter(None, events))
        if any(result is LOST for result in done.values()):
            raise RuntimeError(LOST)
        results += [done[position] for position in range(len(done))]

    def importing(self, modules: Iterable[str], n_tasks: int) -> AbstractContextManager[Any]:
        """While the block runs, start the workers that these tasks need, with their imports."""
        n_workers = min(self.jobs, n_tasks) if self.jobs > 1 else 0
        return self.running(import_ahead, [sorted(modules)] * n_workers)

    def _events(
        self, function: Callable[[T], R], items: Iterable[T]
    ) -> Generator[tuple[int, R | str] | None]:
        """Yield None whenever items have been handed to the workers, and each result."""
        pending = dict(enumerate(items))
        while pending:
            try:
                yield from self._take(function, pending, list(pending))
            except BrokenProcessPool:
                oldest = next(iter(pending))
                try:
                    yield from self._take(function, pending, [oldest])
                except BrokenProcessPool:
                    del pending[oldest]
                    yield oldest, LOST

    def _take(
        self, function: Callable[[T], R], pending: dict[int, T], positions: list[int]
    ) -> Generator[tuple[int, R] | None]:
        """Yield the events of the items at these positions, removing each from `pending`."""
        with parallel_config(
            "loky",
            inner_max_num_threads=1,
            initializer=_serve,
            initargs=(os.getpid(), self.purpose),
        ):
            # No batches: a result must come back, and be stored, as soon as it exists.
            parallel = Parallel(
                self.jobs,
                return_as="generator_unordered",
                batch_size=1,
                pre_dispatch="4*n_jobs",
                max_nbytes=None,  # To remove a shared array that is in use, joblib waits a second.
            )
        results = None
        try:
            with _signals_held() if self.jobs > 1 else nullcontext():
                results = parallel(delayed(_numbered)(function, i, pending[i]) for i in positions)
            yield None
            for position, result in results:
                del pending[position]
                yield position, result
        finally:
            with warnings.catch_warnings(action="ignore"):  # joblib warns of cancelled tasks.
                if results is not None:
                    results.close()


@contextmanager
def _signals_held() -> Iterator[None]:
    """Put off Ctrl-C while workers start, and keep it from them until `_serve` ignores it.

    A worker that is interrupted in its imports, or left without its start-up data, prints a
    traceback. Workers inherit the blocked signal.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
    else:
        resource_tracker.ensure_running()  # Starting it later would unblock the signal.
        arrived: list[int] = []
        handlers = {
            number: signal.signal(number, lambda number, _: arrived.append(number))
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            for number, handler in handlers.items():
                signal.signal(number, handler)
            if arrived:
                signal.raise_signal(arrived[0])


def _numbered(function: Callable[[T], R], position: int, item: T) -> tuple[int, R]:
    return position, function(item)


def import_ahead(modules: list[str]) -> None:
    """Import now, while there is time to spare, what a later step needs."""
    for name in modules:
        with suppress(Exception):  # That step will report its fault.
            import_module(name)


def _serve(parent: int, purpose: str) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed outright."""
    process.set_up()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), name=purpose, daemon=True).start()


def _end_with(pid: int) -> None:
    try:
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    except psutil.NoSuchProcess:
        pass
    os._exit(1)

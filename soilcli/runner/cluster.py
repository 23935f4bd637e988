"""Workers on a Dask cluster. Tasks carry their own rows, so no file system is shared."""

from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import Any, TypeVar

from soilcli import __version__
from soilcli.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10
_SMALLEST_WINDOW = 64


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "--scheduler needs Dask, which is not installed. Install soilcli with its extra: "
                'run pip install ".[cluster]" in the folder of its source.'
            ) from None
        try:
            self.client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, and "
                "that `dask scheduler` is running."
            ) from None

    @property
    def threads(self) -> int:
        return sum(self.client.nthreads().values())

    def as_completed(
        self, function: Callable[[T], R], items: Sequence[T]
    ) -> Generator[tuple[int, R | str]]:
        """Yield each item's position and its result, or the text of its error.

        Only a window of items is with the scheduler at a time, which keeps memory flat. Dask
        gives the items of a lost worker to another.
        """
        from distributed import as_completed

        waiting = enumerate(items)
        positions: dict[Any, int] = {}
        running = as_completed()

        def submit(count: int) -> None:
            for position, item in islice(waiting, max(count, 0)):
                future = self.client.submit(
                    _on_worker, function, _Opaque(item), __version__, pure=False, priority=-position
                )
                positions[future] = position
                running.add(future)

        window = max(4 * self.threads, _SMALLEST_WINDOW)
        submit(window)
        for done, future in enumerate(running):
            if self.client.status != "running":
                raise ConnectionError("The connection to the Dask scheduler is lost")
            try:
                result = future.result()
            except Exception as error:
                result = f"{type(error).__name__}: {error}"
            yield positions.pop(future), result
            if done % 20 == 0:  # Workers come and go.
                window = max(4 * self.threads, _SMALLEST_WINDOW)
            submit(window - len(positions))

    def close(self) -> None:
        self.client.close(timeout=1)


class _Opaque:
    """Keeps Dask from taking a dataclass apart to look for futures."""

    def __init__(self, item: Any) -> None:
        self.item = item


def _on_worker(function: Callable[[Any], R], wrapped: _Opaque, version: str) -> R:
    if version != __version__:
        raise RuntimeError(f"A worker has soilcli {__version__}. Install {version} on it.")
    return function(wrapped.item)

"""Reading a folder of an older format as one of today's. Its files are never changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from soilcli.folder.layout import FORMAT

if TYPE_CHECKING:
    from soilcli.folder.run import Run


@dataclass(frozen=True)
class Migration:
    """The step from one format to the next."""

    model: Callable[["Run", dict[str, Any], bool], dict[str, Any]] = lambda run, data, refit: data
    """Turns a `model.json` into that of the next format. The flag marks a refit on all rows."""
    tables: Mapping[str, Callable[["Run"], Iterable[Mapping[str, Any]]]] = field(
        default_factory=dict
    )
    """Builds tables that the next format added. Any other such table reads as empty."""
    check: Callable[["Run"], None] = lambda run: None
    """Looks for damage that the next format would detect by itself."""


def migrations(written_format: int) -> Iterator[Migration]:
    """Yield the steps up to today's format. That from format N is `MIGRATION` in format_N.py."""
    for number in range(written_format, FORMAT):
        yield resolve_name(f"soilcli.folder.format_{number}:MIGRATION")

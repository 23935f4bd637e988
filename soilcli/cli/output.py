"""The files that a user names for a command's result. Only --force replaces one that exists."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from soilcli.cli.console import err
from soilcli.errors import InputError
from soilcli.phrases import listed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class OutputFiles:
    """Files in one folder. They are checked when this is made, so make it before the work."""

    paths: Sequence[Path]
    option: str
    """The option that names them, for messages."""
    force: bool
    tables: Sequence[Path | None] = ()
    """The tables that the command reads. Not even --force replaces them."""

    def __post_init__(self) -> None:
        self._check()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield an empty folder to write the files in. They are moved if the block succeeds."""
        folder = self.paths[0].parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".new-", dir=folder) as draft:
                yield Path(draft)
                self._check()  # A file may have appeared during the work.
                for path in self.paths:
                    (Path(draft) / path.name).replace(path)
        except OSError as error:
            raise InputError(
                f"{self.paths[0]} cannot be written ({error.strerror or error}). Close any program "
                f"that has it open, or give {self.option} another path."
            ) from None

    def _check(self) -> None:
        advice = f"Give {self.option} another name"
        for path in filter(os.path.lexists, self.paths):
            if not path.is_file():
                raise InputError(f"{path} exists, and is not an ordinary file. {advice}.")
            if any(table and table.exists() and path.samefile(table) for table in self.tables):
                raise InputError(f"{path} is the table itself. {advice}.")
            if not self.force:
                raise InputError(f"{path} exists. {advice}, or --force to replace it.")


class CsvFile:
    """The CSV file of --output. It never replaces one of the `tables` that the command reads."""

    def __init__(self, path: Path, force: bool, tables: Sequence[Path | None]) -> None:
        from soilcli.tabular.workbook import SUFFIXES

        if path.suffix.lower() in SUFFIXES:
            raise InputError(f"{path}: the result is a CSV file. Give --output a name in .csv.")
        self._files = OutputFiles([path], "--output", force, tables)

    def write(self, rows: "pd.DataFrame") -> None:
        from soilcli.tabular.writing import is_ascii, write_csv

        with self._files.writing() as draft:
            write_csv(rows, draft / self._files.paths[0].name, byte_order_mark=not is_ascii(rows))


def print_backups(backups: Sequence[Path]) -> None:
    """Say where the edited files of a report were kept before they were written again."""
    if backups:
        err.print(
            "Files that may hold your edits were written again. Their earlier versions are kept: "
            f"{listed([str(path) for path in backups], 3)}."
        )

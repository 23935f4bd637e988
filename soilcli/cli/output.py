"""The files that a user names for a command's result. Only --force replaces one that exists."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from soilcli.cli.console import err
from soilcli.errors import InputError
from soilcli.phrases import listed


@dataclass(frozen=True)
class OutputFiles:
    """Files in one folder. They are checked when this is made, so make it before the work."""

    paths: Sequence[Path]
    option: str
    """The option that names them, for messages."""
    force: bool
    table: Path | None = None
    """The table that the command reads. Not even --force replaces it."""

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
            if self.table and self.table.exists() and path.samefile(self.table):
                raise InputError(f"{path} is the table itself. {advice}.")
            if not self.force:
                raise InputError(f"{path} exists. {advice}, or --force to replace it.")


def print_backups(backups: Sequence[Path]) -> None:
    """Say where the edited files of a report were kept before they were written again."""
    if backups:
        err.print(
            "Files that may hold your edits were written again. Their earlier versions are kept: "
            f"{listed([str(path) for path in backups], 3)}."
        )

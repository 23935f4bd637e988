"""Writing so that a kill or a full disk leaves the old content or the new, never a part."""

import errno
import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from soilcli.errors import RunFolderError
from soilcli.folder.layout import file_names


def new_folder(parent: Path, name: str, fill: Callable[[Path], object]) -> Path:
    """Fill a hidden folder, and then give it the first free name for this second."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=parent) as scratch:
            draft = Path(scratch) / "run"
            draft.mkdir()
            fill(draft)
            stem = f"{datetime.now():%Y%m%d-%H%M%S}-{file_names([name])[name]}"
            path, number = parent / stem, 1
            while not _claim(draft, path):
                number += 1
                path = parent / f"{stem}-{number}"
            return path
    except OSError as error:
        raise unwritable(parent, error) from None


def _claim(draft: Path, path: Path) -> bool:
    """Rename a folder. No system lets that replace a folder that holds something."""
    try:
        draft.rename(path)
    except OSError as error:
        if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
            raise
        return False
    return True


def unwritable(path: Path, error: OSError) -> RunFolderError:
    return RunFolderError(
        f"Cannot write in {path}: {error.strerror or error}. Free some disk space, or check the "
        "folder and its permissions."
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, data: Any, indent: int | None = None) -> None:
    write_text(path, json.dumps(data, indent=indent, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name this file of a run folder as the cause of any failure to understand it."""
    try:
        yield
    except RunFolderError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged(path, str(error)) from None


def damaged(path: Path, cause: str) -> RunFolderError:
    return RunFolderError(
        f"{path} is damaged ({cause}). It was cut short, edited or saved by another program. "
        "Restore it from a copy, or run the experiment again."
    )

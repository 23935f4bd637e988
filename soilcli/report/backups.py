"""Keep a copy of each report file that the user has edited, before it is written again."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from soilcli.folder.storage import sha256

CHECKSUMS = ".checksums"
"""The file of a run folder that lists the SHA-256 of every report file that soilcli wrote."""


@contextmanager
def keeping_edits(folder: Path, patterns: Iterable[str]) -> Iterator[list[Path]]:
    """Protect the files of a run folder that match the patterns, while the block writes them.

    A file with an unknown checksum is copied to `edited/`. The copy stays only if the block
    changes the file. After the block, the yielded list holds the copies that stayed.
    """
    patterns, listing = list(patterns), folder / CHECKSUMS
    known = set(listing.read_text("ascii", "replace").split()) if listing.is_file() else set()
    before = _versions(folder, patterns)
    backup = folder / "edited" / f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    copies = {p: backup / p.relative_to(folder) for p in before if sha256(p) not in known}
    for path, copy in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
    kept: list[Path] = []
    try:
        yield kept
    finally:
        for path, copy in copies.items():
            if path.is_file() and sha256(path) == sha256(copy):
                copy.unlink()
                _remove_empty(copy.parent)
            else:
                kept.append(copy)
        after = _versions(folder, patterns)
        written = {sha256(path) for path in after if after[path] != before.get(path)}
        if new := sorted(written - known):
            with listing.open("ab") as file:  # Appending is safe when commands run side by side.
                file.write("\n".join([*new, ""]).encode())


def _versions(folder: Path, patterns: list[str]) -> dict[Path, int]:
    """Return the time at which each file was last written."""
    paths = (path for pattern in patterns for path in folder.glob(pattern))
    return {p: p.stat().st_mtime_ns for p in paths if p.is_file() and not p.name.startswith(".")}


def _remove_empty(folder: Path) -> None:
    while not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent

"""Where a command's chart goes: to the path of --chart, or else into the run's figures."""

import glob
from collections.abc import Callable, Sequence
from pathlib import Path

from soilcli.cli.output import OutputFiles, print_backups
from soilcli.errors import InputError


class ChartFiles:
    """A PNG file and its SVG twin. The path is checked at once, so make this before the work."""

    def __init__(self, path: Path | None, force: bool) -> None:
        if path and (path.suffix.lower() not in ("", ".png", ".svg") or path.is_dir()):
            raise InputError(f"--chart {path}: give a file name that ends in .png or .svg.")
        self._named = path and OutputFiles(_twins(path.with_suffix("")), "--chart", force)

    def write(self, draw: Callable[[Path], None], run_folder: Path, name: str) -> Sequence[Path]:
        """`draw` takes a path without its ending.

        Without --chart, this replaces the run's chart of this name. An edited one is copied first.
        """
        from soilcli.report.backups import keeping_edits

        if self._named:
            return _drawn(draw, self._named)
        files = OutputFiles(_twins(run_folder / "figures" / name), "--chart", force=True)
        with keeping_edits(run_folder, [f"figures/{glob.escape(name)}.*"]) as backups:
            _drawn(draw, files)
        print_backups(backups)
        return files.paths


def _twins(stem: Path) -> list[Path]:
    return [Path(f"{stem}.png"), Path(f"{stem}.svg")]


def _drawn(draw: Callable[[Path], None], files: OutputFiles) -> Sequence[Path]:
    with files.writing() as draft:
        draw(draft / files.paths[0].stem)
    return files.paths

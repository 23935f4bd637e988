"""`design` and `suggest` from Python."""

from os import PathLike
from pathlib import Path
from typing import Any

from soilcli.design.cheapest import Design, cheapest_mix
from soilcli.design.opening import open_basis
from soilcli.design.request import Request, read_request
from soilcli.design.trust import choose_for_design
from soilcli.folder.run import Run


def design_mix(run: Run, request: str | PathLike[str] | None = None, **options: Any) -> Design:
    """Return the cheapest mix that meets the requirements, as `soilcli design` does.

    `options` are the keys of a request's YAML file, and are added to those of the file `request`.
    """
    asked = read_request(Path(request))[0] if request else Request()
    return cheapest_mix(open_basis(run, asked.updated(options), choose_for_design))

"""`design` and `suggest` from Python."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from soilcli.design.basis import Basis
from soilcli.design.cheapest import Design, cheapest_mix
from soilcli.design.next_tests import NextTests, next_tests
from soilcli.design.opening import Chooser, open_basis
from soilcli.design.request import Request, read_request
from soilcli.design.trust import choose_for_design, choose_for_tests
from soilcli.errors import InputError
from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel
from soilcli.models.new_rows import NameMap, NewRows

RequestFile = str | PathLike[str] | None


def design_mix(
    run: Run, request: RequestFile = None, *, known: pd.DataFrame | None = None, **options: Any
) -> Design:
    """Return the cheapest mix that meets the requirements, as `soilcli design` does.

    `options` are the keys of a request's YAML file, and are added to those of the file `request`.
    `known` holds measured rows of the soil in question.
    """
    return cheapest_mix(_basis(run, request, known, choose_for_design, options))


def suggest_mixes(
    run: Run,
    request: RequestFile = None,
    *,
    count: int = 6,
    candidates: pd.DataFrame | None = None,
    known: pd.DataFrame | None = None,
    **options: Any,
) -> NextTests:
    """Return the mixes to test next, as `soilcli suggest` does. See `design_mix` for the rest."""
    basis = _basis(run, request, known, choose_for_tests, options)
    if candidates is None:
        return next_tests(basis, count)
    return next_tests(basis, count, partial(_rows, run, candidates, False), list(candidates))


def _basis(
    run: Run, file: RequestFile, known: pd.DataFrame | None, choose: Chooser, keys: dict[str, Any]
) -> Basis:
    request, named = read_request(Path(file)) if file else (Request(), None)
    if known is None and named:
        raise InputError(f"{file} names known tests. In Python, give their rows as `known`.")
    read = None if known is None else partial(_rows, run, known, True)
    return open_basis(run, request.updated(keys), choose, read)


def _rows(run: Run, frame: pd.DataFrame, measured: bool, model: FittedModel) -> NewRows:
    return NewRows.of_frame(model, frame, NameMap(), measured, run.missing_values(model.target))

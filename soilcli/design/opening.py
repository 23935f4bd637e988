"""From a run, a request and the user's own tests to the basis of a design."""

from collections.abc import Callable
from dataclasses import replace

from soilcli.design.basis import Basis
from soilcli.design.request import Request
from soilcli.design.tested import TestedRows
from soilcli.design.trust import ModelChoice
from soilcli.errors import InputError
from soilcli.folder.run import Run
from soilcli.tabular.names import find_name

Chooser = Callable[[Run, str, str | None, int | None], ModelChoice]


def open_basis(run: Run, request: Request, choose: Chooser) -> Basis:
    request = replace(
        request,
        at_least=_by_target(run, request, request.at_least, "--at-least"),
        at_most=_by_target(run, request, request.at_most, "--at-most"),
    )
    targets = [str(target) for target in request.at_least | request.at_most]
    if request.target and targets and run.target(request.target) not in targets:
        raise InputError(f"--target {request.target} has no limit. Give it one, or leave it out.")
    targets = targets or [run.target(request.target)]
    if request.point is not None and len(targets) > 1:
        raise InputError("--point picks an equation of one target. Leave it out for several.")
    choices = [choose(run, target, request.model, request.point) for target in targets]
    all_rows = request.point is None and run.fitted_on_all_rows
    return Basis.of(request, choices, TestedRows.of_run(run, targets, all_rows))


def _by_target(
    run: Run, request: Request, limits: dict[str | None, float], option: str
) -> dict[str | None, float]:
    """Name each limit's target. Of two for one target, that of the later source counts."""
    targets = list(run.record.targets)
    if None in limits and not request.target and len(targets) > 1:
        raise InputError(
            f"Say which target, with --target or as in {option} {targets[0]}={limits[None]:g}: "
            f"{', '.join(map(repr, targets))}."
        )
    return {
        run.target((name and find_name(name, targets)) or name or request.target): value
        for name, value in limits.items()
    }

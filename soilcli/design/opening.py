"""From a run, a request and the user's own tests to the basis of a design."""

from collections.abc import Callable
from dataclasses import replace

from soilcli.design.basis import Basis
from soilcli.design.request import Request
from soilcli.design.tested import TestedRows
from soilcli.design.trust import ModelChoice
from soilcli.errors import InputError
from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel
from soilcli.models.known import known_remark, with_known
from soilcli.models.new_rows import NewRows
from soilcli.tabular.names import find_name

Chooser = Callable[[Run, str, str | None, int | None], ModelChoice]
ReadRows = Callable[[FittedModel], NewRows]


def open_basis(run: Run, request: Request, choose: Chooser, known: ReadRows | None = None) -> Basis:
    """`known` reads the user's own tests as a model takes them."""
    request = replace(
        request,
        at_least=by_target(run, request, request.at_least, "--at-least"),
        at_most=by_target(run, request, request.at_most, "--at-most"),
    )
    targets = [str(target) for target in request.at_least | request.at_most]
    if request.target and targets and run.target(request.target) not in targets:
        raise InputError(f"--target {request.target} has no limit. Give it one, or leave it out.")
    targets = targets or [run.target(request.target)]
    if request.point is not None and len(targets) > 1:
        raise InputError("--point picks an equation of one target. Leave it out for several.")
    choices = [choose(run, target, request.model, request.point) for target in targets]
    all_rows = request.point is None and run.fitted_on_all_rows
    tested = TestedRows.of_run(run, targets, all_rows)
    if known:
        tests = [known(choice.model) for choice in choices]
        choices = [_adjusted(choice, rows) for choice, rows in zip(choices, tests, strict=True)]
        known_rows = TestedRows.of_known([choice.model for choice in choices], tests)
        tested = TestedRows.joined([tested, known_rows])
    return Basis.of(request, choices, tested)


def _adjusted(choice: ModelChoice, tests: NewRows) -> ModelChoice:
    assert tests.measured is not None
    model, *rivals = (
        with_known(model, tests.columns, tests.measured, tests.place)
        for model in (choice.model, *choice.rivals)
    )
    remark = known_remark(choice.model, tests)
    return replace(choice, model=model, rivals=[*rivals], remarks=[*choice.remarks, remark])


def by_target(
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

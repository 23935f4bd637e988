"""The options that `design` and `suggest` share, and the request that they make."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from soilcli.errors import InputError
from soilcli.tabular.options import ReadOptions

if TYPE_CHECKING:
    from soilcli.design.basis import Basis
    from soilcli.design.opening import Chooser
    from soilcli.folder.run import Run
    from soilcli.models.new_rows import NameMap

AtLeast = Annotated[
    list[str] | None, Option(metavar="[TARGET=]VALUE", help="A value to reach; repeatable.")
]
AtMost = Annotated[
    list[str] | None, Option(metavar="[TARGET=]VALUE", help="A value not to pass; repeatable.")
]
Minimise = Annotated[
    list[str] | None,
    Option("--minimise", "--minimize", metavar="COST", help="An input, or 110*cement + 25*slag."),
]
Target = Annotated[str | None, Option(help="Needed if the run has several.")]
Fix = Annotated[list[str] | None, Option(metavar="INPUT=VALUE", help="Set an input; repeatable.")]
Range = Annotated[
    list[str] | None,
    Option("--range", metavar="INPUT=LOW:HIGH", help="Vary an input within these; repeatable."),
]
Step = Annotated[
    list[str] | None,
    Option(metavar="INPUT=STEP", help="Vary an input in multiples of this; repeatable."),
]
Model = Annotated[str | None, Option(help="By default it is chosen, and named in the answer.")]
Point = Annotated[int | None, Option(help="A point of the model's front, from 1.")]
RequestFile = Annotated[
    Path | None, Option("--request", metavar="YAML", help="These options as a file.")
]

_FORMS = {"fix": "INPUT=VALUE", "range": "INPUT=LOW:HIGH", "step": "INPUT=STEP"}


def basis_from_options(
    run: "Run",
    file: Path | None,
    known: Path | None,
    names: "NameMap",
    choose: "Chooser",
    **given: Any,
) -> "Basis":
    """Return the basis of the file's request, with the options added to it."""
    from soilcli.cli.new_rows import known_rows
    from soilcli.design.opening import by_target, open_basis
    from soilcli.design.request import Request, read_request

    columns = [name for t, about in run.record.targets.items() for name in (t, *about.inputs)]
    for key in ("at_least", "at_most", *_FORMS):
        given[key] = _assignments(key, given[key] or [], columns)
    request, named = read_request(file) if file else (Request(), None)
    request = request.updated(given | {"minimise": given["minimise"] or None})
    for key, option in (("at_least", "--at-least"), ("at_most", "--at-most")):
        limits = getattr(Request.of(**{key: given[key]}), key)
        if len(by_target(run, request, limits, option)) < len(limits):
            raise InputError(f"{option} gives one target twice. Keep one value.")
    if not (tests := known or named):
        return open_basis(run, request, choose)
    read = partial(known_rows, run, file=tests, given=ReadOptions(), names=names)
    return open_basis(run, request, choose, read)


def name_map(run: "Run", renames: list[str] | None) -> "NameMap":
    """Return what --map says of the tables of --known and --candidates."""
    from soilcli.models.new_rows import NameMap

    fitted = (name for name, about in run.record.targets.items() if renames and about.recommended)
    return NameMap.of(renames or [], [run.model(name) for name in fitted])


def tables_read(file: Path | None, known: Path | None) -> list[Path | None]:
    """Return the tables of known tests, which no output may replace."""
    from soilcli.design.request import read_request

    return [known, read_request(file)[1] if file else None]


def _assignments(key: str, texts: list[str], names: list[str]) -> dict[str | None, str]:
    option, values = f"--{key.replace('_', '-')}", dict[str | None, str]()
    for text in texts:
        if "=" not in text and key in _FORMS:
            raise InputError(f"{option} {text}: write it as {_FORMS[key]}.")
        # A column's name may contain "=", so look for the known names first.
        known = [name for name in names if text.startswith(f"{name}=")]
        name = max(known, key=len, default=text.partition("=")[0]) if "=" in text else None
        if (name and name.strip()) in values:
            raise InputError(f"{option} gives {name or 'the target'!r} twice. Keep one value.")
        values[name and name.strip()] = text if name is None else text[len(name) + 1 :].strip()
    return values

"""Finding and reading the tables that a config names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from soilcli.data.blanks import find_blanks, settled
from soilcli.data.columns import choose_inputs
from soilcli.data.named import DATASETS, is_stand_in, locate
from soilcli.errors import InputError, TableError, suggest
from soilcli.folder.storage import sha256
from soilcli.spec.document import Key
from soilcli.spec.load import Spec
from soilcli.spec.schema import Data
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.reader import read_table
from soilcli.tabular.table import Table
from soilcli.tabular.vocabulary import names_a_dose


@dataclass(frozen=True)
class Source:
    """A table, with its section of the config made definite: inputs chosen, targets present."""

    table: Table
    data: Data
    sha256: str
    provenance: str
    notices: list[str]


def read_sources(spec: Spec, files: Sequence[Path] = ()) -> list[Source]:
    """Read each table of the config, or the file given in its place."""
    tables = _given_tables(spec, files)
    return [
        _source(spec, position, tables.get(position) or _configured_table(spec, position))
        for position in range(len(spec.config.data))
    ]


def _read(path: Path, data: Data) -> Table:
    options = ReadOptions.from_keys(dict(data))
    required = [target for target in data.targets if target not in data.optional_targets]
    return read_table(path, options, [*required, *(data.inputs or [])])


def _given_tables(spec: Spec, files: Sequence[Path]) -> dict[int, Table]:
    """Match each file to the config's tables whose targets it holds."""
    sections = spec.config.data
    if len(sections) == 1:
        if len(files) > 1:
            raise InputError(f"{spec.document.path} has one table, so give --data once.")
        return {0: _read(files[0], sections[0])} if files else {}
    tables: dict[int, Table] = {}
    for file in files:
        matched = {}
        cause = ""
        for position, data in enumerate(sections):
            try:
                if any(map((table := _read(file, data)).has, data.targets)):
                    matched[position] = table
            except TableError as error:  # It may be another table's file, without this one's sheet.
                cause = cause or f" {error}"
        if not matched or matched.keys() & tables.keys():
            targets = ", ".join(target for data in sections for target in data.targets)
            raise InputError(
                f"{file}: each --data file must hold a target that no other holds ({targets}). "
                f"Or name its place: --set data.0.source=FILE.{cause}"
            )
        tables |= matched
    return tables


def _configured_table(spec: Spec, position: int) -> Table:
    data, key = spec.config.data[position], spec.data_key(position, "source")
    # A path typed on the command line is relative to the working folder, as a shell completes it.
    typed = Path(data.source).expanduser()
    path = spec.document.path.parent / typed
    if "--set" in spec.document.place(key) and typed.is_file():
        path = typed
    if not path.is_file():
        if data.source not in DATASETS:
            nearby = [str(typed.with_name(file.name)) for file in path.parent.glob("*.*")]
            hint = suggest(data.source, [*DATASETS, *nearby])
            raise spec.document.error(key, f"There is no file {path} and no such data set. {hint}")
        path = locate(data.source)[0]
    return _read(path, data)


def _source(spec: Spec, position: int, table: Table) -> Source:
    data, split = spec.config.data[position], spec.config.split
    digest = sha256(table.path)
    provenance = _provenance(table.path, digest)
    notices = []
    if provenance == "stand-in":
        advice = DATASETS[data.source].how_to_get if data.source in DATASETS else _ANY_DATA
        notices.append(
            f"STAND-IN DATA: {table.path.name} is generated from what the paper prints. It is not "
            f"measured, and these results give no verdict on the paper. {advice}"
        )
    skipped = [t for t in data.targets if t in data.optional_targets and not table.has(t)]
    notices += [f"{table.path.name} has no column {t}: that target is skipped." for t in skipped]
    targets = [target for target in data.targets if target not in skipped] or data.targets

    roles = _roles(spec, position, table, targets)
    inputs = data.inputs
    if inputs is None:
        choice = choose_inputs(table, targets, (), split.group, data.missing != "drop")
        table = choice.table
        inputs = [name for name in choice.inputs if name not in roles]
        if not inputs:
            message = f"No column of {table.path} looks like an input. List them in `inputs`."
            raise spec.document.error(spec.data_key(position), message)
        notices.append(f"The config lists no inputs, so they are: {', '.join(inputs)}.")
        if choice.group and not split.group:
            notices.append(f"To score on a new {choice.group}, name that column in split.group.")
    elif data.missing != "drop":
        table = _with_blanks(
            table, [*inputs, *filter(table.has, filter(None, [split.group]))], data
        )
    units = _units(spec, position, table, [*inputs, *targets])
    definite: dict[str, object] = {
        "inputs": inputs,
        "targets": targets,
        "optional_targets": [],
        "units": units,
        "blanks": dict(table.options.blanks or {}),
        "missing_values": table.options.missing_values,
    }
    definite |= {"sheet": table.sheet}
    return Source(table, data.model_copy(update=definite), digest, provenance, notices)


def _with_blanks(table: Table, names: list[str], data: Data) -> Table:
    """Give a meaning to the blanks of those columns that the config is silent about."""
    declared = {table.find(name) for name in data.blanks if table.has(name)}
    found = find_blanks(table, list(dict.fromkeys(map(table.find, names))))
    # `missing: fill` says to fill every gap that is not in a dose.
    skipped = ("unknown", "above") if data.missing == "fill" else ("unknown",)
    meanings = {
        name: meaning
        for name, meaning in found.items()
        if name not in declared and (meaning not in skipped or names_a_dose(name))
    }
    return table.with_options(replace(table.options, blanks=data.blanks | settled(table, meanings)))


def _units(spec: Spec, position: int, table: Table, used: list[str]) -> dict[str, str]:
    """Return the config's units under the names by which it uses the columns."""
    data, names = spec.config.data[position], {table.find(name): name for name in used}
    units = {}
    for name, unit in data.units.items():
        if table.has(name) and table.find(name) in names:
            units[names[table.find(name)]] = unit
        elif not table.has(name) and name not in (*data.targets, *spec.written_names):
            key = spec.data_key(position, "units", name)
            raise spec.document.error(key, f"{name!r} is not a column. {suggest(name, used)}")
    return units


_ANY_DATA = "`soilcli data list` says how to get real data."


def _provenance(path: Path, digest: str) -> str:
    if is_stand_in(path):
        return "stand-in"
    known = (found for found, kind in map(locate, DATASETS) if kind == "measured")
    return "measured" if digest in map(sha256, known) else "user"


def _roles(spec: Spec, position: int, table: Table, targets: list[str]) -> dict[str, str]:
    """Return what each named column of the table is for. It must exist, and have one role."""
    data, split = spec.config.data[position], spec.config.split

    def find(name: str, key: Key) -> str:
        try:
            return table.find(name)
        except TableError as error:
            raise spec.document.error(key, str(error)) from None

    def listed(field: str, names: Sequence[str]) -> list[tuple[str, Key]]:
        return [(n, spec.data_key(position, field, getattr(data, field).index(n))) for n in names]

    for name, key in listed("categories", data.categories):
        find(name, key)
    for name in data.blanks.keys() - spec.written_names:
        find(name, spec.data_key(position, "blanks", name))
    # A group made of numbers, such as `LL + PL`, leaves those columns free to be inputs.
    group = split.group
    if group and not table.has(group):
        for name in group.split(" + "):
            find(name, ("split", "group"))
        group = None
    wanted: dict[str, list[tuple[str, Key]]] = {
        "a target": listed("targets", targets),
        "split.column": [(split.column, ("split", "column"))] if split.column else [],
        "split.group": [(group, ("split", "group"))] if group else [],
        "an input": listed("inputs", data.inputs or []),
    }
    roles: dict[str, str] = {}
    for role, names in wanted.items():
        for name, key in names:
            if (column := find(name, key)) in roles:
                message = f"{name!r} is already {roles[column]}, so it cannot also be {role}."
                raise spec.document.error(key, f"{message} Remove one of the two.")
            roles[column] = role
    return roles

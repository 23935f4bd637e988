"""Write the short commented config that `soilcli init` starts a user with."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import yaml

from soilcli.data.columns import ColumnChoice
from soilcli.spec.schema import DEFAULT_MODELS
from soilcli.tabular.cells import is_number
from soilcli.tabular.table import Table

_COMMENTS = {
    "blanks": "  # what a blank cell means: zero, above (the value above it) or unknown",
    "side_by_side": "  # these columns are stacked, so that each specimen has a row",
}


def starter_config(name: str, source: str, targets: Sequence[str], choice: ColumnChoice) -> str:
    """Return the config's text. `source` is the table's path as seen from the config."""
    table = choice.table
    lines = [
        "# Check the inputs, then give this file to `soilcli run`. `soilcli schema` has every key.",
        f"name: {_scalar(name)}",
        "data:",
        f"  source: {_scalar(source)}",
        *_reading(table),
        "  targets:",
        *(f"    - {_scalar(target)}" for target in targets),
        "  inputs:",
        *(f"    - {_scalar(column)}" for column in choice.inputs),
        *(f"    # - {_scalar(column)}  # {why}" for column, why in choice.left_out.items()),
        *_units(table, [*choice.inputs, *targets]),
        "  missing: keep  # a row that lacks an input is still used; `drop` leaves it out",
        *_split(choice.group),
        "models:",
        *(f"  {name}: {_flow(keys)}" for name, keys in DEFAULT_MODELS.items()),
    ]
    return "\n".join(lines) + "\n"


def _scalar(value: object) -> str:
    """Return a value as one line of YAML, in quotes only if it needs them."""
    style = '"' if isinstance(value, str) and not value.isprintable() else None
    listed = yaml.safe_dump([value], default_style=style, allow_unicode=True, width=math.inf)
    return listed.removeprefix("- ").removesuffix("\n")


def _flow(keys: object) -> str:
    return yaml.safe_dump(
        keys, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf
    ).strip()


def _reading(table: Table) -> Iterator[str]:
    options = asdict(table.options) | {"sheet": table.sheet}
    for key, value in options.items():
        if isinstance(value, dict):
            yield f"  {key}:{_COMMENTS.get(key, '')}"
            yield from _entries(value, "    ")
        elif value is not None:
            yield f"  {key}: {_flow(value) if isinstance(value, list) else _scalar(value)}"


def _entries(mapping: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in mapping.items():
        if not isinstance(value, dict):
            yield f"{indent}{_scalar(key)}: {_scalar(value)}"
        elif any(isinstance(inner, dict) for inner in value.values()):
            yield f"{indent}{_scalar(key)}:"
            yield from _entries(value, f"{indent}  ")
        else:
            levels = {name: yaml.safe_load(v) if is_number(v) else v for name, v in value.items()}
            yield f"{indent}{_scalar(key)}: {_flow(levels)}"


def _units(table: Table, columns: Sequence[str]) -> list[str]:
    units = {column: unit for column in columns if (unit := table.unit(column))}
    lines = [f"    {_scalar(column)}: {_scalar(unit)}" for column, unit in units.items()]
    return ["  units:", *lines] if lines else []


def _split(group: str | None) -> list[str]:
    if group is None:
        return ["# split: {group: COLUMN}  # name the soil or site, to test on unseen ones"]
    return [
        "split:",
        f"  group: {_scalar(group)}  # models are tested on groups they have not seen",
    ]

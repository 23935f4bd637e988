"""Write the short commented config that `soilcli init` starts a user with."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
import yaml

from soilcli.data.columns import ColumnChoice
from soilcli.spec.schema import DEFAULT_MODELS
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.table import Table

# The ratio of a target's 95th percentile to its 5th from which its logarithm is fitted.
WIDE_RANGE = 100


def starter_config(
    name: str,
    source: str,
    table: Table,
    options: ReadOptions,
    targets: Sequence[str],
    choice: ColumnChoice,
) -> str:
    """Return the config's text. `source` is the table's path as seen from the config."""
    lines = [
        "# Check the inputs, then give this file to `soilcli run`. `soilcli schema` has every key.",
        f"name: {_scalar(name)}",
        "data:",
        f"  source: {_scalar(source)}",
        *_reading(table, options),
        "  targets:",
        *(f"    - {_scalar(target)}" for target in targets),
        "  inputs:",
        *(f"    - {_scalar(column)}" for column in choice.inputs),
        *(f"    # - {_scalar(column)}  # {why}" for column, why in choice.left_out.items()),
        *_units(table, [*choice.inputs, *targets]),
        "  missing: drop  # leaves out a row that lacks an input; `fill` keeps it",
        "split:",
        "  method: auto  # rows with equal inputs stay on one side",
        "  test_size: 0.2",
        *_group(choice.group),
        *_transform(table, targets),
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
    return yaml.safe_dump(keys, default_flow_style=True, sort_keys=False, width=math.inf).strip()


def _reading(table: Table, options: ReadOptions) -> Iterator[str]:
    for key, value in (asdict(options) | {"sheet": table.sheet}).items():
        if value is not None:
            yield f"  {key}: {_flow(value) if isinstance(value, list) else _scalar(value)}"


def _units(table: Table, columns: Sequence[str]) -> list[str]:
    units = {column: unit for column in columns if (unit := table.unit(column))}
    lines = [f"    {_scalar(column)}: {_scalar(unit)}" for column, unit in units.items()]
    return ["  units:", *lines] if lines else []


def _group(group: str | None) -> list[str]:
    if group is None:
        return ["  # group: COLUMN  # a column naming the soil or site, to test on unseen ones"]
    return [f"  group: {_scalar(group)}  # the test rows come from sources that no model has seen"]


def _transform(table: Table, targets: Sequence[str]) -> list[str]:
    wide = [target for target in targets if _spans_decades(table.numbers(target))]
    lines = [f"  {_scalar(target)}: log  # it spans decades" for target in wide]
    return ["transform:", *lines] if lines else []


def _spans_decades(values: np.ndarray) -> bool:
    values = values[~np.isnan(values)]
    if not len(values) or values.min() <= 0:
        return False
    low, high = np.percentile(values, [5, 95])
    return bool(high >= WIDE_RANGE * low)

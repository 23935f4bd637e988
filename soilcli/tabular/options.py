"""The choices that settle how an ambiguous file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

Decimal = Literal[".", ","]


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. Sheets and rows are counted from 1."""

    sheet: str | int | None = None
    encoding: str | None = None
    decimal: Decimal | None = None
    header_row: int | None = None
    separator: str | None = None
    last_row: int | None = None
    missing_values: Sequence[str] | None = None
    """Codes such as -999. Once any are declared, the reader refuses no other number as a code."""

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any]) -> "ReadOptions":
        """Take the options from a config's `data` section."""
        return cls(**{option.name: keys.get(option.name) for option in fields(cls)})

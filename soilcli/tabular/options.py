"""The choices that settle how an ambiguous file is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

Decimal = Literal[".", ","]
Blank = Literal["zero", "above", "unknown"]
SideBySide = dict[str, dict[str, dict[str, str]]]
"""For each new column: the headers that it is stacked from, each with its specimens' inputs."""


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
    blanks: Mapping[str, Blank] | None = None
    read_as: Mapping[str, float] | None = None
    side_by_side: SideBySide | None = None

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any]) -> "ReadOptions":
        """Take the options from a config's `data` section."""
        return cls(**{option.name: keys.get(option.name) for option in fields(cls)})

    def for_another_file(self) -> "ReadOptions":
        """Keep what a laboratory's cells mean, and drop what belongs to the layout of one file."""
        return ReadOptions(
            missing_values=self.missing_values,
            blanks=self.blanks,
            read_as=self.read_as,
            side_by_side=self.side_by_side,
        )

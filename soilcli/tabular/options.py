"""The choices that settle how an ambiguous file is read."""

from dataclasses import dataclass
from typing import Literal

Decimal = Literal[".", ","]


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. Sheets and rows are counted from 1."""

    sheet: str | int | None = None
    encoding: str | None = None
    decimal: Decimal | None = None
    header_row: int | None = None
    separator: str | None = None

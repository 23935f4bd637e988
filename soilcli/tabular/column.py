"""A column of text, packed so that a long table costs no Python object for each cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

END = b"\0"


def pack(cells: Sequence[str]) -> bytes:
    """Return the cells, stripped, as UTF-8 with `END` after each."""
    text = "\0".join(cells)
    if text.count("\0") >= len(cells):
        return pack([cell.replace("\0", "\ufffd") for cell in cells])
    if text.split(maxsplit=1) != [text]:
        text = "\0".join(map(str.strip, cells))
    return text.encode() + END


@dataclass(frozen=True)
class Column:
    """Packed cells. A slice shares the bytes of the whole."""

    _packed: bytes
    _starts: np.ndarray  # Of each cell, and of the one that would follow the last.

    @classmethod
    def of(cls, packed: bytes) -> "Column":
        ends = np.flatnonzero(np.frombuffer(packed, np.uint8) == ord(END))
        starts = np.zeros(len(ends) + 1, np.min_scalar_type(len(packed)))
        starts[1:] = ends + 1
        return cls(packed, starts)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, rows: slice) -> "Column":
        start, stop, _ = rows.indices(len(self))
        return Column(self._packed, self._starts[start : max(start, stop) + 1])

    def packed(self) -> bytes:
        return self._packed[self._starts[0] : self._starts[-1]]

    def cell(self, row: int) -> str:
        return self[row : row + 1].tolist()[0]

    def tolist(self) -> list[str]:
        return self.packed().decode().split("\0")[:-1]

    def distinct(self) -> tuple[np.ndarray, list[str]]:
        """Return a code for each row, and the different cells in the order that they come in."""
        cells = self.tolist()
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return np.fromiter(map(codes.get, cells), np.intp, len(cells)), list(codes)

    def initials(self) -> np.ndarray:
        """Return each cell's first byte."""
        return np.frombuffer(self._packed, np.uint8)[self._starts[:-1]]

    def filled(self) -> np.ndarray:
        return np.diff(self._starts) > 1

    def only(self, rows: np.ndarray) -> "Column":
        """Return the column with the cells emptied where the mask is false."""
        if rows.all():
            return self
        data = np.frombuffer(self.packed(), np.uint8)
        kept = np.repeat(rows, np.diff(self._starts).astype(np.intp)) | (data == ord(END))
        return Column.of(data[kept].tobytes())

"""A table that has been read: its columns by name, as numbers or as labels."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from soilcli.errors import TableError, suggest
from soilcli.tabular.apostrophes import restore
from soilcli.tabular.cells import UNCALCULATED
from soilcli.tabular.codes import declared, likely_codes
from soilcli.tabular.grid import Grid, distinct, letters
from soilcli.tabular.labels import read_labels
from soilcli.tabular.layout import Layout
from soilcli.tabular.names import is_unit, matches, same_unit, split_brackets, unit_in
from soilcli.tabular.numbers import ParsedColumn, parse_column
from soilcli.tabular.options import ReadOptions


class Table:
    """The rows under a file's header.

    A column is parsed when it is first asked for, so a fault elsewhere stops nothing. Every method
    takes any name that `find` accepts. `notes` lists the rows that were not read as data, and the
    spellings that `labels` has merged.
    """

    def __init__(
        self, path: Path, grid: Grid, layout: Layout, options: ReadOptions, expect: Sequence[str]
    ) -> None:
        self.options = options
        self.path = path
        self.sheet = grid.origin.sheet
        self.names = list(layout.names.values())
        self.notes = list(layout.notes)
        self._grid = grid
        self._layout = layout
        self._positions = list(layout.names)
        self._lines = grid.lines[layout.body]
        self._expect = set(expect)
        self._parsed: dict[int, ParsedColumn] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def has(self, name: str) -> bool:
        """Say whether any column answers to the name."""
        return bool(self._candidates(name))

    def find(self, name: str) -> str:
        """Return the header, as typed in the file, of the one column that answers to the name."""
        return self._layout.names[self._position(name)]

    def unit(self, name: str) -> str | None:
        """Return the unit from the row of units, the header or the cells."""
        return self._parse(self._position(name)).unit

    def is_text(self, name: str) -> bool:
        """Say whether the column holds names, and not numbers with a few stray words."""
        return self._parse(self._position(name)).is_text

    def numbers(self, name: str) -> np.ndarray:
        """Return the column as float64, with NaN where a value is missing."""
        at = self._position(name)
        self._check_calculated(name)
        parsed = self._parse(at)
        if fault := parsed.fault:
            cell = restore(self._text(at)[fault.row])[:60]
            raise TableError(f"{self.place(fault.row, name)}: {cell!r} {fault.cause}")
        self._check_codes(name, parsed.values)
        return parsed.values.copy()

    def labels(self, name: str, known: Iterable[str] = ()) -> np.ndarray:
        """Return the column as text, with None where a value is missing.

        Spellings that differ only in spaces, Unicode form or case become one: the `known` one, or
        else the commonest.
        """
        self._check_calculated(name)
        labels, merged = read_labels(self._values(self._position(name)), known)
        if merged:
            shown = ", ".join(merged[:5])
            more = f", and {len(merged) - 5} more" if len(merged) > 5 else ""
            self._note(f"{self._grid.origin}, column {self.find(name)!r}: read {shown}{more}.")
        return labels

    def column(self, name: str) -> np.ndarray:
        """Return `labels` for a column of text, and `numbers` for any other."""
        return self.labels(name) if self.is_text(name) else self.numbers(name)

    def place(self, row_index: int, name: str | None = None) -> str:
        """Name a row (counted from 0) or one of its cells, as the user finds it in the file."""
        line = self._lines[row_index]
        if name is None:
            return self._grid.origin.place(line)
        return f"{self._grid.origin.place(line, self._position(name))}, column {self.find(name)!r}"

    def frame(self) -> pd.DataFrame:
        """Return every column: as numbers where that loses nothing, and otherwise as typed."""
        frame = pd.DataFrame({at: self._kept(at) for at in self._positions}, copy=False)
        return frame.set_axis(self.names, axis="columns")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _check_calculated(self, name: str) -> None:
        if self.sheet and (found := self._text(self._position(name)) == UNCALCULATED).any():
            row = int(found.argmax())
            raise TableError(
                f"{self.place(row, name)}: the formula was never calculated. Open the workbook in "
                "a spreadsheet, recalculate it (Ctrl+Shift+F9 in LibreOffice) and save it."
            )

    def _check_codes(self, name: str, values: np.ndarray) -> None:
        """Refuse -999 and its like. A positive one may be a true value, so it gets a note."""
        if not len(rows := np.flatnonzero(likely_codes(values))):
            return
        row = int(rows[values[rows].argmin()])
        found = f"{self.place(row, name)}: {values[row]:g} looks like a code for a missing value."
        fix = f"If it is one, set `missing_values: [{values[row]:g}]`"
        if values[row] < 0 and self.options.missing_values is None:
            raise TableError(
                f"{found} {fix} (the option is --missing-value={values[row]:g}). If it is a true "
                "value, set `missing_values: []` (--missing-value='')."
            )
        self._note(f"{found} It is read as a number. {fix}.")

    def _candidates(self, name: str) -> list[int]:
        # A column that is asked for as `E` cannot also stand in for a missing `e`.
        taken = self._expect - {name} if name in self._expect else set()
        free = ["\0" if header in taken else header for header in self.names]
        found = [self._positions[at] for at in matches(name, free)]
        wanted = split_brackets(name)[1]
        if name in self.names or not wanted or not is_unit(wanted):
            return found
        return [at for at in found if same_unit(self._layout.units.get(at, wanted), wanted)]

    def _position(self, name: str) -> int:
        found = self._candidates(name)
        if len(found) == 1:
            return found[0]
        header = self._grid.origin.place(self._grid.lines[self._layout.header])
        if not found:
            shown = [
                f"{title} ({self._layout.units[at]})" if at in self._layout.units else title
                for at, title in self._layout.names.items()
            ]
            raise TableError(f"{header}: there is no column {name!r}. {suggest(name, shown)}")
        names = [self._layout.names[at] for at in found]
        if len(set(names)) == 1:
            raise TableError(
                f"{header}: the header {names[0]!r} is a duplicate, in columns "
                f"{' and '.join(map(letters, found))}. Give each column its own name."
            )
        raise TableError(
            f"{header}: {name!r} could be {' or '.join(map(repr, names))}. Write the name in full."
        )

    def _text(self, at: int) -> np.ndarray:
        return self._grid.columns[at][self._layout.body]

    def _values(self, at: int) -> np.ndarray:
        """Return the column with the declared codes for a missing value emptied."""
        column = self._text(at)
        if not self.options.missing_values:
            return column
        positions, cells = distinct(column)
        return np.where(declared(cells, self.options.missing_values)[positions], "", column)

    def _parse(self, at: int) -> ParsedColumn:
        if at not in self._parsed:
            unit = self._layout.units.get(at) or unit_in(self._layout.names[at])
            stored = self._grid.stored[at][self._layout.body]
            column, hints = self._values(at), self._layout.hints
            self._parsed[at] = parse_column(column, stored, unit, hints)
        return self._parsed[at]

    def _kept(self, at: int) -> np.ndarray | pd.api.extensions.ExtensionArray:
        parsed, text = self._parse(at), self._text(at)
        values = parsed.values
        whole = bool(np.all(np.isnan(values) | (values == np.round(values))))
        # Leading zeros, and digits past a float's precision, belong to a label.
        padded = whole and np.strings.startswith(text[values > 0], "0").any()
        too_long = whole and np.nanmax(np.abs(values), initial=0) >= 2**53
        if parsed.fault or padded or too_long:
            codes, cells = distinct(text)
            return np.array([restore(cell) for cell in cells], object)[codes]
        return pd.array(values, "Int64") if whole else values

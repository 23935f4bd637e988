"""A table that has been read: its columns by name, as numbers or as labels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from soilcli.errors import TableError, suggest
from soilcli.phrases import counted, listed
from soilcli.tabular.apostrophes import restore
from soilcli.tabular.cells import UNCALCULATED
from soilcli.tabular.codes import checks_codes, declared, likely_codes
from soilcli.tabular.grid import TEXT, Grid, distinct, letters
from soilcli.tabular.headings import HEAD_ROWS
from soilcli.tabular.labels import read_labels
from soilcli.tabular.layout import Layout
from soilcli.tabular.names import count_found, is_unit, matches, same_unit, split_brackets, unit_in
from soilcli.tabular.notation import Reading, is_blank, reading_of, rows_above
from soilcli.tabular.numbers import ParsedColumn, is_stray_word, parse_column
from soilcli.tabular.options import ReadOptions
from soilcli.tabular.wide import stack

_BLANK_WORDS = {"zero": "none (0)", "above": "the value above it"}


class Table:
    """The rows under a file's header.

    A column is parsed when it is first asked for, so a fault elsewhere stops nothing. Every method
    takes any name that `find` accepts. `notes` lists the rows that were not read as data, and how
    blanks, notation and spellings were read in the columns that have been asked for.
    """

    def __init__(
        self, path: Path, grid: Grid, layout: Layout, options: ReadOptions, expect: Sequence[str]
    ) -> None:
        self._as_in_file = grid, layout
        # A file of new rows need not have the results that the config stacks.
        headers = (header for found in (options.side_by_side or {}).values() for header in found)
        if options.side_by_side and count_found(list(headers), layout.names.values()):
            grid, layout = stack(grid, layout, options.side_by_side)
        self.options = options
        self.path = path
        self.sheet = grid.origin.sheet
        self.names = list(layout.names.values())
        self.notes = list(layout.notes)
        self.lines = grid.lines[layout.body]
        """Each row's line in the file."""
        self._grid = grid
        self._layout = layout
        self._positions = list(layout.names)
        self._expect = set(expect)
        self._parsed: dict[int, ParsedColumn] = {}
        self._notation: dict[int, str] = {}
        self._blanks = {
            at: meaning
            for name, meaning in (options.blanks or {}).items()
            for at in self._candidates(name)
        }

    def with_options(self, options: ReadOptions) -> "Table":
        """Return the table with other readings of its cells, without opening the file again."""
        if options == self.options:
            return self
        return Table(self.path, *self._as_in_file, options, list(self._expect))

    def __len__(self) -> int:
        return len(self.lines)

    def has(self, name: str) -> bool:
        """Say whether any column answers to the name."""
        return bool(self._candidates(name))

    def has_one(self, name: str) -> bool:
        return len(self._candidates(name)) == 1

    def find(self, name: str) -> str:
        """Return the header, as typed in the file, of the one column that answers to the name."""
        return self._layout.names[self._position(name)]

    def unit(self, name: str) -> str | None:
        """Return the unit from the row of units, the header or the cells."""
        return self._parse(self._position(name)).unit

    def stated_unit(self, header: str) -> str | None:
        """Return the unit in the header or under it. The header may stand twice."""
        bracketed = (unit_in(f"x {part}") for part in re.findall(r"[(\[].*?[)\]]", header))
        under = self._layout.units.get(self._candidates(header)[0])
        return under or next(filter(None, bracketed), None)

    def is_blank(self, name: str) -> np.ndarray:
        """Say which of the column's cells were left empty, or hold a dash."""
        return is_blank(self._text(self._position(name)))

    def stray_words(self, name: str) -> list[str]:
        """Return the cells of a column of numbers that are words without a reading."""
        at = self._position(name)
        if not (parsed := self._parse(at)).fault:
            return []
        cells = self._cells(at)[0][np.isnan(parsed.values)].tolist()
        return [c for c in cells if is_stray_word(c) and not self._reading(c, at)]

    def has_fault(self, name: str) -> bool:
        """Say whether a column of numbers has a cell that cannot be read."""
        parsed = self._parse(self._position(name))
        return parsed.fault is not None and not parsed.is_text

    def best_reading(self, name: str) -> np.ndarray:
        """Return `column` without its checks and notes, with a gap for each unreadable cell."""
        at = self._position(name)
        parsed = self._parse(at)
        return read_labels(self._cells(at, "none")[0], ())[0] if parsed.is_text else parsed.values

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
        self._note_readings(at)
        return parsed.values.copy()

    def labels(self, name: str, known: Iterable[str] = ()) -> np.ndarray:
        """Return the column as text, with None where a value is missing.

        Spellings that differ only in spaces, Unicode form or case become one: the `known` one, or
        else the commonest.
        """
        self._check_calculated(name)
        at = self._position(name)
        zero = "none" if self._blanks.get(at) == "zero" and self._parse(at).is_text else "0"
        labels, merged = read_labels(self._cells(at, zero)[0], known)
        self._note_readings(at)
        if merged:
            shown = ", ".join(merged[:5])
            more = f", and {len(merged) - 5} more" if len(merged) > 5 else ""
            self._note(f"{self._grid.origin}, column {self.find(name)!r}: read {shown}{more}.")
        return labels

    def column(self, name: str) -> np.ndarray:
        """Return `labels` for a column of text, and `numbers` for any other."""
        return self.labels(name) if self.is_text(name) else self.numbers(name)

    def group_labels(self, name: str) -> np.ndarray:
        """Return `labels`. For `LL + PL`, rows that are equal in those columns share a label."""
        if self.has(name):
            return self.labels(name)
        parts = zip(*(self.labels(part) for part in name.split(" + ")), strict=True)
        return np.array([", ".join(x or "?" for x in p) if any(p) else None for p in parts], object)

    def place(self, row_index: int, name: str | None = None) -> str:
        """Name a row (counted from 0) or one of its cells, as the user finds it in the file."""
        line = self.lines[row_index]
        if name is None:
            return self._grid.origin.place(line)
        at = self._position(name)
        origins = self._layout.origins.get(at, [(at, self.find(name))])
        column, header = origins[row_index % len(origins)]
        return f"{self._grid.origin.place(line, column)}, column {header or self.find(name)!r}"

    def short_place(self, row_index: int, name: str | None = None) -> str:
        """Return `place` without the folder and the sheet, for the findings of a run."""
        return self.place(row_index, name).replace(str(self._grid.origin), self.path.name, 1)

    def frame(self) -> pd.DataFrame:
        """Return every column: as numbers where that loses nothing, and otherwise as typed."""
        frame = pd.DataFrame({at: self._kept(at) for at in self._positions}, copy=False)
        return frame.set_axis(self.names, axis="columns")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _note_readings(self, at: int) -> None:
        column = f"{self._grid.origin}, column {self._layout.names[at]!r}"
        if at in self._notation:
            self._note(f"{column}: {self._notation[at]}. `read_as` gives a cell another value.")
        if self.options.missing_values:
            text = self._text(at)
            if len(rows := np.flatnonzero((self._cells(at)[0] == "") & ~is_blank(text))):
                place = self._grid.origin.place(self.lines[rows[0]], at)
                self._note(
                    f"{place}, column {self._layout.names[at]!r}: {text[rows[0]]!r} is read as a "
                    f"gap. `missing_values` empties {counted(len(rows), 'cell')} of this column."
                )
        meaning = _BLANK_WORDS.get(self._blanks.get(at, ""))
        if meaning and (count := int(is_blank(self._text(at)).sum())):
            self._note(f"{column}: a blank is read as {meaning}, in {counted(count, 'row')}.")

    def _check_calculated(self, name: str) -> None:
        found = self._text(self._position(name)) == UNCALCULATED
        if found.any():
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
        if values[row] < 0 and checks_codes(self.options.missing_values):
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
        header = self._grid.origin.place(self._layout.header_line)
        if not found:
            if count_found([name], self._text(self._positions[0])[:HEAD_ROWS].tolist()):
                raise TableError(
                    f"{header}: {name!r} is the name of a row, and not of a column. Give each "
                    "specimen a row: in a spreadsheet, copy the table and paste it with Transpose."
                )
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

    def _cells(self, at: int, zero: str = "") -> tuple[np.ndarray, np.ndarray]:
        """Return the cells with `blanks` and `missing_values` applied, and which are stored.

        `zero` is the text for a blank that means none.
        """
        column, stored = self._text(at), self._grid.stored[at][self._layout.body]
        if self._blanks.get(at) == "above":
            rows = rows_above(is_blank(column))
            column, stored = column[rows], stored[rows]
        elif self._blanks.get(at) == "zero":
            column = np.where(is_blank(column), zero, column)
        if self.options.missing_values:
            positions, cells = distinct(column)
            column = np.where(declared(cells, self.options.missing_values)[positions], "", column)
        return column, stored

    def _reading(self, cell: str, at: int) -> Reading | None:
        return reading_of(cell, self._layout.names[at], self.options.read_as or {})

    def _parse(self, at: int) -> ParsedColumn:
        if at not in self._parsed:
            unit = self._layout.units.get(at) or unit_in(self._layout.names[at])
            parsed = parse_column(*self._cells(at), unit, self._layout.hints)
            if parsed.fault or self.options.read_as:
                parsed = self._with_notation(at, unit, parsed)
            if self._blanks.get(at) == "zero" and not parsed.is_text:
                parsed.values[is_blank(self._text(at))] = 0
            self._parsed[at] = parsed
        return self._parsed[at]

    def _with_notation(self, at: int, unit: str | None, plain: ParsedColumn) -> ParsedColumn:
        """Parse a column again with the readings of `NP`, `<0.5` and their like, if it has any."""
        column, stored = self._cells(at)
        positions, cells = distinct(column)
        found = {cell: reading for cell in cells if (reading := self._reading(cell, at))}
        if not found:
            return plain
        texts, _, factors, points = zip(*(found.get(c, Reading(c, "")) for c in cells), strict=True)
        column, stored = np.array(texts, TEXT)[positions], stored | np.array(points)[positions]
        parsed = parse_column(column, stored, unit, self._layout.hints)
        if parsed.is_text or (plain.is_text and parsed.fault):  # `Control` beside `Treated`.
            return plain
        readings = (f"{cell!r} as {reading.words}" for cell, reading in found.items())
        self._notation[at] = f"read {listed(readings, most=3)}"
        return replace(parsed, values=parsed.values * np.array(factors)[positions])

    def _kept(self, at: int) -> np.ndarray | pd.api.extensions.ExtensionArray:
        parsed, text = self._parse(at), self._text(at)
        values = parsed.values
        whole = bool(np.all(np.isnan(values) | (values == np.round(values))))
        # Leading zeros, and digits past a float's precision, belong to a label.
        padded = whole and np.strings.startswith(text[values > 0], "0").any()
        too_long = whole and np.nanmax(np.abs(values), initial=0) >= 2**53
        if parsed.fault or at in self._notation or padded or too_long:
            codes, cells = distinct(text)
            return np.array([restore(cell) for cell in cells], object)[codes]
        return pd.array(values, "Int64") if whole else values

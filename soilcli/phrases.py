"""Lists and counts in a sentence."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int | None = None) -> str:
    """Return `a, b and c` or, if they are well over `most`, `a, b and 5 more`."""
    texts = [str(item) for item in items] or [""]
    if most and len(texts) > most + 1:
        texts[most:] = [f"{len(texts) - most:,} more"]
    *first, last = texts
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered_rows(rows: Iterable[int]) -> str:
    """Return `rows 3, 7-9` for 3, 7, 8 and 9."""
    runs: list[list[int]] = []
    for row in map(int, rows):
        if runs and row == runs[-1][-1] + 1:
            runs[-1][1:] = [row]
        else:
            runs.append([row])
    noun = "row" if [len(run) for run in runs] == [1] else "rows"
    return f"{noun} {', '.join('-'.join(map(str, run)) for run in runs)}"


def group_noun(column: str) -> str:
    """Return what stands after `a new` or `each`: `site`, or `group (Name of Soil)`."""
    return column if column.isalpha() else f"group ({column})"


def withheld_by(split: str, group: str | None, column: str | None) -> str:
    """Return what a way of splitting tests on. `group` and `column` are the config's keys."""
    return {
        "random": "random rows",
        "grouped": "a new mix",
        "new_group": f"a new {group_noun(str(group))}",
        "column": f"the rows that the column {column} marks",
    }[split]

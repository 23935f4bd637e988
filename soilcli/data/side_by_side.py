"""Find a target that is spread over several columns: by age, by dose or by replicate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from soilcli.tabular.headings import REPLICATE_WORDS, STATISTIC_WORDS
from soilcli.tabular.names import fold, unit_in, without_bracketed_units, without_unit
from soilcli.tabular.notation import NONE_ADDED
from soilcli.tabular.options import SideBySide
from soilcli.tabular.table import Table
from soilcli.tabular.vocabulary import names_a_dose

AGE = "Age (days)"

_USUAL_AGES = {0, 1, 2, 3, 4, 5, 7, 10, 14, 15, 21, 28, 30, 42, 45, 56, 60, 90, 91, 120, 180, 365}
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30, "y": 365}
_NUMBER = r"(?<![\d.,])(\d+(?:[.,]\d+)?)"
_AGE = re.compile(
    rf"{_NUMBER}[ -]?(d|days?|h|hrs?|hours?|weeks?|months?|years?)\b|\bday[ -]?(\d+)\b"
)
_LEVEL = re.compile(rf"{_NUMBER} ?(%|°c|[km]pa\b|cycles?\b|blows\b)")
_LABEL = re.compile(r"\b(?:soil|site|mix)[ -]?(?:[a-z]?\d+|[a-z]|i+|iv)\b")
_IGNORED = re.compile(
    rf"\b(?:{REPLICATE_WORDS}|i+|iv|vi?|at|after|of|curing|cured|age|time|period|days?)\b"
)


@dataclass(frozen=True)
class _Heading:
    """What a header says besides the target's name."""

    levels: dict[str, float]
    numbers: list[float]  # Those without a unit.
    words: str


def find_side_by_side(table: Table, targets: Sequence[str]) -> SideBySide:
    """Return the `side_by_side` key for those of the targets that no one column holds."""
    found = {}
    for target in targets:
        if not table.has_one(target) and (headings := _headings(table, target, len(targets) == 1)):
            units = {table.stated_unit(h) for h in headings if _with_dose(h) == h} - {None, "days"}
            if len(units) <= 1:
                name = f"{target} ({units.pop()})" if units and not unit_in(target) else target
                found[name] = _conditions(headings)
    return found


def _headings(table: Table, target: str, is_only_target: bool) -> dict[str, _Heading]:
    """Return the target's columns, or nothing if they are not one series."""
    stem = re.compile(rf"(?<![^\W\d]){re.escape(_spaced(without_unit(target)))}(?![^\W\d])")
    headers = [name for name in table.names if stem.search(_spaced(name))]
    headings = {name: _parse(stem.sub(" ", _spaced(name), count=1)) for name in headers}
    if not headers and is_only_target:  # Only a title names the test, above `7 days`, `28 days`.
        parsed = {name: _parse(_spaced(_with_dose(name))) for name in table.names}
        headings = {name: heading for name, heading in parsed.items() if _is_level(name, heading)}
    headings = {n: h for n, h in headings.items() if not re.fullmatch(STATISTIC_WORDS, h.words)}
    dosed = next((heading for heading in headings.values() if "%" in heading.levels), None)
    for name, heading in headings.items():
        if dosed and heading.words in (*NONE_ADDED, "natural"):
            headings[name] = _Heading(heading.levels | {"%": 0}, heading.numbers, dosed.words)
    # A header that was merged across its replicates is written above the first of them only.
    for left, name in zip(table.names, table.names[1:], strict=False):
        if left in headings and name.startswith("unnamed ") and not table.is_text(name):
            headings[name] = headings[left]
    headings = {name: headings[name] for name in table.names if name in headings}
    shapes = {(tuple(heading.levels), len(heading.numbers)) for heading in headings.values()}
    words = {heading.words for heading in headings.values()}
    are_labels = all(map(_LABEL.fullmatch, words))
    is_series = len(shapes) == 1 and (len(words) == 1 or are_labels or shapes != {((), 0)})
    return headings if is_series and sum(name in headings for name in table.names) > 1 else {}


def _with_dose(name: str) -> str:
    """Write `Lime (%) 2`, which a heading above a row of doses gives, as `Lime 2%`."""
    dose = re.fullmatch(rf"(.*)[(\[]%[)\]] {_NUMBER}", name)
    return f"{dose[1]} {dose[2]}%" if dose and names_a_dose(dose[1]) else name


def _is_level(name: str, heading: _Heading) -> bool:
    """Say whether the header is only an age or a dose: `7 days`, `2% lime`, `28`, but not `S1`."""
    if heading.levels:
        return not heading.words or names_a_dose(heading.words)
    return bool(heading.numbers) and not heading.words and not re.search(r"\b[^\W\d]\d", name)


def _spaced(name: str) -> str:
    return re.sub(r"_|(?<!\d)\.|\.(?!\d)", " ", fold(name))


def _parse(text: str) -> _Heading:
    text = without_bracketed_units(text)
    levels = {}
    if age := _AGE.search(text):
        levels[AGE] = float(age[3]) if age[3] else _number(age[1]) * _DAYS[age[2][0]]
        text = text.replace(age[0], " ", 1)
    for value, unit in _LEVEL.findall(text):
        levels[unit if unit not in levels else f"{unit} {len(levels)}"] = _number(value)
    text = without_unit(" ".join(["x", *_LEVEL.sub(" ", text).split()]))[1:]
    # `Soil A` and `Soil 2` are labels, where a bare letter or number counts replicates.
    labels, text = _LABEL.findall(text), _LABEL.sub(" ", text)
    words = labels + re.findall(r"[^\W\d_]{2,}", _IGNORED.sub(" ", re.sub(r"\d", " ", text)))
    return _Heading(levels, list(map(_number, re.findall(_NUMBER, text))), " ".join(words))


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _conditions(headings: dict[str, _Heading]) -> dict[str, dict[str, str]]:
    """Name what differs between the columns. Numbers that count 1, 2, 3 are replicates."""
    first = next(iter(headings.values()))
    same_words = all(heading.words == first.words for heading in headings.values())
    subject = first.words.capitalize() if same_words else ""
    series: dict[str, list[float] | list[str]] = {}
    for key in first.levels:
        unit = {"°c": "°C", "kpa": "kPa", "mpa": "MPa"}.get(key, key)
        name = key if key == AGE else f"{subject or ('Dose' if '%' in key else 'Level')} ({unit})"
        series[name] = [heading.levels[key] for heading in headings.values()]
    for at in range(len(first.numbers)):
        values = [heading.numbers[at] for heading in headings.values()]
        if set(values) != set(range(1, len(set(values)) + 1)):
            is_age = not subject and AGE not in series and set(values) <= _USUAL_AGES
            series[AGE if is_age else subject or "Level"] = values
    conditions = [heading.words for heading in headings.values()]
    are_soils = all(_LABEL.fullmatch(words) and words.startswith("soil") for words in conditions)
    series["Soil" if are_soils else "Condition"] = conditions
    varied = {name: values for name, values in series.items() if len(set(values)) > 1}
    return {
        header: {name: _spelt(values[at]) for name, values in varied.items()}
        for at, header in enumerate(headings)
    }


def _spelt(value: float | str) -> str:
    return value or "standard" if isinstance(value, str) else f"{value:g}"


def has_an_age(name: str) -> bool:
    """`w 7d` has: in a sheet with ages side by side, it belongs to the specimens of one age."""
    return _AGE.search(_spaced(name)) is not None

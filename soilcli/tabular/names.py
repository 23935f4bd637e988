"""Compare column names as people type them, and find the unit in a header."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_BRACKETED = re.compile(r"(.*\S)\s*(?:\(([^()]*)\)|\[([^\[\]]*)\]|（([^（）]*)）)", re.DOTALL)
_ALL_BRACKETS = re.compile(r"(?<=.)(?:[(\[][^()\[\]]*[)\]])+$")
_SYMBOL = (
    r"(?:%|‰|°[cf]?|[kmg]?pa|[km]?n|[kmμ]?g|[kcdmμn]?m|t|m?l|k?j|k?hz|cc|kgf|tsf|psi|psf|pcf|ksi"
    r"|lbf?|ft|in|bar|mol|ppm|s|sec|min|h|hrs?|hours?|d|days?|weeks?|months?|years?|deg|degrees?"
    r"|percent|pct|wt\.? ?%|blows|cycles)(?:\^?[-−]?[123])?"
)
_UNIT = re.compile(rf"(?:1/)?{_SYMBOL}(?: ?[/·.*] ?{_SYMBOL})*")
_SUFFIX = re.compile(
    r"(?:[\s,]*(%)|[_ ,/.]+(pct|[km]pa|psi|kgm3|gcm3|mm|um|days)"
    rf"|, ((?-i:(?![A-Z]$)){_UNIT.pattern}))$",  # A capital after a comma is a symbol: `Age, T`.
    re.IGNORECASE,
)
# `UCS 28 days` is not in days.
_LEVEL = re.compile(r"(?<![^\W_])\d+(?:[ _]days|%)$", re.IGNORECASE)
_SPELLING = {
    "pct": "%", "kpa": "kPa", "mpa": "MPa", "kgm3": "kg/m³", "gcm3": "g/cm³", "um": "µm",
}  # fmt: skip
_SHORT_UNITS = {"hour": "h", "hr": "h", "hrs": "h", "day": "d"}


@lru_cache(maxsize=2**14)
def plain(text: str) -> str:
    """Return the text in one Unicode form, without invisible marks or stray spaces."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).split())


def fold(text: str) -> str:
    """Return what two spellings of one name have in common."""
    return plain(text).casefold()


def is_unit(text: str) -> bool:
    """Say whether the text is a unit of the laboratory and nothing else."""
    return len(text) < 40 and _UNIT.fullmatch(fold(text)) is not None


@lru_cache(maxsize=2**14)
def split_brackets(name: str) -> tuple[str, str | None]:
    """Split `UCS (kPa)` into `UCS` and `kPa`."""
    if match := _BRACKETED.fullmatch(name.strip()):
        return match[1], match[match.lastindex or 0].strip()
    return name, None


def unit_in(name: str) -> str | None:
    """Return the unit in `UCS (kPa)`, `ucs_kpa` or `Depth, m`, and None for `CBR (soaked)`."""
    bracketed = (split_brackets(name)[1] or "").partition(",")[0]
    if bracketed and (is_unit(bracketed) or is_unit(bracketed.split()[0])):
        return bracketed
    if (match := _SUFFIX.search(name)) and not _LEVEL.search(name):
        suffix = match[3] or (match[1] or match[2]).lower()
        return _SPELLING.get(suffix, suffix)
    return None


def without_unit(name: str) -> str:
    """Return `UCS` for `UCS (kPa)` and `ucs_kpa`, and `CBR (soaked)` as it is."""
    if not unit_in(name):
        return name
    stem, bracketed = split_brackets(name)
    return stem if bracketed else _SUFFIX.sub("", name) or name


def without_bracketed_units(name: str) -> str:
    """Take off a unit inside the name too, as in `UCS (kPa) mean`."""
    return re.sub(r"[(\[][^()\[\]]*[)\]]", _unless_unit, name)


def _unless_unit(bracketed: re.Match[str]) -> str:
    return " " if unit_in(f"x {bracketed[0]}") else bracketed[0]


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """Return the one name that fits `wanted`, by the rule that holds everywhere in soilcli."""
    found = matches(wanted, names := list(names))
    return names[found[0]] if len(found) == 1 else None


def renamed_keys(mapping: Mapping[str, T], names: Collection[str]) -> dict[str, T]:
    """Spell each key as the one of `names` that it fits. A key that fits none stays as it is."""
    found = {key: find_name(key, names) or key for key in mapping}
    return {key if name in mapping else name: mapping[key] for key, name in found.items()}


def holds_unit(name: str, unit: str) -> bool:
    """Say whether the name states this unit already, so that it need not be printed again."""
    stated = [name, unit_in(name) or "", *re.findall(r"[(\[]([^,()\[\]]*)[,)\]]", name)]
    return any(same_unit(text, unit) for text in stated)


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """Return the positions of the names that fit `wanted` in the strictest way that any does."""
    for spelling in (str, plain, fold, _squeezed):
        key = spelling(wanted)
        if found := [at for at, name in enumerate(names) if spelling(name) == key]:
            return found
    # Brackets come off one side only: `UCS (kPa)` is not `UCS (MPa)`.
    for spelling in (plain, _squeezed):
        key, bare = spelling(wanted), spelling(split_brackets(wanted)[0])
        if found := [
            at
            for at, name in enumerate(names)
            if spelling(name) == bare or spelling(split_brackets(name)[0]) == key
        ]:
            return found
    found = [at for at, name in enumerate(names) if _squeezed(without_unit(name)) == key]
    return found or [
        at for at, name in enumerate(names) if _ALL_BRACKETS.sub("", _squeezed(name)) == key
    ]


def count_found(wanted: Sequence[str], cells: Collection[str]) -> int:
    """Count the names that some cell spells, brackets aside: a sign that a row is the header."""
    stems = {_stem(cell) for cell in cells if cell}
    return sum(_stem(name) in stems for name in wanted)


@lru_cache(maxsize=2**14)
def _stem(name: str) -> str:
    return re.split(r"(?<=.)[(\[]", _squeezed(name), maxsplit=1)[0]


def same_unit(first: str, second: str) -> bool:
    """Say whether two texts spell one unit, as `Days` and `day` or `g/cm³` and `g/cm^3` do."""
    one, other = (re.sub(r"\^|(?<=[a-z]{3})s$", "", _squeezed(unit)) for unit in (first, second))
    return _SHORT_UNITS.get(one, one) == _SHORT_UNITS.get(other, other)


def _squeezed(text: str) -> str:
    return fold(text).replace(" ", "")

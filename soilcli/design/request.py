"""What is asked of a design, from options, a YAML file or Python, before any run is opened."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self

from soilcli.errors import InputError, SettingError, suggest
from soilcli.spec.document import Document

Bound = Literal["lower", "predicted"]
Range = tuple[float | None, float | None]

MAX_COSTS = 2


@dataclass(frozen=True)
class Request:
    """Each field is an option of `soilcli design`. Build it with `of`, which checks the values."""

    minimise: list[str] = field(default_factory=list)
    at_least: dict[str | None, float] = field(default_factory=dict)
    """By target. `None` stands for `target`, or the run's only one."""
    at_most: dict[str | None, float] = field(default_factory=dict)
    fix: dict[str, Any] = field(default_factory=dict)
    range: dict[str, Range] = field(default_factory=dict)
    step: dict[str, float] = field(default_factory=dict)
    target: str | None = None
    model: str | None = None
    point: int | None = None
    bound: Bound = "lower"

    @classmethod
    def of(cls, **keys: Any) -> Self:
        return cls().updated(keys)

    def updated(self, keys: Mapping[str, Any]) -> Self:
        """Return the request with these keys. A mapping is merged, and `None` changes nothing."""
        changes: dict[str, Any] = {}
        for key, given in keys.items():
            if key not in _READERS:
                names = [found.name for found in fields(self)]
                raise SettingError(f"Unknown key {key!r}. {suggest(key, names)}", key)
            if given is None:
                continue
            try:
                value = _READERS[key](given)
            except InputError as error:
                raise SettingError(f"--{key.replace('_', '-')}: {error}", key) from None
            changes[key] = getattr(self, key) | value if isinstance(value, dict) else value
        return replace(self, **changes)


def read_request(path: Path) -> tuple[Request, Path | None]:
    """Return a YAML file's request, and the table that its key `known` names."""
    document = Document(path, is_text=lambda key: bool(key))
    document.load()
    if not isinstance(document.data, dict):
        raise document.error((), "a request is a YAML mapping, with keys such as `at_least`.")
    known = document.data.pop("known", None)
    if not isinstance(known, str | None):
        raise document.error(("known",), "Give the path of one table.")
    try:
        return Request().updated(document.data), path.parent / known if known else None
    except SettingError as error:
        message = str(error).partition(": ")[2] if error.setting in _READERS else str(error)
        raise document.error((str(error.setting),), message) from None


def as_number(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        raise InputError(f"{value!r} is not a number. Use a point for decimals.") from None
    if not math.isfinite(number):
        raise InputError(f"give a finite number, not {value}.")
    return number


def _costs(given: Any) -> list[str]:
    if isinstance(given, Mapping):
        given = [f"`{str(name).replace('`', '``')}` = {text}" for name, text in given.items()]
    texts = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise InputError("give an input's name, or a cost such as 110*cement + 25*slag.")
    if len(texts) > MAX_COSTS:
        raise InputError(f"give one cost, or two for their best compromises, not {len(texts)}.")
    return texts


def _limits(given: Any) -> dict[str | None, float]:
    by_target = given if isinstance(given, Mapping) else {None: given}
    return {target: as_number(value) for target, value in by_target.items()}


def _by_input(given: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(given, Mapping):
        raise InputError(f"give a value for each input's name, not {given!r}.")
    return ((str(name), value) for name, value in given.items())


def _range(name: str, given: Any) -> Range:
    ends = given.split(":") if isinstance(given, str) else given
    if not isinstance(ends, Sequence) or len(ends) != 2:
        raise InputError(f"give {name} a lowest and a highest value, as in 2:8, not {given!r}.")
    low, high = (None if end in (None, "", "null", "~") else as_number(end) for end in ends)
    if low is not None and high is not None and low > high:
        raise InputError(f"give {name} its lowest value first, not {low:g}:{high:g}.")
    return low, high


def _step(name: str, given: Any) -> float:
    if (step := as_number(given)) <= 0:
        raise InputError(f"the step of {name} must be above 0, not {step:g}.")
    return step


def _point(given: Any) -> int:
    if not (number := as_number(given)).is_integer():
        raise InputError(f"give a whole number, not {given}.")
    return int(number)


def _name(given: Any) -> str:
    if not isinstance(given, str):
        raise InputError(f"give one name, not {given!r}.")
    return given


def _bound(given: Any) -> str:
    if given not in ("lower", "predicted"):
        raise InputError(f"give lower or predicted, not {given!r}.")
    return given


_READERS = {
    "minimise": _costs,
    "at_least": _limits,
    "at_most": _limits,
    "fix": lambda given: dict(_by_input(given)),
    "range": lambda given: {name: _range(name, ends) for name, ends in _by_input(given)},
    "step": lambda given: {name: _step(name, step) for name, step in _by_input(given)},
    "target": _name,
    "model": _name,
    "point": _point,
    "bound": _bound,
}

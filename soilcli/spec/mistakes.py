"""pydantic's errors as messages that give the line, the cause and the fix."""

import re
from collections.abc import Iterable
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from soilcli.errors import ConfigError, suggest
from soilcli.spec.document import Document, Key
from soilcli.spec.schema import Config, Data, Split

_PLACES: dict[str, type[BaseModel]] = {
    "at the top level": Config,
    "under `data`": Data,
    "under `split`": Split,
}


def key_hint(key: str, valid: Iterable[str]) -> str:
    """Return the fix for an unknown key: the place where it belongs, or the nearest valid one."""
    places = [place for place, section in _PLACES.items() if key in section.model_fields]
    return f"It belongs {places[0]}." if places else suggest(key, valid)


def located(document: Document, errors: ValidationError) -> ConfigError:
    # A mistyped key also makes the right one missing, and the first is the better message.
    error = min(errors.errors(), key=lambda found: found["type"] != "extra_forbidden")
    location = error["loc"]
    key = _written_part(document.data, location)
    if error["type"] == "extra_forbidden":
        hint = key_hint(str(location[-1]), _section(location[:-1]).model_fields)
        return document.error(key, f"Unknown key {location[-1]!r}. {hint}")
    if error["type"] == "missing":
        return document.error(key, f"The key {location[-1]!r} is required. Add it.")
    cause = error["msg"].removeprefix("Value error, ")
    cause = re.sub(r"a valid dictionary.*", "a mapping of keys to values", cause)
    message = f"{cause}, not {error['input']!r:.80}."
    if error["type"] == "literal_error":
        hint = suggest(error["input"], re.findall(r"'(.*?)'", error["ctx"]["expected"]))
        message += f" {hint}" if hint.endswith("?") else ""
    return document.error(key, message)


def _written_part(data: Any, location: Key) -> Key:
    """Drop the steps of pydantic's location that the document lacks, such as a union's arm."""
    key: Key = ()
    for step in location:
        steps = range(len(data)) if isinstance(data, list) else data
        if isinstance(steps, range | dict) and step in steps:
            key, data = (*key, step), data[step]
    return key


def _section(location: Key) -> type[BaseModel]:
    """Return the section of the schema that holds the keys at a location."""
    section: type[BaseModel] = Config
    is_name = False
    for step in location:
        if not is_name and isinstance(step, str):
            kinds = [section.model_fields[step].annotation]
            for kind in kinds:
                kinds.extend(get_args(kind))
            section = next(k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel))
        is_name = not is_name and step in ("models", "per_target", "space")
    return section

"""A YAML file as people type it, with the line of every key."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from soilcli.errors import ConfigError

Key = tuple[str | int, ...]
"""The way from the top of a document to a value, such as ("data", "inputs", 0)."""

MAX_BYTES = 256 * 1024
MAX_VALUES = 100_000  # Counted with every alias written out.
MAX_DEPTH = 30

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WHOLE = re.compile(r"[-+]?[0-9]{1,30}")
_NUMBER = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_PLAIN_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map")}


@dataclass
class Document:
    """Plain data, and where each part of it was written."""

    path: Path
    is_text: Callable[[Key], bool]
    """Whether the value at a key is kept as typed, so that a column can be called `010`."""
    data: Any = None
    places: dict[Key, str] = field(default_factory=dict)

    def place(self, key: Key) -> str:
        """Return where a key stands or, if it is absent, where its nearest parent does."""
        known = (key[:n] for n in range(len(key), -1, -1) if key[:n] in self.places)
        return self.places.get(next(known, ()), str(self.path))

    def error(self, key: Key, message: str) -> ConfigError:
        dotted = f" ({'.'.join(map(str, key))})" if key else ""
        return ConfigError(f"{self.place(key)}{dotted}: {message}")

    def load(self) -> None:
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                text = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ConfigError(f"{self.path}: cannot read it: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise ConfigError(
                f"{self.path}: this is not UTF-8 text. Save the config as UTF-8. "
                "For a table, `soilcli init` writes a config."
            ) from None
        if len(text) > MAX_BYTES:
            raise ConfigError(f"{self.path}: a config's size is limited to {MAX_BYTES:,} bytes.")
        self.data = self.read(text, (), lambda line: f"{self.path}, line {line + 1}")

    def read(self, text: str, key: Key, place: Callable[[int], str]) -> Any:
        """Return the value of YAML text that stands at `key`; `place` names a line of it."""
        try:
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            raise ConfigError(_syntax_message(error, text, place)) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position)
            raise ConfigError(f"{place(line)}: remove the control character.") from None
        except (ValueError, OverflowError):  # PyYAML lets chr() fail on an escape out of range.
            raise ConfigError(f"{place(0)}: an escape in double quotes is no character.") from None
        except RecursionError:
            raise ConfigError(f"{place(0)}: nesting is limited to {MAX_DEPTH} levels.") from None
        return node and _Builder(self, place).value(node, key, 0)


@dataclass
class _Builder:
    document: Document
    place: Callable[[int], str]
    count: int = 0

    def value(self, node: yaml.Node, key: Key, depth: int) -> Any:
        self.count += 1
        place = self.place(node.start_mark.line)
        if self.count > MAX_VALUES or depth > MAX_DEPTH:
            raise ConfigError(
                f"{place}: with its aliases written out, the config passes the limit of "
                f"{MAX_VALUES:,} values or {MAX_DEPTH} levels."
            )
        if node.tag not in _PLAIN_TAGS:
            raise ConfigError(f"{place}: YAML tags are not used. Put text with a ! in quotes.")
        self.document.places[key] = place
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, (*key, i), depth + 1) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, key, depth)
        return self.scalar(node, key)

    def mapping(self, node: yaml.Node, key: Key, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        stated: dict[str, Any] = {}
        for name_node, value_node in node.value:
            name, place = name_node.value, self.place(name_node.start_mark.line)
            if not isinstance(name, str):
                raise ConfigError(f"{place}: a key must be a name. Put it in quotes.")
            if name in stated:
                first = self.document.places[(*key, name)]
                raise ConfigError(f"{place}: duplicate key {name!r}, first at {first}. Keep one.")
            if name != "<<":
                stated[name] = self.value(value_node, (*key, name), depth + 1)
                self.document.places[(*key, name)] = place
                continue
            for source in value_node.value if value_node.id == "sequence" else [value_node]:
                if source.id != "mapping":
                    raise ConfigError(f"{place}: << merges mappings, as in `<<: *defaults`.")
                merged = self.value(source, key, depth + 1) | merged
        return merged | stated

    def scalar(self, node: Any, key: Key) -> Any:
        text: str = node.value
        if node.style:
            return text
        if self.document.is_text(key):
            unset = text in ("", "~", "null") and not isinstance(key[-1], int)
            return None if unset else text
        if _WHOLE.fullmatch(text):
            return int(text)
        return float(text) if _NUMBER.fullmatch(text) else _WORDS.get(text.lower(), text)


def _syntax_message(error: yaml.MarkedYAMLError, text: str, place: Callable[[int], str]) -> str:
    mark = error.problem_mark or error.context_mark
    line = mark.line if mark else 0
    if mark and text[mark.index : mark.index + 1] == "\t":
        return f"{place(line)}: there is a tab here. YAML needs spaces."
    opened = error.context_mark.line if error.context_mark else line
    context = f" ({error.context}, from line {opened + 1})" if error.context else ""
    return (
        f"{place(line)}: this is not valid YAML: {error.problem}{context}. Check the indentation "
        "and the brackets, and put a name that holds : , [ ] # or % in quotes."
    )

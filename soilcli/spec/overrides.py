"""Changes to a config from outside it: `--set KEY=VALUE` and `--seed`."""

from typing import Any

from soilcli.errors import ConfigError
from soilcli.spec.document import Document, Key
from soilcli.spec.schema import DEFAULT_MODELS


def override(document: Document, assignment: str) -> None:
    """Apply `dotted.key=value`, the value being YAML. `null` removes the key."""
    dotted, equals, text = assignment.partition("=")
    place = f"{document.path}, --set {dotted}"
    if not equals or not dotted.strip():
        raise ConfigError(f"--set {assignment}: write KEY=VALUE, as in --set split.repeats=20.")
    parts = dotted.strip().split(".")
    if parts[0] == "models" and len(parts) > 1 and not document.data.get("models"):
        document.data["models"] = {name: dict(keys) for name, keys in DEFAULT_MODELS.items()}
    if parts[0] == "data" and len(parts) > 1:
        parts = _into_only_table(document.data.get("data"), parts)
    key: Key = ()
    parent = document.data
    while True:
        step, parts = _next_step(parent, parts, place)
        key = (*key, step)
        if not parts:
            break
        if isinstance(parent, dict) and not isinstance(parent.get(step), dict | list):
            parent[step] = {}
            document.places[key] = place
        parent = parent[step]
    document.places = {k: v for k, v in document.places.items() if k[: len(key)] != key}
    value = document.read(text, key, lambda _: place)
    document.places[key] = place
    match key:
        case ("models", name, str(setting)) | ("models", name, "grid", str(setting)):
            _forget(document.data["models"][name], setting)
    parent[step] = value
    if value is None:
        del parent[step]


def _into_only_table(data: Any, parts: list[str]) -> list[str]:
    """Let `data.source` and `data.0.source` both reach a config's only table."""
    if isinstance(data, dict) and parts[1] == "0":
        return [parts[0], *parts[2:]]
    listed = isinstance(data, list) and len(data) == 1 and not parts[1].isdecimal()
    return [parts[0], "0", *parts[1:]] if listed else parts


def _next_step(parent: Any, parts: list[str], place: str) -> tuple[str | int, list[str]]:
    """Return the next key, which may itself hold dots, and the parts after it."""
    if isinstance(parent, list):
        if parts[0] not in map(str, range(len(parent))):
            raise ConfigError(f"{place}: this is a list; give a position from 0, as in data.0.")
        return int(parts[0]), parts[1:]
    if not isinstance(parent, dict):
        raise ConfigError(f"{place}: {parent!r} has no key {parts[0]!r}. Shorten the key.")
    n = next((n for n in range(len(parts), 1, -1) if ".".join(parts[:n]) in parent), 1)
    return ".".join(parts[:n]), parts[n:]


def _forget(model: Any, setting: str) -> None:
    """Remove a setting from wherever it would win over the value that is being given."""
    per_target = model.get("per_target") if isinstance(model, dict) else None
    targets = list(per_target.values()) if isinstance(per_target, dict) else []
    layers = list(targets)
    for sweep in (model, *targets):
        if isinstance(sweep, dict):
            trials = sweep.get("trials")
            layers += [sweep.get("grid"), *(trials if isinstance(trials, list) else [])]
    for layer in layers:
        if isinstance(layer, dict):
            layer.pop(setting, None)

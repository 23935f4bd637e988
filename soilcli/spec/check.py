"""The way in: a config that is loaded, and whose names all refer to something."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from soilcli.errors import suggest
from soilcli.spec.document import Key
from soilcli.spec.load import Spec, load_spec
from soilcli.spec.models import spell_out


def checked_spec(config: Path, assignments: Sequence[str] = (), seed: int | None = None) -> Spec:
    """Load a config, and check all of it that can be checked without its tables."""
    spec = load_spec(config, assignments, seed)
    _check_names(spec)
    return spec


def _check_names(spec: Spec) -> None:
    """Refuse a target or a model that is named somewhere in the config and does not exist."""
    config = spec.config
    targets = [target for data in config.data for target in data.targets]
    named: list[tuple[Key, Any, list[str]]] = [
        (("rank_sum",), config.rank_sum or [], list(config.models)),
        (("transform",), config.transform if isinstance(config.transform, dict) else [], targets),
    ]
    for name, model in config.models.items():
        named.append((("models", name, "targets"), model.targets or [], targets))
        named.append((("models", name, "per_target"), model.per_target, targets))
    for key, names, valid in named:
        for name in names:
            if name not in valid and name not in spec.written_names:
                raise spec.document.error((*key, name), f"Unknown {name!r}. {suggest(name, valid)}")
    for position, data in enumerate(config.data):
        for target in data.targets:
            if targets.count(target) > 1:
                key = spec.data_key(position, "targets")
                raise spec.document.error(key, f"The target {target!r} is listed twice.")
            spell_out(spec, target, data.inputs)

"""From a config's file and its overrides to a `Config`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from soilcli.errors import ConfigError, suggest
from soilcli.locations import builtin
from soilcli.spec.document import Document, Key
from soilcli.spec.mistakes import located
from soilcli.spec.overrides import override
from soilcli.spec.schema import Config, is_text
from soilcli.tabular.names import find_name, renamed_keys


@dataclass(frozen=True)
class Spec:
    """A config, and the document that it came from."""

    config: Config
    document: Document
    written_names: frozenset[str]
    """The file's own columns and models. `--set` may remove one that other keys still name."""

    @property
    def name(self) -> str:
        return self.config.name or self.document.path.stem

    @property
    def split_seed(self) -> int:
        return self.config.seed if self.config.split.seed is None else self.config.split.seed

    def data_key(self, position: int, *rest: str | int) -> Key:
        """Return the key of something in a table's section, whether `data` is a list or not."""
        listed = isinstance(self.document.data["data"], list)
        return ("data", position, *rest) if listed else ("data", *rest)


def load_spec(config: str | Path, assignments: Sequence[str] = (), seed: int | None = None) -> Spec:
    """Read a config by its path, or a built-in one by its name."""
    document = Document(_find(Path(config)), is_text)
    document.load()
    if not isinstance(document.data, dict):
        raise document.error(
            (), "a config is a YAML mapping with a `data` key. `soilcli init TABLE` writes one."
        )
    written = _names_in(document)
    seeds = [] if seed is None else [f"seed={seed}", f"split.seed={seed}"]
    for assignment in (*assignments, *seeds):
        override(document, assignment)
    given = {key: value for key, value in document.data.items() if value is not None}
    if isinstance(models := given.get("models"), dict):
        given["models"] = {name: {} if model is None else model for name, model in models.items()}
    try:
        spec = Spec(_with_target_names(Config.model_validate(given)), document, written)
    except ValidationError as error:
        raise located(document, error) from None
    _check_split(spec)
    return spec


def _with_target_names(config: Config) -> Config:
    """Spell a target as `data.targets` does, wherever the config names it."""
    targets = [target for data in config.data for target in data.targets]
    models = {
        name: model.model_copy(
            update={
                "targets": model.targets and [find_name(t, targets) or t for t in model.targets],
                "per_target": renamed_keys(model.per_target, targets),
            }
        )
        for name, model in config.models.items()
    }
    changes: dict[str, Any] = {"models": models}
    if isinstance(config.transform, dict):
        changes["transform"] = renamed_keys(config.transform, targets)
    return config.model_copy(update=changes)


def _names_in(document: Document) -> frozenset[str]:
    names = set()
    for key in document.places:
        match [step for step in key if isinstance(step, str)]:
            case ["models", name]:
                names.add(name)
            case ["data", "inputs" | "targets"]:
                with suppress(LookupError, TypeError):  # A merged value that a later one replaced.
                    names.add(str(reduce(getitem, key, document.data)))
    return frozenset(names)


def _find(path: Path) -> Path:
    if path.is_file():
        return path
    built_in = {file.stem: file for file in builtin("configs").glob("*.yaml")}
    if str(path) in built_in:
        return built_in[str(path)]
    nearby = [str(file) for file in path.parent.glob("*.y*ml")]
    raise ConfigError(f"{path}: there is no such config. {suggest(path, [*built_in, *nearby])}")


def _check_split(spec: Spec) -> None:
    split, error = spec.config.split, spec.document.error
    if split.test_size >= 1 and not split.test_size.is_integer():
        raise error(("split", "test_size"), "Give a share below 1, or a whole number of rows.")
    if split.method == "cross_validation" and {"test_size", "column"} & split.model_fields_set:
        message = "Cross-validation tests every row: remove `test_size` and `column`, or `method`."
        raise error(("split", "method"), message)
    if split.column and (split.repeats > 1 or split.folds):
        raise error(("split", "column"), "A column gives one split: remove `repeats` and `folds`.")
    sections: dict[Key, Any] = {(): spec.config}
    sections |= {("models", name): model for name, model in spec.config.models.items()}
    for key, section in sections.items():
        if section.validation and section.validation.folds == 1:
            raise error((*key, "validation", "folds"), "Give at least 2, or `validation: none`.")

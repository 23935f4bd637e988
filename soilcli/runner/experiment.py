"""An experiment that is ready to run: its config checked against its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from soilcli.data.dataset import Dataset, read_inputs, take
from soilcli.data.split import Partition, partitions
from soilcli.errors import InputError, suggest
from soilcli.models.training import spans_decades
from soilcli.results.finding import Finding
from soilcli.runner.sources import Source, read_sources
from soilcli.spec.load import Spec
from soilcli.spec.models import ModelSpec, spell_out
from soilcli.tabular.names import find_name


@dataclass(frozen=True)
class TargetSetup:
    """One target's rows, models and splits."""

    dataset: Dataset
    models: dict[str, ModelSpec]
    partitions: list[Partition]
    left_out: list[Finding]
    seed: int
    logged: bool
    """Whether the models are compared on a logarithmic scale."""
    notices: list[str]
    refit: bool
    group_column: str | None

    @property
    def target(self) -> str:
        return self.dataset.target


@dataclass(frozen=True)
class Experiment:
    spec: Spec
    sources: list[Source]
    targets: list[TargetSetup]

    @property
    def notices(self) -> list[str]:
        notices = [notice for source in self.sources for notice in source.notices]
        notices += [notice for setup in self.targets for notice in setup.notices]
        for table in (source.table for source in self.sources):
            notices += [note.replace(str(table.path), table.path.name) for note in table.notes]
        return sorted(notices, key=lambda notice: not notice.startswith("STAND-IN"))

    @property
    def provenance(self) -> str:
        kinds = {source.provenance for source in self.sources}
        return next(kind for kind in ("stand-in", "user", "measured") if kind in kinds)


def prepare(spec: Spec, files: Sequence[Path] = ()) -> Experiment:
    """Read the tables and refuse whatever is wrong, so that no mistake waits for a fit."""
    sources = read_sources(spec, files)
    targets = []
    for source in sources:
        columns = read_inputs(source.table, source.data)
        for target in source.data.targets:
            dataset, left_out = take(source.table, columns, source.data, target, spec.config.split)
            targets.append(_setup(spec, source, dataset, left_out))
    inputs = {name for setup in targets for name in setup.dataset.columns}
    if (
        (dose := spec.config.dose)
        and not find_name(dose, inputs)
        and dose not in spec.written_names
    ):
        raise spec.document.error(("dose",), f"{dose!r} is not an input. {suggest(dose, inputs)}")
    transforms = {setup.target: "log" if setup.logged else "none" for setup in targets}
    return Experiment(_with_transform(spec, transforms), sources, targets)


def _setup(spec: Spec, source: Source, dataset: Dataset, left_out: list[Finding]) -> TargetSetup:
    config = spec.config
    try:
        divisions = partitions(dataset, config.split, spec.split_seed, config.validation.folds or 5)
    except InputError as error:
        raise spec.document.error(("split",), f"{dataset.target}: {error}") from None
    asked = config.transform
    asked = asked.get(dataset.target, "auto") if isinstance(asked, dict) else asked
    training = dataset.y[divisions[0].is_train]
    wide = dataset.y.min() > 0 and spans_decades(training)
    logged = bool(wide) if asked == "auto" else asked == "log"
    spec = _with_transform(spec, {dataset.target: "log" if logged else "none"})
    models = spell_out(spec, dataset.target, list(dataset.columns), list(dataset.levels))
    if any(model.logged for model in models.values()) and dataset.y.min() <= 0:
        place = source.table.place(int(dataset.rows[dataset.y.argmin()]) - 1, dataset.target)
        message = f"`log` needs a positive target, and {place} is {dataset.y.min():g}."
        raise spec.document.error(("transform",), f"{message} Correct it, or remove `transform`.")
    notice = f"{dataset.target} spans decades, so its logarithm is fitted (see `transform`)."
    notices = [notice] * (logged and asked == "auto")
    refit, group = config.refit == "all" and not divisions[0].folds, config.split.group
    return TargetSetup(
        dataset, models, divisions, left_out, config.seed, logged, notices, refit, group
    )


def _with_transform(spec: Spec, transforms: dict[str, str]) -> Spec:
    return replace(spec, config=spec.config.model_copy(update={"transform": transforms}))

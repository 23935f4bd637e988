"""Each model of a config, spelled out for one target: its trials and their checked settings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

from soilcli.errors import InputError, suggest
from soilcli.models.ensemble.settings import EnsembleSettings
from soilcli.models.registry import MODEL_TYPES
from soilcli.models.settings import Settings
from soilcli.spec.load import Spec
from soilcli.spec.mistakes import key_hint
from soilcli.spec.schema import Model, Tuning, Validation
from soilcli.spec.sweeps import trial_layers
from soilcli.spec.tuning import checked_tuning

SET_BY_THE_RUN = ("random_state", "transform_target")
"""Parameters of an estimator that a config gives through `seed` and `transform`."""


@dataclass(frozen=True)
class Trial:
    """One choice of settings."""

    settings: Settings
    swept: dict[str, Any]
    """The value of each setting that the sweep names."""
    blind_to: int | None = None
    """If a search proposed it from earlier errors, the one tested fold that it did not see."""

    def with_values(self, values: dict[str, Any], model_type: str) -> "Trial":
        """Return this trial with other values, given under the config's names."""
        names = setting_names(model_type)
        changed = self.settings.parameters() | {names[key]: value for key, value in values.items()}
        return Trial(self.settings.checked(changed), values)

    @property
    def runs(self) -> int:
        return getattr(self.settings, "runs", 1)

    @property
    def members(self) -> Sequence[str]:
        return self.settings.members if isinstance(self.settings, EnsembleSettings) else ()


@dataclass(frozen=True)
class ModelSpec:
    name: str
    type: str
    trials: list[Trial]
    validation: Validation
    tuning: Tuning | None = None
    """A search, with its space written out, that adds trials to the first."""

    @property
    def has_choice(self) -> bool:
        return len(self.trials) > 1 or self.tuning is not None

    @cached_property
    def members(self) -> list[str]:
        return list(dict.fromkeys(member for trial in self.trials for member in trial.members))

    @property
    def logged(self) -> bool:
        return self.trials[0].settings.transform_target == "log"


def spell_out(
    spec: Spec, target: str, inputs: Sequence[str] | None = None, texts: Sequence[str] | None = None
) -> dict[str, ModelSpec]:
    """Return a target's models in the config's order.

    Settings are checked against `inputs`, and `texts` (those that hold text), if they are known.
    """
    models = {
        name: _model_spec(spec, name, target, inputs, texts)
        for name, model in spec.config.models.items()
        if model.targets is None or target in model.targets
    }
    if not models:
        raise spec.document.error(("models",), f"No model is for the target {target!r}.")
    for name, model in models.items():
        for member in set(model.members) - set(models):
            hint = suggest(member, set(models) - {name})
            message = f"{target} has no model {member!r}. {hint}"
            raise spec.document.error(("models", name, "members"), message)
    try:
        members_first(models)
    except CycleError as error:
        key = ("models", error.args[1][0], "members")
        raise spec.document.error(key, "An ensemble cannot be among its own members.") from None
    return models


def members_first(models: dict[str, ModelSpec]) -> list[ModelSpec]:
    order = TopologicalSorter({name: model.members for name, model in models.items()})
    return [models[name] for name in order.static_order()]


def setting_names(model_type: str) -> dict[str, str]:
    """Return the settings that a config can give, each with the name of its field."""
    names = [
        f.name
        for f in fields(MODEL_TYPES[model_type].settings_class)
        if f.name not in SET_BY_THE_RUN
    ]
    # An estimator cannot have a parameter called `fit`.
    keys = {"constants": "fit"} if model_type == "formula" else {}
    return {keys.get(name, name): name for name in names}


def _model_spec(
    spec: Spec, name: str, target: str, inputs: Sequence[str] | None, texts: Sequence[str] | None
) -> ModelSpec:
    config, model = spec.config, spec.config.models[name]
    model_type = model.type or name
    if model_type not in MODEL_TYPES:
        cause = f"Unknown model type {model_type!r}." if model.type else "Give its `type`."
        message = f"{cause} {suggest(model_type, MODEL_TYPES)}"
        raise spec.document.error(("models", name, "type"), message)
    transform = config.transform
    transform = transform.get(target, "none") if isinstance(transform, dict) else transform
    valid = setting_names(model_type)
    trials = []
    layers, swept = trial_layers(spec, name, target)
    for layer in layers:
        for setting, (_, key) in layer.items():
            if setting not in valid:
                hint = key_hint(setting, [*valid, *Model.model_fields])
                raise spec.document.error(key, f"Unknown key {setting!r} for {model_type}. {hint}")
    for layer in layers:
        values = {setting: value for setting, (value, _) in layer.items()}
        values["transform_target"] = model.transform or ("log" if transform == "log" else "none")
        try:
            settings = MODEL_TYPES[model_type].settings_class.checked(values)
            if inputs is not None:
                settings = settings.with_columns(inputs, [target])
                settings.check_columns(inputs, [target])
            if texts is not None:
                settings.check_kinds(texts)
        except InputError as error:
            _, key = layer.get(getattr(error, "setting", ""), (None, ("models", name)))
            raise spec.document.error(key, str(error)) from None
        trials.append(Trial(settings, {key: getattr(settings, valid[key]) for key in swept}))
    validation = model.validation or config.validation
    tuning = checked_tuning(spec, name, target, trials[0].settings, valid, stated=layers[0])
    if tuning and tuning.space:
        start = {key: getattr(trials[0].settings, valid[key]) for key in tuning.space}
        return ModelSpec(name, model_type, [replace(trials[0], swept=start)], validation, tuning)
    return ModelSpec(name, model_type, trials, validation)

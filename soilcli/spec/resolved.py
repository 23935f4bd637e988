"""The config as a run folder keeps it: every default written out, and no outside path."""

from collections.abc import Sequence
from typing import Any

import yaml
from pydantic_core import to_jsonable_python

from soilcli.spec.load import Spec
from soilcli.spec.models import setting_names, spell_out
from soilcli.spec.schema import Data, Tuning
from soilcli.tabular.names import find_name


def resolved_yaml(spec: Spec, tables: Sequence[Data]) -> str:
    """Return a config that repeats the run, even if a later release changes a default."""
    config = spec.config
    targets = [target for data in tables for target in data.targets]
    written = config.model_dump(exclude_none=True)
    written["data"] = [data.model_dump(exclude_none=True) for data in tables]
    written["split"]["seed"] = spec.split_seed
    if config.split.method == "cross_validation":
        del written["split"]["test_size"]
    if isinstance(config.transform, dict):
        written["transform"] = {t: v for t, v in config.transform.items() if t in targets}
    models = {target: spell_out(spec, target) for target in targets}
    for name, model in config.models.items():
        per_target = written["models"][name].pop("per_target")
        specs = [models[target][name] for target in targets if name in models[target]]
        if not specs:
            del written["models"][name]
            continue
        settings = [trial.settings for spelled in specs for trial in spelled.trials]
        shared = {
            key: getattr(settings[0], field)
            for key, field in setting_names(specs[0].type).items()
            if all(getattr(other, field) == getattr(settings[0], field) for other in settings)
        }
        entry = {"type": specs[0].type, **shared, **written["models"][name], **model.settings}
        if model.targets:
            entry["targets"] = [target for target in model.targets if target in targets]
        if kept := {
            t: per_target[t] | s.settings for t, s in model.per_target.items() if t in targets
        }:
            entry["per_target"] = kept
        _write_searches(entry, {t: models[t][name].tuning for t in targets if name in models[t]})
        written["models"][name] = _spell_none(entry)
    if config.rank_sum:
        written["rank_sum"] = [name for name in config.rank_sum if name in written["models"]]
    inputs = {name for data in tables for name in data.inputs or []}
    if dose := find_name(written.pop("dose", ""), inputs):
        written["dose"] = dose
    document = to_jsonable_python({"name": spec.name, **_spell_none(written)})
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _write_searches(entry: dict[str, Any], tunings: dict[str, Tuning | None]) -> None:
    """Write each search's space, since the settings that are written out would leave it none."""
    spelled = {target: tuning.model_dump() for target, tuning in tunings.items() if tuning}
    if "tune" in entry and spelled:
        entry["tune"] = next(iter(spelled.values()))
    for target, tuning in spelled.items():
        if tuning != entry.get("tune") or "tune" in entry.get("per_target", {}).get(target, {}):
            entry.setdefault("per_target", {}).setdefault(target, {})["tune"] = tuning


def _spell_none(section: dict[str, Any]) -> dict[str, Any]:
    unvalidated = section.get("validation", {}).get("folds") == 0
    return section | {"validation": "none"} if unvalidated else section

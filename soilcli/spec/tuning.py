"""A model's `tune`, checked and with its search space written out."""

from collections.abc import Container, Mapping

from soilcli.errors import SettingError, suggest
from soilcli.models.settings import Settings
from soilcli.spec.load import Spec
from soilcli.spec.schema import Tuning
from soilcli.spec.sweeps import sweeps_of


def checked_tuning(
    spec: Spec,
    name: str,
    target: str,
    settings: Settings,
    valid: Mapping[str, str],
    stated: Container[str],
) -> Tuning | None:
    """Return a model's search for a target. The built-in space leaves `stated` settings alone."""
    model, sweeps = spec.config.models[name], sweeps_of(spec, name, target)
    given = [((*key, "tune"), sweep.tune) for key, sweep in sweeps.items() if sweep.tune]
    if not given:
        return None
    key, tuning = given[-1]
    if any(sweep.trials or sweep.grid for sweep in sweeps.values()):
        raise spec.document.error(key, "Give `tune`, or `trials` and `grid`, but not both.")
    if not (model.validation or spec.config.validation).folds:
        raise spec.document.error(
            key, "A search needs validation folds. Remove `validation: none`."
        )
    if tuning.space is None:
        space = {n: values for n, values in settings.search_space.items() if n not in stated}
        return Tuning(trials=tuning.trials, space=space)
    for setting, values in tuning.space.items():
        place = (*key, "space", setting)
        if setting not in valid:
            raise spec.document.error(place, f"Unknown {setting!r}. {suggest(setting, valid)}")
        if not isinstance(values, list):
            if values.low >= values.high or (values.log and values.low <= 0):
                raise spec.document.error(place, "Give `low` below `high`, and above 0 for `log`.")
            values = [values.low, values.high]
        for value in values:
            try:
                settings.checked(settings.parameters() | {valid[setting]: value})
            except SettingError as error:
                raise spec.document.error(place, str(error)) from None
    return tuning

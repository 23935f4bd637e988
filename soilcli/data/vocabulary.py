"""What a column's name says of its role, in the words that laboratories use."""

import re

from soilcli.tabular.names import plain, split_brackets, unit_in


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NUMBERING = _set("id no nr num number code label index idx serial sn sl sr #")
_SPECIMEN = _set(
    "sample specimen test mix mixture record row run trial replicate rep case item batch "
    "experiment exp designation borehole bh"
)
_STUDY = _set(
    "study studies source sources reference references ref refs author authors paper doi citation "
    "publication literature article researcher researchers dataset database"
)
_STUDY_FILLER = _NUMBERING | _set("name key raw data of the in and year url")
_RECORD_KEEPING = _set(
    "note notes remark remarks comment comments date timestamp operator technician by qc flag "
    "uncert uncertainty"
)
_PREDICTION = _set(
    "predicted prediction predictions pred forecast fitted yhat hat error ann anfis gep mep svr "
    "svm xgboost xgb mlr"
)
_PREDICTION_ALONE = _set("estimated estimate calculated calc model output fit residual residuals")
_RESULT = _set(
    "ucs cbr strength qu modulus stiffness slump flow cohesion friction tensile flexural sts its "
    "rvalue swell swelling permeability conductivity failure peak toughness"
)
_INGREDIENT = _set("fibre fiber aggregate steel geogrid geotextile class grade")
_CONDITION = _set(
    "water moisture w wc density weight ll pl pi limit plasticity omc mdd gs void voids porosity "
    "saturation content dose dosage ratio cement lime ash slag binder sand silt clay fines gravel "
    "ph temperature curing age day days time depth cycle cycles blow blows layer layers passes "
    "pressure soil year"
)


def words(name: str) -> list[str]:
    """Return the lower-case words of `PondAsh (%)`, `pond_ash` or `UCS28`."""
    bare = split_brackets(name)[0] if unit_in(name) else name
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][A-Za-z])", " ", plain(bare))
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.casefold())


def names_a_study(name: str) -> bool:
    """`Source` and `study_id` do; `fly ash source` does not."""
    parts = set(words(name))
    return bool(parts & _STUDY) and parts <= _STUDY | _STUDY_FILLER


def names_a_specimen(name: str) -> bool:
    """`Sample` and `record_id` do; `cycle number` and `sample height` do not."""
    parts = words(name)
    if not parts or names_a_condition(name):
        return False
    return parts[-1] in _NUMBERING or set(parts) - {"name"} <= _SPECIMEN


def names_a_condition(name: str) -> bool:
    """Say whether this is a quantity that is known before the test."""
    return bool(unit_in(name) in ("%", "days") or _CONDITION.intersection(words(name)))


def names_record_keeping(name: str) -> bool:
    """`Remarks`, `Tested by` and `Date` do."""
    parts = words(name)
    return bool(_RECORD_KEEPING.intersection(parts[-1:] if "by" in parts else parts))


def names_a_prediction(name: str, target: str) -> bool:
    """`Predicted` and `UCS calc` do; `calculated porosity` does not."""
    parts = set(words(name))
    rest = parts - set(words(target))
    return bool(parts & _PREDICTION or (rest and rest <= _PREDICTION_ALONE))


def names_a_result(name: str) -> bool:
    """`CBR` and `Slump (cm)` do; `fibre tensile strength` does not."""
    parts = set(words(name))
    return bool(parts & _RESULT) and not parts & _INGREDIENT

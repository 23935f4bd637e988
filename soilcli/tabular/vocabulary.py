"""What a column's name says of its role, in the words that laboratories use.

A role that takes a column out of the inputs needs the whole name: `Date` is a date, and
`Date palm ash` is not.
"""

import re
from collections.abc import Set

from soilcli.tabular.names import plain, unit_in, without_bracketed_units, without_unit


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _set("of the in and name names s raw key")
_NUMBERING = _set("id no nr num number code label index idx serial sn sl sr #")
_SPECIMEN = _set(
    "sample specimen test mix mixture record row run trial replicate rep case item batch "
    "experiment exp designation orig original data point samp "
    "probe versuch essai échantillon éprouvette muestra ensayo amostra ensaio"
)
_SOIL = _set("soil boden suelo solo")
_SITE = _set(
    "site location loca locality place borehole bore hole bh boring sounding pit quarry station "
    "project field standort bohrung lieu chantier sondage sitio sondeo sondagem"
)
_STUDY = _set(
    "study studies source sources reference references ref refs author authors paper doi citation "
    "publication literature article researcher researchers dataset database report url title "
    "investigator investigators research thesis history autor autoren autores auteur auteurs "
    "quelle fuente fonte référence referencia referência"
)
_COORDINATE = _set("latitude longitude lat lon easting northing")
_WHO_WHERE_WHEN = _COORDINATE | _set(
    "date year yr month timestamp operator technician tester engineer analyst by lab laboratory "
    "institution university journal country region state province district county city town "
    "continent origin datum jahr prüfer labor land année pays fecha año ano país"
)
_EVENT = _set(
    "test tested testing cast casting sampled sampling published checked prepared logged first"
)
_NOTE = _set(
    "note notes remark remarks comment comments description observation observations "
    "bemerkung remarque observaciones"
)
_COUNTED = _set("measurements replicates specimens samples tests readings repeats")
_SPREAD = _set("sd std stdev deviation cov uncert uncertainty variance")
_PREDICTION = _set(
    "predicted prediction predictions pred forecast fitted yhat hat error ann anfis gep mep svr "
    "svm xgboost xgb mlr estimated estimate calculated calc model output fit residual residuals"
)
_RESULT = _set(
    "ucs cbr strength qu su modulus stiffness slump flow cohesion friction tensile flexural sts "
    "its rvalue swell swelling permeability conductivity failure peak toughness gain improvement"
)
_KIND_OF_RESULT = _set(
    "unconfined compressive compression soaked unsoaked shear undrained split splitting indirect "
    "secant elastic elasticity young resilient hydraulic angle internal potential pressure strain "
    "stress at residual mean average avg value day days d log remolded remoulded "
    "increase"
)
_FOOTPRINT = _set("gwp co cost price emission emissions embodied footprint")
_ADDITIVE = _set(
    "cement opc lime ash pondash flyash slag ggbs ggbfs rha harha husk fibre fiber gypsum fume "
    "metakaolin pozzolan binder additive admixture stabiliser stabilizer biopolymer polymer gum "
    "dust powder superplasticizer superplasticiser activator naoh dose dosage"
)
_OF_AN_ADDITIVE = _set(
    "length diameter size gravity gs density strength modulus type class grade fineness ratio "
    "source name id no age"
)
_PROPERTY = _set(
    "water moisture w wc mc density weight ll pl pi li limit plasticity liquidity omc mdd gs "
    "gravity void voids porosity saturation sand silt clay fines gravel organic ph activity ocr"
)
_AGE = _set("age day days curing cure")
_DURATION = _set("time hour hours week weeks month months cycle cycles")
_CONDITION = _set(
    "content ratio temperature temp curing age day days time depth cycle cycles blow blows layer "
    "layers passes confining"
)


def words(name: str) -> list[str]:
    """Return the lower-case words of `PondAsh (%)`, `pond_ash` or `UCS28`."""
    bare = plain(without_bracketed_units(without_unit(name)))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][A-Za-z])", " ", bare)
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.casefold())


def _is_whole(name: str, needed: Set[str], allowed: Set[str] = frozenset()) -> bool:
    """Say whether the name has a needed word, and otherwise only allowed words and numbers."""
    parts = {word for word in words(name) if not word.isdecimal()}
    return bool(parts & needed) and parts <= {*needed, *allowed, *_FILLER}


def group_kind(name: str) -> str | None:
    """Return "soil", "site" or "study" for `Name of Soil`, `Site id` or `First author`."""
    allowed = _NUMBERING | _WHO_WHERE_WHEN | _EVENT | _SOIL | {"data", "sample", "case"}
    if _is_whole(name, _SOIL, _NUMBERING | {"sample"}):
        return "soil"
    if _is_whole(name, _SITE, allowed):
        return "site"
    is_study = _is_whole(name, _STUDY, allowed | {"group", "team"})
    return "study" if is_study and not names_who_where_or_when(name) else None


def names_a_specimen(name: str) -> bool:
    """`Sample` and `record_id` do; `cycle number` and `Liquidity index` do not."""
    return words(name)[-1:] == ["id"] or _is_whole(name, _SPECIMEN | _NUMBERING, {"ref"})


def names_who_where_or_when(name: str) -> bool:
    return _is_whole(name, _WHO_WHERE_WHEN, _EVENT | _NUMBERING | _SOIL | _SITE | {"publication"})


def names_a_coordinate(name: str) -> bool:
    return _is_whole(name, _COORDINATE)


def names_a_note(name: str) -> bool:
    """`Remarks` and `curing notes` do."""
    return not _NOTE.isdisjoint(words(name)[-1:])


def names_a_count_or_spread(name: str) -> bool:
    """`# of measurements` and `density uncertainty` do."""
    is_count = _is_whole(name, _COUNTED, _NUMBERING | {"n", "count"})
    return is_count or not _SPREAD.isdisjoint(words(name)[-1:])


def names_a_prediction(name: str, target: str) -> bool:
    """`Predicted` and `UCS calc` do; `calculated porosity` does not."""
    target_words = set(words(target))
    return _is_whole(name, _PREDICTION - target_words, target_words | _RESULT | {"value", "by"})


def names_a_result(name: str) -> bool:
    """`Soaked CBR` and `E50` do; `Silica modulus` does not."""
    is_after_test = {"after", "test"} <= set(words(name))
    symbol = {word for word in words(name)[-1:] if len(word) == 1}  # As in `Cohesion c`.
    is_named = _is_whole(name, _RESULT, _KIND_OF_RESULT | symbol)
    return is_after_test or words(name) == ["e", "50"] or is_named


def names_a_failure(name: str) -> bool:
    """`Failure mode` and `Pass/Fail` do."""
    return _is_whole(name, {"failure", "fail"}, {"mode", "type", "pattern", "pass", "or"})


def mentions_a_result(name: str, target: str) -> bool:
    """Say whether the name has a result's word or the target's. That alone decides nothing."""
    symbol = set(words(target)[:1]) - _SOIL - _ADDITIVE - _PROPERTY - _CONDITION
    return not (_RESULT | symbol).isdisjoint(words(name))


def names_a_footprint(name: str) -> bool:
    """`GWP` and `Cost (USD/m3)` do: they are worked out from the mix."""
    stem = re.split(r"[(\[]", name)[0]
    return _is_whole(stem, _FOOTPRINT, {"carbon", "total", "unit", "mix", "e", "eq", "energy"})


def names_a_dose(name: str) -> bool:
    """`Lime (%)` and `fly ash content` do; `fibre length` and `water/cement` do not."""
    parts = set(words(name))
    is_ratio = "/" in without_unit(name)
    return bool(parts & _ADDITIVE) and not parts & _OF_AN_ADDITIVE and not is_ratio


def names_an_age(name: str) -> bool:
    """`Curing`, `age` and `t (days)` do; `curing temperature` and `mixing time` do not."""
    allowed = {"time", "period", "duration", "t", "d", "test", "testing", "specimen", "at"}
    return unit_in(name) == "days" or _is_whole(name, _AGE, allowed)


def may_be_zero(name: str) -> bool:
    """A dose, an age and a number of cycles are zero for an untreated specimen."""
    return names_a_dose(name) or names_an_age(name) or not _DURATION.isdisjoint(words(name))


def names_a_soil_property(name: str) -> bool:
    return not _PROPERTY.isdisjoint(words(name)) and not names_a_dose(name)


def names_a_condition(name: str) -> bool:
    """Say whether this is a quantity that is known before the test."""
    parts = set(words(name))
    if parts & _RESULT:  # `UCS 7 days` is a result, and `fibre strength` is not.
        return bool(parts & _ADDITIVE)
    return unit_in(name) == "days" or bool(parts & (_ADDITIVE | _PROPERTY | _CONDITION))

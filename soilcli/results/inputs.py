"""The result tables that say how the inputs act on the models."""

import math
from collections.abc import Iterator

import pandas as pd

from soilcli.analysis.effects import Effect
from soilcli.analysis.sensitivity.ranking import rank_sum
from soilcli.analysis.sensitivity.registry import METHODS
from soilcli.results.definition import Content, Row, for_each_model, result_table, stacked
from soilcli.results.values import ModelResult, TargetResults


@result_table(
    {"model": str, "method": str, "input": str, "value": float, "rank": int, "note": str}
    | {"first_order": float, "low": float, "high": float, "rank_low": int, "rank_high": int}
    | {"first_order_low": float, "first_order_high": float}
)
@for_each_model
def sensitivity(model: ModelResult, _: TargetResults) -> Iterator[Row]:
    for method, importances in model.explanation.sensitivity.items():
        least = -math.inf if METHODS[method].may_be_negative else 0.0
        for each in importances:
            yield vars(each) | {
                "method": method,
                "low": max(each.value - each.margin, least),
                "high": each.value + each.margin,
                "first_order_low": each.first_order - each.first_order_margin,
                "first_order_high": each.first_order + each.first_order_margin,
            }


@result_table({"input": str, "total": int, "rank": int})
def ranks(results: TargetResults) -> Content:
    table = sensitivity.of_target(results).query("method == 'perturbation'").dropna(subset="rank")
    if results.config.rank_sum is not None:
        table = table[table["model"].isin(results.config.rank_sum)]
    return rank_sum(table) if len(table) else []


@result_table({"model": str, "input": str, "value": float, "predicted": float, "pole": bool})
@for_each_model
def curves(model: ModelResult, _: TargetResults) -> Content:
    return model.explanation.curves


@result_table(
    {"model": str, "row": int, "input": str, "value": float, "base": float, "exact": bool}, since=2
)
@for_each_model
def shap(model: ModelResult, _: TargetResults) -> Content:
    if not (found := model.explanation.shapley):
        return []
    values = found.values.sort_index().stack().rename_axis(["row", "input"])
    return values.reset_index(name="value").assign(base=found.base, exact=found.exact)


@result_table({"model": str, "input": str, "other": str, "value": float}, since=2)
@for_each_model
def interactions(model: ModelResult, _: TargetResults) -> Iterator[Row]:
    if found := model.explanation.shapley:
        for (name, other), size in found.interactions.items():
            yield {"input": name, "other": other, "value": size}


_PREDICTIONS = {"predicted": float, "lower": float, "upper": float, "in_range": bool}
_AROUND_A_MIX = {"model": str, "row": int, "input": str, "value": float, "other": str}
_AROUND_A_MIX |= {"other_value": float, **_PREDICTIONS}


@result_table({"model": str, "input": str, "value": float, **_PREDICTIONS}, since=2)
@for_each_model
def effects(model: ModelResult, _: TargetResults) -> Content:
    return stacked(map(_points, model.explanation.effects.local))


@result_table(_AROUND_A_MIX, since=2)
@for_each_model
def dose_curves(model: ModelResult, _: TargetResults) -> Content:
    return _points(model.explanation.effects.dose_curves)


@result_table(_AROUND_A_MIX, since=2)
@for_each_model
def contours(model: ModelResult, _: TargetResults) -> Content:
    return _points(model.explanation.effects.contour)


@result_table({"model": str, "table": str, "input": str, "moved": str}, since=2)
@for_each_model
def moved_inputs(model: ModelResult, _: TargetResults) -> Iterator[Row]:
    found = model.explanation.effects
    in_tables = [(effects, effect) for effect in found.local]
    for table, effect in [*in_tables, (dose_curves, found.dose_curves), (contours, found.contour)]:
        if effect:
            yield from (
                {"table": table.name, "input": effect.input, "moved": n} for n in effect.moved
            )


def _points(effect: Effect | None) -> pd.DataFrame:
    if effect is None:
        return pd.DataFrame()
    return effect.points.assign(input=effect.input, other=effect.other, row=effect.row)

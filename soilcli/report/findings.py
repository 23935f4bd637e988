"""What was found for one target, in plain words: the top of the page."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from soilcli.design.trust import reason_not_to_design
from soilcli.exports.digits import digits_needed
from soilcli.exports.mathml import to_mathml
from soilcli.expression.text import size
from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel, Input
from soilcli.models.registry import MODEL_TYPES
from soilcli.phrases import counted, listed
from soilcli.render.words import number, plain, quantity, with_unit
from soilcli.report.view import TargetView
from soilcli.results.finding import summarise

_MAX_TYPESET = 300
_MAX_LEVELS = 12
_CLEAN = "It found no replicates, collinear inputs or outliers, and no identity behind a target."
_UNDERMINING = ("identity", "near_copy")


@dataclass(frozen=True)
class TypesetEquation:
    model: str
    size: int
    mathml: str | None
    """Nothing, if it is too large to be read."""
    folder: str
    error: str
    """Its test RMSE."""


@dataclass(frozen=True)
class TargetSummary:
    target: str
    label: str
    model: str | None = None
    kind: str = ""
    reason: str = ""
    scores: list[tuple[str, str, str]] = field(default_factory=list)
    """The name, the value and a remark of each headline figure."""
    sentences: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    equation: TypesetEquation | None = None
    """The recommended model's, or else the best of the others."""
    ranges: list[tuple[str, str]] = field(default_factory=list)
    usable: bool = False


def summary(results: TargetView) -> TargetSummary:
    label, name = results.label(results.target), results.about.recommended
    if name is None:
        return TargetSummary(results.target, label)
    model = results.fitted(name)
    audit = results.table("audit")
    leading = results.leading_equation
    return TargetSummary(
        results.target,
        label,
        name,
        MODEL_TYPES[model.type].description,
        results.about.reason,
        list(_scores(results, model)),
        list(remarks(results)),
        [*cautions(results), *audit.loc[audit["check"].isin(_UNDERMINING), "message"]],
        equation(results, leading) if leading else None,
        [(with_unit(column.name, column.unit), valid_range(column)) for column in model.inputs],
        results.usable,
    )


def equation(results: TargetView, model: str) -> TypesetEquation:
    fitted = results.fitted(model)
    assert fitted.predictor.equation
    count = size(fitted.predictor.equation)
    mathml = None
    if count <= _MAX_TYPESET:
        mathml = to_mathml(fitted.predictor.equation, results.target, digits_needed(fitted))
    folder = results.run.model_path(results.target, model).relative_to(results.run.path)
    error = results.first("metrics", model=model, part="test").get("rmse")
    return TypesetEquation(model, count, mathml, folder.as_posix(), quantity(error, results.unit))


def audit_lines(run: Run, targets: list[TargetView]) -> list[str]:
    """Return the findings on the data, and then one line on each target's equations with poles."""
    lines = summarise(found for found in run.findings if found.check != "pole") or [_CLEAN]
    for results in targets:
        if models := [model for model in results.models if results.pole_messages(model)]:
            lines.append(
                f"{results.target}: {listed(models)} may be infinite or undefined inside the "
                "tested range. The audit's table, under Data, says where."
            )
    return lines


def valid_range(column: Input) -> str:
    if column.low is not None and column.high is not None:
        ends = dict.fromkeys([plain(column.low), plain(column.high)])
        return " to ".join(ends) if len(ends) == 2 else f"{plain(column.low)} only"
    levels = [level for level in column.levels or [] if level not in column.pooled]
    return listed(levels, _MAX_LEVELS)


def _scores(results: TargetView, model: FittedModel) -> Iterator[tuple[str, str, str]]:
    test = results.first("metrics", model=model.name, part="test")
    rows = counted(results.row_count("test"), "test row")
    remark = f"on {rows}{_spread(results, model.name, 'rmse', 3)}"
    yield "Typical error (RMSE)", quantity(test.get("rmse"), results.unit), remark
    yield "R²", number(test.get("r2")), f"on {rows}{_spread(results, model.name, 'r2', 4)}"
    if interval := model.interval:
        reach = f"± {quantity(interval.margin, results.unit)}"
        if interval.log:
            reach = f"×/÷ {number(math.exp(interval.margin), 3)}"
        held = f"held {100 * test['coverage']:.0f} % of the test rows" if "coverage" in test else ""
        yield f"{100 * interval.level:g} % prediction interval", f"typically {reach}", held


def _spread(results: TargetView, model: str, metric: str, digits: int) -> str:
    split = next(iter(results.about.splits))
    for part, what in (("test", "splits"), ("validation", "validation folds")):
        row = results.first("summary", model=model, split=split, part=part, metric=metric)
        if row.get("n", 0) > 1 and "sd" in row:
            spread = f"{number(row['mean'], digits)} ± {number(row['sd'], 2)} (SD)"
            return f"; {spread} over {row['n']:.0f} {what}"
    return "; one split, so its spread is unknown"


def choice(results: TargetView) -> str:
    """Say which model comes first, and why. Only a usable one is called recommended."""
    best = results.about.recommended
    if results.usable:
        return f"Recommended: {best}. {results.about.reason}"
    return f"No model is recommended. {best} comes first, but is not clearly better than the mean."


def remarks(results: TargetView) -> Iterator[str]:
    yield from results.table("comparison")["message"].dropna()
    # A folder of an earlier release may hold ranks for a model that is no better than the mean.
    if results.usable and results.about.recommended:
        yield from _leading_input(results, results.about.recommended)


def _leading_input(results: TargetView, model: str) -> Iterator[str]:
    """Name the first input by one method. Clusters go first: they allow for collinearity."""
    ranked = results.table("sensitivity", model=model)
    for method in ("cluster", *ranked["method"].unique()):
        rows = ranked[ranked["method"] == method]
        first = rows.loc[(rows["rank"] == 1) & (rows["value"] > 0), "input"]
        if len(first) and len(results.about.inputs) > 1 and rows["value"].notna().all():
            is_cluster = first.iloc[0] not in results.about.inputs
            together = " (inputs joined by + move together)" * is_cluster
            yield f"It leans most on {listed(first)}{together}."
            return


def cautions(results: TargetView) -> Iterator[str]:
    """Yield what speaks against the first model or the equation, unless the verdict says it."""
    best = results.about.recommended
    reason = best and reason_not_to_design(results.run, results.target, best)
    if reason and not results.about.message:
        yield f"{reason} Do not design with it."
    for name in dict.fromkeys([best, results.leading_equation]):
        yield from results.pole_messages(name)[:1] if name else []

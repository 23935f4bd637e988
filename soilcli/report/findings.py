"""What was found for one target, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from soilcli.design.trust import reason_not_to_design
from soilcli.folder.run import Run
from soilcli.models.inputs import Input
from soilcli.models.registry import MODEL_TYPES
from soilcli.phrases import counted, listed
from soilcli.render.words import number, plain, quantity, with_unit
from soilcli.report.view import TargetView
from soilcli.results.finding import summarise

_MAX_LEVELS = 12
_CLEAN = "It found no replicates, collinear inputs or outliers, and no identity behind a target."
_UNDERMINING = ("identity", "near_copy")
_TONES = {"Fit to design with": "good", "Rough guide only": "rough", "Not usable": "bad"}


@dataclass(frozen=True)
class ShownVerdict:
    grade: str
    reason: str
    next_step: str = ""

    @property
    def tone(self) -> str:
        """The style in which a page shows it."""
        return _TONES.get(self.grade, "none")

    @property
    def sentence(self) -> str:
        return f"{self.grade}. {self.reason} {self.next_step}".strip()


@dataclass(frozen=True)
class TargetSummary:
    target: str
    label: str
    verdict: ShownVerdict
    model: str | None = None
    """The first of the ranking."""
    usable: bool = False
    kind: str = ""
    choice: str = ""
    scores: list[tuple[str, str, str]] = field(default_factory=list)
    """The name, the value and a remark of each headline figure. RMSE and R² come first."""
    remarks: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    ranges: dict[str, str] = field(default_factory=dict)
    """Each input's tested range."""


def summary(results: TargetView) -> TargetSummary:
    label, name = results.label(results.target), results.about.recommended
    if name is None:
        return TargetSummary(results.target, label, verdict(results))
    model, audit = results.fitted(name), results.table("audit")
    return TargetSummary(
        results.target,
        label,
        verdict(results),
        name,
        results.usable,
        MODEL_TYPES[model.type].description,
        choice(results),
        list(_scores(results, name)),
        list(remarks(results)),
        [*cautions(results), *audit.loc[audit["check"].isin(_UNDERMINING), "message"]],
        {column.name: valid_range(column) for column in model.inputs},
    )


def verdict(results: TargetView) -> ShownVerdict:
    """Return the run's verdict or, for a folder that has none, what its tables support."""
    if found := results.first("verdicts"):
        return ShownVerdict(found["verdict"].capitalize(), found["reason"], found["next_step"])
    if results.about.recommended is None:
        return ShownVerdict(
            "No result", "No model can be recommended, because none could be fitted."
        )
    if not results.usable:
        return ShownVerdict(
            "Not usable", "It predicts the test rows no better than their mean does."
        )
    return ShownVerdict(
        "No verdict", "The release that made this run gave none. Run it again for one."
    )


def verdict_on(results: TargetView, model: str) -> ShownVerdict:
    """Return what may be said of any model. The run's verdict holds for the first alone."""
    if model == results.about.recommended or not results.usable:
        return verdict(results)
    advice = f"Use {results.about.recommended}, the recommended model."
    if not results.beats_the_mean(model):
        return ShownVerdict("Not usable", "It predicts no better than the mean does.", advice)
    return ShownVerdict("No verdict", " ".join(results.pole_messages(model)[:1]), advice)


def choice(results: TargetView) -> str:
    """Say which model comes first, and why. Only a usable one is called recommended."""
    best = results.about.recommended
    if results.usable:
        return f"Recommended: {best}. {results.about.reason}"
    return f"No model is recommended. {best} comes first, but is not clearly better than the mean."


def remarks(results: TargetView) -> Iterator[str]:
    # A folder of an earlier release may hold ranks for a model that is no better than the mean.
    if results.usable and results.about.recommended:
        yield from _leading_input(results, results.about.recommended)
        yield from results.table("comparison")["message"].dropna()
    if len(groups := results.table("groups").dropna(subset="rmse").sort_values("rmse")) > 1:
        ends = (
            f"{quantity(row['rmse'], results.unit)} on {row['group']}"
            for row in groups.iloc[[0, -1]].to_dict("records")
        )
        yield f"Among the {len(groups)} tested groups, the RMSE runs from {' to '.join(ends)}."


def cautions(results: TargetView) -> Iterator[str]:
    """Yield what speaks against the first model or the equation, unless the verdict says it."""
    best = results.about.recommended
    reason = best and reason_not_to_design(results.run, results.target, best)
    if reason and not results.about.message:
        yield f"{reason} Do not design with it."
    for name in dict.fromkeys([best, results.leading_equation]):
        yield from results.pole_messages(name)[:1] if name else []


def audit_lines(run: Run, targets: list[TargetView]) -> list[str]:
    """Return the findings on the data, and then one line on each target's equations with poles."""
    on_the_data = (found for found in run.findings if found.check != "pole")
    lines = summarise(on_the_data, "The table of the audit, below,") or [_CLEAN]
    if len(targets) == 1:
        lines = [line.removeprefix(f"{targets[0].target}: ") for line in lines]
    for results in targets:
        if models := [model for model in results.models if results.pole_messages(model)]:
            lines.append(
                f"{results.target}: {listed(models)} may be infinite or undefined inside the "
                "tested range. The table of the audit says where."
            )
    return lines


def valid_range(column: Input) -> str:
    if column.low is not None and column.high is not None:
        ends = list(dict.fromkeys([plain(column.low), plain(column.high)]))
        unit = column.unit if with_unit(column.name, column.unit) != column.name else ""
        return f"{' to '.join(ends)} {unit}".strip() + " only" * (len(ends) == 1)
    levels = [level for level in column.levels or [] if level not in column.pooled]
    return listed(levels, _MAX_LEVELS)


def _scores(results: TargetView, model: str) -> Iterator[tuple[str, str, str]]:
    headline, test = results.headline, results.first("metrics", model=model, part="test")
    rows = counted(headline["n"], results.test_rows.removesuffix("s"))
    error = quantity(headline.get("rmse"), results.unit)
    yield "Typical error (RMSE)", error, f"on {results.tested_on()}{_spread(results, model)}"
    yield "R²", number(headline.get("r2")), f"on {rows}"
    if "coverage" in test and (level := results.first("ranking", model=model).get("level")):
        width = f"{quantity(test.get('width'), results.unit)} wide"
        held = f"on average; it held {100 * test['coverage']:.0f} % of the {results.test_rows}"
        yield f"{100 * level:g} % prediction interval", width, held


def _spread(results: TargetView, model: str) -> str:
    for part, what in (("test", "split"), ("validation", "fold")):
        rows = results.table("repeats", model=model, split=results.split, part=part)[
            "rmse"
        ].dropna()
        if len(rows) > 1 and (part == "test" or results.cross_validated):
            ends = (number(end, 2) for end in (rows.min(), rows.max()))
            return f"; from {' to '.join(ends)} over {counted(len(rows), what)}"
    return "" if results.cross_validated else ", in one split"


def _leading_input(results: TargetView, model: str) -> Iterator[str]:
    """Name the first input by one method. Clusters go first: they allow for collinearity."""
    ranked = results.table("sensitivity", model=model)
    for method in ("cluster", *ranked["method"].unique()):
        rows = ranked[ranked["method"] == method]
        first = rows.loc[(rows["rank"] == 1) & (rows["value"] > 0), "input"]
        stands_out = len(first) < len(rows) or len(rows) == 1 < len(results.about.inputs)
        if len(first) and stands_out and rows["value"].notna().all():
            is_cluster = first.iloc[0] not in results.about.inputs
            together = " (inputs joined by + move together)" * is_cluster
            yield f"The predictions of {model} depend most on {listed(first, 5)}{together}."
            return

"""Tables of the data: descriptive statistics, correlations and the audit."""

from collections.abc import Iterator

from soilcli.folder.run import Run
from soilcli.phrases import listed
from soilcli.render.table import ShownTable
from soilcli.report.view import TargetView, cells, correlation_matrix, described

_OF_A_PART = {"n": "n", "min": "Min", "max": "Max", "mean": "Mean", "sd": "SD", "u95": "U95"}
_OF_ALL = {
    **_OF_A_PART,
    "median": "Median",
    "skewness": "Skewness",
    "kurtosis": "Kurtosis",
    "mild_outliers": "Mild",
    "extreme_outliers": "Extreme",
}
_U95 = "U95 is half the width of the mean's 95 % confidence interval."
_MAX_CORRELATED = 50
_CUT = f"Only the {_MAX_CORRELATED} leading inputs are shown. The run's correlations.csv has all."
_SHAPE = (
    "Skewness and excess kurtosis are bias-corrected. Mild and Extreme count the outliers, which "
    "lie 1.5 to 3, and over 3, interquartile ranges beyond a quartile."
)


def statistics(groups: list[list[TargetView]]) -> Iterator[ShownTable]:
    several = len(groups) > 1
    for key, part, which, columns, notes in (
        ("statistics", "all", "all rows", _OF_ALL, [_U95, _SHAPE]),
        ("statistics/train", "train", "the training rows", _OF_A_PART, [_U95]),
        ("statistics/test", "test", "the test rows", _OF_A_PART, [_U95]),
    ):
        rows = []
        for group in groups:
            if group[0].cross_validated and part != "all":  # Both parts are then all rows.
                continue
            owner = [listed(results.target for results in group)] * several
            labels = {results.target: results.label(results.target) for results in group}
            for name, row in described(group, part).to_dict("index").items():
                label = labels.get(str(name)) or group[0].label(str(name))
                row["skewness"] = round(row["skewness"], 12)  # A symmetric design's is not 2e-16.
                row["mean"] *= not abs(row["mean"]) < 1e-12 * row["sd"]
                rows.append([*owner, label, *map(row.get, columns)])
        header = [*["Target"] * several, "Column", *columns.values()]
        title = f"Descriptive statistics of {which}"
        yield ShownTable(
            title,
            header,
            rows,
            notes=notes,
            name_columns=1 + several,
            given=("Min", "Max"),
            key=key,
            section="data",
            folded=part != "all",
        )


def correlations(groups: list[list[TargetView]]) -> Iterator[ShownTable]:
    for group in groups:
        targets = [results.target for results in group]
        matrix = correlation_matrix(group).drop(columns=targets, errors="ignore")
        if matrix.empty:
            continue
        key, title = "correlations", "Pearson's r between the numeric columns"
        if len(groups) > 1:
            key, title = f"{key}/{targets[0]}", f"{title}, for {listed(targets)}"
        hidden = matrix.columns.difference(group[0].leading_inputs(_MAX_CORRELATED))
        matrix = matrix.drop(index=hidden, columns=hidden)
        header, rows = ["Column", *matrix.columns], list(map(list, matrix.round(12).itertuples()))
        notes = [_CUT] * bool(len(hidden))
        yield ShownTable(title, header, rows, notes=notes, key=key, section="data", folded=True)


def audit(run: Run) -> ShownTable:
    found = run.table("audit")
    names = found["check"].map(lambda check: check.replace("_", " ").capitalize())
    rows = cells(found.assign(check=names), ["check", "target", "message"])
    title, header = "The audit's findings", ["Check", "Target", "Finding"]
    return ShownTable(title, header, rows, key="audit", section="data", folded=True)

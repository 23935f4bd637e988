"""Tables of the data: descriptive statistics, correlations and the audit."""

from collections.abc import Iterator
from dataclasses import replace

from soilcli.folder.run import Run
from soilcli.phrases import listed
from soilcli.report.results import Results, correlation_matrix, described
from soilcli.report.tables.table import Table, whole, without_empty_columns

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
_SHAPE = (
    "Skewness and excess kurtosis are bias-corrected. Mild and Extreme count the outliers, which "
    "lie 1.5 to 3, and over 3, interquartile ranges beyond a quartile."
)


def statistics(groups: list[list[Results]]) -> Iterator[Table]:
    several = len(groups) > 1
    for key, part, which, columns, notes in (
        ("statistics", "all", "all rows", _OF_ALL, [_U95, _SHAPE]),
        ("statistics/train", "train", "the training rows", _OF_A_PART, [_U95]),
        ("statistics/test", "test", "the test rows", _OF_A_PART, [_U95]),
    ):
        rows = []
        for group in groups:
            owner = [listed(results.target for results in group)] * several
            labels = {results.target: results.label(results.target) for results in group}
            for name, row in described(group, part).to_dict("index").items():
                label = labels.get(str(name)) or group[0].label(str(name))
                row["skewness"] = round(row["skewness"], 12)  # A symmetric design's is not 2e-16.
                values = [whole(row[c]) if c == "n" or "outliers" in c else row[c] for c in columns]
                rows.append([*owner, label, *values])
        header = [*["Target"] * several, "Column", *columns.values()]
        title = f"Descriptive statistics of {which}"
        table = Table(key, "data", title, header, rows, notes, given=("Min", "Max"))
        yield replace(table, stub=1 + several, folded=part != "all")


def correlations(groups: list[list[Results]]) -> Iterator[Table]:
    for group in groups:
        targets = [results.target for results in group]
        matrix = correlation_matrix(group).drop(columns=targets, errors="ignore")
        if matrix.empty:
            continue
        key, title = "correlations", "Pearson's r between the numeric columns"
        if len(groups) > 1:
            key, title = f"{key}/{targets[0]}", f"{title}, for {listed(targets)}"
        rows = [list(row) for row in matrix.round(12).itertuples()]
        yield Table(key, "data", title, ["Column", *matrix.columns], rows, folded=True)


def audit(run: Run) -> Table:
    rows = run.table("audit")[["check", "target", "message"]].itertuples(index=False)
    header, cells = without_empty_columns(["Check", "Target", "Finding"], rows)
    return Table("audit", "data", "The audit's findings", header, cells, folded=True)

"""The result tables that describe the data."""

from collections.abc import Iterable

from soilcli.analysis import statistics as described
from soilcli.results.definition import Content, result_table, stacked
from soilcli.results.finding import Finding
from soilcli.results.values import TargetResults

_FIGURES = ("min", "max", "mean", "median", "sd", "u95", "skewness", "kurtosis", "q1", "q3")
_FENCES = ("inner_low", "inner_high", "outer_low", "outer_high")


@result_table({"check": str, "target": str, "columns": str, "message": str})
def audit(results: TargetResults) -> Content:
    poles = [
        Finding("pole", results.target, (), f"{model.name}: {pole.message}")
        for model in results.models
        for pole in model.poles
    ]
    return audit_rows([*results.findings, *poles])


def audit_rows(findings: Iterable[Finding]) -> Content:
    return (vars(finding) | {"columns": "; ".join(finding.columns)} for finding in findings)


@result_table(
    {"part": str, "column": str, "n": int}
    | dict.fromkeys((*_FIGURES, *_FENCES), float)
    | {"mild_outliers": int, "extreme_outliers": int}
)
def statistics(results: TargetResults) -> Content:
    frame, is_train = results.rows.as_measured, results.rows.is_train
    parts = {"all": frame, "train": frame[is_train], "test": frame[results.rows.is_test]}
    return stacked(described.describe(rows).assign(part=part) for part, rows in parts.items())


@result_table({"column": str, "other": str, "r": float})
def correlations(results: TargetResults) -> Content:
    return described.correlations(results.rows.as_measured)

"""The stage that writes a run's results: its tables, its rows and each target's recommendation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from soilcli.folder.record import TargetRecord
from soilcli.folder.storage import replacing, write_json
from soilcli.results.data import audit, audit_rows
from soilcli.results.definition import as_frame, stacked
from soilcli.results.finding import Finding
from soilcli.results.tables import TABLES
from soilcli.results.values import Conclusion, TargetResults
from soilcli.runner.locked_folder import LockedRunFolder
from soilcli.tabular.writing import write_csv


def write_results(folder: LockedRunFolder, targets: Sequence[TargetResults]) -> None:
    tables = {
        name: table.completed(stacked(map(table.of_target, targets)))
        for name, table in TABLES.items()
    }
    for results in targets:
        record = folder.record.targets[results.target]
        write_json(folder.path / "rows" / f"{record.folder}.json", results.rows.to_data())
        if results.conclusion:
            folder.record.targets[results.target] = _concluded(
                record, results.ranking[0], results.conclusion
            )
    for name, table in tables.items():
        _write_table(folder.path, name, table)
    folder.record_files(tables)


def write_audit(folder: Path, findings: Sequence[Finding]) -> None:
    """Write the findings on the data alone, before any fit."""
    _write_table(folder, audit.name, audit.completed(as_frame(audit_rows(findings))))


def _concluded(record: TargetRecord, best: str, conclusion: Conclusion) -> TargetRecord:
    scores = conclusion.scores
    return replace(
        record,
        recommended=best,
        reason=conclusion.choice,
        best_score={m: None if math.isnan(scores[m]) else scores[m] for m in ("rmse", "r2")},
        verdict=conclusion.verdict.grade,
        message=conclusion.verdict.sentence,
    )


def _write_table(folder: Path, name: str, table: pd.DataFrame) -> None:
    with replacing(folder / f"{name}.csv") as partial:
        write_csv(TABLES[name].as_written(table), partial)

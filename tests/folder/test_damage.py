"""A file of a run folder that was cut, edited or saved again is named, never half read."""

import re
import shutil
from pathlib import Path

import pytest

import soilcli

DAMAGES = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2 - 1],
    "semicolons": lambda data: data.replace(b",", b";").replace(b":", b";"),
    "utf-16": lambda data: data.decode().encode("utf-16"),
}
SUBTLE_DAMAGES = {
    "cut at a line's end": lambda data: data[: data.rfind(b"\n", 0, -2) + 1],
    "one letter": lambda data: data.replace(b"t", b"u", 3),
}


def read_everything(folder):
    run = soilcli.load_run(folder)
    run.check_files()
    return run.config, run.rows(), [run.model(model=name) for name in run.models()]


def assert_each_damage_is_named(folder, files, damages):
    for file in files:
        whole = file.read_bytes()
        for damage in damages.values():
            file.write_bytes(damage(whole))
            with pytest.raises(soilcli.InputError, match=re.escape(f"{file} is damaged")):
                read_everything(folder)
        file.write_bytes(whole)
    read_everything(folder)


def test_any_damage_to_any_file_is_named(lab, fitted):
    run = fitted(lab, refit="all")
    files = [*run.path.glob("*.csv"), *run.path.rglob("*.json"), run.path / "config.yaml"]
    assert_each_damage_is_named(run.path, files, DAMAGES | SUBTLE_DAMAGES)


def test_format_1_has_no_checksums_and_is_checked_by_its_shape(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "old")
    names = ["run.json", "metrics.csv", "rows/UCS_BC.json", "models/UCS_BC/gp/model.json"]
    assert_each_damage_is_named(folder, [folder / name for name in names], DAMAGES)


def test_report_refuses_half_a_table_and_keeps_the_page(lab, fitted, command):
    run = fitted(lab)
    page, table = (run.path / "report.html").read_bytes(), run.path / "predictions.csv"
    table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:30]))
    assert "predictions.csv is damaged" in command("report", run.path, status=2).stderr
    assert (run.path / "report.html").read_bytes() == page

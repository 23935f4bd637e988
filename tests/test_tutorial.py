"""The tutorial's commands run, and print and write what it says."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

PAGE = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def save_workbook(lab, path):
    book = Workbook()
    sheet = book.active
    sheet.append(["Cement trial"])
    sheet.append(["Sample", "Soil", "Cement", "Curing", "Water", "UCS", "CBR"])
    sheet.append([None, None, "%", "days", "%", "kPa", "%"])
    for row, (cement, days, water, ucs) in enumerate(lab.itertuples(index=False)):
        sheet.append(
            [f"S{row + 1}", ["clay", "silt"][row % 2], cement, days, water, ucs, ucs // 20]
        )
    sheet["E5"] = "NA"
    sheet["A65"] = "Cured sealed at 20 °C"
    book.save(path)


def test_the_tutorial_leads_from_a_workbook_to_predictions(lab, command, tmp_path):
    save_workbook(lab, tmp_path / "lab.xlsx")
    (tmp_path / "new.csv").write_text(blocks("csv")[0], encoding="utf-8")
    folder = None
    for block in blocks("console"):
        typed, *shown = block.splitlines()
        arguments = shlex.split(typed.removeprefix("$ soilcli "))
        done = command(*(folder if argument == "RUN" else argument for argument in arguments))
        assert set(shown) <= set(map(str.rstrip, (done.stdout + done.stderr).splitlines()))
        if arguments[0] == "run":
            folder = done.stdout.splitlines()[-1]

    assert (tmp_path / "lab.yaml").read_text(encoding="utf-8") == blocks("yaml")[0]
    assert (tmp_path / folder / "report.html").is_file()
    predicted = pd.read_csv(tmp_path / "predicted.csv", index_col="Mix")
    assert predicted.in_range.to_dict() == {"A": True, "B": False}
    on_the_curve = 200 + 30 * 6 * np.log(14) - 4 * 25
    assert predicted.predicted["A"] == pytest.approx(on_the_curve, abs=30)  # Three times the noise.
    assert predicted.lower["A"] < predicted.predicted["A"] < predicted.upper["A"]

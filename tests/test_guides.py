"""The guides' commands run on made-up tables, and print and write what the guides say."""

import re
import runpy
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

DOCS = Path(__file__).parents[1] / "docs"
NUMBER = re.compile(r"(?<![A-Za-z])-?\d+(?:\.\d+)?")
QUICK = ("--set", "figures=false", "--set", "models.symbolic=null", "--set", "sensitivity=[]")
"""The first guide runs all the defaults. The others save that time."""


class Guide:
    """Follows one guide in the test's folder."""

    def __init__(self, page, command, folder):
        self.text = (DOCS / page).read_text(encoding="utf-8")
        self.command, self.folder = command, folder
        self.run = None
        self.outputs = []

    def blocks(self, language):
        return re.findall(rf"```{language}\n(.*?)```", self.text, re.DOTALL)

    def save(self, language, name):
        (self.folder / name).write_text(self.blocks(language)[0], encoding="utf-8")

    def make_example_data(self):
        self.save("python", "example.py")
        with chdir(self.folder):
            runpy.run_path("example.py")

    def type_commands(self, *run_options):
        for block in self.blocks("console"):
            typed, *shown = block.replace("\\\n", "").splitlines()
            words = [self.run if word == "RUN" else word for word in shlex.split(typed)[2:]]
            if words[0] == "run":
                words += ["--jobs", 1, *run_options]
            done = self.command(*words)
            self.outputs.append(done.stdout)
            check_shown(" ".join(shown), done.stderr + done.stdout)
            if words[0] == "run":
                self.run = self.folder / done.stdout.splitlines()[-1]


def check_shown(shown, printed):
    """Find each part between two `…` in the output. Another processor may move the numbers."""
    printed = " ".join(re.sub("─+", "", printed).split())
    for part in filter(str.strip, shown.split("…")):
        part = " ".join(re.sub("─+", "", part).split())
        found = re.search(f"({NUMBER.pattern})".join(map(re.escape, NUMBER.split(part))), printed)
        assert found, f"{part}\nis not in\n{printed}"
        for number, expected in zip(found.groups(), NUMBER.findall(part), strict=True):
            last_digit = 10.0 ** -len(expected.partition(".")[2])
            assert float(number) == pytest.approx(float(expected), 0.2, last_digit), found[0]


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


def test_from_a_spreadsheet_to_a_paper(lab, command, tmp_path):
    guide = Guide("tutorial.md", command, tmp_path)
    save_workbook(lab, tmp_path / "lab.xlsx")
    guide.save("csv", "new.csv")
    guide.type_commands()

    assert (tmp_path / "lab.yaml").read_text(encoding="utf-8") == guide.blocks("yaml")[0]
    files = re.findall(r"\| `(\S+)` \|$", guide.text, re.MULTILINE)
    assert files
    assert [name for name in ["report.html", *files] if not (guide.run / name).is_file()] == []
    predicted = pd.read_csv(tmp_path / "predicted.csv", index_col="Mix")
    assert predicted.in_range.to_dict() == {"A": True, "B": False}
    on_the_curve = 200 + 30 * 6 * np.log(14) - 4 * 25
    assert predicted.predicted["A"] == pytest.approx(on_the_curve, abs=30)  # Three times the noise.
    assert predicted.lower["A"] < predicted.predicted["A"] < predicted.upper["A"]


def test_from_a_database_to_my_own_soil(command, tmp_path):
    guide = Guide("own-soil.md", command, tmp_path)
    guide.make_example_data()
    guide.save("csv", "new.csv")
    guide.type_commands(*QUICK)

    alone, adjusted = (float(re.search(r"^gpr\D+(\S+)", o, re.M)[1]) for o in guide.outputs[2:4])
    assert adjusted < alone / 2
    assert len(pd.read_csv(guide.run / "groups.csv")) == 18
    predicted = pd.read_csv(tmp_path / "predicted.csv").iloc[0]
    true_strength = 0.75 * (150 + 40 * 7 * np.log(28)) * (50 / 55) ** 0.5
    assert predicted.lower < true_strength < predicted.upper
    assert predicted.predicted == pytest.approx(true_strength, rel=0.1)


def test_the_cheapest_mix_and_the_next_tests(command, tmp_path):
    guide = Guide("cheapest-mix.md", command, tmp_path)
    guide.make_example_data()
    guide.save("yaml", "request.yaml")
    guide.save("csv", "results.csv")
    guide.type_commands(*QUICK)

    assert (tmp_path / "design.html").is_file()
    cheapest_tested = 110 * 5 + 40 * 12
    sheet = pd.read_csv(tmp_path / "next-tests.csv")
    assert len(sheet) == 3
    assert sheet["UCS (kPa)"].isna().all()
    assert (110 * sheet.Cement + 40 * sheet.Slag < cheapest_tested).all()
    mix = pd.read_csv(tmp_path / "mix.csv").iloc[0]
    assert 60 + (22 * mix.Cement + 25 * np.sqrt(mix.Slag)) * np.log(28) >= 700
    assert 110 * mix.Cement + 40 * mix.Slag < cheapest_tested

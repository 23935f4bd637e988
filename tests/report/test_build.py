import pickle
import shutil
from contextlib import contextmanager

import openpyxl
from docx import Document

from soilcli.render.words import STAND_IN
from soilcli.report import calculator
from soilcli.report.build import write_report
from soilcli.tabular.writing import read_csv, write_csv


def read(path):
    return path.read_text(encoding="utf-8")


def test_a_moved_folder_gives_the_same_files_from_small_jobs(run, bare_run):
    sizes = []

    @contextmanager
    def as_a_pool_would(function, jobs):
        sent = [pickle.dumps((function, job)) for job in jobs]
        sizes.extend(map(len, sent))
        yield [call(job) for call, job in map(pickle.loads, sent)]

    bare_run.config["figures"] = True
    write_report(bare_run, as_a_pool_would)
    assert max(sizes) < 100_000
    for path in [run.path / "report.html", *run.path.glob("figures/*"), *run.path.glob("tables/*")]:
        if path.suffix not in (".docx", ".xlsx"):  # A zip file holds the time of its writing.
            assert (bare_run.path / path.relative_to(run.path)).read_bytes() == path.read_bytes()


def test_without_figures_the_page_and_tables_are_still_written(bare_run):
    write_report(bare_run)
    assert not (bare_run.path / "figures").exists()
    assert "<img" not in read(bare_run.path / "report.html")
    assert (bare_run.path / "tables" / "metrics-UCS.csv").is_file()


def test_a_stand_in_is_named_first_on_the_page_and_in_every_table(bare_run):
    bare_run.record.provenance = "stand-in"
    bare_run.record.notices = ["STAND-IN DATA: fetch the measured table."]
    write_report(bare_run)
    page, tables = read(bare_run.path / "report.html"), bare_run.path / "tables"
    top = page[page.index("<body>") : page.index("<h1>")]
    assert "STAND-IN DATA: fetch the measured table." in top
    assert top.lower().count("stand-in") == 1
    for path in tables.iterdir():
        if path.suffix in (".csv", ".md", ".tex"):
            assert "stand-in" in read(path).lower(), path
    for sheet in openpyxl.load_workbook(tables / "tables.xlsx"):
        assert any(STAND_IN in str(cell.value) for cell in sheet["A"][:2])
    document = Document(tables / "tables.docx")
    noted = len(document.tables) + len(bare_run.equations)
    assert sum(STAND_IN in p.text for p in document.paragraphs) == noted


def test_a_failed_model_leaves_a_visible_hole(bare_run):
    shutil.rmtree(bare_run.model_path("UCS", "pole"))
    for name in ("metrics", "equations"):
        path = bare_run.path / f"{name}.csv"
        write_csv(read_csv(path).query("model != 'pole'"), path)
        del bare_run.record.files[path.name]  # Its checksum has changed.
    bare_run.record.failures = [
        {"target": "UCS", "model": "pole", "task": "UCS, pole", "error": "Boom"}
    ]
    write_report(bare_run)
    assert "UCS, pole: Boom" in read(bare_run.path / "report.html")
    assert "| pole | failed |" in read(bare_run.path / "tables" / "metrics-UCS.md")


def test_a_run_whose_models_all_failed_still_has_a_report(fitted, lab):
    broken = {"type": "formula", "expression": "a*log(-cement)", "fit": ["a"]}
    run = fitted(lab, models={"broken": broken}, figures=True)
    assert {failure["model"] for failure in run.record.failures} == {"broken"}
    assert "No model can be recommended" in read(run.path / "report.html")


def test_a_huge_model_is_left_out_of_the_calculator_with_a_word(bare_run, monkeypatch):
    boosted = (bare_run.model_path("UCS", "boost") / "model.json").stat().st_size
    monkeypatch.setattr(calculator, "MAX_MODEL_BYTES", boosted - 1)
    write_report(bare_run)
    page = read(bare_run.path / "report.html")
    note = page.index("This calculator does not have")
    assert note < page.index("boost for UCS", note) < page.index('id="inputs"')
    assert "MB each and 4 MB together" in page
    assert '"label": "boost"' not in page
    assert '"label": "_tree"' in page

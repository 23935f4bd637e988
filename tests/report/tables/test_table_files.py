import csv
import re
import subprocess

import openpyxl
import pytest
from docx import Document
from markdown_it import MarkdownIt

from soilcli.cli.summary import print_run
from soilcli.render.latex import to_latex
from soilcli.render.markdown import to_markdown
from soilcli.render.table import ShownTable
from tests import tools

AWKWARD = ["=1+1", "a_b% $x^$", "<script>", "_a_ *b* `c`", "x | y", "[1]", "\\input{x}", "γd & #2"]


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_every_table_is_in_every_format(run):
    tables = run.path / "tables"
    stems = {path.stem for path in tables.glob("*.csv")}
    for ending in ("md", "tex"):
        assert {path.stem for path in tables.glob(f"*.{ending}")} == stems | {"methods"}
    assert len(openpyxl.load_workbook(tables / "tables.xlsx").sheetnames) == len(stems) + 1
    paragraphs = Document(tables / "tables.docx").paragraphs
    captions = [p.text for p in paragraphs if p.style.name == "Caption"]
    others = ("Figure ", "The equation of")
    assert sum("(continued)" not in c and not c.startswith(others) for c in captions) == len(stems)


def test_word_has_each_equation_and_each_figure_with_its_caption(run):
    document = Document(run.path / "tables" / "tables.docx")
    assert len(document.element.xpath("//m:oMath")) >= len(run.equations) > 0
    captions = [p.text for p in document.paragraphs if p.text.startswith("Figure ")]
    assert len(captions) == len(document.inline_shapes) == len(list(run.path.glob("figures/*.png")))
    assert max(shape.width.cm for shape in document.inline_shapes) <= 17


def test_the_external_validation_checks_tell_a_good_model_from_a_bad_one(run):
    _, *rows = read_rows(run.path / "tables" / "external-validation-UCS.csv")
    passed = {row[0]: row[-1] for row in rows}
    assert (passed["linear"], passed["pole"]) == ("yes", "no")


def test_a_table_carries_the_papers_number_and_the_runs_figures(run):
    stem = run.path / "tables" / "table-04-metrics-UCS-linear"
    assert stem.with_suffix(".md").read_text(encoding="utf-8").startswith("**Table 4. ")
    header, _, test = read_rows(stem.with_suffix(".csv"))
    rows = run.predictions.query("target == 'UCS' and model == 'linear' and part == 'test'")
    mae = (rows["measured"] - rows["predicted"]).abs().mean()
    assert float(test[header.index("MAE (kPa)")]) == pytest.approx(mae, rel=1e-12)
    assert not list(run.path.glob("tables/table-14*"))


def test_the_terminal_prints_the_cells_of_the_reports_tables(run, capsys):
    print_run(run, everything=True)
    lines = [line.replace(" *", "").split() for line in capsys.readouterr().out.splitlines()]
    for stem in ("overview-UCS", "trials-UCS-_tree", "inputs-UCS"):
        markdown = (run.path / "tables" / f"{stem}.md").read_text(encoding="utf-8")
        tokens = MarkdownIt().enable("table").parse(markdown)
        body = tokens[[token.type for token in tokens].index("tbody_open") :]
        text = "".join(
            "\n" if token.type == "tr_close" else f" {token.children[0].content}"
            for token in body[: [token.type for token in body].index("tbody_close")]
            if token.type in ("inline", "tr_close")
        )
        rows = [row.replace("−", "-").replace("–", "").split() for row in text.splitlines()]
        assert len(rows) > 1 and all(row in lines for row in rows)


def test_a_published_figure_keeps_its_trailing_zeros(run):
    tables = run.path / "tables"
    for name in ("published-UCS.csv", "published-UCS.md", "published-UCS.tex", "published.md"):
        assert "4.250" in (tables / name).read_text(encoding="utf-8")
    cell = openpyxl.load_workbook(tables / "tables.xlsx")["published UCS"]["D4"]
    assert (cell.value, cell.number_format) == (4.25, "0.000")


def test_a_result_table_with_a_caption_is_shown_without_further_code(run):
    header, *rows = read_rows(run.path / "tables" / "weights-UCS.csv")
    assert header == ["Ensemble", "Member", "Weight"]
    assert [float(row[2]) for row in rows] == run.weights["weight"].tolist()


def test_ranks_are_whole_numbers_also_beside_an_unranked_input(run):
    assert run.sensitivity["rank"].isna().any()
    for stem in ("ranks-UCS", "inputs-UCS"):
        _, *rows = read_rows(run.path / "tables" / f"{stem}.csv")
        assert all(cell.isdigit() for row in rows for cell in row[1:] if cell)


def test_the_settings_table_has_the_type_and_the_chosen_trial(run):
    rows = {name: values for name, *values in read_rows(run.path / "tables" / "settings-_tree.csv")}
    chosen = run.trials.query("model == '_tree' and chosen")["min_samples_leaf"]
    assert rows["type"] == ["cart", "cart"]
    assert list(map(int, rows["min_samples_leaf"])) == chosen.tolist()


def test_spreadsheets_get_text_and_no_formula(run):
    assert read_rows(run.path / "tables" / "table-01-statistics.csv")[1][0] == "'=1+1 (%)"
    book = openpyxl.load_workbook(run.path / "tables" / "tables.xlsx")
    assert {c.data_type for sheet in book for row in sheet.iter_rows() for c in row} == {"s", "n"}
    first = [cell.value for cell in book["Table 1 statistics"][4]]
    assert first[:2] == ["=1+1 (%)", 70]
    assert first[4] == pytest.approx(run.rows("UCS").frame["=1+1"].mean())


def test_word_holds_the_names_as_typed(run):
    table = Document(run.path / "tables" / "tables.docx").tables[0]
    names = [row.cells[0].text for row in table.rows]
    assert names[1:5] == ["=1+1 (%)", *run.record.targets["UCS"].inputs[1:4]]


def test_markdown_renders_text_as_typed():
    table = ShownTable("Names", ["Name", "n"], [[name, 1] for name in AWKWARD])
    tokens = MarkdownIt().enable("table").parse(to_markdown(table))
    cells = [token.children for token in tokens if token.type == "inline"][3::2]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", name)] for name in AWKWARD
    ]


def test_pieces_hold_every_cell_once_beside_its_row_name():
    header = ["Name", *(f"column {i}" for i in range(30))]
    table = ShownTable("Wide", header, [[f"r{r}", *range(r, r + 30)] for r in range(90)])

    def cells(part):
        return [
            (row[0], *pair)
            for row in part.rows
            for pair in zip(part.header[1:], row[1:], strict=True)
        ]

    pieces = list(table.pieces(80, 40))
    assert sorted(cell for piece in pieces for cell in cells(piece)) == sorted(cells(table))
    assert all(sum(piece.widths) <= 80 and len(piece.rows) <= 40 for piece in pieces)


def test_latex_compiles_with_booktabs_alone_and_fits_the_page(run, tmp_path):
    pdflatex = tools.pdflatex("booktabs")
    rows = [[name, *[-1234.5] * 20] for name in AWKWARD * 8]
    large = ShownTable("50 % of $x", ["Name", *["a_b"] * 20], rows, number="S1")
    texts = [path.read_text(encoding="utf-8") for path in sorted(run.path.glob("tables/*.tex"))]
    body = "\\clearpage\n".join([to_latex(large), *texts])
    source = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n%s\\end{document}"
    (tmp_path / "all.tex").write_text(source % body, encoding="utf-8")
    command = [pdflatex, "-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    log = (tmp_path / "all.log").read_text(encoding="latin-1")
    assert done.returncode == 0, log[-1500:]
    assert "Float too large" not in log
    # The article class's margin is over 120 points, so a little overhang is still on the page.
    assert max(map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", log)), default=0) < 60

import pytest

from soilcli.exports.latex import escape
from tests import tools
from tests.expression.samples import LEVELS, NAMES


def compiled(source, run, folder, *packages):
    """Return pdflatex's log."""
    (folder / "all.tex").write_text(source, "ascii")
    return run(tools.pdflatex(*packages), "-interaction=nonstopmode", "-halt-on-error", "all.tex")


def test_every_model_compiles_and_stays_on_the_page(equations, trees, run, tmp_path):
    sources = [(case.folder / "model.tex").read_text("utf-8") for case in [*equations, *trees]]
    head = sources[0].partition(r"\begin{document}")[0]
    bodies = [
        s.removeprefix(head + r"\begin{document}").split("\\noindent Units")[0] for s in sources
    ]
    document = [head, r"\begin{document}", *bodies, sources[0].partition(bodies[0])[2]]
    assert "Overfull \\hbox" not in compiled("\n".join(document), run, tmp_path, "amsmath")


def test_any_text_compiles_without_a_package(run, tmp_path):
    characters = [*map(chr, [*range(0x500), *range(0x2000, 0x2300)]), "土", "😀"]
    rows = "\n".join(rf"{escape(text)}\par" for text in [*characters, *NAMES, *LEVELS])
    document = rf"\documentclass{{article}}\begin{{document}}{rows}\end{{document}}"
    assert "Output written" in compiled(document, run, tmp_path)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b%", r"a\_b\%"),
        (r"\input{x}", r"\ensuremath{\backslash}input\{x\}"),
        ("µm³", r"\ensuremath{\mu}m\textsuperscript{3}"),
        ("γΔλ", r"\ensuremath{\gamma}\ensuremath{\Delta}\ensuremath{\lambda}"),
        ("é--土", r"\'{e}-{}-{[}U+571F{]}"),
    ],
)
def test_text_is_printed_as_typed(text, latex):
    assert escape(text) == latex

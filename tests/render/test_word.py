from docx import Document

from soilcli.exports.mathml import to_mathml
from soilcli.expression.parse import parse
from soilcli.render.items import ShownEquation
from soilcli.render.word import write_word

SOURCE = "2.5*sqrt(cement)/(1 + days^0.3) - abs(log(`a<b & c`))"


def written(folder, source):
    equation = ShownEquation("UCS", "m", "An equation", to_mathml(parse(source), "UCS"), [], [])
    write_word("Title", "Methods.", [equation], [], [], folder / "a.docx")
    return folder / "a.docx"


def test_a_long_sum_is_one_equation_of_several_lines(tmp_path):
    path = written(tmp_path, " + ".join(f"1.234*input{n}" for n in range(12)))
    (equation,) = Document(path).element.xpath("//m:oMath")
    lines = equation.findall("{*}eqArr/{*}e")
    texts = ["".join(text.text for text in line.iterfind(".//{*}t")) for line in lines]
    assert len(texts) == 3
    assert "".join(texts) == "UCS=" + "+".join(f"1.234⋅input{n}" for n in range(12))


def test_fractions_roots_powers_and_brackets_are_words_own(tmp_path):
    body = Document(written(tmp_path, SOURCE)).element

    def text(path):
        return "".join(body.xpath(f"//m:oMath/{path}//m:t/text()"))

    assert text("m:f/m:num") == "2.5⋅cement"
    assert text("m:f/m:num/m:rad/m:e") == "cement"
    assert (text("m:f/m:den/m:sSup/m:e"), text("m:f/m:den/m:sSup/m:sup")) == ("days", "0.3")
    assert text("m:d[m:dPr/m:begChr/@m:val='|']/m:e/m:d") == "a<b & c"

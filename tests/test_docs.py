"""The manual's examples run, its links lead somewhere, and it names every key."""

import re
import runpy
from pathlib import Path

import pytest

import soilcli
from soilcli.models.registry import MODEL_TYPES
from soilcli.results.tables import TABLES
from soilcli.spec import schema
from soilcli.spec.check import checked_spec
from soilcli.spec.models import setting_names

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.M | re.S)


def test_the_example_config_runs(lab, tmp_path):
    lab.to_csv(tmp_path / "lab.csv", index=False)
    (tmp_path / "my.yaml").write_text(blocks("config.md", "yaml")[0], encoding="utf-8")
    run = soilcli.run(tmp_path / "my.yaml", out=tmp_path, jobs=1, set={"figures": False})
    assert (run.status, len(run.models())) == ("complete", 9)


def test_the_python_examples_run(lab, experiment, tmp_path, monkeypatch, capsys):
    experiment(lab)
    monkeypatch.chdir(tmp_path)
    Path("examples.py").write_text("".join(blocks("python.md", "python")), encoding="utf-8")
    model = runpy.run_path("examples.py")["model"]
    assert model.equation_ in capsys.readouterr().out
    assert model.size_ <= 15


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_example_of_models_is_valid_and_each_link_has_a_target(page, tmp_path):
    for block in blocks(page, "yaml"):
        if block.startswith("models:"):
            config = tmp_path / "example.yaml"
            config.write_text("data: {source: a.csv, targets: [UCS, CBR]}\n" + block, "utf-8")
            assert checked_spec(config).config.models
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target).lower(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}


def test_every_key_setting_and_table_is_in_the_manual():
    sections = (
        schema.Config,
        schema.Data,
        schema.Split,
        schema.Validation,
        schema.Model,
        schema.Paper,
    )
    assert [k for s in sections for k in s.model_fields if f"`{k}`" not in text("config.md")] == []
    manual = "".join(map(text, PAGES))
    assert [k for kind in MODEL_TYPES for k in setting_names(kind) if f"`{k}`" not in manual] == []
    assert [name for name in TABLES if f"`{name}.csv`" not in text("run-folder.md")] == []

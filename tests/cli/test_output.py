import pandas as pd
import pytest
from typer.main import get_command

from soilcli.cli.app import app
from soilcli.cli.design import design
from soilcli.cli.output import OutputFiles
from soilcli.cli.predict import predict
from soilcli.cli.show import report
from soilcli.errors import InputError


def test_predict_replaces_a_file_only_by_force(fitted, lab, tmp_path):
    run, table, mine = fitted(lab), tmp_path / "lab.csv", tmp_path / "mine.csv"
    mine.write_bytes(b"mine")
    with pytest.raises(InputError, match=r"mine\.csv exists.*--force"):
        predict(tmp_path / "not even opened", table, output=mine)
    assert mine.read_bytes() == b"mine"
    predict(run.path, table, output=mine, force=True)
    assert pd.read_csv(mine)["predicted"].count() == len(lab)
    with pytest.raises(InputError, match="the table itself"):
        predict(run.path, table, output=table, force=True)
    with pytest.raises(InputError, match="not an ordinary file"):
        predict(run.path, table, output=run.path, force=True)


def test_a_chart_does_not_replace_its_twin(fitted, lab, tmp_path):
    run, twin = fitted(lab), tmp_path / "figure.svg"
    twin.write_bytes(b"mine")
    with pytest.raises(InputError, match=r"figure\.svg exists"):
        design(run.path, ["600"], ["cement"], chart=tmp_path / "figure.png")
    assert list(tmp_path.glob("figure*")) == [twin] and twin.read_bytes() == b"mine"
    design(run.path, ["600"], ["cement"], chart=tmp_path / "figure.png", force=True)
    assert b"<svg" in twin.read_bytes()


def test_a_failure_leaves_the_old_files_and_nothing_else(tmp_path):
    paths = [tmp_path / "a.png", tmp_path / "a.svg"]
    paths[0].write_bytes(b"old")
    files = OutputFiles(paths, "--chart", force=True)
    with pytest.raises(InputError, match="No space"), files.writing() as draft:
        (draft / "a.png").write_bytes(b"new")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == paths[:1] and paths[0].read_bytes() == b"old"


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    path = tmp_path / "a.csv"
    files = OutputFiles([path], "--output", force=False)
    with pytest.raises(InputError, match="exists"), files.writing() as draft:
        (draft / "a.csv").write_bytes(b"new")
        path.write_bytes(b"mine")
    assert path.read_bytes() == b"mine"


@pytest.mark.parametrize(
    "name", ["tables/methods.md", "figures/design-UCS-cement.svg", "designs/design-UCS-cement.html"]
)
def test_an_edited_file_of_a_run_is_copied_before_it_is_written_again(name, fitted, lab, capsys):
    run = fitted(lab)

    def write_again(goal):
        report(run.path) if name.startswith("tables") else design(run.path, [str(goal)], ["cement"])

    (run.path / "tables" / "my notes.txt").write_bytes(b"notes")
    write_again(500)
    write_again(600)
    assert not (run.path / "edited").exists()
    (run.path / name).write_bytes(b"my edit")
    write_again(600)
    (copy,) = (path for path in run.path.glob("edited/**/*") if path.is_file())
    assert copy.read_bytes() == b"my edit" != (run.path / name).read_bytes()
    assert str(copy) in capsys.readouterr().err


def test_no_option_takes_the_last_of_two_values():
    root, refused = get_command(app), set()
    for name, command in root.commands.items():
        for option in command.params:
            if option.param_type_name == "option" and not (option.multiple or option.is_flag):
                with pytest.raises(InputError, match=f"{option.opts[0]} is given 2 times"):
                    root([name, option.opts[0], "1", option.opts[-1], "2"], standalone_mode=False)
                refused.add(option.opts[0])
    assert refused >= {"--target", "--bound", "--model", "--output", "--seed"}


def test_predict_names_the_rows_where_the_model_is_undefined(fitted, lab, tmp_path, capsys):
    models = {"log": {"type": "formula", "expression": "200*log(days)"}}
    run = fitted(lab, models=models, data={"missing": "drop"})
    rows = pd.DataFrame({"cement": 5, "days": [7, None, -1, 0], "water": 20})
    rows.to_csv(tmp_path / "new.csv", index=False)
    predict(run.path, tmp_path / "new.csv", output=tmp_path / "out.csv")
    notices = capsys.readouterr().err
    assert "undefined or infinite in 2 of 4 rows" in notices and "4: no prediction" in notices
    assert pd.read_csv(tmp_path / "out.csv")["predicted"].notna().tolist() == [1, 0, 0, 0]

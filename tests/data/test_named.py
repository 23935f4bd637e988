import shutil

import pytest

from soilcli.data.named import DATASETS, is_stand_in, locate
from soilcli.errors import InputError
from soilcli.locations import builtin


@pytest.fixture(autouse=True)
def empty_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SOILCLI_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("SOILCLI_CACHE_DIR", str(tmp_path / "cache"))


@pytest.mark.parametrize("name", DATASETS)
def test_without_measurements_a_name_gives_its_stand_in(name):
    assert locate(name) == (builtin("datasets") / f"{name}.csv", "stand-in")
    assert is_stand_in(locate(name)[0])


def test_the_data_folder_comes_before_the_cache(tmp_path):
    for folder in ["cache", "data"]:
        path = tmp_path / folder / "harha" / "harha.csv"
        path.parent.mkdir(parents=True)
        path.write_text("HARHA,UCS\n0,125\n", encoding="utf-8")
        assert locate("harha") == (path, "measured")


def test_a_copy_of_a_stand_in_is_not_measured(tmp_path):
    copy = tmp_path / "data" / "flyash" / "flyash.csv"
    copy.parent.mkdir(parents=True)
    shutil.copy(locate("flyash")[0], copy)
    copy.write_bytes(b"\r\n".join(copy.read_bytes().splitlines()))
    assert locate("flyash") == (copy, "stand-in")


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'harha'"):
        locate("hahra")

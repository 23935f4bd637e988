import os
import subprocess
import sys
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import settings

# Seeded, and without a deadline because a first call may include compilation.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of measured tables, which are not ours to ship."""
    folder = os.environ.get("SOILCLI_DATA_DIR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the measured tables: set SOILCLI_DATA_DIR")
    return Path(folder).resolve()


@pytest.fixture
def harha_limits():
    """The HARHA paper's Table 1: the ranges of its seven inputs, then of its targets."""
    return {
        "HARHA": (0, 12),
        "LL": (27, 66),
        "PL": (12.8, 21),
        "PI": (14, 45),
        "OMC": (16, 19),
        "AC": (0.6, 2),
        "MDD": (1.25, 1.99),
        "CBR": (8, 44.6),
        "UCS": (125, 232),
        "Rvalue": (11.7, 27),
    }


@pytest.fixture
def lab():
    """Sixty made-up specimens whose strength follows a known curve, with noise."""
    rng = np.random.default_rng(7)
    table = pd.DataFrame(
        {
            "cement": rng.uniform(2, 12, 60).round(1),
            "days": rng.choice([3.0, 7.0, 14.0, 28.0, 56.0], 60),
            "water": rng.uniform(15, 35, 60).round(1),
        }
    )
    strength = 200 + 30 * table["cement"] * np.log(table["days"]) - 4 * table["water"]
    return table.assign(UCS=(strength + rng.normal(0, 10, 60)).round(1))


@pytest.fixture
def experiment(tmp_path):
    """Return a function that saves a table and a config for it, and returns the config's path."""

    def save(table, name="lab", data=None, split=MappingProxyType({}), **keys):
        table.to_csv(tmp_path / f"{name}.csv", index=False, encoding="utf-8")
        inputs = [column for column in table if column not in ("UCS", "part", "site")]
        config = {
            "data": {"source": f"{name}.csv", "inputs": inputs, "targets": ["UCS"], **(data or {})},
            "models": {"linear": {"type": "linear"}},
            "figures": False,
            **keys,
            # Most tests look at one split. `split=None` leaves the default, which tests every row.
            "split": split if split is None else {"method": "auto", **split},
        }
        path = tmp_path / f"{name}.yaml"
        path.write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")
        return path

    return save


@pytest.fixture
def fitted(experiment, tmp_path):
    """Return a function that runs a table with some config keys, in this process."""
    import soilcli

    def run(table, **keys):
        return soilcli.run(experiment(table, **keys), out=tmp_path / "runs", jobs=1)

    return run


@pytest.fixture
def command(tmp_path):
    """Return a function that runs `soilcli` in the test's folder and checks its exit status."""

    def run(*arguments, status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "soilcli", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def all_digits(monkeypatch):
    """Leave fitted constants unrounded, so that a solver can be compared with another exactly."""
    monkeypatch.setattr("soilcli.expression.rounding.ERROR_SHARE", 0.0)

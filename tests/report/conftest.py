import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import soilcli

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SCRIPT = "</script><script>window.ran=1</script>"
INPUTS = ["=1+1", "a_b% $x^$", "../x", SCRIPT, "soil"]


def lab_table():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.uniform(1, 9, (70, 4)).round(2), columns=INPUTS[:4])
    table["soil"] = rng.choice(["clay", '<b>"silt"</b>', "_peat"], len(table))
    table.loc[0, "soil"] = "rare"
    dose, water = table[INPUTS[0]], table[INPUTS[1]]
    noise = rng.normal(0, 1, (2, len(table)))
    table["UCS"] = 200 + 30 * dose - 9 * water + 40 * (table["soil"] == "clay") + 5 * noise[0]
    table["k/<i>"] = 1e-9 * np.exp(0.7 * dose - 0.2 * water + 0.1 * noise[1])
    return table


CONFIG = {
    "name": "<u>lab</u>",
    "data": {
        "source": "lab.csv",
        "inputs": INPUTS,
        "targets": ["UCS", "k/<i>"],
        "units": {"UCS": "kPa", "k/<i>": "m/s", "=1+1": "%"},
    },
    "split": {"repeats": 2},
    "validation": {"folds": 3},
    "transform": {"k/<i>": "log"},
    "refit": "all",
    "dose": "=1+1",
    "models": {
        "linear": {"type": "linear"},
        "_tree": {"type": "cart", "grid": {"max_leaf_nodes": [4, 7], "min_samples_leaf": [1, 3]}},
        "boost": {"type": "gbr", "n_estimators": 15, "targets": ["UCS"]},
        "blend": {"type": "ensemble", "members": ["linear", "boost"], "targets": ["UCS"]},
        "pole": {
            "type": "formula",
            "expression": "300 + 20/(`=1+1` - 4.444)",
            "targets": ["UCS"],
            "validation": "none",
        },
    },
    "sensitivity": ["permutation", "perturbation"],
    "paper": {
        "title": "A <study>",
        "notes": ["Its MAE exceeds its RMSE."],
        "tables": {"statistics": "1", "metrics/UCS/linear": "4", "ranks/CBR": "14"},
        "results": {"UCS": {"linear": {"test": {"mae": "4.250"}}}},
    },
}


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A finished run whose names are all awkward."""
    folder = tmp_path_factory.mktemp("report")
    lab_table().to_csv(folder / "lab.csv", index=False)
    (folder / "lab.yaml").write_text(yaml.safe_dump(CONFIG, sort_keys=False), encoding="utf-8")
    finished = soilcli.run(folder / "lab.yaml", out=folder / "runs", jobs=1)
    assert finished.status == "complete", (finished.path / "log.txt").read_text(encoding="utf-8")
    return finished


@pytest.fixture
def bare_run(run, tmp_path):
    """A moved copy of that run without its report, set to draw no figures."""
    report = shutil.ignore_patterns("figures", "tables", "report.html")
    copy = soilcli.load_run(shutil.copytree(run.path, tmp_path / "moved", ignore=report))
    copy.config["figures"] = False
    return copy


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        started = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield started
        started.close()

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pandas.testing import assert_frame_equal

import soilcli

distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")

MODELS = {
    "gbr": {"type": "gbr", "subsample": 0.7, "grid": {"n_estimators": [*range(60, 75)]}},
    "mep": {"runs": 2, "generations": 5},
}


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, each in an empty folder of its own."""
    processes = []

    def start(name, *arguments):
        (tmp_path / name).mkdir()
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=tmp_path / name, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = tmp_path / "scheduler" / "address.json"
        while not (file.is_file() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        for name in ("first", "second"):
            start(name, "worker", address, "--nthreads", "1", "--no-nanny")
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(
    lab, experiment, command, cluster, tmp_path
):
    address, workers = cluster
    config = experiment(lab, models=MODELS)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(command, "run", config, "--scheduler", address, "--jobs", 1)
        while len(list(tmp_path.glob("runs/*/tasks/*.json"))) < 10:
            assert not running.done(), running.result()
            time.sleep(0.01)
        workers[0].kill()
        remote = soilcli.load_run(tmp_path / running.result().stdout.splitlines()[-1])
    local = soilcli.run(config, out=tmp_path / "local", jobs=1)
    for name in ("metrics", "predictions", "equations", "repeats"):
        assert_frame_equal(remote.table(name), local.table(name), check_exact=True)


def test_an_address_that_is_no_scheduler_is_refused(lab, experiment, command, tmp_path):
    done = command("run", experiment(lab), "--scheduler", "nonsense://127.0.0.1:1", status=2)
    assert "Cannot reach a Dask scheduler" in done.stderr
    assert not (tmp_path / "runs").exists()

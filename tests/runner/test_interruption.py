"""Runs that are stopped, killed or starved of disk. SOILCLI_KILLS=50 makes it a soak test."""

import errno
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import soilcli
from soilcli.api import resume
from soilcli.folder.listing import true_status
from soilcli.folder.storage import new_folder
from soilcli.runner.observer import Observer

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

SWEEP = {
    "gbr": {"type": "gbr", "subsample": 0.7, "grid": {"n_estimators": [*range(40, 50)]}},
    "linear": {},
    "blend": {"type": "ensemble", "members": ["gbr", "linear"]},
}
ENDLESS = {"linear": {}, "mep": {"generations": 100_000, "validation": "none"}}


@pytest.fixture
def launch(tmp_path):
    started = []

    def start(*arguments, **options):
        process = psutil.Popen(
            [sys.executable, "-m", "soilcli", *map(str, arguments)],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def wait_for(folder, pattern, process):
    while not (found := list(folder.glob(pattern))):
        assert process.poll() is None, process.communicate()[1]
        time.sleep(0.01)
    return found[0]


def assert_gone(workers):
    for _ in range(300):
        try:
            workers = [w for w in workers if w.is_running() and w.status() != psutil.STATUS_ZOMBIE]
        except psutil.NoSuchProcess:
            continue
        if not workers:
            return
        time.sleep(0.1)
    raise AssertionError(f"left behind: {workers}")


def results(folder):
    """Return every result file's bytes, but for the times in trials.csv."""
    files = [*folder.glob("*.csv"), *folder.glob("rows/*"), *folder.glob("models/*/*/*.*")]
    found = {str(f.relative_to(folder)): f.read_bytes() for f in files if f.suffix != ".xlsx"}
    trials = soilcli.load_run(folder).trials.drop(columns="seconds")
    return found | {"trials.csv": trials.to_csv()}


@pytest.mark.parametrize(
    ("number", "jobs"), [(signal.SIGINT, 2), (signal.SIGTERM, 2), (signal.SIGINT, 1)]
)
def test_a_signal_stops_a_compiled_loop_and_says_how_to_resume(
    lab, experiment, launch, command, tmp_path, number, jobs
):
    process = launch("run", experiment(lab, models=ENDLESS), "--jobs", jobs)
    while "Fitting" not in process.stderr.readline():
        assert process.poll() is None
    folder = wait_for(tmp_path, "runs/2*", process)
    if jobs > 1:
        wait_for(folder, "tasks/*.json", process)
    assert "Another process" in command("resume", folder, status=2).stderr
    assert '"running"' in command("runs", "--json").stdout
    workers = process.children(recursive=True)
    # A terminal sends Ctrl-C to the whole group, and a batch system SIGTERM to the one process.
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert f"soilcli resume runs/{folder.name}" in errors
    assert "Traceback" not in errors
    assert soilcli.load_run(folder).status == "interrupted"
    assert_gone(workers)


def test_a_run_killed_at_random_moments_resumes_to_the_same_files(
    lab, experiment, launch, command, tmp_path
):
    config = experiment(lab, models=SWEEP, refit="all")
    process = launch("run", config, "--out", "whole", "--jobs", 2)
    whole = wait_for(tmp_path, "whole/2*", process)
    start = time.monotonic()
    process.communicate()
    length = time.monotonic() - start
    for kill in range(int(os.environ.get("SOILCLI_KILLS", "2"))):
        process = launch("run", config, "--out", f"cut{kill}", "--jobs", 2)
        folder = wait_for(tmp_path, f"cut{kill}/2*", process)
        time.sleep(random.Random(kill).uniform(0, 0.9 * length))
        workers = process.children(recursive=True)
        process.kill()
        process.wait()
        assert_gone(workers)
        if soilcli.load_run(folder).status != "complete":
            assert '"interrupted"' in command("runs", "--out", folder.parent, "--json").stdout
        command("resume", folder, "--jobs", 1)
        assert results(folder) == results(whole)
        assert (folder / "report.html").is_file()


def test_after_a_full_disk_only_what_is_missing_is_done(lab, experiment, launch, command, tmp_path):
    import resource

    config = experiment(lab, models={"linear": {}, "cart": {"max_depth": 2}})
    process = launch(
        *("run", config, "--jobs", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    errors = process.communicate()[1]
    (folder,) = tmp_path.glob("runs/*")
    assert (process.returncode, soilcli.load_run(folder).status) == (1, "failed")
    assert "File too large" in errors
    assert "soilcli resume" in errors
    assert "Traceback" not in errors

    table = (folder / "data" / "lab.csv").read_bytes()
    (folder / "data" / "lab.csv").write_bytes(table + b"1,1,1,1\n")
    assert "has changed" in command("resume", folder, status=2).stderr
    (folder / "data" / "lab.csv").write_bytes(table)

    next(folder.glob("tasks/*.json")).write_text("{", encoding="utf-8")
    assert "Fitting: 1 task" in command("resume", folder, "--jobs", 1).stderr
    assert results(folder) == results(soilcli.run(config, out=tmp_path / "whole", jobs=1).path)


def test_runs_that_start_together_get_their_own_folders(tmp_path):
    def make(number):
        return new_folder(tmp_path, "lab", lambda new: (new / "id").write_text(str(number)))

    with ThreadPoolExecutor(8) as threads:
        made = list(threads.map(make, range(40)))
    assert [(folder / "id").read_text() for folder in made] == [str(n) for n in range(40)]
    assert len(list(tmp_path.iterdir())) == 40


@pytest.mark.parametrize("workers", [1, 4])
def test_ctrl_c_while_workers_start_prints_no_traceback(lab, experiment, launch, workers):
    process = launch("run", experiment(lab, models=SWEEP), "--jobs", 4)
    while sum("popen_loky" in " ".join(child.cmdline()) for child in process.children()) < workers:
        assert process.poll() is None
        time.sleep(0.002)
    time.sleep(0.05)  # Python has now set its own handler in the worker.
    os.killpg(process.pid, signal.SIGINT)
    output = "".join(process.communicate(timeout=60))
    assert process.returncode == 130
    assert "Traceback" not in output
    assert "Warning" not in output


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_works_and_says_so(
    lab, experiment, tmp_path, monkeypatch, number
):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", refuse)
    run = soilcli.run(experiment(lab), out=tmp_path, jobs=1)
    assert run.status == "complete"
    run.record.status = "running"
    run.record.write(run.path)
    assert true_status(run.path, run.record) == "running"
    notices, observer = [], Observer()
    observer.notice = notices.append
    assert resume(run.path, 1, None, observer).status == "complete"
    assert any("has no locks" in notice for notice in notices)

import os
import time
from pathlib import Path

from threadpoolctl import threadpool_info

from soilcli.runner.pool import LOST, WorkerPool


def test_an_item_that_kills_its_worker_loses_no_other():
    def square(number):
        return os._exit(1) if number == 1 else number**2

    assert dict(WorkerPool(2).as_completed(square, range(4))) == {0: 0, 1: LOST, 2: 4, 3: 9}


def test_workers_keep_to_one_thread(monkeypatch):
    def threads(_):
        import numba

        return {numba.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info())}

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "4")
    with WorkerPool(2).running(threads, range(2)) as results:
        pass
    assert results == [{1}, {1}]


def test_workers_work_while_the_block_runs(tmp_path):
    paths = [tmp_path / name for name in "ab"]
    with WorkerPool(2).running(Path.touch, paths):
        deadline = time.monotonic() + 60
        while not all(map(Path.exists, paths)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert all(map(Path.exists, paths))

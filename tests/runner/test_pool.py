import os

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
    assert WorkerPool(2).map(threads, range(2)) == [{1}, {1}]

import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

from kpca_lab.hosting.worker import Worker, WorkerError
from kpca_lab.simulation.description import Simulation
from support.machine import ROOT


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def worker():
    worker = Worker(warm_up=int)
    wait_until(worker.is_ready)
    yield worker
    worker.stop()


@pytest.mark.slow
def test_a_study_from_the_worker_is_the_one_from_here(worker):
    settings = Simulation.from_values({"m": 80, "seed": 4})
    assert worker.call(os.getpid) != os.getpid()
    there, here = worker.call(settings.run), settings.run()
    assert there.table.equals(here.table)
    assert there.guarantees().equals(here.guarantees())


def test_a_call_that_fails_or_prints_does_not_spoil_the_next(worker):
    with pytest.raises(WorkerError):
        worker.call(partial(int, "x"))
    worker.call(partial(print, "noise"))
    assert worker.call(partial(pow, 2, 10)) == 1024


def test_a_dead_worker_is_an_error_and_is_not_started_again_at_once(worker):
    os.kill(worker.call(os.getpid), signal.SIGKILL)
    with pytest.raises(WorkerError):
        worker.call(int)
    assert not worker.is_ready()


def test_a_worker_can_be_stopped_in_the_middle_of_a_call(worker):
    threading.Timer(0.2, worker.stop).start()
    start = time.monotonic()
    with pytest.raises(WorkerError):
        worker.call(partial(time.sleep, 60))
    assert time.monotonic() - start < 30


SERVER = """
import asyncio, os, signal, sys, time
from kpca_lab.hosting import start
from kpca_lab.hosting.worker import Worker

async def main():
    async with start.lifespan(None):
        worker = Worker(int)
        while not worker.is_ready():
            time.sleep(0.01)
        print(os.getpid(), worker.call(os.getpid), flush=True)
        exec(sys.argv[1])

start.warm_up = int
asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /dev/shm")
@pytest.mark.parametrize("ending", ["pass", "os._exit(0)", "os.kill(os.getpid(), signal.SIGKILL)"])
@pytest.mark.slow
def test_the_worker_ends_with_its_server_and_leaves_nothing(ending, tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('a module of the current folder was run')")
    # This returns only once every process that shares the server's output has ended.
    result = subprocess.run(
        [sys.executable, "-P", "-c", SERVER, ending],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.stderr == ""
    server, worker = result.stdout.split()
    assert server != worker
    assert not list(Path("/dev/shm").glob(f"sem.loky-{server}-*"))

import os
import signal
import subprocess
import sys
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


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_worker_ends_with_its_server():
    script = """import os, time; from kpca_lab.hosting.worker import Worker
worker = Worker(int)
while not worker.is_ready(): time.sleep(0.01)
print(worker.call(os.getpid), flush=True); os._exit(0)"""
    pid = int(
        subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, timeout=60).stdout
    )

    def has_ended():
        try:
            return "State:\tZ" in Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return True

    wait_until(has_ended)

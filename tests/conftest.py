"""Settings for the whole suite, which make a run repeatable."""

import os
import sys

import pytest

# BLAS reads these once, as NumPy loads. Test processes run side by side, so each gets one thread.
for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ[variable] = "1"

from hypothesis import settings  # noqa: E402

settings.register_profile("repeatable", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def _main_module(monkeypatch):
    """AppTest leaves its page as `__main__`, which any process spawned later would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests and the browser's")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The slow files start first, so that no process is left to finish one alone."""
    slow = ["packaging", "browser", "hosting", "released"]
    items.sort(key=lambda item: slow.index(name) if (name := item.path.parent.name) in slow else len(slow))
    for item in items:  # These share a server or an installation. All other tests go wherever there is room.
        if item.path.parent.name in slow[:3]:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    if config.getoption("--quick"):
        items[:] = [i for i in items if i.path.parent.name not in slow and not i.get_closest_marker("slow")]

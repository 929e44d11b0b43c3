"""Whatever costs more as m grows, computed once and shared among sessions."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import streamlit as st

from kpca_core import Study
from kpca_core._utils.progress import Progress
from kpca_lab.hosting.memo import Memo
from kpca_lab.hosting.worker import Worker, WorkerError
from kpca_lab.settings import settings as server_settings
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.scheduling import QUICK, is_crowded

RESULTS = Memo(max_bytes=server_settings().cache_bytes)  # A study of a million points takes about 9 MB.
WORKER = Worker(warm_up=Simulation.from_values({}).run)


def page_store() -> Store:
    """The results that all visitors share. Work that proves long gets a progress bar at this place."""
    slot = st.empty()

    def keep(key: Hashable, compute: Callable[[Progress], Any]) -> Any:
        def with_progress() -> Any:
            with page_progress(slot) as progress:
                return compute(progress)

        return RESULTS.get(key, with_progress)

    return Store(keep, _run)


def _run(settings: Simulation, progress: Progress) -> Study:
    """In a crowd, a quick study goes to the worker, and the next visitor's page is drawn meanwhile."""
    if settings.is_quick and is_crowded() and WORKER.is_ready():
        with QUICK.aside(), suppress(WorkerError):
            return WORKER.call(settings.run)
    return settings.run(progress)

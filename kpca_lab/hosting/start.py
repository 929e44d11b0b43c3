"""What happens once, however the server is started, and how it stops."""

import gc
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from types import FrameType

from kpca_lab._internals import streamlit as internals
from kpca_lab.hosting.logs import withhold_messages
from kpca_lab.settings import settings


def configure() -> None:
    """Pass the settings on to Streamlit. End with one line if one is wrong, or a safeguard cannot be set."""
    try:
        chosen = settings()
        if chosen.base_path:
            internals.set_option("server.baseUrlPath", chosen.base_path.lstrip("/"))
        uploads = chosen.uploads and internals.can_forget_uploads()
        # Hiding the uploader would leave its route open.
        internals.set_option("server.maxUploadSize", chosen.max_file_mb if uploads else 0)
        internals.set_option("logger.enableRich", False)  # It prints errors past the log, messages and all.
        internals.disable_address_lookups()
    except ValueError as error:
        sys.stderr.write(f"kpca-lab: error: {error}\n")
        raise SystemExit(2) from None
    # Sessions are threads already. This works because nothing has imported NumPy yet.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """The time during which the server answers."""
    withhold_messages()
    warm_up()
    with prompt_stop():
        yield


def warm_up() -> None:
    """Load the libraries by drawing the paper's example, and put all that out of the collector's sight.

    Each full collection would otherwise walk through it, and stop every visitor for a third of a second.
    There is no session yet, so nothing of a user's is kept for good.
    """
    import plotly.io

    from kpca_lab.figures.sample import sample_figure
    from kpca_lab.figures.spectra import spectrum_figure
    from kpca_lab.simulation.experiment import Simulation

    example = Simulation.from_values({})
    study = example.run()
    plotly.io.to_json(spectrum_figure(study.table, len(study.table)), validate=False)
    plotly.io.to_json(sample_figure(study.sample, example.kernel, example.density), validate=False)
    gc.collect()
    gc.freeze()


GRACE = 3.0  # Seconds for open requests. Uvicorn alone would wait for ever on a stalled upload.


@contextmanager
def prompt_stop() -> Iterator[None]:
    """Wrap the web server's handler of SIGTERM, which closes the connections and then leaves this block."""
    close_connections = signal.getsignal(signal.SIGTERM)
    if threading.current_thread() is not threading.main_thread() or not callable(close_connections):
        yield
        return
    deadline = threading.Timer(GRACE, _leave)

    def stop(number: int, frame: FrameType | None) -> None:
        if deadline.ident is None:
            deadline.start()
        close_connections(number, frame)

    signal.signal(signal.SIGTERM, stop)
    yield
    if deadline.ident is not None:
        _leave()


def _leave() -> None:
    """Nothing is kept on disk, and an ordinary exit would unload BLAS under threads that still use it."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(0)

"""What happens once, however the server is started."""

import ctypes
import os
import platform
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streamlit import config, net_util
from streamlit.components.v2.bidi_component import main as bidi_component

from kpca_lab.hosting.logs import withhold_messages
from kpca_lab.hosting.stopping import prompt_stop
from kpca_lab.hosting.warm_up import warm_up
from kpca_lab.settings import settings

_M_ARENA_MAX = -8


def configure() -> None:
    """Pass the settings on to Streamlit, or end the process with one line if one of them is wrong."""
    try:
        chosen = settings()
    except ValueError as error:
        sys.stderr.write(f"kpca-lab: error: {error}\n")
        raise SystemExit(2) from None
    # Sessions are threads already. This works because nothing has imported NumPy yet.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if chosen.base_path:
        config.set_option("server.baseUrlPath", chosen.base_path.lstrip("/"))
    # Hiding the uploader would leave its route open.
    config.set_option("server.maxUploadSize", chosen.max_file_mb if chosen.uploads else 0)
    config.set_option("logger.enableRich", False)  # It prints errors past the log, messages and all.
    disable_address_lookups()
    disable_component_triggers()
    share_one_heap()


def disable_address_lookups() -> None:
    """Before it refuses a websocket from an unknown origin, Streamlit asks other hosts for this machine's
    addresses, in case the origin is one of them. No option turns that off.
    """
    for lookup in ("get_internal_ip", "get_external_ip"):
        setattr(net_util, lookup, lambda: None)


def disable_component_triggers() -> None:
    """Streamlit defines a new class whenever it reads a component's state, to merge in the triggers that ours
    do not have. Making and collecting those classes is a tenth of a page's cost.
    """
    vars(bidi_component)["make_bidi_component_presenter"] = lambda *_, **__: None


def share_one_heap() -> None:
    """glibc gives threads heaps of their own, and what one of them frees is of no use to the others."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """The time during which the server answers."""
    withhold_messages()
    warm_up()
    with prompt_stop():
        yield

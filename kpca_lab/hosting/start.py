"""What happens once, however the server is started."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from streamlit import config, net_util

from kpca_lab.hosting.logs import withhold_messages
from kpca_lab.hosting.stopping import prompt_stop
from kpca_lab.settings import settings


def configure() -> None:
    """Pass the settings on to Streamlit, or end the process with one line if one of them is wrong."""
    try:
        chosen = settings()
    except ValueError as error:
        sys.stderr.write(f"kpca-lab: error: {error}\n")
        raise SystemExit(2) from None
    # Sessions are threads already. This works because only the pages import NumPy, and they run later.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if chosen.base_path:
        config.set_option("server.baseUrlPath", chosen.base_path.lstrip("/"))
    # Hiding the uploader would leave its route open.
    config.set_option("server.maxUploadSize", chosen.max_file_mb if chosen.uploads else 0)
    config.set_option("logger.enableRich", False)  # It prints errors past the log, messages and all.
    forgo_address_lookups()


def forgo_address_lookups() -> None:
    """Before it refuses a websocket from an unknown origin, Streamlit asks other hosts for this machine's
    addresses, in case the origin is one of them. No option turns that off.
    """
    for lookup in ("get_internal_ip", "get_external_ip"):
        setattr(net_util, lookup, lambda: None)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """The time during which the server answers."""
    withhold_messages()
    with prompt_stop():
        yield

"""`kpca-lab serve`: run the dashboard until it is stopped."""

import errno
import ipaddress
import os
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from importlib.metadata import entry_points
from pathlib import Path

from kpca_lab.settings import settings

BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, default=8501, help="the port to listen on")
    parser.add_argument(
        "--address",
        type=_address,
        default="127.0.0.1",
        help="the IP address to listen on; 0.0.0.0 lets in anyone who can reach this machine",
    )


def run(options: Namespace) -> None:
    base_path = settings().base_path
    _check_free(options.address, options.port)
    # Each visitor has a thread already, and BLAS threads on top of those only get in each other's way.
    for variable in BLAS_THREADS:
        os.environ.setdefault(variable, "1")
    # Without a name to print, Streamlit asks a service on the internet for the machine's public address.
    os.environ.setdefault("STREAMLIT_BROWSER_SERVER_ADDRESS", url_host(options.address))

    from click import Abort

    streamlit = entry_points(group="console_scripts")["streamlit"].load()
    flags = [
        f"--server.address={options.address}",
        f"--server.port={options.port}",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ]
    if base_path:  # The app sets this too, but only after Streamlit has printed its URL.
        flags.append(f"--server.baseUrlPath={base_path.lstrip('/')}")
    try:
        streamlit(["run", str(app_script()), *flags], standalone_mode=False)
    except Abort:  # Ctrl-C, as Streamlit's own command line passes it on.
        raise KeyboardInterrupt from None


def app_script() -> Path:
    """The dashboard's app.py: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    bundled = package / "_app" / "app.py"
    return bundled if bundled.exists() else package.parent / "app.py"


def url_host(address: str) -> str:
    """How a browser on this machine reaches a server that listens on the address."""
    if ipaddress.ip_address(address).is_unspecified:
        return "localhost"
    return f"[{address}]" if ":" in address else address


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise ArgumentTypeError(f"must be a whole number from 1 to 65535, not {text!r}")
    return int(text)


def _address(text: str) -> str:
    try:
        return "127.0.0.1" if text == "localhost" else str(ipaddress.ip_address(text))
    except ValueError:
        raise ArgumentTypeError(f"must be an IP address or 'localhost', not {text!r}") from None


def _check_free(address: str, port: int) -> None:
    """Refuse at once, and with the reason, what the server would fail to bind seconds later."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        socket.create_server((address, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ValueError(f"port {port} is in use on {address}: choose another with --port") from None
        reason = os.strerror(error.errno) if error.errno else error
        raise ValueError(f"cannot listen on --address {address}, --port {port}: {reason}") from None

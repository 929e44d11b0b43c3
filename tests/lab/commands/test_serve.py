import os
import signal
import socket

import pytest

from kpca_lab.cli import main
from kpca_lab.commands.serve import url_host
from support.command_line import KPCA_LAB, refusal
from support.machine import ROOT, free_port
from support.server import assert_draws_the_pages, serving


@pytest.mark.slow
def test_it_serves_the_checkout_and_stops_quietly_on_ctrl_c(capsys):
    port = free_port()
    with serving([*KPCA_LAB, "--port", str(port)], port, cwd=ROOT) as server:
        assert_draws_the_pages(port)
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=30) in (0, 130)
    log = capsys.readouterr().out
    assert f"http://127.0.0.1:{port}" in log
    assert "Traceback" not in log


def test_streamlit_gets_one_blas_thread_and_no_reason_to_call_out(monkeypatch):
    calls = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: calls.append(arguments))
    monkeypatch.setattr(os, "environ", {"OMP_NUM_THREADS": "3"})
    assert main(["serve", "--address", "localhost", "--port", str(free_port())]) == 0
    (arguments,) = calls
    assert arguments[:2] == ["run", str(ROOT / "app.py")]
    assert {"--server.address=127.0.0.1", "--browser.gatherUsageStats=false"} <= set(arguments)
    assert os.environ["STREAMLIT_BROWSER_SERVER_ADDRESS"] == "127.0.0.1"
    assert (os.environ["OPENBLAS_NUM_THREADS"], os.environ["OMP_NUM_THREADS"]) == ("1", "3")


@pytest.mark.parametrize(
    ("address", "host"),
    [("127.0.0.1", "127.0.0.1"), ("::1", "[::1]"), ("0.0.0.0", "localhost"), ("::", "localhost")],
)
def test_the_printed_host_is_one_that_a_browser_can_open(address, host):
    assert url_host(address) == host


def test_a_port_in_use_is_named_with_the_remedy(capsys):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        message = refusal(capsys, "serve", "--port", str(port))
    assert message == f"port {port} is in use on 127.0.0.1: choose another with --port"


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        *(("--port", port) for port in ("0", "-1", "65536", "web")),
        ("--address", ""),
        ("--address", "no where"),
    ],
)
def test_a_bad_port_or_address_is_refused(flag, value, capsys):
    assert refusal(capsys, "serve", f"{flag}={value}").startswith(f"argument {flag}: must be")

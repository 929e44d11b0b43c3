"""One real server, started by `streamlit run` under a base path and with uploads off."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest

from kpca_core import GaussianKernel, NormalDensity, simulate
from support.guest import Guest
from support.machine import ROOT, free_port
from support.server import serving

HEAVY = "m=5000&dimension=10&components=100&held_out=20000"


def check_frames(guest):
    """A frame comes only for the session's own token, a sound value, and a report that is not stale."""
    parts = [json.loads(e.bidi_component.json or "{}") for e in guest.connect().open("", "m=40&components=5")]
    path = next(part["url"] for part in parts if "url" in part).removeprefix(guest.base_path)

    def frame(report):
        return json.loads(guest.ask(f"{path}&revision=1&{report}").body)

    figure = frame("name=m&value=3e1&serial=2")["figures"]["spectrum_plot"]
    wanted = simulate(GaussianKernel(3), NormalDensity(0.25), m=30, n_components=5).table["gram_eigenvalue"]
    assert figure["data"][1]["y"] == pytest.approx(wanted.tolist(), rel=1e-12)
    for report in (
        "b&value=4&serial=1",
        "b&value=-1&serial=3",
        "seed&value=1&serial=3",
        "m&value=1e6&serial=3",
    ):
        assert frame(f"name={report}") == {}
    assert guest.ask(f"{path}x&name=b&value=4&serial=3&revision=1").status == 404


def check_heavy_work_is_abandoned(port, base):
    """The second visitor is told of the line, and is let in when the first leaves a job of many minutes."""

    def start(guest, seed):
        query = f"seed={seed}&samples=1000&held_out=20000&m=20000"
        button = next(
            e.button.id for e in guest.connect().open("coverage", query) if e.button.id.endswith("run")
        )
        guest.states.widgets.add(id=button, trigger_value=True)
        elements = (message.delta.new_element for message in guest.messages("coverage", query))
        return (element.progress.text or element.alert.body for element in elements)

    with Guest(port, base) as second:
        with Guest(port, base) as first:
            running = (text for text in start(first, 1) if text)
            for _ in range(6):  # By now it has proved heavy, and holds the one place.
                next(running)
            texts = start(second, 2)
            assert any("number 1 in line" in text for text in texts)
        deadline = time.monotonic() + 20
        for text in texts:
            assert time.monotonic() < deadline
            if text and "in line" not in text:
                return
        pytest.fail("the second job never started")


def test_it_keeps_its_settings_and_stops_cleanly_during_heavy_work_and_a_stalled_upload(capsys):
    port, base = free_port(), "/courses/kpca"
    env = os.environ | {"KPCA_LAB_BASE_PATH": base, "KPCA_LAB_UPLOADS": "off"}
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *flags]

    def health_check(env):
        check = [sys.executable, "-m", "kpca_lab.hosting.health", str(port)]
        return subprocess.run(check, cwd=ROOT, env=env).returncode

    with serving(command, port, base, cwd=ROOT, env=env) as server, Guest(port, base) as guest:
        assert (health_check(env), health_check(os.environ)) == (0, 1)

        check_frames(guest)
        check_heavy_work_is_abandoned(port, base)

        heavy = guest.connect().messages("", HEAVY)
        next(message for message in heavy if message.delta.new_element.HasField("progress"))
        assert guest.upload("mine.csv", b"u,v\n1,2\n") == 413

        with socket.create_connection(("127.0.0.1", port)) as stalled:
            headers = guest.headers | {
                "Host": "127.0.0.1",
                "X-Xsrftoken": guest.token,
                "Content-Type": "multipart/form-data; boundary=cut",
                "Transfer-Encoding": "chunked",
                "Expect": "100-continue",
            }
            lines = [f"PUT {base}/_stcore/upload_file/{guest.session}/1 HTTP/1.1"]
            stalled.sendall("\r\n".join([*lines, *map(": ".join, headers.items()), "", ""]).encode())
            assert stalled.recv(100).startswith(b"HTTP/1.1 100")
            server.terminate()
            assert server.wait(timeout=10) == 0  # Docker kills a container after ten seconds.
        assert health_check(env) == 1
    assert "Traceback" not in capsys.readouterr().out

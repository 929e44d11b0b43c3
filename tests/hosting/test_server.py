"""One real server, started by `streamlit run` under a base path and with uploads off."""

import os
import socket
import subprocess
import sys

from support.guest import Guest
from support.machine import ROOT, free_port
from support.server import serving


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

        heavy = guest.connect().messages("", "m=5000&dimension=10&components=100&held_out=20000")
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

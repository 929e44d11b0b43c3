"""deploy/nginx.conf, with only its addresses and paths replaced, before two real servers on loopback."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
import yaml
from websockets.exceptions import ConnectionClosed, InvalidStatus

from support.command_line import KPCA_LAB
from support.guest import Guest
from support.machine import ROOT, free_port, require
from support.name_server import name_server
from support.server import PATIENCE, serving

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
BASE = "/courses/ml"  # Not the default, which nothing may take for granted.
LOGIN = "class:right horse"
TABLE = "u,v\n" + "".join(f"{u:.4f},{v:.4f}\n" for u, v in np.random.default_rng(0).normal(size=(90, 2)))
LARGE = b"1,2\n" * 500_000  # Past the megabyte that nginx allows unless told otherwise.


class Site(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.port = folder, free_port()
        self.ports = {name: free_port() for name in SERVICES if name != "proxy"}
        self.servers = {}

    def start(self, name):
        port, env = self.ports[name], os.environ | {"KPCA_LAB_BASE_PATH": BASE}
        command = [*KPCA_LAB, "--port", str(port)]
        self.servers[name] = self.enter_context(serving(command, port, BASE, cwd=ROOT, env=env))

    @contextmanager
    def proxy(self, nginx):
        moved = {f"{name}:8501": f"{name}:{port}" for name, port in self.ports.items()} | {
            "listen 8080": f"listen 127.0.0.1:{self.port}",
            "/tmp/": f"{self.folder}/",
            "/etc/kpca/": f"{self.folder}/",
        }

        def move(text):
            return re.sub("|".join(map(re.escape, moved)), lambda match: moved[match[0]], text)

        text = (ROOT / "deploy" / "nginx.conf").read_text()
        assert all(old in text for old in moved)
        assert len(re.findall(r"^\s*(server [^{]|listen )", text, re.MULTILINE)) == len(self.ports) + 1
        (self.folder / "nginx.conf").write_text(move(text))
        names = self.enter_context(name_server(self.servers))
        (self.folder / "resolv.conf").write_text("search example\nnameserver 127.0.0.1\n")
        script = move((ROOT / "deploy" / "start.sh").read_text())
        for old, new in (
            ("/etc/resolv.conf", f"{self.folder}/resolv.conf"),
            (', "valid=5s;"', f' ":{names}", "valid=1s;"'),
            ("exec nginx", f"exec {nginx} -g 'user nobody nogroup;'"),
        ):
            assert old in script
            script = script.replace(old, new)
        env = os.environ | dict.fromkeys(SERVICES["proxy"]["environment"], f"{BASE}/")
        with serving(["sh", "-c", f"exec 2>{self.folder}/log; {script}"], self.port, BASE, env=env):
            yield

    def guest(self, login=LOGIN):
        return self.enter_context(Guest(self.port, BASE, login))

    def replica_of(self, guest):
        """Ask each server directly: only the one with the session takes an upload for it."""
        statuses = {}
        for name, guest.port in self.ports.items():
            with suppress(ConnectionRefusedError):
                statuses[guest.upload("probe", b"1")] = name
        guest.port = self.port
        return statuses[204]


def recent_nginx():
    for nginx in filter(None, (shutil.which("nginx", path=path) for path in (ROOT / ".nginx/bin", None))):
        version = subprocess.run([nginx, "-v"], capture_output=True, text=True).stderr
        if tuple(map(int, re.findall(r"\d+", version)[:3])) >= (1, 27, 3):
            return nginx
    return None


@pytest.fixture(scope="module")
def site():
    nginx = require(recent_nginx(), "nginx 1.27.3 or newer")
    openssl = require(shutil.which("openssl"), "openssl")
    # pytest's own temporary folders are closed to the user that nginx's workers become.
    with tempfile.TemporaryDirectory(dir="/tmp") as name, Site(Path(name)) as site:
        site.folder.chmod(0o755)
        site.start("lab")
        # It answers with one replica's name unknown, and without a password, as there is no file yet.
        site.enter_context(site.proxy(nginx))
        site.start("replica-2")
        user, password = LOGIN.split(":")
        hashed = subprocess.check_output([openssl, "passwd", "-apr1", "-stdin"], input=password, text=True)
        (site.folder / "htpasswd").write_text(f"{user}:{hashed}")
        (site.folder / "htpasswd").chmod(0o644)
        join(site, "replica-2")  # Routes shift when nginx finds the new name, so wait until it has.
        yield site


def charts(elements):
    return [element.plotly_chart.spec for element in elements if element.HasField("plotly_chart")]


def join(site, replica):
    """A new guest who happens to land on the replica."""
    for _ in range(80):
        guest = site.guest().connect()
        guest.open("residuals", "m=40&components=5")
        if site.replica_of(guest) == replica:
            return guest
    pytest.fail(f"eighty guests from one address all missed {replica}")


@pytest.mark.parametrize("login", [None, "class:wrong horse", "stranger:right horse"])
def test_a_wrong_password_is_refused_everywhere(site, login):
    guest = site.guest(login)
    assert guest.ask("/").status == 401
    assert guest.ask("/_stcore/upload_file/a/b", "PUT", b"1").status == 401
    with pytest.raises(InvalidStatus, match="401"):
        guest.connect()


def test_a_replica_that_was_absent_is_not_logged_and_a_refusal_is(site):
    site.guest("class:wrong horse").ask("/")
    log = (site.folder / "log").read_text()
    assert ("could not be resolved" in log, "password mismatch" in log) == (False, True)


def test_the_page_and_its_script_are_under_the_base_path(site):
    guest = site.guest()
    script = re.search(r'src="\.(/static/[^"]+\.js)"', guest.ask("/residuals").body.decode())[1]
    assert "javascript" in guest.ask(script).headers["Content-Type"]
    assert guest.ask("?m=40").headers["Location"] == f"{BASE}/?m=40"
    guest.base_path = ""
    assert guest.ask("/residuals?m=40").headers["Location"] == f"{BASE}/residuals?m=40"
    assert guest.ask("/").headers["Location"] == f"{BASE}/"


def test_a_class_behind_one_address_is_spread_and_each_keeps_a_replica(site):
    for replica in site.ports:
        guest = join(site, replica)
        for _ in range(5):
            guest.connect().open("residuals", "m=40&components=5")
            assert site.replica_of(guest) == replica


def test_an_upload_is_read(site):
    guest = site.guest().connect()
    uploaders = [e.file_uploader.id for e in guest.open("your-data") if e.HasField("file_uploader")]
    assert guest.upload("large.csv", LARGE) == 204
    assert guest.upload("mine.csv", TABLE.encode(), uploaders[0]) == 204
    assert any("mine.csv: 90 rows" in element.html.body for element in guest.open("your-data"))


def test_users_of_a_stopped_replica_carry_on_from_their_links_even_once_it_is_back(site):
    stopped, other = site.ports
    guest, neighbour = join(site, stopped), join(site, other)
    before = charts(guest.connect().open("residuals", "b=7&m=60&seed=5&components=5"))
    assert before

    site.servers[stopped].terminate()
    assert site.servers[stopped].wait(timeout=10) == 0
    with pytest.raises(ConnectionClosed):
        guest.open()
    assert charts(guest.connect().open("residuals", guest.link)) == before
    assert site.replica_of(guest) == other
    assert charts(neighbour.open("residuals", neighbour.link))

    site.start(stopped)
    twin, deadline = site.guest(), time.monotonic() + PATIENCE
    twin.cookies = dict(guest.cookies)
    while twin.connect().open("residuals", guest.link) and site.replica_of(twin) != stopped:
        assert time.monotonic() < deadline, "nginx never took the replica back"
        time.sleep(0.5)
    assert guest.upload("large.csv", LARGE) == 204

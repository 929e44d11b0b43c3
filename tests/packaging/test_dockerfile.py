"""The Dockerfile is linted and its steps are replayed. No image is built."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest

from support.dockerfile import Replay, context_files
from support.machine import IN_CI, ROOT, free_port, require
from support.server import assert_draws_the_pages, serving


@pytest.mark.parametrize("file", ["Dockerfile", "deploy/Dockerfile"])
def test_hadolint_finds_nothing(file):
    found = shutil.which("hadolint", path=sysconfig.get_path("scripts")) or shutil.which("hadolint")
    result = subprocess.run([require(found, "hadolint"), ROOT / file], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_only_the_product_enters_the_build_context(tmp_path):
    wanted = [".streamlit/config.toml", "app.py", "kpca_lab/widgets/a.js", "pages/a.py", "requirements.txt"]
    unwanted = [
        ".git/config",
        ".streamlit/secrets.toml",
        ".venv/app.py",
        "data.csv",
        "pages/__pycache__/a.pyc",
    ]
    for name in wanted + unwanted:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    shutil.copy(ROOT / ".dockerignore", tmp_path)
    assert context_files(tmp_path) == wanted


@pytest.mark.skipif(not IN_CI, reason="it installs every dependency afresh, so only .ci/run does it")
def test_the_replayed_image_serves_and_simulates_unprivileged():
    require(shutil.which("setpriv") and os.geteuid() == 0, "setpriv, and root so as to change user")
    port = free_port()
    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        image = Replay(ROOT, Path(folder), port)
        image.build()
        entrypoint, health_check = image.commands["ENTRYPOINT"], image.commands["HEALTHCHECK"]

        assert int(image.run(["id", "-u"]).stdout) != 0
        assert image.run(["touch", "app.py"]).returncode != 0

        result = image.run([*entrypoint, "simulate", "--components", "3", "--format", "json"])
        assert result.returncode == 0, result.stderr
        assert len(json.loads(result.stdout)["table"]) == 3

        assert image.run(health_check).returncode == 1
        command = image.as_user([*entrypoint, *image.commands["CMD"]])
        with serving(command, port, cwd=image.workdir, env=image.env):
            assert image.run(health_check).returncode == 0
            assert_draws_the_pages(port)

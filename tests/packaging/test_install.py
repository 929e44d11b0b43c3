"""Installed from a wheel or a git URL, the commands work far from the checkout.

Each installation has an environment of its own. That borrows the dependencies of the one running the tests,
so nothing is downloaded.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from kpca_core import GaussianKernel, NormalDensity, __version__, simulate
from support.machine import ROOT, free_port, require
from support.server import assert_draws_the_pages, serving

ENV = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}


def output_of(*command, cwd):
    result = subprocess.run(command, cwd=cwd, env=ENV, capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """A source archive, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    output_of(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return folder


def wheel(dist):
    return next(dist.glob("*.whl"))


def git_url(dist):
    """A repository of the source as it is now, committed or not."""
    git = require(shutil.which("git"), "git")
    output_of(sys.executable, "-m", "tarfile", "--extract", next(dist.glob("*.tar.gz")), cwd=dist)
    repository = dist / f"kpca_lab-{__version__}"
    settings = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "--message", "Source"]):
        output_of(git, *settings, *step, cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def scripts(request, dist, tmp_path_factory):
    """The folder of commands of a new environment with the project installed."""
    prefix = tmp_path_factory.mktemp("environment")
    venv.create(prefix, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": prefix, "platbase": prefix})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    scripts = Path(paths["scripts"])
    flags = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--ignore-installed"]
    output_of(scripts / "python", "-m", "pip", "install", *flags, request.param(dist), cwd=prefix)
    return scripts


def test_the_wheel_holds_every_file_of_the_product_and_no_other(dist):
    def files(*folders):
        paths = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
        ignored = {"__pycache__", ".DS_Store"}
        return {path.relative_to(ROOT).as_posix() for path in paths if ignored.isdisjoint(path.parts)}

    app = {f"kpca_lab/_app/{name}" for name in files("pages") | {"app.py", ".streamlit/config.toml"}}
    with zipfile.ZipFile(wheel(dist)) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == files("kpca_core", "kpca_lab") | app
    assert {"kpca_core/py.typed", "kpca_lab/py.typed"} <= packed


def test_the_installed_copy_is_the_one_that_runs(scripts, tmp_path):
    code = (
        "import kpca_core, kpca_lab.commands.serve as s; print(kpca_core.__file__, s.app_script(), sep='\\n')"
    )
    core, app = output_of(scripts / "python", "-c", code, cwd=tmp_path).splitlines()
    assert Path(core).resolve().is_relative_to(scripts.parent.resolve())
    assert Path(app).is_relative_to(scripts.parent.resolve())


def test_version_and_help(scripts, tmp_path):
    assert output_of(scripts / "kpca-lab", "--version", cwd=tmp_path) == f"kpca-lab {__version__}\n"
    assert "simulate" in output_of(scripts / "kpca-lab", "--help", cwd=tmp_path)


def test_simulate_gives_the_checkouts_numbers(scripts, tmp_path):
    report = json.loads(output_of(scripts / "kpca-lab", "simulate", "--format", "json", cwd=tmp_path))
    table = simulate(GaussianKernel(b=3), NormalDensity(variance=0.25), m=500).table
    assert [row["gram_eigenvalue"] for row in report["table"]] == table["gram_eigenvalue"].tolist()


def test_the_dashboard_runs_from_a_folder_with_an_app_of_its_own(scripts, tmp_path):
    (tmp_path / "app.py").write_text("raise SystemExit('the wrong app')")
    port = free_port()
    with serving([scripts / "kpca-lab", "--port", str(port)], port, cwd=tmp_path, env=ENV):
        assert_draws_the_pages(port)

"""The recipes of CONTRIBUTING.md, applied to a copy of the code."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from support.machine import ROOT

pytestmark = pytest.mark.slow

BLOCK = re.compile(r'^```(python|diff) title="(.*?)"\n(.*?)^```$', re.MULTILINE | re.DOTALL)
PAGE = """
from streamlit.testing.v1 import AppTest
app = AppTest.from_string('''
from kpca_lab import contents, navigation
navigation.show(next(page for section in contents.PAGES.values() for page in section if page.name == "{}"))
''', default_timeout=120).run()
assert not app.exception, app.exception
print(app.title[0].value, len(app.get("plotly_chart")))
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    copy = tmp_path_factory.mktemp("copy")
    for package in ("kpca_core", "kpca_lab"):
        shutil.copytree(ROOT / package, copy / package)
    for language, name, code in BLOCK.findall((ROOT / "CONTRIBUTING.md").read_text("utf-8")):
        if language == "diff":
            after, *added = (line[1:] for line in code.splitlines(keepends=True))
            old = (copy / name).read_text("utf-8")
            assert old.count(after) == 1
            code = old.replace(after, "".join([after, *added]))
        (copy / name).write_text(code, "utf-8")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(copy)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=copy, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def printed(python, command):
    return json.loads(python("-m", "kpca_lab", *command.split(), "--format", "json"))


def test_the_kernel_has_flags_and_a_process_spectrum_and_the_bound_a_column(python):
    report = printed(python, "simulate --kernel cauchy --power 2 --guarantees 3")
    first = report["table"][0]
    assert report["settings"]["power"] == 2
    assert first["gram_eigenvalue"] == pytest.approx(first["process_eigenvalue"], rel=0.1)
    assert first["cautious_bound"] > first["theorem6"]


def test_the_kernel_and_the_bound_reach_a_table_s_folder(python):
    report = printed(python, "analyze --example wine --kernel cauchy --power 2 --no-centered --output wine")
    assert report["validity"]["cautious_bound"] == "indicative"
    assert "match those recorded" in python("wine/reproduce.py")


def test_the_method_has_a_command_and_a_script(python):
    assert printed(python, "rank --example parabola --output ranks")["verdict"]["positive"]
    assert "match those recorded" in python("ranks/reproduce.py")


@pytest.mark.parametrize(("name", "shown"), [("gaps", "widest gap? 1"), ("ranks", "rank my rows? 3")])
def test_the_pages_are_drawn(python, name, shown):
    assert python("-c", PAGE.format(name)).strip().endswith(shown)

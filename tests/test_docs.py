"""The manual's examples run, and what it points to is there."""

import doctest
import inspect
import pkgutil
import re
import runpy
import shlex
import sys
from collections import namedtuple

import nbclient
import nbformat
import numpy as np
import pytest
import yaml

from kpca_core import __version__
from kpca_lab.cli import main
from kpca_lab.contents import PAGES
from support.machine import ROOT

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NOT_RUN = 'title="Not run by the tests: '
NOT_PROGRAMS = {"toml", "html"}  # The lessons' tests read the TOML.

Block = namedtuple("Block", "language caption code")


def read(file):
    return file.read_text(encoding="utf-8")


def name_of(file):
    return file.relative_to(ROOT).as_posix()


def examples(file):
    blocks = map(Block._make, FENCE.findall(read(file)))
    return [block for block in blocks if block.language not in NOT_PROGRAMS and NOT_RUN not in block.caption]


def run_command(line, monkeypatch):
    """In this process, which saves importing the libraries for each."""
    program, *arguments = shlex.split(line, comments=True)
    if program == "python":
        monkeypatch.setattr(sys, "argv", arguments)
        runpy.run_path(arguments[0], run_name="__main__")
    else:
        assert program == "kpca-lab", f"caption this block with {NOT_RUN}"
        assert main(arguments) == 0, line


@pytest.mark.parametrize("file", [file for file in DOCS if examples(file)], ids=name_of)
@pytest.mark.slow
def test_the_examples_of_a_page_run_in_order(file, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, _, code in examples(file):
        if language == "python":
            exec(compile(code, name_of(file), "exec"), names)
        elif language == "sh":
            for line in code.splitlines():
                run_command(line, monkeypatch)
        else:
            assert language == "console", f"caption this block with {NOT_RUN}"
            for exchange in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                line, *shown = exchange.splitlines()
                capsys.readouterr()
                run_command(line, monkeypatch)
                assert set(shown) - {"…"} <= set(capsys.readouterr().out.splitlines())


def test_the_links_of_the_readme_lead_somewhere():
    """Those of the manual are checked when it is built."""
    paths = re.findall(r"\]\((?!http)([^)#\s]+)", read(ROOT / "README.md"))
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.slow
def test_the_notebook_runs_and_shows_figures_and_tables(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(ROOT / "docs" / "tutorial" / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, kernel_name="python3", timeout=300)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    figures = [data for each in shown for kind, data in each.items() if "plotly" in kind]
    ratio = 3 / (4 + 7**0.5)  # The paper's B, for b = 3 and a = 1.
    assert figures[0]["data"][0]["y"][:2] == pytest.approx([1 - ratio, (1 - ratio) * ratio])
    assert len(figures) >= 4
    assert any("With 95% confidence" in each.get("text/html", "") for each in shown)


def test_the_index_leads_to_every_page():
    index = ROOT / "docs" / "index.md"
    linked = {index.parent / path for path in re.findall(r"\]\((.*?\.md)", read(index))}
    assert linked | {index, ROOT / "README.md"} == set(DOCS)


def test_the_map_of_results_names_real_functions_and_tests_and_every_page():
    suite = "\n".join(map(read, (ROOT / "tests").rglob("test_*.py")))
    tests, seen = set(re.findall(r"^ *def test_(\w+)\(", suite, re.MULTILINE)), set()
    lines = read(ROOT / "docs" / "reference" / "results.md").splitlines()
    for row in (line for line in lines if line.startswith("| ") and not line.startswith("| result |")):
        _, functions, test, pages = row.strip("| ").split(" | ")
        for name in functions.split(", "):
            assert pkgutil.resolve_name(f"kpca_core.{name.strip('`')}")
        assert test.strip("`") in tests
        seen.update(re.findall("`/(.*?)`", pages))
    assert seen | {"lessons"} == {page.path for section in PAGES.values() for page in section}


def offered_by(module):
    return {name: pkgutil.resolve_name(f"{module}:{name}") for name in pkgutil.resolve_name(module).__all__}


def modules_with_all():
    for file in ROOT.glob("kpca_*/**/*.py"):
        parts = file.relative_to(ROOT).with_suffix("").parts
        names = [part for part in parts if part != "__init__"]
        if re.search("^__all__ = ", read(file), re.MULTILINE) and not any(p[0] == "_" for p in names):
            yield ".".join(names)


def rendered():
    """What the API reference shows, by the name that it has there."""
    text = "\n".join(map(read, (ROOT / "docs" / "reference" / "api").glob("*.md")))
    return {
        f"{module}.{name}": pkgutil.resolve_name(f"{module}:{name}")
        for module, members in re.findall(r"^::: (\S+)(?:\n +options:\n +members: (.*))?", text, re.MULTILINE)
        for name in yaml.safe_load(members) or offered_by(module)
    }


def is_ours(value):
    return (inspect.isclass(value) or inspect.isfunction(value)) and value.__module__.startswith("kpca_")


def public_callables():
    """Our functions and classes in the reference, and their public methods, each once."""
    found = {}
    for name, value in rendered().items():
        if is_ours(value):
            found.setdefault(value, name)
        if is_ours(value) and inspect.isclass(value):
            for attribute, member in inspect.getmembers(value):
                method = getattr(member, "__func__", member)
                if is_ours(method) and (attribute[0] != "_" or attribute == "__call__"):
                    found.setdefault(method, f"{name}.{attribute}")
    return {name: value for value, name in found.items()}


PUBLIC = public_callables()


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if ">>>" in (value.__doc__ or "")])
def test_the_example_in_a_docstring_gives_what_it_shows(name):
    """It starts with NumPy as np, and with the name that it describes."""
    value = PUBLIC[name]
    names = {"np": np, value.__name__: value}
    example = doctest.DocTestParser().get_doctest(value.__doc__, names, name, None, None)
    outcome = doctest.DocTestRunner(verbose=False).run(example)
    assert outcome.attempted
    assert not outcome.failed


def test_the_api_reference_has_everything_that_an_all_offers():
    documented = rendered().values()
    missing = [
        f"{module}.{name}"
        for module in modules_with_all()
        for name, offered in offered_by(module).items()
        if not any(offered is found for found in documented)
    ]
    assert missing == []


def test_the_citations_give_this_version():
    assert yaml.safe_load(read(ROOT / "CITATION.cff"))["version"] == __version__
    assert f"version {__version__}." in read(ROOT / "README.md")

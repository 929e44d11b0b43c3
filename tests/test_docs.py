"""The manual's examples run, and what it points to is there."""

import pkgutil
import re
import runpy
import shlex
import sys
from collections import namedtuple

import pytest
import yaml

from kpca_core import __version__
from kpca_lab.cli import main
from kpca_lab.contents import PAGES
from support.machine import ROOT, require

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


def anchors(file):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(file)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("file", DOCS, ids=name_of)
def test_every_link_within_the_project_leads_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", read(file)):
        target = file.parent / path if path else file
        if path == "CONTRIBUTING.md":
            require(target.exists(), path)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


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


def test_the_api_reference_has_everything_that_an_all_offers():
    text = "\n".join(map(read, (ROOT / "docs" / "reference" / "api").glob("*.md")))
    documented = []
    for module, members in re.findall(r"^::: (\S+)(?:\n +options:\n +members: (.*))?", text, re.MULTILINE):
        names = yaml.safe_load(members) or offered_by(module)
        documented += [pkgutil.resolve_name(f"{module}:{name}") for name in names]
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

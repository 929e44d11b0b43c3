"""What the manual points to is there."""

import pkgutil
import re

import pytest

from kpca_lab.navigation import PAGES
from support.machine import ROOT

DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(file):
    headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("file", DOCS, ids=lambda file: file.name)
def test_every_link_within_the_project_leads_somewhere(file):
    links = re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", file.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = file.parent / path if path else file
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_map_of_results_names_real_functions_and_tests_and_every_page():
    text = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    rows, seen = re.findall(r"\| (`.*`) \| \[`(\w+)`\]\(\.\./(.*)\) \| (.*) \|", text), set()
    for functions, test, file, pages in rows:
        for name in re.findall("`(.*?)`", functions):
            assert pkgutil.resolve_name(f"kpca_core.{name}")
        assert f"def test_{test}(" in (ROOT / file).read_text(encoding="utf-8")
        seen.update(re.findall("`/(.*?)`", pages))
    assert seen | {"lessons"} == {path for section in PAGES.values() for _, _, path in section}

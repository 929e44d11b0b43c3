"""The pinned files say what pyproject.toml says: nothing missing, nothing extra, every version allowed."""

import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.machine import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DECLARED = {
    "requirements.txt": PROJECT["dependencies"],
    "requirements-dev.txt": PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"],
}


def lines_of(name):
    return [line for line in (ROOT / name).read_text().splitlines() if line and not line.startswith("#")]


def applicable(lines, extras=()):
    """The requirements that hold on this platform, for a package installed with these extras."""
    return [
        requirement
        for requirement in map(Requirement, lines)
        if not requirement.marker or any(requirement.marker.evaluate({"extra": e}) for e in ("", *extras))
    ]


def disagreements(declared, pinned):
    """Follow the declared requirements through the installed packages' own, and compare with the pins."""
    pins = {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in applicable(pinned)}
    problems, seen, waiting = set(), set(), applicable(declared)
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if name not in pins:
            problems.add(f"{name} is needed but not pinned")
        elif not requirement.specifier.contains(pins[name], prereleases=True):
            problems.add(f"{name} is pinned outside {requirement.specifier}")
        elif metadata.version(name) != pins[name]:
            problems.add(f"{name} is installed at another version than its pin")
        elif (name, frozenset(requirement.extras)) not in seen:
            waiting += applicable(metadata.requires(name) or [], requirement.extras)
        seen.add((name, frozenset(requirement.extras)))
    return problems | {f"{name} is pinned but not needed" for name in pins.keys() - dict(seen).keys()}


@pytest.mark.parametrize("name", DECLARED)
def test_the_pins_agree_with_pyproject(name):
    assert disagreements(DECLARED[name], lines_of(name)) == set(), "run scripts/pin, then scripts/test"


@pytest.mark.parametrize("name", DECLARED)
def test_every_line_is_one_exact_version_with_no_host_or_path(name):
    for line in lines_of(name):
        assert [specifier.operator for specifier in Requirement(line).specifier] == ["=="], line
        assert "/" not in line


def test_the_tests_run_on_the_versions_that_users_get():
    def platforms(name):
        """Each pin with each marker that calls for it. A development tool may add a marker of its own."""
        pairs = (line.partition(" ; ")[::2] for line in lines_of(name))
        return {(pin, marker) for pin, markers in pairs for marker in markers.split(" or ")}

    tested = platforms("requirements-dev.txt")
    for pin, marker in platforms("requirements.txt"):
        assert {(pin, marker), (pin, "")} & tested  # A pin without a marker holds on every platform.


@pytest.mark.parametrize(
    ("declared", "pinned", "problem"),
    [
        (["scipy"], ["scipy"], "numpy is needed but not pinned"),
        (["numpy"], ["numpy", "scipy"], "scipy is pinned but not needed"),
        (["numpy<1"], ["numpy"], "numpy is pinned outside <1"),
    ],
)
def test_a_disagreement_is_noticed(declared, pinned, problem):
    assert disagreements(declared, [f"{name}=={metadata.version(name)}" for name in pinned]) == {problem}

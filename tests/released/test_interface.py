"""Every released name imports from its path, and takes the calls that it took."""

import pytest

from released import cases
from released.comparing import broken_calls, losses, parameters, saved

INTERFACE = saved("interface.json")
# The changelog gives these steps for an upgrade.
GONE = {"kpca_lab.methods:FitChoices", "kpca_core.process:require_pair"}
MOVED = {
    f"kpca_core.{n}": f"kpca_core.rkhs.{n}" for n in ("ellipticity", "examples", "kernel_data", "normality")
}
MOVED |= {
    "kpca_lab.progress": "kpca_lab.commands.flags",
    "kpca_lab.widgets.progress": "kpca_lab.hosting.scheduling",
}
PATHS = [key for key in INTERFACE if ":" in key and key not in GONE]


def imported(path):
    module, name = path.split(":")
    return getattr(__import__(MOVED.get(module, module), fromlist=[name]), name)


def lost_members(value, members):
    lost = []
    for name, old in members.items():
        if not (hasattr(value, name) or name in getattr(value, "__dataclass_fields__", ())):
            lost.append(f"{name} is gone")
        elif old is not None:
            lost += [f"{name}: {how}" for how in broken_calls(old, getattr(value, name))]
    return lost


@pytest.mark.parametrize("path", PATHS)
def test_a_name_imports_and_takes_the_same_calls(path):
    value, then = imported(path), INTERFACE[path]
    if then.get("parameters") is not None:
        # The limit on columns has been raised, which breaks no call. The changelog tells of the centring.
        changed = ("100000, not 25000", "centered/default is None")
        assert [
            how for how in broken_calls(then["parameters"], value) if not any(each in how for each in changed)
        ] == []
    assert lost_members(value, then.get("members", {})) == []
    assert [item for item in then.get("holds", ()) if item not in value] == []
    assert value is then.get("value", value) or value == then["value"]


@pytest.fixture(scope="module")
def results():
    return cases.results({path.split(":")[1]: imported(path) for path in PATHS})


def test_results_keep_their_documented_members(results):
    lost = {name: lost_members(value, INTERFACE[name]["members"]) for name, value in results.items()}
    assert {name: how for name, how in lost.items() if how} == {}


@pytest.mark.parametrize(
    ("changed", "breaks"),
    [
        (lambda a, b=1, more=0, *, c=1e-12, d=3: None, False),
        (lambda a, b=1, c=1e-12: None, False),
        (lambda a, more=0, b=1, *, c=1e-12: None, True),
        (lambda a, *, b=1, c=1e-12: None, True),
        (lambda a, /, b=1, *, c=1e-12: None, True),
        (lambda a, b, *, c=1e-12: None, True),
        (lambda a, b=1, *, c=1e-13: None, True),
        (lambda a, b=1, *, c=1e-12, d: None, True),
        (lambda a, b=1: None, True),
    ],
)
def test_the_check_of_calls_tells_a_break_from_an_addition(changed, breaks):
    assert bool(broken_calls(parameters(lambda a, b=1, *, c=1e-12: None), changed)) is breaks


def test_the_check_of_values_tells_a_loss_from_an_addition():
    old = {"k": [1, 0.5], "note": "these are the first words", "kind": "dense", "bound": None}
    assert losses(old, old | {"note": "others", "more": 1}) == []
    for change in ({"k": [1, 0.5001]}, {"k": [1]}, {"note": None}, {"kind": "deep"}, {"bound": 0}):
        assert len(losses(old, old | change)) == 1
    assert len(losses(old, {})) == len(old)

import importlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpca_lab.contents import FEATURE_SPACE, PAGES
from kpca_lab.controls import Control, Number, read_link, write_link
from kpca_lab.controls.presentation import Presentation, read_presentation
from kpca_lab.simulation.controls import DEEP, SEED, SIMULATION, B, M
from kpca_lab.simulation.experiment import Simulation
from kpca_lab.topics.residuals import LINEAR

SLIDERS = [control for control in SIMULATION if isinstance(control, Number) and control != SEED]


def test_an_empty_link_is_the_papers_example():
    values, refusals = read_link(SIMULATION, {})
    paper = {"b": 3, "variance": 0.25, "m": 500, "delta": 0.05, "components": 60, "held_out": 2000, "seed": 0}
    assert Simulation.from_values(values) == Simulation.as_asked(
        paper | {"kernel": "gaussian", "density": "normal"}
    )
    assert refusals == []


@pytest.mark.parametrize("control", SLIDERS, ids=lambda control: control.name)
def test_stops_span_the_range_evenly_and_include_the_default(control):
    stops = control.stops
    assert (stops[0], stops[-1]) == (control.low, control.high)
    assert control.default in stops
    assert [control.parse(control.format(stop)) for stop in stops] == list(stops)
    if control.log:
        if control.whole and control.high <= 100:  # A dimension has every number up to ten.
            assert stops[:10] == tuple(range(1, 11))
            stops = stops[9:]
        steps = np.divide(stops[1:], stops[:-1])
        assert 1.19 < steps.min() <= steps.max() < 1.34


@given(st.floats(B.low, B.high), st.integers(0, 2**32 - 1), st.booleans())
def test_a_link_restores_its_values_exactly(b, seed, deep):
    values = {"b": b, "seed": seed, "deep": deep}
    assert read_link([B, SEED, DEEP], write_link([B, SEED, DEEP], values)) == (values, [])


def test_a_link_leaves_out_switches_that_are_off():
    link = write_link([B, DEEP, LINEAR], {"b": 3.0, "deep": False, "linear": True})
    assert link == {"b": "3", "linear": "true"}


@pytest.mark.parametrize("text", ["1000", "1e3", "1000.0", " +1000 "])
def test_a_whole_number_may_be_written_in_any_usual_way(text):
    assert M.parse(text) == 1000
    assert isinstance(M.parse(text), int)


@pytest.mark.parametrize(
    ("control", "text"),
    [(B, text) for text in ("", "abc", "nan", "inf", "1e999", "0", "-3", "100.01", "1_0", "0,5")]
    + [(M, "9"), (M, "1000001"), (M, "500.5"), (SEED, "-1"), (SEED, "4294967296"), (DEEP, "perhaps")],
)
def test_a_bad_value_is_named_and_spoils_no_other(control, text):
    values, refusals = read_link([control, LINEAR], {control.name: text, "linear": "1"})
    assert values == {control.name: control.default, "linear": True}
    assert [refusal.echo for refusal in refusals] == [f"{control.name}={text}"]
    assert f"{control.name} must be" in refusals[0].reason


def test_the_users_text_is_kept_out_of_the_reason_and_cut_short_in_the_echo():
    _, (refusal,) = read_link([B], {"b": "**x**\n" * 1000})
    assert "*" not in refusal.reason
    assert refusal.echo == "b=" + "**x** " * 10 + "…"


def test_a_query_name_has_one_meaning_among_the_pages_that_share_their_values():
    on_tables = {page.name for page in PAGES[FEATURE_SPACE]}
    others = (
        {page.name for section in PAGES.values() for page in section}
        - on_tables
        - {"lessons", "your_data", "monitor"}
    )
    methods = {
        (c.name, c.parse.__func__, c.default, c.expects) for c in declared(on_tables, "analysis.controls")
    }
    for names, some in (
        ([c.name for c in declared(others, "simulation.controls")], {"b", "k", "draws", "samples"}),
        ([name for name, *_ in methods if name != "kernel"], {"width", "rows", "bumps", "prior"}),
    ):
        assert some <= set(names)
        assert len(names) == len(set(names))


def declared(topics, shared):
    modules = [f"kpca_lab.topics.{topic}" for topic in topics] + [f"kpca_lab.{shared}"]
    values = (value for module in modules for value in vars(importlib.import_module(module)).values())
    return {value for value in values if isinstance(value, Control)}


def test_every_control_of_a_page_can_be_named_in_a_link():
    topics = {page.name for section in PAGES.values() for page in section} - {"lessons", "your_data"}
    names = {control.name for control in declared(topics, "simulation.controls")}
    assert len(names) > 30
    chosen, refused = read_presentation({"controls": ",".join(names)}, Presentation())
    assert (set(chosen.controls), refused) == (names, {})

"""A link's presentation, and the link to an analysis. The browser's part is in tests/browser/."""

import pytest
from streamlit.testing.v1 import AppTest

from kpca_lab.analysis import Choices, analyze_table, words
from kpca_lab.controls.presentation import Presentation, read_presentation
from kpca_lab.reading import example_table
from support.machine import ROOT
from support.pages import text


@pytest.mark.parametrize(
    ("query", "expected", "refused"),
    [
        ({}, Presentation(), []),
        ({"large": " TRUE", "controls": "M, b"}, Presentation(True, ("b", "m")), []),
        ({"large": "0", "controls": "all"}, Presentation(), []),
        ({"controls": "none"}, Presentation(controls=()), []),
        ({"large": "huge", "controls": ""}, Presentation(), ["large", "controls"]),
        ({"controls": "m,bandwith"}, Presentation(controls=("m",)), ["controls"]),
        ({"controls": "bandwith"}, Presentation(), ["controls"]),
    ],
)
def test_a_query_is_read_and_written_back(query, expected, refused):
    chosen, reasons = read_presentation(query, Presentation())
    assert (chosen, list(reasons)) == (expected, refused)
    assert read_presentation(chosen.link, Presentation()) == (chosen, {})


def framed():
    from kpca_lab.widgets.presentation import use_presentation

    use_presentation()


def test_the_choices_outlive_an_emptied_query_and_a_bad_one_is_echoed_as_text():
    app = AppTest.from_function(framed)
    app.query_params.update(large="true", controls="m,![x](y)")
    app.run()
    assert "Only these show: m." in app.warning[0].value
    assert "![x]" not in app.warning[0].value
    assert app.text[0].value == "The link said: controls=m,![x](y)"
    app.query_params.clear()
    assert not app.run().warning
    assert query_of(app) == {"large": "true", "controls": "m"}


def query_of(app):
    return {name: value if isinstance(value, str) else value[-1] for name, value in app.query_params.items()}


def your_data(**query):
    app = AppTest.from_file(ROOT / "pages" / "your_data.py", default_timeout=60)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def verdict(app):
    (body,) = (e.proto.body for e in app.get("html") if 'role="status"' in e.proto.body)
    return body


def test_a_link_restores_an_examples_analysis_and_never_certifies_a_retuned_one():
    query = {"table": "iris", "components": "8", "keep": "0.8", "seed": "3", "b": "0.05", "view": "spectrum"}
    sender = your_data(**query)
    analysis = analyze_table(
        example_table("iris"), Choices(components=8, keep=0.8, seed=3, b=0.05, centered=False)
    )
    assert words.verdict_words(analysis)[0] in verdict(sender)
    assert query_of(sender) == query | {"centered": "false"}

    sender.number_input(key="seed_box").set_value(4).run()
    assert query_of(sender).items() >= {"seed": "4", "retuned": "true"}.items()
    reader = your_data(**query_of(sender))
    assert verdict(reader) == verdict(sender)
    assert "indicative" in verdict(reader).lower()


def test_bad_values_in_a_link_to_a_table_get_a_note():
    app = your_data(table="../secret.csv", keep="90", b="wide", components="5")
    for words_of_note in ("keep must be", "the default, median,"):
        assert words_of_note in " ".join(warning.value for warning in app.warning)
    assert "table is not on this server" in text(app, "alert")
    assert query_of(app) == {"components": "5", "table": "../secret.csv", "centered": "false"}

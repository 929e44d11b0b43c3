"""The pages of the three methods, without a browser."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from kpca_lab.analysis.choices import Choices
from kpca_lab.hosting.cache import RESULTS
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import example_table, read_table
from support.pages import press, text, visit

said = partial(text, role="status")


def words(result, indicative=False):
    return (
        result.finding.heading
        + " (indicative only)" * indicative
        + result.finding.detail.replace(" (--cv)", "")
    )


def link(app):
    return {name: "".join(value) for name, value in app.query_params.items()}


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


@pytest.mark.parametrize(
    ("page", "run", "query", "question"),
    [
        ("classes", classify, {"class": "2", "prior": "99"}, {"priors": {"class_1": 0.99}}),
        (
            "relation",
            relate,
            {"first": "1,3", "second": "2", "level": "0.01"},
            {"first": ["alcohol", "ash"], "second": ["malic_acid"], "level": 0.01},
        ),
        (
            "response",
            predict,
            {"response": "1", "directions": "2", "slices": "4"},
            {"response": "alcohol", "directions": 2, "slices": 4},
        ),
    ],
)
def test_a_link_gives_that_comparison_and_is_kept(page, run, query, question):
    query = query | {"table": "wine", "kernel": "laplacian", "width": "0.7", "reg": "0.02", "seed": "3"}
    app = visit(page, **query)
    assert said(app) == words(
        run(example_table("wine"), Choices("laplacian", width=0.7, reg=0.02, seed=3), **question)
    )
    assert link(app) == query


def test_a_second_try_is_indicative_also_for_the_reader_of_its_link_and_the_first_is_not():
    app, moons = visit("classes"), example_table("moons")
    labelled(app.toggle, "Standardise the columns").set_value(False).run()
    assert said(app) == words(classify(moons, Choices(standardize=False)), indicative=True)
    assert said(visit("classes", **link(app))) == said(app)
    labelled(app.toggle, "Standardise the columns").set_value(True).run()
    assert said(app) == words(classify(moons))
    assert "retuned" not in link(app)


def test_an_upload_takes_its_own_columns_and_stays_out_of_the_link_and_the_shared_cache(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["**a**", "<b>", "![x](y)"])
    content = frame.to_csv(index=False).encode()
    app = visit("response", table="wine", response="13")
    monkeypatch.setattr(RESULTS, "get", pytest.fail)
    app.file_uploader[0].set_value(("mine.csv", content, "text/csv")).run()
    assert said(press(app, "confirm")).startswith("Estimate only")
    assert said(press(app, "certify")) == words(predict(read_table(content, "mine.csv")))
    app.file_uploader[0].set_value(("renamed.csv", content, "text/csv")).run()
    assert said(app) == words(predict(read_table(content, "mine.csv")))
    labelled(app.selectbox, "Response").set_value("<b>").run()
    assert said(press(app, "certify")) == words(predict(read_table(content, "mine.csv"), response="<b>"))
    assert link(app) == {"table": "upload", "seed": "0"}


def test_a_question_with_no_answer_is_told_and_can_be_mended():
    app = visit("relation")
    labelled(app.multiselect, "Second set").set_value(["x1", "x2"]).run()
    assert "“x1” cannot be in both sets" in text(app, "alert")
    labelled(app.multiselect, "First set").set_value(["x3"]).run()
    assert said(app) == words(relate(example_table("sine"), first=["x3"], second=["x1", "x2"]))
    assert "too many for classes" in text(visit("classes", table="parabola"), "alert")


@pytest.mark.parametrize(
    "query", [{"label": "9"}, {"label": "nope"}, {"label": "a,,b"}, {"width": "0"}, {"class": "0"}]
)
def test_a_bad_link_gets_a_note_and_the_default(query):
    app = visit("classes", **query)
    assert next(iter(query)) in app.warning[0].value
    assert said(app) == words(classify(example_table("moons")))


def test_going_back_to_an_examples_link_does_not_put_its_columns_on_an_upload():
    query = {"table": "wine", "first": "1", "second": "2"}
    app = visit("relation", **query)
    content = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc")).to_csv(
        index=False
    )
    app.file_uploader[0].set_value(("mine.csv", content.encode(), "text/csv")).run()
    app.query_params.update(query)
    assert said(app.run()) == words(relate(example_table("wine"), first=["alcohol"], second=["malic_acid"]))
    assert "mine.csv" in labelled(app.selectbox, "Table").options


def test_another_pair_of_sets_is_a_new_question_and_another_kernel_a_second_try():
    content = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)), columns=list("abcd")).to_csv(
        index=False
    )
    app = visit("relation")
    app.file_uploader[0].set_value(("mine.csv", content.encode(), "text/csv")).run()
    press(app, "confirm", "certify")
    labelled(app.multiselect, "First set").set_value(["a"]).run()
    first = said(press(app, "certify"))
    assert first == words(relate(read_table(content.encode(), "mine.csv"), first=["a"]))
    app.selectbox(key="kernel").set_value("laplacian").run()
    assert "(indicative only)" in said(app)
    assert said(press(app, "first_settings")) == first

"""The page for a user's table, without a browser."""

import io
import re
import threading
from html import unescape

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from kpca_lab.analysis import Analysis, Choices, analyze_table, words
from kpca_lab.analysis.controls import QUESTION, TUNING
from kpca_lab.controls import Choice
from kpca_lab.reading import EXAMPLES, read_table
from kpca_lab.widgets import results, scheduling
from kpca_lab.widgets.cache import RESULTS
from support.machine import ROOT

AWKWARD = ["**a**", "<b>a</b>", "=1+1", 'a"b', "![x](y)", "`a`"]
FEW = 12
CONTROLS = {c.name: c for c in (*QUESTION, *TUNING, Choice("view", "", "", ()))}
VIEWS = ["Residuals", "Spectrum", "Stability", "Learning curve", "Scores", "Bandwidths"]


def csv(names=("u", "v", "w"), seed=0, rows=160):
    values = np.random.default_rng(seed).normal(size=(rows, len(names))).round(4)
    return pd.DataFrame(values, columns=list(names)).to_csv(index=False).encode()


def start():
    """The page, with few components, which keeps it quick."""
    app = AppTest.from_file(ROOT / "pages" / "your_data.py", default_timeout=60)
    app.query_params["components"] = str(FEW)
    return app.run()


def upload(app, content, name="mine.csv", *, second=False):
    app.file_uploader[int(second)].set_value((name, content, "text/csv")).run()
    assert not app.exception
    return app


def show(app, **state):
    for key, value in state.items():
        if key == "how_read":
            app.session_state[key] = value
        else:
            app.session_state["control_state"].edit(CONTROLS[key], value)
    assert not app.run().exception
    return app


def texts(app, role=""):
    bodies = [element.proto.body for element in app.get("html")]
    return [unescape(re.sub("<[^>]*>", "", body)) for body in bodies if not role or f'role="{role}"' in body]


def verdict(app):
    assert not app.exception
    (text,) = texts(app, "status")
    return text


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def expected(content, held_out=None, **choices):
    second = held_out and read_table(held_out, "second.csv")
    analysis = analyze_table(
        read_table(content, "mine.csv"), Choices(**{"components": FEW} | choices), held_out=second
    )
    return "".join(words.verdict_words(analysis))


def test_a_newcomer_gets_a_verdict_and_one_plot_and_no_costly_work(monkeypatch):
    for costly in ("stability", "learning_curve", "bandwidth_scan", "scores"):
        monkeypatch.setattr(Analysis, costly, None)
    app = start()
    assert re.match(r"\d+ components keep at least 90% of new data, with 95% confidence", verdict(app))
    assert len(app.get("plotly_chart")) == 1
    labelled(app.selectbox, "Table").set_value("iris").run()
    assert EXAMPLES["iris"].credit in texts(app)[0]
    assert verdict(app)


def test_an_upload_gets_the_pipelines_verdict_and_one_cell_changes_it():
    content = csv()
    app = upload(start(), content)
    assert verdict(app).startswith(expected(content))
    edited = re.sub(rb"\n[^,]*", b"\n9.5", content, count=1)
    assert expected(edited) != expected(content)
    assert verdict(upload(app, edited)).startswith(expected(edited))


def test_retuning_is_indicative_until_the_first_settings_return():
    app = show(start(), keep=0.7)
    first = verdict(upload(app, csv(["u", "v"], rows=400)))
    assert "Indicative" not in first
    changes = {
        "kernel": "matern52",
        "b": 0.05,
        "standardize": False,
        "centered": True,
        "seed": 1,
        "held_out_share": 0.4,
    }
    for name, value in changes.items():
        assert verdict(show(app, **{name: value})).startswith("Indicative only"), name
        assert verdict(app.button(key="first_settings").click().run()) == first, name


def test_the_question_is_not_retuning_and_uploading_again_does_not_forgive():
    app = show(upload(start(), csv()), keep=0.8, delta=0.1, components=30)
    assert verdict(app).startswith(expected(csv(), keep=0.8, delta=0.1, components=30))
    show(app, seed=1).button(key="remove").click().run()
    assert verdict(upload(app, csv(), "renamed.csv")).startswith("Indicative only")


def test_roles_can_be_changed_which_is_retuning():
    app = show(upload(start(), csv()), how_read=True, keep=0.8)
    first = verdict(app)
    labelled(app.selectbox, "Label").set_value("w")
    labelled(app.button, "Use these roles").click()
    assert verdict(show(app, how_read=True)).startswith("Indicative only")
    assert list(app.dataframe[0].value["role"]) == ["feature", "feature", "label"]
    assert verdict(app.button(key="first_settings").click().run()) == first


def test_a_guess_can_be_overridden():
    app = show(upload(start(), csv()), how_read=True)
    labelled(app.number_input, "Rows to skip").set_value(11)
    labelled(app.button, "Read it this way").click()
    assert "150 rows" in texts(show(app, how_read=True))[0]


def test_an_unseen_second_file_is_a_fresh_test():
    app = upload(show(upload(start(), csv()), b=0.1), csv(seed=1), "second.csv", second=True)
    assert verdict(app).startswith(expected(csv(), csv(seed=1), b=0.1))
    assert verdict(show(app, b=0.12)).startswith("Indicative only")
    upload(app, csv(["p", "q"]), second=True)
    assert "has no column “u”" in texts(app, "alert")[0]
    assert "160 held-out rows" in verdict(app)


def test_a_failed_upload_names_its_cause_and_changes_nothing():
    app = upload(show(start(), keep=0.8), csv())
    before = verdict(app)
    for content, cause in [
        (b"", "empty"),
        (b"a,b\nx,y\nz,w\n", "all text"),
        (b"a,b\n1,2\n", "one row"),
        (csv() + b"1,inf,2\n", "infinite"),
        (b"\x89PNG\r\n", "binary"),
    ]:
        assert cause in texts(upload(app, content, "bad.csv"), "alert")[0]
        assert verdict(app) == before
    assert not texts(app.button(key="dismiss").click().run(), "alert")


def test_an_ambiguity_is_offered_as_a_choice():
    packed, rng = io.BytesIO(), np.random.default_rng(0)
    np.savez(packed, first=rng.normal(size=(50, 2)), second=rng.normal(size=(50, 3)))
    app = upload(start(), packed.getvalue(), "two.npz")
    choice = labelled(app.selectbox, "Sheet or variable")
    assert sorted(choice.options) == ["first", "second"]
    choice.set_value("second").run()
    assert texts(app)[0].startswith("two.npz: 50 rows and 3 features")


def test_users_text_reaches_nothing_that_reads_markdown_nor_the_url():
    name = " ".join(AWKWARD)
    app = upload(start(), csv(AWKWARD, rows=60) + b"1,2,3,4,5,\n", name)
    assert texts(app)[0].startswith(name)
    upload(app, csv(AWKWARD) + b"1,inf,3,4,5,6\n", name)
    assert texts(app, "alert")[0].startswith(name)
    assert "“<b>a</b>”" in texts(app, "alert")[0]
    for view in [*VIEWS, "Other tools", "Downloads"]:
        show(app, view=view.lower().replace(" ", "-"), how_read=True)
        assert len(app.get("plotly_chart")) == (view in VIEWS)
        marked = [e.value for kind in ("markdown", "caption", "info", "subheader") for e in app.get(kind)]
        marked += [str(getattr(element, "label", "")) for element in [*app.main, *app.sidebar]]
        assert not [text for text in marked for word in AWKWARD if word in text]
    assert len(app.get("download_button")) > 10
    assert not app.query_params


def test_results_are_bounded_and_belong_to_their_session(monkeypatch):
    monkeypatch.setattr(RESULTS, "get", None)
    app = upload(start(), csv(rows=40), "secret.csv")
    for seed in range(1, 5):
        show(app, seed=seed)
    assert len(app.session_state["private_Results"].recent) == results.KEPT
    other = start()
    assert "secret" not in str(texts(other) + labelled(other.selectbox, "Table").options)


def test_an_unexpected_error_does_not_log_the_data(monkeypatch, caplog, capfd):
    def fail(table, *_, **__):
        raise KeyError(table.name)

    app = start()
    monkeypatch.setattr(results, "analyze_table", fail)
    app.file_uploader[0].set_value(("secret.csv", csv(), "text/csv")).run()
    logged = caplog.text + "".join(capfd.readouterr()) + str(app.exception[0].proto)
    assert "KeyError" in logged
    assert "secret" not in logged


def test_a_large_analysis_waits_its_turn_and_a_small_one_does_not(monkeypatch):
    monkeypatch.setattr(results, "LARGE_ROWS", 700)
    released = threading.Event()

    def analyze(*arguments, **keywords):
        assert released.is_set()
        return analyze_table(*arguments, **keywords)

    other = scheduling.HEAVY.turn(pytest.fail)
    other.__enter__()
    try:
        app = start()
    finally:
        threading.Timer(0.6, lambda: (released.set(), other.__exit__(None, None, None))).start()
    monkeypatch.setattr(results, "analyze_table", analyze)
    assert verdict(upload(app, csv(["u"], rows=700)))
    with scheduling.HEAVY.turn(pytest.fail):  # the line is empty again
        pass
    assert len(app.session_state["private_Results"].recent) == 1
    assert not show(app, view="downloads").get("download_button")


def test_settings_that_cannot_work_are_explained():
    app = show(start(), kernel="brownian")
    assert "single feature" in texts(app, "alert")[0]
    assert "can be certified" in verdict(show(app, kernel="linear", view="bandwidths"))

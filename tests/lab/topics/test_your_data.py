"""The page for a user's table, without a browser."""

import io
import re
import threading
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from kpca_core import GaussianKernel
from kpca_lab import analysis as room
from kpca_lab.analysis import Analysis, Choices, analyze_table, words
from kpca_lab.analysis.controls import QUESTION, TUNING
from kpca_lab.analysis.pipeline import explore_table, previews
from kpca_lab.analysis.split import split_table
from kpca_lab.controls import Choice
from kpca_lab.hosting import scheduling
from kpca_lab.hosting.cache import RESULTS
from kpca_lab.reading import EXAMPLES, read_table
from kpca_lab.widgets import sources as results
from support.machine import ROOT
from support.pages import press
from support.tables import patients

AWKWARD = ["**a**", "<b>a</b>", "=1+1", 'a"b', "![x](y)", "`a`"]
FEW = 12
CONTROLS = {c.name: c for c in (*QUESTION, *TUNING, Choice("view", "", "", ()))}
VIEWS = ["Tail", "Residuals", "Spectrum", "Stability", "Learning curve", "Scores", "Bandwidths", "Rebuilt"]


def csv(names=("u", "v", "w"), seed=0, rows=160):
    values = np.random.default_rng(seed).normal(size=(rows, len(names))).round(4)
    return pd.DataFrame(values, columns=list(names)).to_csv(index=False).encode()


def start():
    """The page, with few components, which keeps it quick. It is uncentred, so that few rows certify."""
    app = AppTest.from_file(ROOT / "pages" / "your_data.py", default_timeout=60)
    app.query_params["components"] = str(FEW)
    return app.run()


def send(app, content, name="mine.csv", *, second=False):
    app.file_uploader[int(second)].set_value((name, content, "text/csv")).run()
    assert not app.exception
    return app


def upload(app, content, name="mine.csv", *, second=False):
    """Straight to the verdict."""
    return press(send(app, content, name, second=second), "confirm", "certify")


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
        read_table(content, "mine.csv"),
        Choices(**{"components": FEW, "centered": False} | choices),
        held_out=second,
    )
    return "".join(words.answer_words(analysis))


def test_a_newcomer_gets_a_centred_answer_in_seven_tabs_and_no_costly_work(monkeypatch):
    for costly in ("tail", "forecast", "learning_curve", "bandwidth_scan", "scores"):
        monkeypatch.setattr(Analysis, costly, None)
    app = AppTest.from_file(ROOT / "pages" / "your_data.py", default_timeout=60).run()
    assert re.match(
        r"3 components stand out from noise\.They keep.*To keep 90% of the variance", verdict(app)
    )
    assert (len(app.tabs), len(app.get("plotly_chart"))) == (7, 3)
    assert app.query_params == {"table": "wine", "centered": "true"}
    labelled(app.selectbox, "Table").set_value("iris").run()
    assert EXAMPLES["iris"].credit in texts(app)[0]
    assert verdict(app)


def test_an_upload_gets_the_pipelines_verdict_and_one_cell_changes_it():
    content = csv()
    app = upload(start(), content)
    assert verdict(app).startswith(expected(content))
    edited = re.sub(rb"\n[^,]*", b"\n9.5", content, count=1)
    assert expected(edited) != expected(content)
    assert verdict(upload(start(), edited)).startswith(expected(edited))
    assert verdict(upload(app, edited)).startswith(expected(edited, retuned=True))  # Its rows are spent.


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
        assert "Indicative only" in verdict(show(app, **{name: value})), name
        assert verdict(app.button(key="first_settings").click().run()) == first, name


def test_the_question_is_not_retuning_and_uploading_again_does_not_forgive():
    app = show(upload(start(), csv()), keep=0.8, delta=0.1, components=30)
    assert verdict(app).startswith(expected(csv(), keep=0.8, delta=0.1, components=30))
    show(app, seed=1).button(key="remove").click().run()
    assert "Indicative only" in verdict(upload(app, csv(), "renamed.csv"))


def test_roles_can_be_changed_which_is_retuning():
    app = show(upload(start(), csv()), how_read=True, keep=0.8)
    first = verdict(app)
    labelled(app.selectbox, "Label").set_value("w")
    labelled(app.button, "Use these roles").click()
    assert "Indicative only" in verdict(show(app, how_read=True))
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
    assert "Indicative only" in verdict(show(app, b=0.12))
    upload(app, csv(["p", "q"]), second=True)
    assert "has no column “u”" in texts(app, "alert")[0]
    assert "judged on 160 others" in " ".join(texts(app))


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
        assert bool(app.get("plotly_chart")) == (view in VIEWS)
        marked = [e.value for kind in ("markdown", "caption", "info", "subheader") for e in app.get(kind)]
        marked += [str(getattr(element, "label", "")) for element in [*app.main, *app.sidebar]]
        assert not [text for text in marked for word in AWKWARD if word in text]
    assert len(app.get("download_button")) > 10
    assert app.query_params == {"table": "upload", "centered": "false"}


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
    monkeypatch.setattr(room, "analyze_table", fail)
    upload(app, csv(), "secret.csv")
    logged = caplog.text + "".join(capfd.readouterr()) + str(app.exception[0].proto)
    assert "KeyError" in logged
    assert "secret" not in logged


def test_a_large_analysis_waits_its_turn_and_a_small_one_does_not(monkeypatch):
    monkeypatch.setattr(results, "LARGE_ROWS", 700)
    released = threading.Event()

    def explore(*arguments, **keywords):
        assert released.is_set()
        return explore_table(*arguments, **keywords)

    other = scheduling.HEAVY.turn(pytest.fail)
    other.__enter__()
    try:
        app = start()
    finally:
        threading.Timer(0.6, lambda: (released.set(), other.__exit__(None, None, None))).start()
    monkeypatch.setattr(room, "explore_table", explore)
    assert verdict(upload(app, csv(["u"], rows=700)))
    with scheduling.HEAVY.turn(pytest.fail):  # the line is empty again
        pass
    assert len(app.session_state["private_Results"].recent) == 1
    assert not show(app, view="downloads").get("download_button")


def test_settings_that_cannot_work_are_explained():
    app = show(start(), kernel="brownian")
    assert "single feature" in texts(app, "alert")[0]
    assert "can be certified" in verdict(show(app, kernel="linear", view="bandwidths"))


def held_out_rows(app):
    *_, result = app.session_state["private_Results"].recent.values()
    return result.split.held_out.rows.tolist()


def test_an_upload_is_explored_for_free_and_its_held_out_rows_are_never_read():
    content, label = csv(rows=400), pd.Series(np.arange(400) % 2)
    frame = pd.read_csv(io.BytesIO(content)).assign(grade=label.sample(frac=1, random_state=0).to_numpy())
    held_out = analyze_table(read_table(content, "a")).split.held_out.rows
    estimates = []
    for values in (frame, frame.assign(u=frame["u"].mask(frame.index.isin(held_out - 1), 50))):
        app = send(show(start(), keep=0.7), values.to_csv(index=False).encode())
        assert not texts(app, "status")
        assert not app.get("plotly_chart")
        estimates.append(verdict(press(app, "confirm")))
    assert estimates[0] == estimates[1]
    assert "Estimate only" in estimates[0]

    app = press(send(show(start(), keep=0.7), frame.to_csv(index=False).encode()), "confirm")
    labelled(show(app, how_read=True).selectbox, "Label").set_value("grade")
    labelled(app.button, "Use these roles").click()
    press(show(app, b=0.1, kernel="matern52"), "certify")
    assert verdict(app).startswith(expected(content, keep=0.7, b=0.1, kernel="matern52"))
    assert "95% confidence" in verdict(app)
    assert held_out_rows(app) == held_out.tolist()

    first = verdict(app)
    labelled(show(app, how_read=True).button, "Use these roles").click()
    assert verdict(show(app, how_read=True)) == first
    assert "second file" in verdict(show(app, b=0.2))


@pytest.mark.parametrize("change", [{"seed": 1}, {"held_out_share": 0.5}])
def test_holding_out_an_explored_row_is_only_indicative(change):
    app = press(send(show(start(), keep=0.7), csv(rows=400)), "confirm")
    assert "only indicative" in " ".join(texts(show(app, **change)))
    assert "Indicative only" in verdict(press(app, "certify"))


def test_a_spent_second_file_is_known_however_it_is_saved():
    second = csv(seed=1)
    app = upload(upload(show(start(), keep=0.7), csv()), second, "second.csv", second=True)
    assert "95% confidence" in verdict(app)
    again = pd.read_csv(io.BytesIO(second)).sample(frac=1, random_state=0).to_csv(index=False, sep=";")
    assert "Indicative" in verdict(upload(show(app, b=0.1), again.encode(), "again.csv", second=True))
    assert "95% confidence" in verdict(upload(app, csv(seed=2), "third.csv", second=True))


def test_a_second_file_is_read_with_the_first_ones_corrections():
    def coded(seed):
        return re.sub(rb"\n[^,]*", b"\n-999", csv(seed=seed), count=8)

    app = send(start(), coded(0))
    labelled(app.multiselect, "Also means missing").set_value(["-999"])
    labelled(app.button, "Read it this way").click().run()
    upload(press(app, "confirm"), coded(1), "second.csv", second=True)
    assert len(held_out_rows(app)) == 152
    assert "8 of the 160 rows of second.csv were dropped" in " ".join(texts(app))


def test_editing_a_column_does_not_make_spent_rows_fresh():
    app, frame = upload(show(start(), keep=0.7), csv()), pd.read_csv(io.BytesIO(csv()))
    for edited in (
        frame.drop(columns="w"),
        frame.assign(u=np.exp(frame["u"])).sample(frac=1, random_state=0),
    ):
        assert "Indicative" in verdict(upload(app, edited.to_csv(index=False).encode()))


def test_a_matrix_is_recognised_and_one_step_analyses_it():
    points = np.random.default_rng(0).normal(size=(80, 2))
    app = press(
        send(start(), pd.DataFrame(GaussianKernel(0.1)(points)).add_prefix("s").to_csv().encode()), "confirm"
    )
    before = " ".join(texts(press(app, "remedy_looks_like_matrix"), "note"))
    assert re.search("Certify will give only an estimate.*its own two rows alone", before)
    assert "Estimate only" in verdict(press(app, "certify"))
    assert "95% confidence" in verdict(show(app, pairwise=True))
    for view in VIEWS:
        show(app, view=view.lower().replace(" ", "-"))


def test_a_preview_can_be_abandoned():
    def leave(stage, share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        next(previews(read_table(csv(rows=3000), "a.csv"), Choices(components=FEW), progress=leave))


def test_a_large_table_is_previewed_from_its_training_rows_alone():
    table = read_table(csv(rows=3000), "a.csv")
    held_out = split_table(table, Choices()).held_out.rows
    spoilt = replace(
        table, frame=table.frame.mask(table.frame.index.isin(held_out)[:, None] & [True] * 3, 99.0)
    )
    ((rows, tail),), ((_, same),) = (previews(each, Choices(components=FEW)) for each in (table, spoilt))
    assert rows == 400
    pd.testing.assert_frame_equal(tail, same)
    np.testing.assert_allclose(
        tail["estimated_tail"],
        analyze_table(table, Choices(components=FEW)).tail()["estimated_tail"],
        rtol=0.2,
    )


def frame_of(content):
    return pd.read_csv(io.BytesIO(content))


def test_confirm_asks_whether_a_file_is_merely_sorted_and_later_it_is_too_late():
    content = frame_of(csv(rows=400)).sort_values("u").to_csv(index=False).encode()
    app = press(send(show(start(), keep=0.7), content), "remedy_merely_sorted", "confirm", "certify")
    assert verdict(app).startswith(expected(content, keep=0.7, split="random"))
    app = press(send(start(), content), "confirm")
    said = " ".join(texts(app))
    assert ("Certify will give only an estimate" in said, "merely sorted" in said) == (True, False)


@pytest.mark.parametrize("remedy", ["remedy_missing", "remedy_not_missing"])
def test_settling_a_missing_code_earns_the_guarantee(remedy):
    content = re.sub(rb"\n[^,]*", b"\n-999", csv(rows=400), count=1)
    app = press(send(show(start(), keep=0.7), content), "confirm")
    assert "Certify will give only an estimate" in " ".join(texts(app))
    assert "95% confidence" in verdict(press(app, remedy, "certify"))


def test_rows_that_were_fitted_beside_a_second_file_are_not_fresh():
    app = press(send(show(start(), keep=0.7), csv(rows=400)), "confirm")
    upload(app, csv(seed=1), "second.csv", second=True)
    press(show(app, b=0.1), "remove_held_out")
    assert "only indicative" in " ".join(texts(app))
    assert "Indicative only" in verdict(press(app, "certify"))


def test_a_second_file_that_is_a_copy_is_pointed_out_before_certify():
    app = press(send(start(), csv()), "confirm")
    send(app, frame_of(csv())[::2].to_csv(index=False).encode(), "again.csv", second=True)
    assert "again.csv repeats rows of mine.csv" in " ".join(texts(app))
    assert "certify" in [button.key for button in app.button]


def test_a_group_of_whole_numbers_is_shown_as_the_group_at_confirm():
    frame = patients().assign(patient_id=np.arange(600) // 15 * 37 % 41).rename(columns={"patient_id": "fam"})
    app = send(start(), frame.to_csv(index=False).encode())
    assert texts(app)[0].startswith("mine.csv: 600 rows and 3 features")
    assert app.dataframe[0].value.set_index("column")["role"]["fam"] == "group"


def test_confirm_brings_every_correction_with_it():
    app = send(start(), re.sub(rb"\n[^,]*", b"\n-77", csv(), count=8))
    labelled(app.selectbox, "Label").set_value("w")
    labelled(app.multiselect, "Also means missing").set_value(["-999"])
    labelled(app.number_input, "Rows to skip").set_value(0)
    options = press(app, "confirm").session_state["private_Sources"].data().options[0]
    assert (options.label, options.missing, options.skip_rows) == ("w", ("-999",), 0)
    assert "Estimate only" in verdict(app)


def test_distances_that_are_not_euclidean_have_downloads():
    points = np.random.default_rng(0).normal(size=(30, 3))
    distances = pd.DataFrame(np.abs(points[:, None] - points).sum(axis=2)).add_prefix("s")
    app = press(send(start(), distances.to_csv().encode()), "remedy_looks_like_matrix", "confirm")
    assert verdict(show(app, view="downloads")).startswith("Cannot say")
    assert len(app.get("download_button")) > 4


def test_a_link_that_is_silent_on_the_table_and_on_centring_has_the_rings_uncentred():
    assert start().query_params == {"table": "rings", "centered": "false", "components": str(FEW)}


def test_a_gram_matrix_is_taken_as_given_though_features_were_centred():
    gram = GaussianKernel(0.1)(np.random.default_rng(0).normal(size=(80, 2)))
    app = send(show(start(), centered=True), pd.DataFrame(gram).add_prefix("s").to_csv().encode())
    assert verdict(press(app, "confirm", "remedy_looks_like_matrix")).startswith(
        "To keep 90% of new data takes"
    )
    assert verdict(show(app, centered=True)).startswith("To keep 90% of the variance")

"""The page of alarms, and the rebuilt rows of /your-data."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from kpca_lab.hosting.cache import RESULTS
from kpca_lab.reading import example_table, read_table
from kpca_lab.topics import monitor as topic
from kpca_lab.uses import model_bytes, monitor
from support.pages import press, text, visit


def figures(app):
    return [go.Figure(json.loads(chart.proto.spec)) for chart in app.get("plotly_chart")]


def csv(rows, seed):
    return (
        pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 5)), columns=["<b>", *"bcde"])
        .to_csv(index=False)
        .encode()
    )


def upload(app, place, name, content):
    return app.file_uploader[place].set_value((name, content, "text/csv")).run()


def test_the_plant_is_drawn_with_both_limits_and_the_chosen_row_s_blame():
    app, result = (
        visit("monitor", row="350"),
        monitor(example_table("plant"), new=example_table("plant-fault")),
    )
    chart, _, squares, blame = figures(app)
    drawn = {trace.meta: trace for trace in chart.data}
    assert (chart.layout.yaxis.type, drawn["limit"].y[0]) == ("log", result.watch.limit)
    assert drawn["training_limit"].y[0] == result.training_limit < result.watch.limit
    assert list(drawn["alarm"].x) == result.table.query("alarm").index.tolist()
    np.testing.assert_allclose(squares.data[0].y, result.table["t_squared"])
    assert (blame.layout.yaxis.ticktext[-1], blame.data[0].x[-1]) == (
        "pressure",
        result.found.blame["pressure"][350],
    )
    assert "".join(result.verdict()) in text(app)
    assert "Row 1 raised no alarm" in text(visit("monitor", row="1"))


def test_another_rate_is_free_but_another_fit_is_only_indicative():
    app = visit("monitor")
    app.number_input(key="false_alarms_box").set_value(5).run()
    assert "at most 5%" in text(app)
    app.selectbox(key="kernel").set_value("laplacian").run()
    assert "(indicative only)" in text(app)
    assert "needs 999 held-out rows" in text(visit("monitor", false_alarms="0.001"), "alert")


def test_uploads_are_explored_then_certified_and_stay_private(monkeypatch):
    app = visit("monitor")
    monkeypatch.setattr(RESULTS, "get", lambda *_: pytest.fail("an upload reached the shared cache"))
    press(upload(app, 0, "normal.csv", csv(400, 0)), "confirm")
    assert "no new rows yet" in text(app)
    upload(app, 1, "later.csv", csv(50, 1))
    assert "cross-validated within the 280 training rows" in text(app)
    expected = monitor(read_table(csv(400, 0), "normal.csv"), new=read_table(csv(50, 1), "later.csv"))
    assert "".join(expected.verdict()) in text(press(app, "certify"))
    upload(app, 1, "other.csv", b"b,c\n1,2\n3,5\n")
    assert "has no column “<b>”" in text(app, "alert")
    assert "".join(expected.verdict()) in text(app)


def test_a_link_says_that_its_new_rows_are_gone():
    app = visit("monitor", table="plant", new_file="true")
    assert "The file of new rows that was uploaded is gone" in text(app, "alert")
    assert len(figures(app)) == 1


def test_a_long_file_is_thinned_without_losing_its_worst_row():
    new = read_table(csv(9000, 1), "long.csv")
    result = monitor(read_table(csv(400, 0), "normal.csv"), new=new)
    quiet, alarms, *_ = topic.plots(result)[0].figure.to_dict()["data"]
    assert (len(quiet["y"] + alarms["y"]), max(alarms["y"])) == (3000, result.table["residual"].max())


def test_the_digits_are_rebuilt_as_pictures_and_other_tables_as_points():
    _, sheet = figures(
        visit("your_data", table="digits", view="rebuilt", components="30", standardize="false")
    )
    before, after = np.array(sheet.data[0].z, dtype=float).reshape(2, 9, 8, 9)[:, :8, :, :8]
    row = int(sheet.layout.xaxis.ticktext[1])
    np.testing.assert_array_equal(before[:, 1].ravel(), example_table("digits").frame.loc[row][:64])
    assert 0.9 < np.corrcoef(before.ravel(), after.ravel())[0, 1] < 1
    _, points = figures(visit("your_data", table="iris", view="rebuilt", kernel="linear", use="4"))
    np.testing.assert_allclose(points.data[2].x, points.data[1].x)


def test_too_few_rows_are_said_at_confirm_and_later_advice_keeps_the_split():
    app = upload(visit("monitor"), 0, "normal.csv", csv(200, 0))
    assert "needs 99 held-out rows, but there are 60" in text(app)
    assert "hold out a larger share" in text(app)
    assert "larger share" not in text(press(app, "confirm"), "alert")
    app.number_input(key="false_alarms_box").set_value(2).run()
    assert "at most 2%" in text(press(app, "certify"), "status")


def test_rows_that_were_not_checked_are_counted_and_marked():
    app = upload(visit("monitor"), 0, "normal.csv", csv(400, 0))
    upload(press(app, "confirm", "certify"), 1, "new.csv", b"<b>,b,c,d,e\n0,0,0,0,0\n0,,0,0,0\n>99,0,0,0,0\n")
    assert "1 of 3 new rows raised an alarm, and 1 could not be checked" in text(app, "status")
    marks = {trace.meta: list(trace.x) for trace in figures(app)[0].data if trace.mode == "markers"}
    assert marks == {"new_row": [1], "not_checked": [2], "other_alarm": [3]}


@pytest.mark.parametrize("page", ["monitor", "your_data", "classes"])
def test_a_table_page_applies_a_saved_model(page):
    model, later = monitor(read_table(csv(400, 0), "normal.csv")).model, csv(300, 1)
    app = upload(visit(page), 0, "saved.kpca", model_bytes(model))
    assert "lacks 5 columns" in text(app)
    expected = model.apply(read_table(later, "later.csv")).results
    assert f"{expected['alarm'].sum()} of 300 new rows" in text(upload(app, 0, "later.csv", later), "status")
    np.testing.assert_allclose(app.dataframe[0].value["residual"], expected["residual"])
    assert "saved.kpca" not in text(press(app, "remove_model"))
    assert "damaged" in text(upload(app, 0, "cut.kpca", model_bytes(model)[:-99]), "alert")

"""Every control of every page survives its link, and a page says what a link could not bring back."""

import itertools
import json
import math
import os

import pandas as pd
import pytest

from kpca_lab.analysis.controls import Columns
from kpca_lab.contents import PAGES
from kpca_lab.controls import Choice, Number, Switch
from kpca_lab.settings import settings
from kpca_lab.widgets import state, table_frame
from support.pages import text, visit

NAMES = [page.name for section in PAGES.values() for page in section if page.name != "lessons"]
# Values that differ from the defaults, where just any would not go with the others or would be slow.
CHOSEN = {
    "kernel": "matern52",
    "density": "uniform",
    "dimension": "1",
    "m": "40",
    "components": "12",
    "held_out": "100",
    "samples": "20",
    "draws": "10",
    "target": "0.9",
    "k": "2",
    "to_limit": "false",
    "cv": "false",
    "pin": "m:50",
    "table": "parabola",
    "reading": '{"ignore":["x5"]}',
    "second_file": "false",
    "new_file": "false",
    "false_alarms": "0.05",
    "group": "none",
    "matrix": "features",
    "along": "3",
    "response": "2",
    "first": "1",
    "second": "2,3",
    "label": "6",
    "places": "10,50",
    "bumps": "2",
    "decay_from": "2",
    "decay_to": "9",
    "held_out_share": "0.4",
    "radius_squared": "2",
    "b": "2",
    "prior": "30",
}


def other_than_default(control):
    if isinstance(control, Switch):
        return control.format(not control.default)
    if isinstance(control, Choice):
        return control.options[1][0]
    assert isinstance(control, Number), f"give {control.name} a value in CHOSEN"
    return control.format(control.default + 1 if control.whole else 1.1 * control.default)


@pytest.mark.slow
@pytest.mark.parametrize("page", NAMES)
def test_every_control_survives_its_link(page, monkeypatch):
    controls, read = [], state.read_controls
    for module in (state, table_frame):
        monkeypatch.setattr(module, "read_controls", lambda these: controls.extend(these) or read(these))
    visit(page, m="20", components="5", held_out="100", samples="20", draws="10", target="0.9")
    chosen = CHOSEN | ({"table": "sine"} if page == "classes" else {})
    link = {c.name: chosen.get(c.name) or other_than_default(c) for c in controls}
    app = visit(page, **link).run()
    assert not app.exception
    assert any(isinstance(c, Columns) or c.name == "m" for c in controls)
    for control in controls:
        kept = app.query_params.get(control.name)
        assert (control.parse(kept) if kept else control.default) == control.parse(link[control.name]), (
            control.name
        )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("KPCA_LAB_DATA_FOLDER", str(tmp_path))
    settings.cache_clear()
    yield tmp_path
    settings.cache_clear()


def rows(count):
    return pd.DataFrame({"u": [i * 7 % 13 for i in range(count)], "v": [i * i % 17 for i in range(count)]})


def test_a_link_keeps_a_shared_workbooks_sheet(folder):
    with pd.ExcelWriter(folder / "book.xlsx") as book:
        rows(40).to_excel(book, sheet_name="May", index=False)
        rows(55).to_excel(book, sheet_name="June", index=False)
    app = visit("space", table="shared/book.xlsx", reading='{"part":"June"}')
    assert "book.xlsx: 55 rows" in text(app)
    assert json.loads(app.query_params["reading"]) == {"part": "June"}
    assert "The link's reading is left out" in visit("space", reading='{"prt":1}').warning[0].value


def test_a_shared_file_that_is_replaced_or_removed_is_noticed(folder):
    rows(40).to_csv(folder / "t.csv", index=False)
    app = visit("space", table="shared/t.csv")
    os.utime(folder / "t.csv")
    assert not text(app.run(), "alert")
    rows(55).to_csv(folder / "t.csv", index=False)
    assert "t.csv: 55 rows" in text(app.run())
    assert "has been replaced" in text(app.run(), "alert")
    (folder / "t.csv").unlink()
    assert "no longer in the server's data folder" in text(app.run(), "alert")


@pytest.mark.parametrize("page", ["your_data", "classes", "space"])
@pytest.mark.parametrize(
    ("link", "words"),
    [
        ({"table": "upload"}, "The file that was uploaded is gone"),
        ({"table": "rings", "second_file": "true"}, "The held-out file that was uploaded is gone"),
        ({"table": "shared/t.csv"}, "not on this server"),
    ],
)
def test_what_is_gone_is_said_until_the_user_carries_on(page, link, words):
    app = visit(page, **link, components="5").run()
    assert words in text(app, "alert")
    assert link.items() <= app.query_params.items()
    assert not text(app.button(key="carry_on").click().run(), "alert")


def extremes(control):
    if isinstance(control, Switch):
        return ["false", "true"]
    return [control.format(end) for end in (control.low, min(control.high, MOST.get(control.name, math.inf)))]


MOST = {"m": 300, "held_out": 300, "components": 100, "samples": 30, "draws": 20, "rows": 100}  # for speed


@pytest.mark.slow
@pytest.mark.parametrize("page", NAMES)
def test_every_pair_of_controls_works_at_its_extremes(page, monkeypatch):
    controls, read = {}, state.read_controls
    for module in (state, table_frame):
        monkeypatch.setattr(
            module, "read_controls", lambda these: controls.update(dict.fromkeys(these)) or read(these)
        )
    visit(page, m="20", components="5", held_out="100", samples="20", draws="10", target="0.9")
    moved = [c for c in controls if isinstance(c, Number | Switch) and c.name not in ("to_limit", "cv")]
    # Any two sets of four among eight runs, both with the first, meet in all four ways.
    patterns = [{0, *rest} for rest in itertools.combinations(range(1, 8), 3)]
    assert 2 < len(moved) <= len(patterns)
    for run in range(8):
        link = {c.name: extremes(c)[run in own] for c, own in zip(moved, patterns, strict=False)}
        app = visit(page, **link | {"band": "false"})
        assert not app.exception, link
        assert "--" not in text(app), "a page quotes a flag"


def test_a_link_names_its_column_and_says_so_if_the_table_has_lost_it(folder):
    frame = rows(60).assign(**{"w, or 2": range(0, 120, 2), "7": [n % 11 + 0.5 for n in range(60)]})
    frame.to_csv(folder / "t.csv", index=False)
    for name in ("7", "w, or 2"):
        app = visit("response", table="shared/t.csv")
        next(box for box in app.selectbox if box.label == "Response").set_value(name).run()
        link = {key: "".join(value) for key, value in app.query_params.items()}
        frame.iloc[:, ::-1].to_csv(folder / "t.csv", index=False)
        assert f"“{name}”" in text(visit("response", **link), "status")
    frame.drop(columns=name).to_csv(folder / "t.csv", index=False)
    assert "names a column that the table lacks" in visit("response", **link).warning[0].value

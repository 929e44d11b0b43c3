"""The settings at work in the pages: limits, uploads and the data folder."""

import os

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from kpca_lab.hosting.data_folder import file_content, file_names
from kpca_lab.reading import Limits
from kpca_lab.reading.limits import server_limits
from kpca_lab.settings import settings
from kpca_lab.simulation.experiment import Simulation
from kpca_lab.topics.spectrum import band_is_quick

TABLE = "u,v\n" + "".join(f"{u:.4f},{v:.4f}\n" for u, v in np.random.default_rng(0).normal(size=(60, 2)))


@pytest.fixture
def configure(monkeypatch):
    def configure(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"KPCA_LAB_{name.upper()}", str(value))
        settings.cache_clear()

    yield configure
    settings.cache_clear()


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "data"
    for name in ("data/a.csv", "data/week 2/b.csv", "data/.hidden/c.csv", "data-private/d.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(TABLE)
    links = {
        "inside.csv": "a.csv",
        "outside.csv": "../data-private/d.csv",
        "elsewhere": "../data-private",
        "unhidden.csv": ".hidden/c.csv",
        "loop.csv": "loop.csv",
        "broken.csv": "absent.csv",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.csv")
    return folder


def picker():
    import streamlit as st

    from kpca_lab.widgets.picker import pick_data

    st.session_state["picked"] = pick_data(st.sidebar)[0].table


def start():
    return AppTest.from_function(picker, default_timeout=60).run()


def choose(app, name):
    app.sidebar.selectbox[0].set_value(f"shared/{name}").run()
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def test_only_ordinary_files_inside_the_folder_are_listed(folder):
    assert file_names(folder) == ["a.csv", "inside.csv", "week 2/b.csv"]


def test_nothing_else_can_be_read_by_name(folder):
    outside = folder.parent / "data-private" / "d.csv"
    for name in ("outside.csv", "elsewhere/d.csv", "../data-private/d.csv", str(outside), "pipe.csv", "a\0"):
        with pytest.raises(ValueError, match="no longer in the server's data folder"):
            file_content(folder, name, Limits())


def test_the_folders_files_stand_beside_the_examples_with_uploads_off(folder, configure):
    configure(data_folder=folder, uploads="off")
    app = start()
    assert not app.file_uploader
    assert {"Shared: a.csv", "Shared: week 2/b.csv"} < set(app.sidebar.selectbox[0].options)
    choose(app, "week 2/b.csv")
    assert (app.session_state["picked"].name, len(app.session_state["picked"].frame)) == ("week 2/b.csv", 60)

    (folder / "week 2" / "b.csv").unlink()
    assert app.run().sidebar.selectbox[0].value == "shared/week 2/b.csv"


def test_a_file_that_becomes_a_link_out_is_not_read(folder, configure):
    configure(data_folder=folder)
    app = start()
    (folder / "a.csv").unlink()
    (folder / "a.csv").symlink_to("../data-private/d.csv")
    choose(app, "a.csv")
    assert app.session_state["picked"].name == "rings"


def test_the_limits_hold_for_shared_files_and_uploads_but_not_examples(folder, configure):
    configure(data_folder=folder, max_rows=59)
    app = start()
    assert "more than the limit of 59 rows" in choose(app, "a.csv")
    app = start()
    app.file_uploader[0].set_value(("mine.csv", TABLE.encode(), "text/csv")).run()
    assert any("more than the limit of 59 rows" in element.proto.body for element in app.get("html"))
    assert app.session_state["picked"].name == "rings"


def test_each_limit_reaches_the_reader(configure):
    configure(max_file_mb=1, max_unpacked_mb=2, max_rows=3, max_columns=4, max_cells=5)
    assert server_limits() == Limits(file_bytes=10**6, unpacked_bytes=2 * 10**6, rows=3, columns=4, cells=5)


def test_the_largest_m_cuts_a_link_and_never_raises_a_costly_pairs_limit(configure):
    configure(max_m=8000)
    assert Simulation.from_values({"m": 10**6}).m == 8000
    assert Simulation.from_values({"m": 10**6, "dimension": 3}).m == 5000
    assert band_is_quick(Simulation.from_values({"m": 2000}))

import html
import io
import re
from unittest.mock import MagicMock
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.io import loadmat

from kpca_lab.analysis.choices import Choices
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import ReadOptions, read_table
from kpca_lab.takeaway.comparison import NAMES, ComparisonExport
from kpca_lab.takeaway.design import comparison_design, portable_names
from kpca_lab.widgets import downloads
from kpca_lab.widgets.sources import Loaded
from support.analyses import AWKWARD, awkward_file

TABLE = read_table(awkward_file(), "<b>a</b>.csv", ReadOptions(label="=1+1"))


def words(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")}


def test_the_report_stands_alone_and_the_users_text_stays_text():
    result = classify(TABLE, Choices(retuned=True))
    files = ComparisonExport(result).texts()
    page = files["report.html"]
    assert not re.search(r"<script|<b>|<i>|src=|href=\"[^#]", page)
    assert page.count("<svg") == 3
    for sentence in (result.finding.heading, result.finding.detail, *result.warnings, *result.notes):
        assert html.escape(sentence, quote=False) in page
    held_out = {result.classes[place] for place in result.truth[result.is_held_out]}
    assert {"KFDA", *held_out} <= words(files["kernel.svg"]) & {"KFDA", *AWKWARD}
    assert ",'=1+1," in files["confusion.csv"]


def test_a_null_distribution_is_filled_and_columns_label_their_ticks():
    relation, prediction = ComparisonExport(relate(TABLE)), ComparisonExport(predict(TABLE))
    assert {*relation.names(), *prediction.names()} <= set(NAMES)
    assert "fill: #808495; fill-opacity: 0.5" in relation.text("kernel_null.svg")
    assert {"score_1", "<i>x</i>"} <= words(prediction.text("importance.svg"))


@pytest.mark.parametrize("second", [False, True])
def test_a_relations_kernel_data_is_of_each_set_under_the_kernel_that_it_states(second):
    design = comparison_design(relate(TABLE, Choices(width=0.5), first=["@y"]), 200, second=second)
    assert design.split.features == (["score_1", "<i>x</i>"] if second else ["@y"])
    raw = TABLE.frame[design.split.features].loc[design.split.train.rows].to_numpy()
    points = (raw - raw.mean(axis=0)) / raw.std(axis=0)
    gram = np.exp(-design.settings["b"] * np.square(points[:, None] - points).sum(axis=2))
    features = design.matrix[: len(points)]
    assert features @ features.T == pytest.approx(gram, abs=1e-6)


def test_a_response_goes_along_and_is_no_input():
    design = comparison_design(predict(TABLE, response="@y"), 5)
    assert design.identities["y"].tolist() == TABLE.frame["@y"][design.identities["row"]].tolist()
    assert (design.split.features, design.matrix.shape) == (["score_1", "<i>x</i>"], (70, 5))


def test_names_are_valid_and_distinct_in_r_sas_and_matlab():
    expected = {
        "Größe (cm)": "Gro_e_cm",
        "gro e cm": "gro_e_cm_2",
        "end": "x_end",
        "NA": "x_NA",
        "_N_": "N",
        "2nd": "x_2nd",
        "種類": "column",
        "SET": "SET_2",
        "Feature_900": "x_Feature_900",
        "a" * 40: "a" * 31,
        "a" * 41: "a" * 29 + "_2",
    }
    assert portable_names(expected, ["row", "set"], "feature_") == expected


@pytest.mark.parametrize(("room", "columns"), [(70 * 12, 12), (70 * 9, None)])
def test_a_page_offers_the_kernel_data_that_a_server_can_afford(room, columns, monkeypatch):
    offered, result = {}, classify(TABLE)
    monkeypatch.setattr(downloads, "st", MagicMock())
    monkeypatch.setattr(downloads, "MOST_NUMBERS", room)
    monkeypatch.setattr(downloads, "file_button", lambda _, name, make, token: offered.update({name: make}))
    downloads.method_downloads(result, Loaded(TABLE, None, (TABLE.options,)), "token")
    assert {"kfda.zip", *ComparisonExport(result).names()} <= set(offered)
    assert offered["table.csv"]().startswith(b"method,training,held_out")
    if columns is None:
        assert "kernel_data.mat" not in offered
    else:
        assert loadmat(io.BytesIO(offered["kernel_data.mat"]()))["design"].shape == (70, columns)

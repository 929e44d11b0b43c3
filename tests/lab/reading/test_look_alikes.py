"""Rows and columns that look like data and are not, and the other way round."""

import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from kpca_lab.reading import ReadOptions, files, read_table

X = np.random.default_rng(0).normal(50, 9, (40, 2)).round(2)
ROWS = [f"{a},{b}" for a, b in X]
NAMED = ["name,a,b", *(f"r{place},{row}" for place, row in enumerate(ROWS))]
SHUFFLED = np.random.default_rng(1).permutation(40) + 101


def read(*lines, **options):
    return read_table("".join(f"{line}\n" for line in lines).encode(), "data", ReadOptions(**options))


def before(values):
    return [f"{value},{row}" for value, row in zip(values, ROWS, strict=True)]


def features(table):
    return table.frame[table.named("feature")].to_numpy()


def notes(table):
    return " ".join(table.notes)


@pytest.mark.parametrize(
    "lines",
    [
        [*NAMED, "Mean,50,50", "SD,9,9"],
        [*NAMED, "Min,30,30", "Max,70,70", "Std. dev.,9,9", "Source: our own,,"],
        ["a,b", *ROWS, ",", "{:.2f},{:.2f}".format(*X.sum(axis=0))],
        [",a,b", *before([*range(20), *range(20)])],
        ["timestamp,a,b", *before(1_700_000_000 + SHUFFLED)],
        *([f"{name},a,b", *before(SHUFFLED)] for name in ("customerid", "Student Number", "Sl. No")),
    ],
)
def test_only_the_data_are_features(lines):
    assert_array_equal(features(read(*lines)), X)


@pytest.mark.parametrize("name", ["SD", "Max", "N"])
def test_a_last_row_with_an_unlucky_name_is_kept(name):
    assert len(read(*NAMED, f"{name},51,52").frame) == 41


def test_a_last_row_that_is_the_sum_by_chance_is_kept():
    assert len(read("a,b", *["1,-1", "-1,1"] * 4, "1,1", "1,1").frame) == 10


def test_units_under_names_with_spaces():
    assert read("Bill length,Body mass", "mm,g", *ROWS).named("feature") == ["Bill length", "Body mass"]


def test_a_header_in_a_comment_skips_nothing():
    assert read("# a,b", *ROWS).notes == ()


def test_an_empty_column_keeps_its_place_or_is_told():
    table = read(*(f"{a},,{b}," for a, b in X))
    assert table.named("feature") == ["x1", "x3"]
    assert "(empty): “x2”" in notes(table)
    assert "1 empty column" in notes(table)


def test_what_may_not_be_data_is_pointed_out():
    assert "set header" in notes(read("0,1,2", "4,1,7", "3,3,9", "8,2,2"))
    assert "If it names them" in notes(read(*before(SHUFFLED)))
    coded = ["a,b", *ROWS, "-999,50"]
    assert "-999 stands apart from the other values of “a”," in notes(read(*coded))
    assert read(*coded, missing=("-999",)).notes == ()
    assert read("a", *(f"{value}.0" for value in range(5, -10, -1))).notes == ()


def test_libsvm_that_starts_with_rows_of_zeros():
    table = read(*["-1"] * 25, "+1 10:12 11:30", "+1 10:13 11:31")
    assert (table.options.format, len(table.frame), table.frame.x11.sum()) == ("libsvm", 27, 61)


def test_a_held_out_libsvm_file_may_lack_the_last_index():
    table = read("1 1:2 2:3", "-1 1:4", features=("x1", "x2", "x3"))
    assert_array_equal(features(table), [[2, 3, 0], [4, 0, 0]])
    assert "“x3”" in notes(table)


@pytest.mark.parametrize(("inputs", "targets"), [("X", "Y"), ("irisInputs", "irisTargets")])
def test_one_hot_targets_show_which_way_up_a_matrix_is(inputs, targets):
    savemat(content := io.BytesIO(), {inputs: X.T, targets: np.eye(2)[SHUFFLED % 2].T})
    assert_array_equal(features(read_table(content.getvalue(), "data.mat")), X)


def test_the_reader_does_not_blame_the_file_for_its_own_slip(monkeypatch):
    monkeypatch.setattr(files, "read_delimited", None)
    with pytest.raises(ValueError, match=r"The reader failed.*TypeError"):
        read(*ROWS)

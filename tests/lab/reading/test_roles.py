"""Columns' roles, and the examples."""

import subprocess
import sys

import pandas as pd
import pytest

from kpca_lab.reading import EXAMPLES, ReadOptions, example_table, read_table

COLUMNS = {
    "n": [1, 2, 3, 4, 5, 6],
    "patient_id": ["007", "008", "011", "012", "020", "031"],
    "day": [20240101, 20240105, 20240220, 20240301, 20240302, 20240410],
    "dose": [10, 20, 30, 40, 50, 60],
    "lipid": [5, 9, 4, 8, 3, 7],
    "grade": [1, 2, 1, 2, 2, 1],
    "one": [1] * 6,
    "class": [0, 0, 0, 1, 1, 1],
    "remark": list("abcdef"),
}


def read(**options):
    return read_table(pd.DataFrame(COLUMNS).to_csv(index=False).encode(), "data", ReadOptions(**options))


def test_defaults_are_told():
    table = read()
    assert table.named("feature") == ["dose", "lipid", "grade"]
    assert table.named("label") == ["class"]
    assert list(table.frame.patient_id) == COLUMNS["patient_id"]
    assert table.columns[1].mean == pytest.approx(89 / 6)
    for name in *table.named("ignored"), "grade", "class":
        assert f"“{name}”" in " ".join(table.notes)


def test_overrides():
    table = read(label="grade", ignore=("dose",))
    assert (table.named("feature"), table.named("label")) == (["lipid", "class"], ["grade"])
    table = read(features=("n", "dose"), label="")
    assert table.frame[table.named("feature")].sum().to_dict() == {"n": 21, "dose": 210}
    assert table.named("label") == []
    with pytest.raises(ValueError, match=r"no column “does”.*“dose”"):
        read(ignore=("does",))
    with pytest.raises(ValueError, match="cannot be a feature"):
        read(features=("remark",))


def test_an_unnamed_sample_number_with_a_repeat():
    rows = "".join(f"{1000025 + 977 * min(i, 8)},{i * 7 % 10},{i * 3 % 5}\n" for i in range(10))
    assert read_table(rows.encode(), "data").named("feature") == ["x2", "x3"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_are_as_described(name):
    table = example_table(name)
    assert EXAMPLES[name].description.startswith(f"{len(table.frame):,} ")
    assert len(table.named("label")) == 1
    assert {column.reason for column in table.columns if column.role == "ignored"} <= {"constant"}


@pytest.mark.slow
def test_scikit_learn_waits_until_an_example_is_asked_for():
    code = "import sys, kpca_lab.reading; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

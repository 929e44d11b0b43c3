import csv
import io
import json
import math

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from kpca_core.common import Note
from kpca_lab.export import report_json, report_text, table_csv, table_text

FINITE_COLUMNS = st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8)


def table_of(**columns):
    table = pd.DataFrame(columns)
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="k"))


def test_csv_leads_with_k_and_leaves_unknown_cells_empty():
    table = table_of(gram_eigenvalue=[0.5, math.nan, 0.0], theorem6=[1.25, 1e-300, math.nan])
    assert table_csv(table) == "k,gram_eigenvalue,theorem6\n1,0.5,1.25\n2,,1e-300\n3,0.0,\n"


@given(FINITE_COLUMNS)
def test_csv_and_json_read_back_exactly(values):
    table = table_of(value=values)
    assert [float(row["value"]) for row in csv.DictReader(io.StringIO(table_csv(table)))] == values
    assert [row["value"] for row in json.loads(report_json({}, table, []))["table"]] == values


def test_json_is_strict_and_takes_numpy_scalars():
    text = report_json(
        {"m": np.int64(3)},
        table_of(value=[0.5, math.nan, math.inf]),
        [Note("small", "δ is small.", delta=0.01)],
    )
    assert json.loads(text) == {
        "settings": {"m": 3},
        "table": [{"k": 1, "value": 0.5}, {"k": 2, "value": None}, {"k": 3, "value": None}],
        "notes": ["δ is small."],
        "note_kinds": [{"kind": "small", "delta": 0.01}],
    }
    assert '"k": 1,' in text


def test_text_is_aligned_and_tells_zero_from_unknown():
    table = table_of(held_out_residual=[0.123456, 0.0, math.nan], theorem6=[1.5, 1e-120, 2.0])
    assert table_text(table).splitlines() == [
        "     held_out",
        "k    residual     theorem6",
        "1  1.2346e-01   1.5000e+00",
        "2           0  1.0000e-120",
        "3           ?   2.0000e+00",
        "",
        "? marks a value that could not be resolved.",
    ]


def test_a_text_report_puts_the_settings_above_and_the_notes_below():
    table = table_of(value=[1.0])
    assert report_text({"b": 3.0, "m": 5}, table, ["A note."]) == (
        f"b = 3.0, m = 5\n\n{table_text(table)}\nA note.\n"
    )
    assert report_text({"m": 5}, table, []) == f"m = 5\n\n{table_text(table)}"

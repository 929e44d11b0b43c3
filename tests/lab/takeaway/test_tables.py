import csv
import io

import numpy as np
import pandas as pd
import pytest

from kpca_lab.takeaway import reading_frame, scores_csv, spreadsheet_csv, worst_rows
from support.analyses import AWKWARD, awkward_analysis


def cells(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+a", "-1+1", "@a", " =1", "\t1", "\r1", "-inf"])
def test_a_formula_is_marked_as_text(text):
    assert cells(spreadsheet_csv(pd.DataFrame({text: [text]}))) == [[f"'{text}"]] * 2


@pytest.mark.parametrize("text", ["-1.5", "+2e-3", "007", 'a"b', "**a**", "a,b", "a\r=1", "a\n=1", "é"])
def test_other_text_is_written_as_it_is(text):
    written = spreadsheet_csv(pd.DataFrame({"name": [text], "value": [-1.5], "unknown": [np.nan]}))
    assert cells(written)[1] == [text, "-1.5", ""]
    assert written.startswith("\ufeff") == (text == "é")


@pytest.mark.parametrize(
    ("label", "heading"), [("=1+1", "'=1+1"), ("score_2", "score_2 (file)"), ("row (file)", "row (file)")]
)
def test_scores_carry_each_rows_own_identifier_and_label(label, heading):
    analysis = awkward_analysis(label=label)
    scores = analysis.scores()
    header, *rows = cells(scores_csv(analysis, scores))
    assert header[0] == "row"
    assert header[2] == heading
    assert len(set(header)) == len(header)
    for number, identifier, name, *_ in rows:
        assert identifier == f"{7 * int(number):04d}"
        assert name.removeprefix("'") == AWKWARD[(int(number) - 1) % len(AWKWARD)]
    assert [float(row[header.index("score_1")]) for row in rows] == scores.sort_values("row")[
        "score_1"
    ].tolist()


def test_the_worst_rows_have_the_largest_residuals():
    analysis = awkward_analysis()
    scores = analysis.scores()
    worst = worst_rows(analysis, scores, 3)
    assert worst["residual"].tolist() == sorted(scores["residual"], reverse=True)[:3]
    assert worst["row (file)"].tolist() == [f"{7 * row:04d}" for row in worst["row"]]
    assert reading_frame(analysis.data)["role"].tolist() == ["ignored", *["feature"] * 3, "label"]


def test_a_long_table_has_one_header_and_reports_its_progress():
    shares = []
    written = spreadsheet_csv(pd.DataFrame({"n": range(12_000)}), lambda _, share: shares.append(share))
    assert written.split() == ["n", *map(str, range(12_000))]
    assert len(set(shares)) > 1

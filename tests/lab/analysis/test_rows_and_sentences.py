"""Results that match the user's rows, and sentences that once were false."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel

from kpca_lab.analysis import Choices, analyze_table, explore_table, words
from kpca_lab.cli import main
from kpca_lab.methods import classify, predict
from kpca_lab.reading import example_table
from support.tables import read_frame

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(90, 2)).round(4), columns=["a", "b"])
SIDES = FRAME.assign(side=np.where(FRAME["a"] > 0, "right", "left"))


def scores(tmp_path, command, text, *flags):
    (tmp_path / "data.csv").write_text(text)
    assert main([command, str(tmp_path / "data.csv"), "--output", str(tmp_path / "out"), *flags]) == 0
    return pd.read_csv(tmp_path / "out" / "scores.csv", dtype=str, keep_default_na=False)


def test_scores_follow_the_file_with_its_lines_and_its_identifiers_as_written(tmp_path):
    tags = ["", "7", "7", "NA", *map(str, range(100, 186))]
    lines = ["A title", "", *FRAME.assign(tag=tags).to_csv(index=False).splitlines()]
    lines[20:20] = ["", "# a remark"]
    found = scores(tmp_path, "analyze", "\n".join(lines), "--id", "tag", "--components", "3")
    assert found["tag"].tolist() == tags
    assert found["row"].astype(int).tolist() == list(range(1, 91))
    assert [lines[int(line) - 1].split(",")[2] for line in found["line"]] == tags


def test_rows_and_files_with_no_label_get_predictions(tmp_path):
    clear = FRAME["a"].abs() > 0.5
    hidden = clear & (FRAME.index % 4 == 0)
    FRAME[clear].to_csv(tmp_path / "new.csv", index=False)
    text = SIDES.assign(side=SIDES["side"].mask(hidden)).to_csv(index=False)
    found = scores(tmp_path, "kfda", text, "--held-out", str(tmp_path / "new.csv"))
    for name, rows in (("unlabelled", hidden), ("new", clear)):
        assert found.loc[found["set"] == name, "lda_class"].tolist() == SIDES["side"][rows].tolist()


def test_spellings_and_a_class_called_na_are_pointed_out_and_can_be_mended():
    names = ["café", "café", "cafe\u0301", "tea", "tea", "TEA", " tea.", "NA", "NA"]
    table = read_frame(FRAME.assign(label=names * 10))
    assert {note.kind for note in classify(table).warnings} == {
        "class_as_marker",
        "class_spellings",
        "many_dropped",
    }
    mended = classify(table, keep_na=True, merge_classes=True)
    assert (mended.classes, mended.warnings) == (("NA", "café", "tea"), ())
    assert np.bincount(mended.truth).tolist() == [20, 30, 40]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_column_that_is_constant_up_to_rounding_is_no_feature(kind):
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 90).astype(kind)
    frame = FRAME.assign(whole=shares.sum(axis=1), tiny=FRAME["a"] * 1e-20, offset=1e6 + FRAME["b"])
    frame["sum_of_rounded"] = shares.astype(float).round(4).sum(axis=1).round(4)
    assert frame[["whole", "sum_of_rounded"]].nunique().min() > 1
    assert read_frame(frame).named("feature") == ["a", "b", "tiny", "offset"]


def test_stability_is_unknown_once_every_axis_is_taken():
    analysis = analyze_table(read_frame(FRAME[:14]), Choices(b=2))
    last = analysis.stability().loc[len(analysis.study.sample)]
    assert np.isnan(last["angle"])
    assert not last["stable"]


def test_a_residual_too_small_to_resolve_has_met_the_target():
    rows = pd.DataFrame([[0, 0.5], [1.5, 0], [0.5, 2.5]], columns=["a", "b"]).sample(
        60, replace=True, random_state=0
    )
    analysis = analyze_table(read_frame(rows), Choices(centered=True))
    assert analysis.verdict.estimated == 2
    assert "takes about 2 components" in words.verdict_words(analysis)[0]


def test_the_headline_leads_with_what_to_use_and_names_the_response():
    untuned = classify(read_frame(SIDES), Choices(width=0.05)).finding
    assert (untuned.heading[:11], "KFDA was not tuned" in untuned.detail) == ("LDA manages", True)
    assert classify(example_table("rings")).finding.heading.startswith("Yes: KFDA")
    line = predict(
        read_frame(FRAME.assign(height=2 * FRAME["a"] + 0.1 * RNG.normal(size=90))), Choices(cv=True)
    )
    assert line.finding.heading.startswith("Use SIR")
    assert "“height”" in line.finding.heading


@pytest.mark.parametrize("seed", range(3))
def test_on_spectra_the_linear_rival_is_as_good_as_scikit_learn_s(seed):
    rng, band = np.random.default_rng(seed), np.linspace(0, 1, 300)
    peaks, grade = np.exp(-np.square(band - np.linspace(0, 1, 10)[:, None]) / 0.02), rng.integers(3, size=90)
    rows = rng.normal(size=(90, 10)) @ peaks + 0.01 * np.outer(grade, np.exp(-np.square(band - 0.4) / 0.002))
    frame = pd.DataFrame(rows + 0.001 * rng.normal(size=rows.shape)).add_prefix("nm").assign(label=grade)
    result = classify(read_frame(frame))
    truth, split = result.truth, result.split
    theirs = (
        LinearDiscriminantAnalysis()
        .fit(split.train.points, truth[:63])
        .score(split.held_out.points, truth[63:])
    )
    assert result.table.loc["LDA", "held_out"] >= max(theirs, 0.9)


def test_a_gram_matrix_with_one_decimal_is_a_kernel_and_its_rounding_is_no_eigenvalue():
    gram = rbf_kernel(FRAME, gamma=0.2)
    analysis = explore_table(read_frame(pd.DataFrame(gram.round(1)).add_prefix("s")), Choices(matrix="gram"))
    shown = analysis.table["gram_eigenvalue"].dropna()
    assert (analysis.status, 0 < len(shown) < 10) == ("estimate", True)
    np.testing.assert_allclose(shown, np.linalg.eigvalsh(gram)[::-1][: len(shown)] / 90, rtol=0.05)

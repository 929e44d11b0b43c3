"""What stands out from noise, what that keeps, and what it is made of."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from kpca_core.diagnostics.noise import kept_share
from kpca_lab import Choices, ReadOptions, analyze_table, example_table, explore_table, read_frame
from kpca_lab.analysis import words

FEW = Choices(components=8)


def planted(rng, rows, directions=3, columns=20):
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(columns, directions)))[0]
    return 3 * rng.normal(size=(rows, directions)) @ axes.T + rng.normal(size=(rows, columns))


def with_categories(rng):
    frame = pd.DataFrame(rng.normal(size=(80, 3))).add_prefix("v").assign(kind=rng.choice(list("abc"), 80))
    return read_frame(frame, ReadOptions(categorical=("kind",)))


NOISE = {
    "independent": lambda rng: (rng.normal(size=(50, 8)), None),
    "copies": lambda rng: (rng.permutation(rng.normal(size=(30, 8)).repeat(4, 0)), None),
    "groups": lambda rng: (
        rng.normal(size=(20, 8)).repeat(6, 0) + 0.3 * rng.normal(size=(120, 8)),
        np.arange(120) // 6,
    ),
    "series": lambda rng: (lfilter([1], [1, -0.9], rng.normal(size=(150, 8)), axis=0), None),
    "categories": lambda rng: (with_categories(rng), None),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_gets_none(kind):
    tables = (NOISE[kind](np.random.default_rng(seed)) for seed in range(12))
    counts = [analyze_table(data, FEW, groups=groups).above_noise().count for data, groups in tables]
    assert np.count_nonzero(counts) <= 2  # At one in 20, more has a chance of 2%.


@pytest.mark.parametrize(
    ("rows", "start"), [(60, "3 components stand"), (1500, "At least 3 components stand")]
)
def test_planted_directions_are_counted(rows, start):
    assert words.answer_words(analyze_table(planted(np.random.default_rng(0), rows), FEW))[0].startswith(
        start
    )


def test_a_narrower_kernel_sees_the_rings_and_says_how_to_get_it():
    analysis = analyze_table(example_table("rings"), FEW)
    assert (analysis.above_noise().count, analysis.above_noise().narrower) == (0, 3)
    b = float(words.answer_words(analysis)[1].split("b = ")[1].split(")")[0])
    assert analyze_table(example_table("rings"), Choices(b=b, components=8)).above_noise().count == 3


@pytest.mark.parametrize("fit", [analyze_table, explore_table])
@pytest.mark.parametrize("centered", [True, False])
def test_the_share_and_the_loadings_are_those_of_linear_pca(fit, centered):
    rng = np.random.default_rng(1)
    analysis = fit(
        planted(rng, 400) + 5, Choices("linear", centered=centered, standardize=False, components=5)
    )
    peer, found = PCA(3).fit(train := analysis.study.sample), analysis.above_noise()
    new = planted(rng, 50_000) + 5
    truth = peer.transform(new).var(axis=0).sum() / new.var(axis=0).sum()
    assert found.count == 3
    assert found.low < truth < found.high < found.low + 0.12
    if centered:
        assert_allclose(
            analysis.loadings().abs(), np.abs(scale(train).T @ scale(peer.transform(train))) / len(train)
        )
        scores = analysis.scores()[: len(train)]
        assert analysis.loadings().iloc[0, 0] == pytest.approx(
            np.corrcoef(train[:, 0], scores["score_1"])[0, 1]
        )


def test_the_interval_holds_its_level_with_few_rows():
    rng, held = np.random.default_rng(0), []
    for _ in range(400):
        kept, left = rng.chisquare(3, 12), rng.chisquare(5, 12)
        _, low, high = kept_share(kept + left, left, np.arange(12), 0.05)
        held.append(low < 3 / 8 < high)
    assert 0.92 < np.mean(held) < 0.98


def test_the_share_is_of_the_new_rows_own_variance_and_the_verdict_s_other_measure_is_named():
    rng = np.random.default_rng(0)
    train, new = planted(rng, 300), 2 * planted(rng, 300)
    analysis = analyze_table(train, Choices(kernel="linear", standardize=False), held_out=new)
    lengths, found = np.square(new - train.mean(axis=0)).sum(), analysis.above_noise()
    assert found.share == pytest.approx(np.square(PCA(3).fit(train).transform(new)).sum() / lengths)
    ratio = lengths / 300 / train.var(axis=0).sum()
    assert words.answer_words(analysis)[2].endswith(f"new rows have {ratio:.2g} times it.")


def test_unrelated_random_walks_seldom_stand_out():
    walks = np.random.default_rng(0).normal(size=(20, 150, 8)).cumsum(axis=1)
    assert sum(explore_table(walk, FEW).above_noise().count > 0 for walk in walks) <= 3


def test_one_column_is_not_compared_with_itself():
    assert analyze_table(np.random.default_rng(0).normal(size=(60, 1))).above_noise() is None


def test_what_the_components_are_made_of_does_not_depend_on_centring():
    rows = planted(np.random.default_rng(0), 100)
    assert_allclose(analyze_table(rows, Choices(centered=False)).loadings(), analyze_table(rows).loadings())


def test_no_gain_is_promised_where_each_row_resembles_only_itself():
    for b in (0.3, 2, 50):  # Refits to 1,200 rows gain about 1% or less.
        gain = words.gain(explore_table(planted(np.random.default_rng(0), 300), Choices(b=b)), 1200)
        assert gain[1] < 0.025


def test_a_small_table_s_learning_curve_and_sentence_have_one_k_that_its_rows_allow():
    analysis = explore_table(planted(np.random.default_rng(0), 28))
    assert words.gain(analysis, 100)[0] == analysis.learning_k() < analysis.learning_curve().index.min()
    same = analysis.forecast().at(28).dropna()
    assert_allclose(same["forecast"], same["gram_eigenvalue"])


def test_so_many_held_out_rows_would_certify():
    rows = np.random.default_rng(0).normal(size=(3000, 2))
    needed = analyze_table(rows[:100], held_out=rows[100:130]).verdict.rows_likely
    fewer, more = (analyze_table(rows[:100], held_out=rows[100 : 100 + int(needed * s)]) for s in (0.7, 1.3))
    assert (fewer.verdict.certified is None, more.verdict.certified is None) == (True, False)


def test_a_matrix_starts_at_the_share_and_is_taken_as_given():
    rows = planted(np.random.default_rng(0), 60)
    analysis = analyze_table(rows @ rows.T, Choices(matrix="gram"))
    assert (analysis.above_noise(), analysis.choices.centered) == (None, False)
    assert words.answer_words(analysis)[0].startswith("To keep 90% of new data")

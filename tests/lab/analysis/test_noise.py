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
        _, low, high = kept_share(kept + left, left, np.arange(12), rng.chisquare(8, 28).mean(), 28, 0.05)
        held.append(low < 3 / 8 < high)
    assert 0.92 < np.mean(held) < 0.98


@pytest.mark.parametrize("work", [analyze_table, explore_table])
@pytest.mark.parametrize("seed", range(3))
def test_the_share_that_they_keep_is_the_one_that_the_verdict_goes_by(work, seed):
    rows = planted(np.random.default_rng(seed), 60)
    found = work(rows).above_noise()
    under, over = (work(rows, Choices(keep=found.share + step)).verdict.estimated for step in (-1e-6, 1e-6))
    assert (under, over) == (found.count, found.count + 1)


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

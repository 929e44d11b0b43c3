"""`analyze --denoised`, against ordinary PCA and a known signal."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from support.command_line import printed, refusal

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.normal(size=(80, 3)) @ RNG.normal(size=(3, 3)) * [1, 50, 0.1] + 7, columns=[*"abc"])


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_table_keeps_its_shape_its_units_and_its_other_columns(capsys):
    table = ROWS.assign(id=[f"{n:03}" for n in range(80)], same=4)
    table.loc[5, "a"] = np.nan
    table.to_csv("rows.csv", index=False)
    flags = "--kernel linear --centered --use 2 --split order --held-out-share 0.25 --denoised out.csv"
    printed(capsys, "analyze", "rows.csv", *flags.split())
    found, train = pd.read_csv("out.csv", dtype={"id": str}), ROWS[:60].drop(5)
    pca = PCA(2).fit((train - train.mean()) / train.std())
    back = pca.inverse_transform(pca.transform((ROWS - train.mean()) / train.std()))
    expected = table.assign(**pd.DataFrame(back, columns=[*"abc"]).mul(train.std()).add(train.mean()).drop(5))
    pd.testing.assert_frame_equal(found, expected)


def test_a_second_file_s_noise_is_taken_out_and_categories_come_back(capsys):
    x = RNG.uniform(-1, 1, 400)
    clean = pd.DataFrame({f"w{n}": np.sin(2 * x + n) + x**n for n in range(8)}).assign(
        side=np.where(x > 0, "up", "down")
    )
    noisy = clean[300:].assign(**clean[300:].drop(columns="side") + RNG.normal(0, 0.2, (100, 8)))
    clean[:300].to_csv("clean.csv", index=False)
    noisy.to_csv("noisy.csv", index=False)
    printed(
        capsys,
        *[
            "analyze",
            "clean.csv",
            "--held-out",
            "noisy.csv",
            "--categorical",
            "side",
            "--use",
            "8",
            "--denoised",
            "out.csv",
        ],
    )
    found = pd.read_csv("out.csv").query("file == 'noisy.csv'")
    assert found["side"].tolist() == noisy["side"].tolist()
    assert np.mean(np.square(found.filter(like="w") - clean[300:].filter(like="w")).to_numpy()) < 0.2**2 / 3


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--use 3", "needs --denoised or --save"),
        ("--use 99 --denoised x", "needs --components 99"),
        ("--denoised x --save x", "another"),
    ],
)
def test_refusals(capsys, flags, words):
    assert words in refusal(capsys, "analyze", "--example", "iris", *flags.split())

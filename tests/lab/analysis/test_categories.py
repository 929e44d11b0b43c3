"""Columns of categories as features."""

import json

import numpy as np
import pandas as pd
import pytest

from kpca_lab.analysis import Choices
from kpca_lab.analysis.split import split_table
from kpca_lab.cli import main
from kpca_lab.methods import predict, relate
from support.tables import read_frame

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"a": RNG.normal(size=200), "colour": RNG.choice(["red", "green", "blue"], 200, p=[0.6, 0.3, 0.1])}
)
FRAME["y"] = 3.0 * (FRAME["colour"] == "green") + 0.1 * RNG.normal(size=200)


@pytest.mark.parametrize("standardize", [True, False])
def test_a_categorical_column_weighs_as_much_as_one_standardised_number(standardize):
    split = split_table(read_frame(FRAME, categorical=("colour",)), Choices(standardize=standardize))
    assert split.features == ["a", "colour=blue", "colour=green", "colour=red", "y"]
    assert split.train.points[:, 1:4].var(axis=0).sum() == pytest.approx(1)
    raw = split.train.points * split.scale + split.shift
    np.testing.assert_allclose(
        raw[:, 1:4], pd.get_dummies(FRAME["colour"]).iloc[split.train.rows - 1], atol=1e-12
    )


def test_the_methods_take_it_as_one_column():
    table = read_frame(FRAME, categorical=("colour",))
    importance = predict(table, response="y").importance["ksir"]
    assert importance.index.tolist() == ["a", "colour"]
    assert importance["colour"] > 1 > 10 * importance["a"]
    assert relate(table, first=["colour", "a"], second=["y"]).table["held_out"].min() > 0.95


def test_a_category_that_training_lacks_is_counted(tmp_path, capsys):
    FRAME[:150].to_csv(first := tmp_path / "a.csv", index=False)
    FRAME[150:].assign(colour=["pink"] * 3 + ["red"] * 47).to_csv(second := tmp_path / "b.csv", index=False)
    flags = ["--held-out", str(second), "--categorical", "colour", "--format", "json", "--degree", "3"]
    assert main(["analyze", str(first), *flags]) == 0
    kinds = json.loads(capsys.readouterr().out)["note_kinds"]
    assert {"kind": "unseen_category", "column": "colour", "rows": 3} in kinds
    assert {"kind": "unused_choices", "names": ["degree"]} in kinds

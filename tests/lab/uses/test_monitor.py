"""`kpca-lab monitor`, against scikit-learn's kernel PCA and the conformal rule by hand."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel

from kpca_lab.analysis import Choices
from kpca_lab.reading import example_table
from kpca_lab.uses import monitor
from support.command_line import printed, refusal
from support.machine import ROOT

RNG = np.random.default_rng(0)
TRAIN, NORMAL, NEW = (
    pd.DataFrame(RNG.normal(size=(n, 4)) * [1, 10, 100, 1], columns=[*"abcd"]) for n in (150, 199, 60)
)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in {"train": TRAIN, "normal": NORMAL, "new": NEW}.items():
        frame.to_csv(f"{name}.csv", index=False)


def report(capsys, command):
    return json.loads(printed(capsys, "monitor", *command.split(), "--format", "json"))


def residuals(rows):
    train, rows = ((each - TRAIN.mean()) / TRAIN.std(ddof=0) for each in (TRAIN, rows))
    gamma = 0.5 / np.median(pdist(train)) ** 2
    length = 1 - 2 * rbf_kernel(rows, train, gamma).mean(axis=1) + rbf_kernel(train, gamma=gamma).mean()
    return length - np.square(KernelPCA(20, kernel="rbf", gamma=gamma).fit(train).transform(rows)).sum(axis=1)


def test_each_new_row_gets_its_result_in_its_place(files, capsys):
    new = NEW.assign(id=[f"={n}x" for n in range(60)])[["d", "id", "c", "b", "a"]]
    new.loc[3, "b"], new.loc[7, "c"] = np.nan, 900
    new.to_csv("new.csv", index=False)
    found = report(capsys, "train.csv --held-out normal.csv --new new.csv")
    table, known, own = pd.DataFrame(found["table"]), residuals(NORMAL), residuals(new[[*"abcd"]].fillna(0))
    p = (1 + (known >= own[:, None]).sum(axis=1)) / 200
    np.testing.assert_allclose(table["residual"].drop(3), np.delete(own, 3), rtol=1e-8)
    assert table["p_value"].drop(3).tolist() == np.delete(p, 3).tolist()
    assert table["alarm"].drop(3).tolist() == np.delete(p <= 0.01, 3).tolist()
    assert found["table"][3] | {"row": None, "id": None, "line": None} == dict.fromkeys(table)
    assert (table["id"].tolist(), table["blamed"][7], found["gaps"]) == (new["id"].tolist(), "c", 1)
    assert {each["row"] for each in found["blame"]} == {*table["row"][table["alarm"].eq(True)]}
    limit = found["limit"]
    assert limit["residual"] == pytest.approx(np.sort(known)[-2])
    assert limit["from_training_rows"] == pytest.approx(residuals(TRAIN).max())
    assert limit["its_false_alarms"] == np.mean(known > residuals(TRAIN).max())
    assert "'=7x" in printed(
        capsys, "monitor", "train.csv", "--held-out", "normal.csv", "--new", "new.csv", "--format", "csv"
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "needs 99 held-out rows, but there are 45"),
        ("--held-out normal.csv --false-alarms 0.001", "needs 999 held-out rows, but there are 199"),
        ("--held-out normal.csv --hotelling --false-alarms 0.005", "needs 399"),
        ("--false-alarms 1", "--false-alarms must lie strictly between 0 and 1"),
        ("--new-transposed", "there is no --new FILE"),
        ("--new new.csv --save new.csv --overwrite", "which is the data"),
        ("--output out --save out/table.csv", "another of the results"),
    ],
)
def test_refusals(files, capsys, flags, words):
    assert words in refusal(capsys, "monitor", "train.csv", *flags.split())


def test_groups_are_counted_and_one_row_stands_for_each(files, capsys):
    rows = pd.concat([TRAIN] * 3).assign(patient=np.tile(np.arange(150), 3))
    rows.assign(a=rows["a"] + RNG.normal(0, 0.01, 450)).to_csv("visits.csv", index=False)
    assert "needs 99 held-out groups, but there are 45" in refusal(capsys, "monitor", "visits.csv")
    found = report(capsys, "visits.csv --false-alarms 0.1")
    assert (found["limit"]["rows"], found["settings"]["held_out"], found["verdict"]["status"]) == (
        45,
        135,
        "valid",
    )


@pytest.mark.parametrize(
    ("flag", "status"), [("", "estimate"), ("--split order", "estimate"), ("--split random", "valid")]
)
def test_in_time_order_the_rate_is_an_estimate(files, capsys, flag, status):
    NORMAL.cumsum().to_csv("walk.csv", index=False)
    verdict = report(capsys, f"walk.csv --new new.csv --false-alarms 0.05 {flag}")["verdict"]
    assert (verdict["status"], "is an estimate" in verdict["detail"]) == (status, status == "estimate")


def test_files_without_names_that_lie_different_ways(files, capsys):
    for name, rows in {"train": TRAIN.T, "normal": NORMAL, "new": NEW}.items():
        np.savetxt(f"{name}.dat", rows)
    given = "train.dat --held-out normal.dat --new new.dat"
    assert "set transposed (--transposed)" in refusal(capsys, "monitor", *given.split())
    found = report(capsys, f"{given} --transposed --save model")
    assert [note["kind"] for note in found["note_kinds"]].count("turned") == 2
    table = json.loads(printed(capsys, "apply", "model", "new.dat", "--format", "json"))["table"]
    assert table == found["table"]
    np.testing.assert_allclose([row["residual"] for row in table], residuals(NEW), rtol=1e-8)


def test_a_column_that_never_varied_and_now_does_is_pointed_out(files, capsys):
    TRAIN.assign(valve=1).to_csv("train.csv", index=False)
    NEW.assign(valve=[1] * 50 + [0] * 10).to_csv("new.csv", index=False)
    kinds = report(capsys, "train.csv --new new.csv --false-alarms 0.1")["warning_kinds"]
    assert {"kind": "constant_changed", "columns": ["valve"], "rows": 10} in kinds


def test_components_that_leave_nothing_are_pointed_out(files, capsys):
    found = report(capsys, "train.csv --new new.csv --false-alarms 0.1 --kernel linear")
    assert ({row["p_value"] for row in found["table"]}, found["warning_kinds"]) == (
        {1},
        [{"kind": "no_residual"}],
    )


def test_the_plant_s_leak_is_found_and_the_two_statistics_share_the_rate():
    plant, later = example_table("plant"), example_table("plant-fault")
    alone = monitor(plant, new=later).table
    assert alone["alarm"][:200].mean() < 0.03
    assert alone["alarm"][330:].all()
    choices = Choices(centered=True, components=20)
    half, both = (monitor(plant, choices, new=later, false_alarms=r, hotelling=r > 0.05) for r in (0.05, 0.1))
    assert both.watch.limit == half.watch.limit
    assert np.sum(both.normal.t_squared > both.watch.t_squared_limit) == 6  # the largest ⌊0.05·151⌋ − 1


@pytest.mark.slow
def test_the_folder_has_a_script_that_repeats_the_work(files, capsys):
    printed(
        capsys,
        *[
            "monitor",
            "train.csv",
            "--held-out",
            "normal.csv",
            "--new",
            "new.csv",
            "--false-alarms",
            "0.2",
            "--output",
            "out",
        ],
    )
    run = subprocess.run(
        [sys.executable, "out/reproduce.py"], env={"PYTHONPATH": str(ROOT)}, capture_output=True, check=True
    )
    assert b"match those recorded" in run.stdout
    alarms = pd.read_csv("out/table.csv").query("alarm")
    blame = pd.read_csv("out/blame.csv", index_col="row")
    assert blame.abs().idxmax(axis=1).tolist() == alarms["blamed"].tolist()


def test_a_second_run_of_a_series_gives_an_estimate_and_no_advice(files, capsys):
    TRAIN.cumsum().to_csv("train.csv", index=False)
    NORMAL.cumsum().to_csv("normal.csv", index=False)
    found = report(capsys, "train.csv --held-out normal.csv")
    assert (found["verdict"]["status"], found["warnings"]) == ("estimate", [])

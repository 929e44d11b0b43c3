"""`kpca-lab monitor`, against scikit-learn's kernel PCA and the conformal rule by hand."""

import json
import subprocess
import sys
from pathlib import Path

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
from support.tables import read_frame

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
    found = report(capsys, "train.csv --held-out normal.csv --new new.csv --no-mahalanobis")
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
    few = report(capsys, "visits.csv")
    assert (few["verdict"]["status"], few["limit"]["rows"]) == ("estimate", 135)
    assert "needs 99 held-out groups, and this split has 45" in few["verdict"]["detail"]
    assert report(capsys, "visits.csv --false-alarms 0.005")["limit"]["rows"] == 450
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


@pytest.mark.parametrize("named", ["", "--features a b c d valve"])
def test_a_column_that_never_moved_raises_an_alarm_and_takes_the_blame(files, capsys, named):
    TRAIN.assign(valve=1).to_csv("train.csv", index=False)
    (0 * NEW).assign(valve=[1] * 50 + [1.001] * 10).to_csv("new.csv", index=False)
    found = report(capsys, f"train.csv --new new.csv --false-alarms 0.1 --save model {named}")
    table = pd.DataFrame(found["table"])
    assert table["alarm"].tolist() == (table["p_value"] <= 0.1).tolist() == [False] * 50 + [True] * 10
    assert found["episodes"] == [{"first": 51, "last": 60, "alarms": 10, "blamed": ["valve"]}]
    assert found["verdict"]["detail"].startswith("Alarms start at row 51 and last 10 rows, with “valve”")
    again = json.loads(printed(capsys, "apply", "model", "train.csv", "--format", "json"))
    assert again["warnings"] == []  # The warning about new.csv is not the model's.
    assert (
        json.loads(printed(capsys, "apply", "model", "new.csv", "--format", "json"))["table"]
        == found["table"]
    )


def test_a_column_that_differs_in_every_row_is_said_first(files, capsys):
    TRAIN.assign(year=2030).to_csv("train.csv", index=False)
    (0 * NEW).assign(year=2031).to_csv("new.csv", index=False)
    given = "train.csv --new new.csv --false-alarms 0.1"
    verdict = report(capsys, f"{given} --save model")["verdict"]
    assert verdict["alarms"] == 60
    assert verdict["detail"].startswith("“year” never moved")
    assert "--ignore year" in verdict["detail"]
    assert report(capsys, f"{given} --ignore year")["verdict"]["alarms"] == 0
    assert "True" not in printed(capsys, "apply", "model", "new.csv", "--ignore", "year")


def test_a_sum_of_rounded_shares_may_go_on_wobbling(files, capsys):
    for name, frame in {"train": TRAIN, "new": 0 * NEW}.items():
        frame.assign(total=np.resize([100, 100, 99.9, 100, 100.1], len(frame))).to_csv(
            f"{name}.csv", index=False
        )
    assert report(capsys, "train.csv --new new.csv --false-alarms 0.1")["verdict"]["alarms"] == 0


@pytest.mark.parametrize(
    ("row", "alarm", "blamed"),
    [
        ("0,,0,0,0", None, None),
        ("0,0,0,0,", None, None),
        ("ERR,0,0,0,0", None, None),
        ("<0.01,0,0,0,0", None, None),
        ("<1000,0,0,0,0", None, None),
        ("3,,0,0,0", None, None),
        ("900,,0,0,0", True, "a"),
        (">1000,0,0,0,0", True, "a"),
        ("0,0,0,< -50,0", True, "d"),
        ("0,,0,0,57", True, "leak"),
        ("0,0,0,0,>5", True, "leak"),
    ],
)
@pytest.mark.parametrize("others", [0, 5])
def test_a_row_with_a_gap_or_a_word_is_never_all_clear(files, capsys, row, alarm, blamed, others):
    TRAIN.assign(leak=0).to_csv("train.csv", index=False)
    Path("new.csv").write_text("\n".join(["a,b,c,d,leak", row, *["0,0,0,0,0"] * others, ""]))
    found = report(capsys, "train.csv --new new.csv --false-alarms 0.1")
    assert [(each["alarm"], each["blamed"]) for each in found["table"]] == [(alarm, blamed)] + [
        (False, None)
    ] * others
    assert ("1 could not be checked" in found["verdict"]["headline"]) == found["not_checked"] == (not alarm)


def test_the_distance_blames_the_column_that_broke_a_linear_relation():
    rng = np.random.default_rng(1)
    rows = rng.normal(size=(1100, 2)) @ [np.cos(np.arange(6)), np.sin(np.arange(6))] + 0.01 * rng.normal(
        size=(1100, 6)
    )
    rows[1030:1070, 4] += 0.15
    data, new = (read_frame(pd.DataFrame(each).add_prefix("v")) for each in (rows[:1000], rows[1000:]))
    result = monitor(data, new=new)
    assert "start at row 31 and last 40 rows, with “v4” most" in result.verdict()[1]
    assert result.found.blame.loc[31:70, "v4"].mean() * rows[:1000, 4].std() == pytest.approx(0.15, rel=0.1)
    assert monitor(data, new=new, mahalanobis=False).table["alarm"].sum() < 5


def test_components_that_leave_nothing_are_pointed_out(files, capsys):
    found = report(capsys, "train.csv --new new.csv --false-alarms 0.1 --kernel linear --no-mahalanobis")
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
    half, both = (
        monitor(plant, choices, new=later, false_alarms=r, hotelling=r > 0.05, mahalanobis=False)
        for r in (0.05, 0.1)
    )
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


def test_a_second_run_of_a_series_gives_an_estimate(files, capsys):
    TRAIN.cumsum().to_csv("train.csv", index=False)
    NORMAL.cumsum().to_csv("normal.csv", index=False)
    found = report(capsys, "train.csv --held-out normal.csv")
    assert (found["verdict"]["status"], found["warning_kinds"]) == ("estimate", [{"kind": "merely_sorted"}])


def test_words_that_never_changed_are_watched_and_so_is_a_column_that_once_flickered(files, capsys):
    TRAIN.assign(leak=0, state="ok").to_csv("train.csv", index=False)
    NORMAL.assign(leak=[1] + [0] * 198, state="ok").to_csv("normal.csv", index=False)
    (0 * NEW[:4]).assign(leak=[0, 1, 57, 0], state=["OK", "ok", "ok", "TRIP"]).to_csv("new.csv", index=False)
    given = "train.csv --held-out normal.csv --new new.csv"
    found = report(capsys, f"{given} --save model")["table"]
    assert [row["blamed"] for row in found] == [None, None, "leak", "state"]
    assert json.loads(printed(capsys, "apply", "model", "new.csv", "--format", "json"))["table"] == found
    assert report(capsys, f"{given} --features a b")["verdict"]["alarms"] == 0
    NEW.to_csv("new.csv", index=False)
    assert report(capsys, given)["warning_kinds"] == [
        {"kind": "constant_absent", "columns": ["leak", "state"]}
    ]

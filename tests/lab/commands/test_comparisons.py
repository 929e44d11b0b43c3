import io
import json
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from kpca_lab import cli
from kpca_lab.analysis.choices import OF_METHODS, Choices, choices_from
from kpca_lab.figures import svg
from support.analyses import csv_bytes
from support.command_line import refusal

CLASSES = ["a=1", "=1+1\x1b[2J"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["a.csv", "b.csv"]):
        x, z, noise = np.random.default_rng(seed).normal(size=(3, 60))
        rows = [
            [f"P{i}", x[i], z[i], x[i] ** 2 + noise[i] / 9, CLASSES[int(z[i] > noise[i])]] for i in range(60)
        ]
        (tmp_path / name).write_bytes(csv_bytes([["id", "x", "z", "y", "class"], *rows]))


def report(capsys, *arguments):
    assert cli.main([*arguments, "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


@pytest.mark.parametrize("command", ["kfda", "kcca", "ksir"])
def test_the_defaults_are_those_of_the_pages(command):
    flags = vars(cli._parser(command).parse_args([command]))
    assert set(OF_METHODS) - set(flags) == {"b", "width"}
    assert choices_from(flags) == Choices()


def test_kfda_with_a_prior_and_a_second_file_agrees_with_scikit_learn(capsys):
    found = report(capsys, "kfda", "a.csv", "--held-out", "b.csv", "--prior", "a=1=0.9")
    assert list(found) == [
        "settings",
        "table",
        "notes",
        "data",
        "verdict",
        "warnings",
        "confusion",
        "note_kinds",
        "warning_kinds",
    ]
    train, new = ((f[["x", "z", "y"]], f["class"]) for f in map(pd.read_csv, ("a.csv", "b.csv")))
    peer = LinearDiscriminantAnalysis(priors=[0.1, 0.9]).fit(*train)
    assert (found["table"][1]["method"], found["table"][1]["held_out"]) == ("LDA", peer.score(*new))
    assert (found["settings"]["priors"], found["settings"]["held_out_share"]) == ({"a=1": 0.9}, None)
    assert sum(row["held_out_rows"] for row in found["confusion"]) == 2 * 60


def test_kcca_needs_only_its_own_columns_in_a_second_file(capsys):
    new = pd.read_csv("b.csv")[["y", "x"]]
    new.to_csv("c.csv", index=False)
    found = report(capsys, "kcca", "a.csv", "--held-out", "c.csv", "--first", "x", "--second", "y")
    assert abs(found["table"][1]["held_out"]) == pytest.approx(abs(new["x"].corr(new["y"])))
    assert (found["verdict"]["positive"], found["table"][0]["p_value"]) == (True, 0.001)


def test_the_settings_that_cross_validation_reports_give_the_same_fit(capsys):
    found = report(capsys, "ksir", "a.csv", "--cv", "--width", "3")
    settings = found["settings"]
    assert (settings["response"], settings["width"]) == ("y", 3 * found["cv"][0]["bandwidth"])
    again = report(capsys, "ksir", "a.csv", "--b", repr(settings["b"]), "--reg", repr(settings["reg"]))
    assert again["table"][0] == pytest.approx(found["table"][0])
    assert "--retuned" in again["notes"][-1]


def test_text_is_safe_for_a_terminal_and_csv_is_alone_on_standard_output(capsys):
    assert cli.main(["kfda", "a.csv", "--prior", f"{CLASSES[1]}=0.3", "--retuned"]) == 0
    out = capsys.readouterr().out
    assert ("\x1b" in out, "(indicative only)" in out) == (False, True)
    assert cli.main(["ksir", "a.csv", "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out))["method"].tolist() == ["KSIR", "SIR"]
    assert err.splitlines()[-1].startswith("verdict: ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("kfda --label nope", "--label: there is no column “nope”"),
        ("kfda --ignore class --features x --prior a", "argument --prior: must be CLASS=P"),
        ("kfda --prior c=0.5", "--prior: there is no class “c”"),
        ("kfda --prior c=0.5 --prior c=0.2", "--prior names the same class twice"),
        ("kfda --reg -1", "--reg must be at least 0"),
        ("kfda --b 1 --width 2", "--b and --width"),
        ("kcca --first nope", "--first: a.csv has no column “nope”"),
        ("kcca --first x --second x", "--first and --second: “x” cannot be in both"),
        ("kcca --level 0.0001", "--level must be at least"),
        ("ksir --response class", "--response: column “class”"),
        ("ksir --slices 1", "--slices must be at least 2"),
        ("ksir --directions 101", "--directions is limited"),
        ("ksir --held-out-share 1", "--held-out-share must"),
        ("ksir --overwrite", "--overwrite needs --output"),
    ],
)
def test_an_error_names_its_flag(arguments, cause, capsys):
    command, *flags = arguments.split()
    assert cause in refusal(capsys, command, "a.csv", *flags)


def test_each_folder_replaces_the_last_and_its_script_gives_the_same_numbers(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(svg, "figure_svg", lambda figure: "<svg/>")  # Slow, and tested with the report.
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    for arguments, own in (
        ("kfda a.csv --prior a=1=0.8 --held-out b.csv", {"confusion.csv"}),
        ("kcca a.csv --first y --level 0.1 --seed 3", {"pairs.csv", "null.csv"}),
        ("ksir a.csv --response x --slices 4 --kernel laplacian", {"importance.csv"}),
    ):
        found = report(capsys, *arguments.split(), "--output", "out", "--overwrite")
        assert {p.name for p in tmp_path.glob("out/*.csv")} == {
            "table.csv",
            "scores.csv",
            "columns.csv",
            *own,
        }
        assert json.loads((tmp_path / "out/comparison.json").read_text()) == found
        again = runpy.run_path("out/reproduce.py")["comparison"]
        assert again.table.reset_index().to_dict("records") == found["table"]
        assert "match those recorded" in capsys.readouterr().out
        scores = pd.read_csv("out/scores.csv")
        assert scores["id"].tolist() == [f"P{row - 1}" for row in scores["row"]]
        assert set(scores["class"]) == {CLASSES[0], f"'{CLASSES[1]}"}
    assert "--overwrite" in refusal(capsys, "kfda", "a.csv", "--output", "out")
    script = tmp_path / "out/reproduce.py"
    script.write_text(script.read_text("utf-8").replace("seed=0", "seed=1"), "utf-8")
    with pytest.raises(SystemExit, match="differ from those recorded"):
        runpy.run_path(str(script))

import io
import json
import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kpca_lab import cli
from kpca_lab.analysis import Choices, analyze_table
from kpca_lab.analysis.choices import OF_ANALYSIS, choices_from
from kpca_lab.commands import table_flags
from kpca_lab.reading import ReadOptions, example_table
from kpca_lab.takeaway import script
from kpca_lab.takeaway.analysis import NAMES
from support.analyses import awkward_file, csv_bytes
from support.command_line import printed, refusal

NAME = '=1+1 **a** a"b """ {x} $x$.csv'


@pytest.fixture
def file(tmp_path):
    path = tmp_path / NAME
    path.write_bytes(awkward_file() + b"9999,NA,1,2,_a\r\n")
    return str(path)


def report(capsys, *arguments):
    assert cli.main(["analyze", *map(str, arguments), "--components", "5", "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def run_script(path, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [str(path), *map(str, arguments)])
    return runpy.run_path(str(path))["analysis"]


def test_the_json_describes_the_data(capsys, file):
    found, frame = report(capsys, file, "--no-centered"), pd.read_csv(file)
    assert list(found) == [
        *("settings", "table", "notes", "data", "noise"),
        *("verdict", "validity", "warnings", "errors", "stability", "note_kinds", "warning_kinds"),
    ]
    data = found["data"]
    assert (data["name"], data["rows"], data["rows_used"]) == (NAME, 71, 70)
    assert [column["name"] for column in data["columns"]] == list(frame)
    column = data["columns"][1]
    assert (column["role"], column["missing"]) == ("feature", 1)
    assert column["mean"] == pytest.approx(frame["score_1"].mean())
    assert (found["settings"]["m"], found["settings"]["held_out"]) == (49, 21)
    assert found["validity"]["theorem6"] == "indicative"


def test_the_eigenvalues_are_those_of_the_gram_matrix(capsys, tmp_path):
    points = np.random.default_rng(1).normal(size=(40, 2))
    np.savez(tmp_path / "both.npz", a=points[:30], b=points[30:])
    both = tmp_path / "both.npz"
    parts = [both, "--part", "a", "--held-out", both, "--held-out-part", "b"]
    found = report(capsys, *parts, "--b", 0.4, "--no-standardize", "--no-centered")
    gram = np.exp(-0.4 * np.square(points[:30, None] - points[:30]).sum(axis=2))
    expected = np.linalg.eigvalsh(gram / 30)[::-1][:5]
    assert [row["gram_eigenvalue"] for row in found["table"]] == pytest.approx(expected)
    assert found["data"]["held_out_file"]["rows_used"] == 10
    assert set(found["validity"].values()) == {"valid"}


def test_a_given_b_is_queried_unless_it_is_declared_retuned(capsys, file):
    given, retuned = (
        report(capsys, file, "--b", 0.1, "--keep", 0.5, "--no-centered", *more)
        for more in ([], ["--retuned"])
    )
    assert ["--retuned" in " ".join(found["notes"]) for found in (given, retuned)] == [True, False]
    assert [found["verdict"]["status"] for found in (given, retuned)] == ["certified", "indicative"]


def test_the_three_formats_agree(capsys, file):
    found = report(capsys, file)
    cli.main(["analyze", file, "--components", "5", "--format", "csv"])
    out, err = capsys.readouterr()
    assert pd.read_csv(io.StringIO(out)).to_dict("records") == found["table"]
    cli.main(["analyze", file, "--components", "5", "--all"])
    text = " ".join(capsys.readouterr().out.split())
    assert all(words in text and words in err for words in (found["verdict"]["headline"], NAME))
    assert "score_1, <i>x</i>, @y" in text


def test_a_terminal_gets_no_control_character(capsys, tmp_path):
    path = tmp_path / "a\x1b[2J.csv"
    path.write_bytes(awkward_file())
    assert cli.main(["analyze", str(path), "--components", "2"]) == 0
    assert "a\\x1b[2J.csv" in capsys.readouterr().out
    assert "\x1b" not in refusal(capsys, "analyze", str(path), "--label", "absent")


def test_every_field_has_its_flag_and_its_default():
    parse = cli._parser("analyze").parse_args
    plain = vars(parse(["analyze", "f"]))
    assert set(OF_ANALYSIS) - set(plain) == {"b", "centered"}
    assert choices_from(plain) == Choices()
    flags = "--file-format text --encoding ascii --separator tab --decimal , --thousands . --no-header "
    flags += "--skip-rows 2 --part p --transposed --missing -999 x --label l --features a b --ignore c"
    flags += " --id i --categorical k --not-missing -9"
    given = table_flags.read_fields(parse(["analyze", "f", *flags.split()]))
    assert set(given) == {field.name for field in fields(ReadOptions)} - {"every_row"}  # --new sets that.
    assert ReadOptions(**given).missing == ("-999", "x")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "FILE"),
        ("a.csv --example iris", "FILE"),
        ("absent.csv", "absent.csv”: No such file"),
        (".", "directory"),
        ("--example rings --held-out absent.csv", "absent.csv"),
        ("--example other", "no example"),
        ("--example rings --label z", "“z”"),
        ("--example rings --held-out-share 1", "--held-out-share must"),
        ("--example rings --b -1", "--b must"),
        ("--example rings --overwrite", "needs --output"),
        ("--example rings --held-out-part a", "no --held-out FILE"),
    ],
)
def test_bad_input_is_one_line(capsys, arguments, cause):
    assert cause in refusal(capsys, "analyze", *arguments.split())


def test_an_ambiguous_file_names_the_flag_that_settles_it(capsys, tmp_path):
    path, rng = str(tmp_path / "two.npz"), np.random.default_rng(0)
    np.savez(path, a=rng.normal(size=(20, 2)), b=rng.normal(size=(20, 2)))
    assert refusal(capsys, "analyze", path).endswith("--part a or --part b")
    assert "--held-out-part a" in refusal(capsys, "analyze", "--example", "rings", "--held-out", path)
    assert report(capsys, path, "--part", "b")["data"]["rows"] == 20


def test_the_folder_is_checked_before_the_file_is_read(capsys, tmp_path):
    mine = tmp_path / "table.csv"
    mine.write_text("mine")
    assert "--overwrite" in refusal(capsys, "analyze", "absent.csv", "--output", str(tmp_path))
    assert "is a file" in refusal(capsys, "analyze", "absent.csv", "--output", str(mine / "inside"))
    assert "the data" in refusal(capsys, "analyze", str(mine), "--output", str(tmp_path), "--overwrite")
    assert "absent.csv" in refusal(capsys, "analyze", "absent.csv", "--output", str(tmp_path / "new"))
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(mine, "mine")]


def test_the_folders_script_reproduces_its_numbers(capsys, monkeypatch, tmp_path, file):
    second, folder = tmp_path / "second.csv", tmp_path / "out" / "deep"
    second.write_bytes(awkward_file(seed=1).replace(b",", b";"))
    flags = ["--label", "=1+1", "--ignore", "@y", "--centered", "--kernel", "matern32", "--seed", 3]
    found = report(capsys, file, "--held-out", second, "--output", folder, *flags)
    assert sorted(path.name for path in folder.iterdir()) == sorted(
        {*NAMES} - {"decay.svg", "loadings.csv", "loadings.svg"}
    )  # No power law fits, and no component stands out.
    assert json.loads((folder / "analysis.json").read_text()) == found
    scores = pd.read_csv(folder / "scores.csv", dtype=str)
    assert scores["row (file)"].tolist() == [f"{7 * row:04d}" for row in range(1, 71)] * 2

    again = run_script(folder / "reproduce.py", monkeypatch)
    assert again.table.reset_index().to_dict("records") == found["table"]
    assert found["verdict"]["headline"] in capsys.readouterr().out

    moved = Path(file).rename(tmp_path / "moved")
    with pytest.raises(SystemExit, match="Cannot find"):
        run_script(folder / "reproduce.py", monkeypatch)
    assert run_script(folder / "reproduce.py", monkeypatch, moved).table.equals(again.table)
    second.write_bytes(second.read_bytes().replace(b"1", b"2", 1))
    with pytest.raises(SystemExit, match="SHA-256"):
        run_script(folder / "reproduce.py", monkeypatch, moved)


def test_an_examples_script_needs_no_file_and_notices_a_change(monkeypatch, tmp_path):
    options, path = ReadOptions(ignore=("ash",)), tmp_path / "reproduce.py"
    analysis = analyze_table(example_table("wine", options), Choices(components=5, keep=0.6))
    path.write_text(script(analysis, options), encoding="utf-8")
    assert run_script(path, monkeypatch).table.equals(analysis.table)
    path.write_text(script(analysis), encoding="utf-8")
    with pytest.raises(SystemExit, match="differ from those recorded"):
        run_script(path, monkeypatch)


@pytest.mark.slow
def test_it_loads_no_library_that_it_does_not_need(tmp_path):
    path = tmp_path / "points.csv"
    path.write_bytes(csv_bytes(np.random.default_rng(0).normal(size=(20, 2)).tolist()))
    program = (
        "import sys; from kpca_lab.cli import main; status = main(sys.argv[1:]);"
        "sys.exit(status or str({'streamlit', 'matplotlib'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", program, "analyze", path], capture_output=True, text=True)
    assert done.stderr == "set()\n"


@pytest.mark.parametrize("command", ["analyze", "spectrum", "kfda", "monitor"])
def test_the_answer_comes_first_and_all_fits_one_screen(command, capsys):
    asked = command, "--example", "plant" if command == "monitor" else "wine"
    lines = printed(capsys, *asked).splitlines()
    record = json.loads(printed(capsys, *asked, "--format", "json"))
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80
    assert " ".join(lines).startswith(record.get("verdict", {}).get("headline", "Past "))
    assert printed(capsys, *asked, "--all").startswith("\n".join(lines[:-1]))

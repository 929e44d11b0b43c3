"""Released command lines give the output that they gave, and the scripts that they wrote still run."""

import runpy
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from scipy.io import loadmat

from kpca_lab import cli
from released import cases
from released.cases import SAVED, printed
from released.comparing import losses, parsed, plain, saved


@pytest.fixture(autouse=True)
def _beside_the_tables(tmp_path, monkeypatch):
    shutil.copytree(SAVED / "tables", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def uncentred(line):
    """With the changelog's step for an upgrade."""
    return f"{line} --no-centered" if line.startswith("analyze") and "--centered" not in line else line


def lost_from(path, text):
    return losses(parsed(path.name, path.read_text(encoding="utf-8")), parsed(path.name, text), path.name)


@pytest.mark.parametrize(("name", "uses"), saved("flags.json").items(), ids=list(saved("flags.json")))
def test_every_flag_parses(name, uses, monkeypatch):
    command = cli.COMMANDS[name]
    idle = SimpleNamespace(SUMMARY=command.SUMMARY, add_arguments=command.add_arguments, run=lambda _: None)
    monkeypatch.setattr(cli, "COMMANDS", {name: idle})
    assert [words for words in uses if cli.main([name, *words]) != 0] == []


@pytest.mark.parametrize("name", cases.PRINTED)
def test_printed_output_keeps_its_keys_and_numbers(name):
    assert lost_from(SAVED / "printed" / name, printed(uncentred(cases.PRINTED[name]))) == []


def test_a_mat_file_keeps_its_variables():
    printed(cases.MAT)
    old, new = (
        loadmat(folder / "kernel-data.mat", simplify_cells=True) for folder in (SAVED / "printed", Path())
    )
    assert losses(plain({name: old[name] for name in old if not name.startswith("__")}), plain(new)) == []


def test_a_half_written_sweep_resumes():
    whole = SAVED / "printed" / "sweep.csv"
    half = whole.read_bytes()[: whole.stat().st_size // 2]
    Path("sweep.csv").write_bytes(half)
    printed(f"{cases.SWEEP} --output sweep.csv --resume")
    assert lost_from(whole, Path("sweep.csv").read_text(encoding="utf-8")) == []


@pytest.mark.parametrize("name", [name for name in cases.FOLDERS if name.endswith("-two-files")])
def test_a_folder_keeps_its_files_and_their_numbers(name):
    printed(f"{uncentred(cases.FOLDERS[name])} --output results")
    assert set(saved("folders/files.json")[name]) <= {path.name for path in Path("results").iterdir()}
    for path in (SAVED / "folders" / name).iterdir():
        if path.suffix != ".txt":
            assert lost_from(path, Path("results", path.name).read_text(encoding="utf-8")) == []


def upgraded(script):
    return script.replace(".methods import FitChoices,", " import Choices,").replace("FitChoices", "Choices")


SCRIPTS = sorted(SAVED.parent.glob("*/folders/*/reproduce.py.txt"))


@pytest.mark.parametrize("path", SCRIPTS, ids=[f"{path.parts[-4]}-{path.parts[-2]}" for path in SCRIPTS])
def test_a_saved_script_runs_and_matches(path, monkeypatch, capsys):
    """With the changelog's steps for an upgrade."""
    Path("reproduce.py").write_text(upgraded(path.read_text(encoding="utf-8")), encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    runpy.run_path("reproduce.py", run_name="__main__")
    assert capsys.readouterr().out.endswith("match those recorded.\n")

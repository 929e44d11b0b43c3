import signal
import subprocess
import sys
from pathlib import Path

import pytest

from kpca_lab.takeaway.analysis import NAMES
from kpca_lab.takeaway.writing import write_folder
from support.machine import ROOT

OLD = {"report.html": "old", "table.csv": "old", "bandwidth.svg": "old", "mine.txt": "mine"}
NEW = {"report.html": "new", "reproduce.py": "new", "table.csv": "new"}


@pytest.fixture
def folder(tmp_path):
    for name, text in OLD.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_nothing_is_overwritten_unasked(folder):
    with pytest.raises(ValueError, match="--overwrite"):
        write_folder(folder, NEW, NAMES, overwrite=False)
    assert contents(folder) == OLD


def test_overwriting_leaves_no_old_result_and_all_other_files(folder):
    write_folder(folder, NEW, NAMES, overwrite=True)
    assert contents(folder) == NEW | {"mine.txt": "mine"}


@pytest.mark.parametrize(("method", "failing"), [("write_bytes", 2), *(("replace", n) for n in range(1, 7))])
def test_a_failure_at_any_step_leaves_the_old_files(folder, monkeypatch, method, failing):
    real, calls = getattr(Path, method), []

    def flaky(*arguments):
        calls.append(arguments)
        if len(calls) == failing:
            raise OSError("No space left on device")
        return real(*arguments)

    monkeypatch.setattr(Path, method, flaky)
    with pytest.raises(OSError, match="No space"):
        write_folder(folder, NEW, NAMES, overwrite=True)
    assert contents(folder) == OLD


STOPPED = """
import os, signal, sys
from pathlib import Path
from kpca_lab.takeaway.writing import write_folder

signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits SIG_IGN.
real, calls = Path.replace, []
def replace(*arguments):
    calls.append(real(*arguments))
    if len(calls) == int(sys.argv[3]):
        signal.raise_signal(getattr(signal, sys.argv[2]))
Path.replace = replace
write_folder(Path(sys.argv[1]), {new!r}, {names!r}, overwrite=True)
"""


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "move"), [("SIGINT", 1), ("SIGINT", 5), ("SIGTERM", 2), ("SIGTERM", 4)])
def test_a_signal_just_after_a_rename_leaves_one_whole_set(folder, stop, move):
    script = STOPPED.format(new=NEW, names=NAMES)
    done = subprocess.run(
        [sys.executable, "-c", script, folder, stop, str(move)], cwd=ROOT, capture_output=True
    )
    assert done.returncode == -getattr(signal, stop)
    assert contents(folder) in (OLD, NEW | {"mine.txt": "mine"})


@pytest.mark.parametrize("move", range(1, 7))
def test_an_exception_just_after_a_rename_leaves_the_old_files(folder, monkeypatch, move):
    real, calls = Path.replace, []

    def interrupted(*arguments):
        calls.append(real(*arguments))
        if len(calls) == move:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(folder, NEW, NAMES, overwrite=True)
    assert contents(folder) == OLD


def test_results_have_the_rights_of_any_other_file_there(folder, monkeypatch):
    """On Windows, a file keeps the rights of the folder that it was made in."""
    real, modes = Path.write_bytes, set()
    monkeypatch.setattr(
        Path, "write_bytes", lambda path, data: (modes.add(path.parent.stat().st_mode), real(path, data))
    )
    write_folder(folder, NEW, NAMES, overwrite=True)
    (folder / "plain").mkdir()
    assert modes == {(folder / "plain").stat().st_mode}
    assert (folder / "report.html").stat().st_mode == (folder / "mine.txt").stat().st_mode

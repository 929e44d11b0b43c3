"""What all subcommands share: help, the version, and the ways to fail."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kpca_core import __version__
from kpca_lab.cli import COMMANDS, main
from support.command_line import KPCA_LAB, refusal
from support.machine import ROOT

EVERY_LEVEL = pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=" ".join)


def exits_with(arguments):
    with pytest.raises(SystemExit) as caught:
        main(arguments)
    return caught.value.code


@EVERY_LEVEL
def test_version(command, capsys):
    assert exits_with([*command, "--version"]) == 0
    assert capsys.readouterr().out == f"kpca-lab {__version__}\n"


@EVERY_LEVEL
def test_the_manual_covers_every_flag_in_the_help(command, capsys):
    assert exits_with([*command, "--help"]) == 0
    flags = {word for word in capsys.readouterr().out.split() if word.startswith("--") and word[-1].isalpha()}
    manual = (ROOT / "docs" / "reference" / "command-line.md").read_text(encoding="utf-8")
    assert "--version" in flags
    assert {flag for flag in flags if f"`{flag}`" not in manual} == set()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["simulat"], "'simulat'"),
        (["--colour"], "--colour"),
        (["simulate", "--var", "1"], "--var"),
        (["simulate", "--m"], "--m"),
        (["simulate", "--m", "2.5"], "--m"),
        (["simulate", "--b", "three"], "--b"),
        (["simulate", "--format", "xml"], "--format"),
        (["simulate", "two\nlines"], "two lines"),
    ],
)
def test_a_mistake_in_the_flags_is_one_line(arguments, cause, capsys):
    assert cause in refusal(capsys, *arguments)


@pytest.mark.parametrize(("arguments", "port"), [([], 8501), (["--port", "9000"], 9000), (["serve"], 8501)])
def test_the_default_is_to_serve_on_loopback(arguments, port, monkeypatch):
    calls = []
    monkeypatch.setattr(
        COMMANDS["serve"], "run", lambda options: calls.append((options.address, options.port))
    )
    assert main(arguments) == 0
    assert calls == [("127.0.0.1", port)]


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [(KeyboardInterrupt, 130, ""), (MemoryError, 1, "kpca-lab: error: out of memory\n")],
)
def test_an_interrupted_command_leaves_no_traceback(failure, status, message, monkeypatch, capsys):
    def fail(options):
        raise failure

    monkeypatch.setattr(COMMANDS["simulate"], "run", fail)
    assert main(["simulate"]) == status
    assert capsys.readouterr().err == message


def simulate_into(output, *flags):
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}  # so that a short write fails late, as it does for users
    command = [*KPCA_LAB, "simulate", *flags]
    result = subprocess.run(command, cwd=ROOT, env=buffered, stdout=output, stderr=subprocess.PIPE)
    return result.returncode, result.stderr.decode()


@pytest.mark.slow
def test_bad_input_reaches_the_shell_as_status_2():
    status, message = simulate_into(subprocess.DEVNULL, "--delta", "2")
    assert (status, message.count("\n")) == (2, 1)


@pytest.mark.parametrize("flags", [["--components", "1"], ["--format", "json"]], ids=["short", "long"])
@pytest.mark.slow
def test_a_closed_pipe_ends_the_command_quietly(flags):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert simulate_into(pipe, *flags) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.slow
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as full:
        status, message = simulate_into(full, "--components", "1")
    assert (status, message.count("\n")) == (1, 1)
    assert "No space left" in message


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("assert main(['simulate', '--components', '2']) == 0", {"streamlit", "plotly"}),
        # Serving sets BLAS's threads, which works only while NumPy is not yet loaded.
        ("assert main(['serve', '--port', '0']) == 2", {"numpy"}),
    ],
    ids=["simulate", "parsing"],
)
@pytest.mark.slow
def test_libraries_are_loaded_only_when_needed(code, unwanted):
    script = f"import sys; from kpca_lab.cli import main; {code}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())
    assert "kpca_lab.cli" in loaded
    assert not loaded & unwanted

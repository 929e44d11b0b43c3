"""Running `kpca-lab` from the checkout."""

import sys

from kpca_lab.cli import main

KPCA_LAB = [sys.executable, "-m", "kpca_lab"]  # with the checkout as the working directory


def refusal(capsys, *arguments):
    """The message with which the arguments are refused: one line on standard error, and status 2."""
    status = main(arguments)
    out, err = capsys.readouterr()
    assert (status, out) == (2, "")
    (line,) = err.splitlines()
    assert line.startswith("kpca-lab: error: ")
    return line.removeprefix("kpca-lab: error: ")


def printed(capsys, *arguments):
    """What the command prints on standard output, when it succeeds."""
    assert main(list(map(str, arguments))) == 0
    return capsys.readouterr().out

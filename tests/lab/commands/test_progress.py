import io
import sys

import pytest

from kpca_core.common import work as progress
from kpca_lab.cli import main


@pytest.mark.parametrize(
    ("reports", "drawn"),
    [
        ([(0.1, "a", 0.2), (0.4, "b", 0.9), (0.6, "b", 1)], []),
        (
            [(0.6, "a", 0.1), (0.61, "a", 0.2), (0.62, "b", 0), (0.8, "b", 1.01)],
            [("a", 0.1), ("b", 0), ("b", 1)],
        ),
    ],
    ids=["quick", "long"],
)
def test_only_long_work_is_drawn_and_at_a_readable_pace(reports, drawn, monkeypatch):
    monkeypatch.setattr(progress, "monotonic", iter([0, *(time for time, *_ in reports)]).__next__)
    seen = []
    report = progress.paced(lambda *call: seen.append(call))
    for _, stage, share in reports:
        report(stage, share)
    assert seen == drawn


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_goes_only_to_a_terminal_and_is_wiped(terminal, capsys, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        patch.setattr(progress, "DELAY", 0)
        assert main(["simulate", "--components=3"]) == 0
    assert "%" not in capsys.readouterr().out
    if terminal:
        assert "Finding the eigenvalues" in stream.getvalue()
        assert stream.getvalue().endswith(" \r")
    else:
        assert stream.getvalue() == ""

"""When progress is worth showing, and the bar that shows it in a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from kpca_core.progress import Progress, silent

DELAY = 0.5  # Seconds of work before a bar appears.
INTERVAL = 0.1  # Seconds between redraws of one stage.


def paced(draw: Progress) -> Progress:
    """Pass reports on to `draw`, but none from quick work, and no faster than they can be read."""
    due = monotonic() + DELAY
    shown: str | None = None

    def report(stage: str, share: float) -> None:
        nonlocal due, shown
        now = monotonic()
        if shown is None and share >= 1:  # A bar that first appeared full would only flash.
            return
        if now >= due or shown not in (None, stage):
            due, shown = now + INTERVAL, stage
            draw(stage, min(max(float(share), 0.0), 1.0))

    return report


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A callback for the core, which draws a bar on standard error, if that is a terminal, and wipes it."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield silent
        return
    bar: Any = None

    def draw(stage: str, share: float) -> None:
        nonlocal bar
        if bar is None:
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}|"
            bar = tqdm(desc=stage, initial=share, total=1, leave=False, file=sys.stderr, bar_format=layout)
        else:
            bar.n = share
            bar.set_description_str(stage)

    try:
        yield paced(draw)
    finally:
        if bar is not None:
            bar.close()

"""How long work reports on itself."""

from collections.abc import Callable
from time import monotonic

Progress = Callable[[str, float], None]
"""Called with a stage's name and the share of that stage done. An exception from it abandons the work."""


DELAY = 0.5  # Seconds of work before a bar appears.
INTERVAL = 0.1  # Seconds between redraws of one stage.


def silent(stage: str, share: float) -> None:
    """Report to nobody."""


def checked_progress(progress: Progress | None) -> Progress:
    """The argument `progress`, or silence."""
    if progress is not None and not callable(progress):
        raise ValueError(f"progress must be a function of (stage, share), got {progress!r}")
    return progress or silent


def during(progress: Progress, stage: str, share: float) -> Progress:
    """Announce one step of many. Its own reports repeat that, so that it can still pause or be abandoned."""
    progress(stage, share)
    return lambda *_: progress(stage, share)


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

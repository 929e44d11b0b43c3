"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with a stage's name and the share of that stage done. An exception from it abandons the work."""


def silent(stage: str, share: float) -> None:
    """Report to nobody."""


def checked_progress(progress: Progress | None) -> Progress:
    """The argument `progress`, or silence."""
    if progress is not None and not callable(progress):
        raise ValueError(f"progress must be a function of (stage, share), got {progress!r}")
    return progress or silent

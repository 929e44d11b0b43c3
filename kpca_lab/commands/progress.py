"""When progress is worth showing, and the bar that shows it in a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kpca_core._utils.progress import Progress, paced, silent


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

"""One HTML file that needs no server: the main plots with their sliders, or a whole lesson."""

import base64
import gzip
import json
from functools import cache
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from kpca_core import __version__
from kpca_core.common import Progress, silent
from kpca_lab.figures import STYLE_SHEET
from kpca_lab.figures.parts import GESTURES
from kpca_lab.lessons.lesson import LETTERS, Lesson
from kpca_lab.publishing.frames import Pieces, lesson_steps, main_steps

__all__ = ["publish"]


FORMAT = 1
MOST_BYTES = 5_000_000
_HERE = Path(__file__).parent


def publish(lesson: Lesson | None = None, *, jobs: int = -1, progress: Progress = silent) -> bytes:
    """The HTML of a `lesson`, or of the main plots. So many `jobs` compute it."""
    for effort in (1, 1 / 3, 0):
        pieces = Pieces()
        steps = (
            lesson_steps(lesson, pieces, jobs, progress, effort)
            if lesson
            else main_steps(pieces, jobs, progress)
        )
        progress("Packing the file", 0)
        head = json.dumps({"steps": steps, "letters": LETTERS}, allow_nan=False)
        template = Environment(autoescape=True).from_string(
            (_HERE / "page.html.jinja").read_text(encoding="utf-8")
        )
        page = template.render(
            title=lesson.title if lesson else steps[0]["title"],
            is_lesson=lesson is not None,
            format=FORMAT,
            version=__version__,
            style=Markup(STYLE_SHEET + (_HERE / "page.css").read_text(encoding="utf-8")),
            script=Markup(GESTURES + (_HERE / "page.js").read_text(encoding="utf-8")),
            plotly=_plotly(),
            frames=_packed(
                "\n".join([head, *pieces])
            ),  # A line each, so that the page parses only what it shows.
        ).encode()
        if len(page) < MOST_BYTES:
            return page
    raise ValueError(
        f"the lesson's pictures alone take {len(page) / 1e6:.1f} MB, and 5 is the most: split it in two"
    )


@cache
def _plotly() -> str:
    return _packed(get_plotlyjs())


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()

"""`kpca-lab publish`: one HTML file, for a class with no server."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from kpca_core.common import Progress
from kpca_core.common.work import checked_jobs
from kpca_lab.commands.flags import terminal_progress
from kpca_lab.lessons.catalogue import find_lesson
from kpca_lab.publishing import publish
from kpca_lab.publishing.frames import fresh_store
from kpca_lab.settings import settings
from kpca_lab.takeaway.writing import check_files, write_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lesson",
        metavar="NAME_OR_FILE",
        default=SUPPRESS,
        help=(
            "a built-in lesson, one in the lessons folder, or a .toml file (default: the spectra and the "
            "residuals)"
        ),
    )
    parser.add_argument(
        "--output", metavar="FILE", required=True, default=SUPPRESS, help="the HTML file to write"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")
    parser.add_argument(
        "--jobs", type=int, default=-1, help="how many processes compute the frames; -1 is one a core"
    )


def run(options: Namespace) -> None:
    path, jobs, asked = Path(options.output), checked_jobs(options.jobs) or 1, vars(options).get("lesson")
    inputs = [Path(asked)] if asked else []
    check_files([path], overwrite=options.overwrite, inputs=inputs)
    lesson = None if asked is None else find_lesson(asked, settings().lessons_folder)
    with terminal_progress() as bar:
        progress: Progress = bar if sys.stderr.isatty() else partial(_in_lines, set())
        page = publish(lesson, jobs=jobs, progress=progress)
    write_files({path: page}, lambda: check_files([path], overwrite=options.overwrite, inputs=inputs))
    store = fresh_store()
    for i in range(len(lesson.steps) if lesson else 0):
        for mistake in (*lesson.remarks(i), *lesson.objections(i, store)) if lesson else ():
            print(f"warning: {mistake}", file=sys.stderr)
    print(f"Wrote {path}, {len(page) / 1e6:.1f} MB. It opens in a browser, with no server.", file=sys.stderr)


def _in_lines(said: set[str], stage: str, share: float) -> None:
    """Progress for a log, which a bar would litter."""
    if (line := f"{stage}: {int(share * 4) * 25}%") not in said:
        said.add(line)
        print(line, file=sys.stderr)

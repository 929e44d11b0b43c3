"""What the commands share: flags, errors in the terms of flags, and a progress bar."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kpca_core.common import ArgumentError, Progress, silent
from kpca_core.common.work import paced
from kpca_core.solvers import SOLVERS
from kpca_lab.controls import Setting, add_flags, count, spelling
from kpca_lab.simulation import controls

VARIED: tuple[Setting, ...] = (
    controls.KERNEL,
    controls.DENSITY,
    *controls.PARAMETERS.values(),
    controls.M,
    controls.DELTA,
    controls.HELD_OUT,
)
ONE_FILE = {"save": "model", "denoised": "denoised"}  # By flag: the method of an export that makes its file.


def add_fixed_flags(parser: ArgumentParser) -> None:
    """Declare the settings that a sweep holds fixed."""
    add = parser.add_argument
    add_flags(parser, controls.SEED, type=int, help="fixes the random draws")
    add_flags(parser, controls.COMPONENTS, controls.CENTERED)
    add("--guarantees", type=count, metavar="K", help="add our sharper bounds, which hold for all k up to K")
    add("--solver", default="auto", metavar="NAME", help=f"one of {', '.join(SOLVERS)}")
    add(
        "--tolerance", type=float, metavar="T", help="ask for each error to be at most T times its eigenvalue"
    )


def add_format_flag(parser: ArgumentParser) -> None:
    """Declare how the results are printed."""
    about = "csv and json keep every digit"
    parser.add_argument("--format", choices=("table", "csv", "json"), default="table", help=about)


def add_result_flags(parser: ArgumentParser, *, save: bool = False, brief: bool = True) -> None:
    """Declare that, the folder for the results' files, and perhaps a file in which to `save` the model."""
    add = parser.add_argument
    add_format_flag(parser)
    add(
        "--output",
        metavar="FOLDER",
        default=SUPPRESS,
        help="also write the report, figures, tables and script here",
    )
    add("--overwrite", action="store_true", help="replace earlier results")
    if brief:
        add("--all", action="store_true", help="after the answer, print every number, note and setting")
    if save:
        about = "also write the fitted model here, for 'apply'. It has training rows in it"
        add("--save", metavar="MODEL", default=SUPPRESS, help=about)


def check_output_flags(options: Namespace, output: str = "folder") -> None:
    """Refuse those flags where they make no sense."""
    if options.overwrite and not {"output", *ONE_FILE} & {*vars(options)}:
        raise ValueError("--overwrite needs --output")
    for name, what in ({"output": output} | dict.fromkeys(ONE_FILE, "file")).items():
        if getattr(options, name, None) == "":
            raise ValueError(f"{spelling(name)} needs a {what}'s name")


@contextmanager
def naming_flags(options: Namespace) -> Iterator[None]:
    """Where an error is about an argument that has a flag among the `options`, name the flag instead."""
    try:
        yield
    except ArgumentError as error:
        name = error.argument.removeprefix("n_")
        if name in options or f"read_{name}" in options:
            raise ValueError(error.naming(spelling(name))) from error
        raise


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

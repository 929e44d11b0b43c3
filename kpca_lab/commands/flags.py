"""The flags that several commands share, and errors in the terms of flags."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from kpca_core._utils.messages import ArgumentError
from kpca_core.solvers.choice import SOLVERS
from kpca_lab.controls import Setting
from kpca_lab.controls.flags import add_flags, count, spelling
from kpca_lab.simulation import controls

VARIED: tuple[Setting, ...] = (
    controls.KERNEL,
    controls.DENSITY,
    *controls.PARAMETERS.values(),
    controls.M,
    controls.DELTA,
    controls.HELD_OUT,
)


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


def add_result_flags(parser: ArgumentParser) -> None:
    """Declare how the results are printed, and the folder for their files."""
    add = parser.add_argument
    add("--format", choices=("table", "csv", "json"), default="table", help="csv and json keep every digit")
    add(
        "--output",
        metavar="FOLDER",
        default=SUPPRESS,
        help="also write the report, figures, tables and script here",
    )
    add("--overwrite", action="store_true", help="replace earlier results in that folder")


def check_output_flags(options: Namespace, output: str = "folder") -> None:
    """Refuse those flags where they make no sense."""
    if options.overwrite and not {"output", "save", "denoised"} & {*vars(options)}:
        raise ValueError("--overwrite needs --output")
    if getattr(options, "output", None) == "":
        raise ValueError(f"--output needs a {output}'s name")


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

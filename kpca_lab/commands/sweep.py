"""`kpca-lab sweep`: a grid of settings, times replicates, as one tidy CSV."""

import itertools
import math
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from kpca_lab.commands.flags import VARIED, add_fixed_flags, count, errors_name_flags

SUMMARY = "simulate every combination of settings many times, and write one tidy CSV"

MAX_SETTINGS = 10_000


def _several(read: Callable[[str], object]) -> Callable[[str], list[object]]:
    def values(text: str) -> list[object]:
        try:
            return [read(part.strip()) for part in text.split(",")]
        except ValueError as error:
            raise ArgumentTypeError(f"must be numbers, between spaces or commas; got {text!r}") from error

    return values


def add_arguments(parser: ArgumentParser) -> None:
    grid = parser.add_argument_group(
        "the grid", "Each takes several values, as in --m 100 500 or --m 100,500."
    )
    for flag in VARIED:
        grid.add_argument(
            flag.spelling,
            type=_several(flag.read),
            nargs="+",
            default=SUPPRESS,
            metavar=flag.metavar,
            help=f"{flag.help} (default: {flag.default})",
        )
    add_fixed_flags(parser)
    add = parser.add_argument
    add("--replicates", type=count, default=10, metavar="R", help="independent samples at each setting")
    add("--jobs", type=int, default=1, metavar="J", help="worker processes; -1 for every core")
    add("--output", type=Path, metavar="FILE", help="write here, not to standard output")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="carry on an interrupted sweep in FILE")
    existing.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(options: Namespace) -> None:
    from kpca_lab.progress import terminal_progress
    from kpca_lab.recipe import Recipe
    from kpca_lab.sweep import Sweep

    axes = {
        flag.name: list(itertools.chain(*getattr(options, flag.name, [[flag.default]]))) for flag in VARIED
    }
    if (size := math.prod(map(len, axes.values()))) > MAX_SETTINGS:
        raise ValueError(f"a sweep is limited to {MAX_SETTINGS:,} settings, got {size:,}")
    if options.resume and options.output is None:
        raise ValueError("--resume needs --output")

    with errors_name_flags(), terminal_progress() as progress:
        grid = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
        sweep = Sweep(
            [Recipe.from_options(options, **chosen) for chosen in grid], options.replicates, options.jobs
        )
        if options.output is None:
            sweep.write(sys.stdout, progress)
        else:
            sweep.write_file(options.output, progress, resume=options.resume, overwrite=options.overwrite)

"""`kpca-lab sweep`: a grid of settings, times replicates, as one tidy CSV."""

import itertools
import math
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from kpca_lab.commands.flags import VARIED, add_fixed_flags, naming_flags
from kpca_lab.commands.progress import terminal_progress
from kpca_lab.controls.flags import add_flags, count, flag_of
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.sweep import Sweep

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
    for control in VARIED:
        flag = flag_of(control)
        about = f"{flag['help']} (default: {flag['default']})"
        add_flags(grid, control, type=_several(flag["type"]), nargs="+", default=SUPPRESS, help=about)
    add_fixed_flags(parser)
    add = parser.add_argument
    add("--replicates", type=count, default=10, metavar="R", help="independent samples at each setting")
    add("--jobs", type=int, default=1, metavar="J", help="worker processes; -1 for every core")
    add("--output", type=Path, metavar="FILE", help="write here, not to standard output")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="carry on an interrupted sweep in FILE")
    existing.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(options: Namespace) -> None:
    axes = {
        c.name: list(itertools.chain(*getattr(options, c.name, [[flag_of(c)["default"]]]))) for c in VARIED
    }
    if (size := math.prod(map(len, axes.values()))) > MAX_SETTINGS:
        raise ValueError(f"a sweep is limited to {MAX_SETTINGS:,} settings, got {size:,}")
    if options.resume and options.output is None:
        raise ValueError("--resume needs --output")

    grid = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    with naming_flags(Namespace(**vars(options) | axes)), terminal_progress() as progress:
        simulations = [Simulation.as_asked(vars(options) | chosen).checked() for chosen in grid]
        sweep = Sweep(simulations, options.replicates, options.jobs)
        if options.output is None:
            sweep.write(sys.stdout, progress)
        else:
            sweep.write_file(options.output, progress, resume=options.resume, overwrite=options.overwrite)

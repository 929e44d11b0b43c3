"""`kpca-lab simulate`: one study of a Gaussian kernel under a normal density, as a table."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

SUMMARY = "print the spectra, residuals and bounds of one simulated sample"

SETTINGS = ("b", "variance", "m", "delta", "seed", "components", "held_out", "centered", "tolerance")
# The core's errors name its own arguments. These are the ones that are spelt differently here.
FLAGS = {"n_components": "--components", "n_held_out": "--held-out"}
# Written out, because the help must not load NumPy. The core checks the name.
SOLVER_NAMES = "auto, dense, deep, iterative, banded, low_rank"


def count(text: str) -> int:
    """A whole number, which may be written as 1e6."""
    if not float(text).is_integer():
        raise ArgumentTypeError(f"must be a whole number, got {text}")
    return int(float(text))


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--b", type=float, default=3.0, help="the kernel is exp(-b (x - y)^2)")
    add("--variance", type=float, default=0.25, metavar="V", help="the density is N(0, V)")
    add("--m", type=count, default=500, help="the number of points in the sample")
    add("--delta", type=float, default=0.05, metavar="D", help="the bounds hold with probability 1 - D")
    add("--seed", type=int, default=0, help="fixes the random draws")
    add("--components", type=int, default=60, metavar="K", help="the table runs from k = 1 to K")
    add("--held-out", type=count, default=2000, metavar="N", help="the number of held-out points")
    add("--centered", action="store_true", help="subtract the mean in feature space; Theorems 6 and 7 go")
    add("--solver", default="auto", metavar="NAME", help=f"one of {SOLVER_NAMES}")
    add(
        "--tolerance", type=float, metavar="T", help="ask for each error to be at most T times its eigenvalue"
    )
    add("--format", choices=("table", "csv", "json"), default="table", help="csv and json keep every digit")


def run(options: Namespace) -> None:
    from kpca_core import GaussianKernel, NormalDensity, simulate
    from kpca_lab.export import report_json, report_text, table_csv
    from kpca_lab.progress import terminal_progress

    try:
        with terminal_progress() as progress:
            study = simulate(
                GaussianKernel(b=options.b),
                NormalDensity(variance=options.variance),
                m=options.m,
                n_held_out=options.held_out,
                delta=options.delta,
                n_components=options.components,
                seed=options.seed,
                centered=options.centered,
                solver=options.solver,
                tolerance=options.tolerance,
                progress=progress,
            )
    except ValueError as error:
        raise ValueError(re.sub(r"\w+", lambda word: FLAGS.get(word[0], word[0]), str(error))) from error

    settings = {name: getattr(options, name) for name in SETTINGS} | {"solver": study.solver}
    if options.format == "csv":
        sys.stdout.write(table_csv(study.table))
        for note in study.notes:
            print(f"note: {note}", file=sys.stderr)
    else:
        report = report_json if options.format == "json" else report_text
        sys.stdout.write(report(settings, study.table, study.notes))

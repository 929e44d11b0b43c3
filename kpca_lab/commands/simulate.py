"""`kpca-lab simulate`: one study of a Gaussian kernel under a normal density, as a table."""

import re
import sys
from argparse import ArgumentParser, Namespace

SUMMARY = "print the spectra, residuals and bounds of one simulated sample"

SETTINGS = ("b", "variance", "m", "delta", "seed", "components", "held_out")
# The core's errors name its own arguments. These are the ones that are spelt differently here.
FLAGS = {"n_components": "--components", "n_held_out": "--held-out"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--b", type=float, default=3.0, help="the kernel is exp(-b (x - y)^2)")
    add("--variance", type=float, default=0.25, metavar="V", help="the density is N(0, V)")
    add("--m", type=int, default=500, help="the number of points in the sample")
    add("--delta", type=float, default=0.05, metavar="D", help="the bounds hold with probability 1 - D")
    add("--seed", type=int, default=0, help="fixes the random draws")
    add("--components", type=int, default=60, metavar="K", help="the table runs from k = 1 to K")
    add("--held-out", type=int, default=2000, metavar="N", help="the number of held-out points")
    add("--format", choices=("table", "csv", "json"), default="table", help="csv and json keep every digit")


def run(options: Namespace) -> None:
    from kpca_core import GaussianKernel, NormalDensity, simulate
    from kpca_lab.export import report_json, report_text, table_csv

    try:
        study = simulate(
            GaussianKernel(b=options.b),
            NormalDensity(variance=options.variance),
            m=options.m,
            n_held_out=options.held_out,
            delta=options.delta,
            n_components=options.components,
            seed=options.seed,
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

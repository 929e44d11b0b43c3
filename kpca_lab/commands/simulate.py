"""`kpca-lab simulate`: one study of a kernel under a known density, as a table."""

import sys
from argparse import ArgumentParser, Namespace

from kpca_lab.commands.flags import VARIED, add_fixed_flags, errors_name_flags

SUMMARY = "print the spectra, residuals and bounds of one simulated sample"


def add_arguments(parser: ArgumentParser) -> None:
    for flag in VARIED:
        parser.add_argument(
            flag.spelling, type=flag.read, default=flag.default, metavar=flag.metavar, help=flag.help
        )
    add_fixed_flags(parser)
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", help="csv and json keep every digit"
    )


def run(options: Namespace) -> None:
    from kpca_lab.export import report_json, report_text, table_csv
    from kpca_lab.progress import terminal_progress
    from kpca_lab.recipe import Recipe

    with errors_name_flags(), terminal_progress() as progress:
        recipe = Recipe.from_options(options)
        study, table = recipe.run(progress)

    notes = list(study.notes)
    if recipe.guarantees is not None:
        last = min(recipe.guarantees, len(table))
        notes.append(f"The sharper bounds are ours, not the paper's, and cover k up to {last}.")
        if last < len(table):
            notes.append("Past that k they are missing because they were not asked for, not for rounding.")
    if options.format == "csv":
        sys.stdout.write(table_csv(table))
        for note in notes:
            print(f"note: {note}", file=sys.stderr)
    else:
        report = report_json if options.format == "json" else report_text
        sys.stdout.write(report(recipe.settings() | {"solver": study.solver}, table, notes))

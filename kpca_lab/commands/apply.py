"""`kpca-lab apply`: a saved model's results for each row of a later file."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial

from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.flags import add_format_flag, terminal_progress
from kpca_lab.reading import read_file
from kpca_lab.takeaway.applied import applied_json, applied_notes, applied_warnings, rows_text, summary
from kpca_lab.takeaway.tables import applied_rows, spreadsheet_csv
from kpca_lab.uses import load_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="from --save, or from a page's download")
    parser.add_argument("file", metavar="FILE", help="its columns are matched to the model's by name")
    add_format_flag(parser)
    about = "do not watch these columns, which never moved in the fit's table"
    parser.add_argument(
        "--ignore",
        dest="read_ignore",
        nargs="+",
        action="extend",
        default=SUPPRESS,
        metavar="COLUMN",
        help=about,
    )
    table_flags.add_layout_flags(parser, "Each is as it was given when the model was saved, or else guessed.")


def run(options: Namespace) -> None:
    with tables.printable_errors(), terminal_progress() as progress:
        with tables.naming_file(options.model):
            model = load_model(options.model)
        with tables.naming_file(options.file):
            table = model.read(partial(read_file, options.file), **table_flags.read_fields(options))
        applied = model.apply(table, progress)
        if options.format == "json":
            text, remarks = applied_json(model, applied), []
        else:
            rows = applied_rows(applied, model.inputs.carried)
            text = spreadsheet_csv(rows, progress) if options.format == "csv" else rows_text(rows)
            remarks = [f"note: {note}" for note in applied_notes(applied)]
            remarks += [
                *(f"warning: {warning}" for warning in applied_warnings(model, applied)),
                " ".join(summary(model, applied)).strip(),
            ]
    sys.stdout.write(text)
    for remark in remarks:
        tables.remark(remark)

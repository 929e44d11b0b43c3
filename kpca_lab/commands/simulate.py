"""`kpca-lab simulate`: one study of a kernel under a known density, as a table."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from kpca_core.common import Note
from kpca_lab.commands.flags import (
    VARIED,
    add_fixed_flags,
    add_result_flags,
    check_output_flags,
    naming_flags,
    terminal_progress,
)
from kpca_lab.controls import add_flags
from kpca_lab.export import report_json, report_text, table_csv
from kpca_lab.simulation.experiment import Simulation


def add_arguments(parser: ArgumentParser) -> None:
    add_flags(parser, *VARIED)
    add_fixed_flags(parser)
    add_result_flags(parser, brief=False)


def run(options: Namespace) -> None:
    check_output_flags(options)
    if "output" in options:  # Only then are the figures' libraries loaded.
        from kpca_lab.takeaway import writing
        from kpca_lab.takeaway.simulation import NAMES, StudyExport

        writing.check_folder(Path(options.output), NAMES, overwrite=options.overwrite)
    with naming_flags(options), terminal_progress() as progress:
        simulation = Simulation.as_asked(vars(options)).checked()
        study = simulation.run(progress)
        table = simulation.table_of(study)

    notes = list(study.notes)
    if simulation.guarantees is not None:
        last = min(simulation.guarantees, len(table))
        words = f"The sharper bounds are ours, not the paper's, and cover k up to {last}."
        notes.append(Note("our_bounds", words, components=last))
        if last < len(table):
            words = "Past that k they are missing because they were not asked for, not for rounding."
            notes.append(Note("not_asked_for", words))
    if "output" in options:
        files = StudyExport(study, more_notes=notes, simulation=simulation).texts()
        writing.write_folder(Path(options.output), files, NAMES, overwrite=options.overwrite)
        print(f"Wrote {len(files)} files to {options.output}. Start with report.html.", file=sys.stderr)
    if options.format == "csv":
        sys.stdout.write(table_csv(table))
        for note in notes:
            print(f"note: {note}", file=sys.stderr)
    else:
        report = report_json if options.format == "json" else report_text
        sys.stdout.write(report(simulation.settings() | {"solver": study.solver}, table, notes))

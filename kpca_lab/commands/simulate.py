"""`kpca-lab simulate`: one study of a kernel under a known density or a table's rows."""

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
from kpca_lab.commands.tables import add_population_flags, paths, read_population, remark
from kpca_lab.controls import add_flags
from kpca_lab.export import report_json, report_text, table_csv
from kpca_lab.reading import example_table
from kpca_lab.simulation.experiment import Simulation


def add_arguments(parser: ArgumentParser) -> None:
    add_population_flags(parser)
    add_flags(parser, *VARIED)
    add_fixed_flags(parser)
    add_result_flags(parser, brief=False)


def run(options: Namespace) -> None:
    check_output_flags(options)
    if "output" in options:  # Only then are the figures' libraries loaded.
        from kpca_lab.takeaway import writing
        from kpca_lab.takeaway.simulation import NAMES, StudyExport

        writing.check_folder(
            Path(options.output), NAMES, overwrite=options.overwrite, inputs=list(map(Path, paths(options)))
        )
    source, tables = read_population(options, [options.density])
    with naming_flags(options), terminal_progress() as progress:
        simulation = Simulation.as_asked(vars(options) | source).checked()
        study = simulation.run(progress)
        table = simulation.table_of(study)

    notes = [*(simulation.population.notes if simulation.population else ()), *study.notes]
    if simulation.guarantees is not None:
        last = min(simulation.guarantees, len(table))
        words = f"The sharper bounds are ours, not the paper's, and cover k up to {last}."
        notes.append(Note("our_bounds", words, components=last))
        if last < len(table):
            words = "Past that k they are missing because they were not asked for, not for rounding."
            notes.append(Note("not_asked_for", words))
    if "output" in options:
        data = tables.data if tables else example_table(options.density) if simulation.population else None
        read = tables.options if tables else (), paths(options)
        files = StudyExport(study, *read, notes, simulation=simulation, data=data).texts()
        writing.write_folder(Path(options.output), files, NAMES, overwrite=options.overwrite)
        print(f"Wrote {len(files)} files to {options.output}. Start with report.html.", file=sys.stderr)
    if options.format == "csv":
        sys.stdout.write(table_csv(table))
        for note in notes:
            remark(f"note: {note}")
    else:
        report = report_json if options.format == "json" else report_text
        sys.stdout.write(report(simulation.settings() | {"solver": study.solver}, table, notes))

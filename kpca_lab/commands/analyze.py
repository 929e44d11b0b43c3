"""`kpca-lab analyze`: how many components of a user's table can be trusted."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from kpca_lab.analysis import Analysis, analyze_table, controls
from kpca_lab.analysis.choices import choices_from
from kpca_lab.analysis.words import verdict_words
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.progress import terminal_progress
from kpca_lab.takeaway import folder, script
from kpca_lab.takeaway.results import Results, credit
from kpca_lab.takeaway.summary import analysis_json, analysis_text, rows_words, validity_words
from kpca_lab.text.tables import table_csv

_TUNED = (
    "The verdict takes it that --b was chosen without a look at any result from these held-out rows. "
    "If it was tuned on an earlier run, add --retuned: the bounds are then only indicative."
)


def add_arguments(parser: ArgumentParser) -> None:
    tables.add_source_flags(parser)
    tables.add_result_flags(parser)
    table_flags.add_fit_flags(
        parser, controls.CENTERED, controls.COMPONENTS, controls.DELTA, controls.KEEP, width=False
    )
    table_flags.add_reading_flags(parser)


def run(options: Namespace) -> None:
    with tables.checked_run(options), terminal_progress() as progress:
        tables.check_folder(options, folder.NAMES)
        choices = choices_from(vars(options))
        data, held_out, how = tables.read_tables(options)
        analysis = analyze_table(data, choices, held_out=held_out, progress=progress)
        tuned = [_TUNED] if "b" in options and analysis.b is not None and not choices.retuned else []
        analysis = replace(analysis, notes=(*credit(data), *analysis.notes, *tuned))
        stability = None
        if "output" in options:
            results = Results.of(analysis, progress)
            repeat = script(analysis, *how, paths=tables.paths(options))
            files = folder.folder_files(results, repeat, progress)
            folder.write_folder(Path(options.output), files, overwrite=options.overwrite)
            stability = results.stability
        elif options.format != "csv":
            stability = analysis.stability(progress)

    if stability is None or options.format == "csv":
        _print_csv(analysis)
    else:
        sys.stdout.write((analysis_json if options.format == "json" else analysis_text)(analysis, stability))
    if "output" in options:
        tables.announce_folder(options, len(files))


def _print_csv(analysis: Analysis) -> None:
    notes = (rows_words(analysis), *analysis.notes, *validity_words(analysis))
    tables.print_csv(table_csv(analysis.table), notes, analysis.warnings, verdict_words(analysis))

"""`kpca-lab analyze`: how many components of a user's table can be trusted."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kpca_lab.commands import table_flags, tables

if TYPE_CHECKING:
    from kpca_lab.analysis import Analysis

SUMMARY = "say how many components of your own table can be trusted"

_TUNED = (
    "The verdict takes it that --b was chosen without a look at any result from these held-out rows. "
    "If it was tuned on an earlier run, add --retuned: the bounds are then only indicative."
)


def add_arguments(parser: ArgumentParser) -> None:
    tables.add_source_flags(parser)
    tables.add_result_flags(parser)
    table_flags.add_choice_flags(parser)
    table_flags.add_reading_flags(parser)


def run(options: Namespace) -> None:
    with tables.checked_run(options):
        _run(options)


def _run(options: Namespace) -> None:
    from kpca_lab.analysis import Choices, analyze_table
    from kpca_lab.progress import terminal_progress
    from kpca_lab.takeaway import folder, script
    from kpca_lab.takeaway.results import Results, credit

    tables.check_folder(options, folder.NAMES)
    choices = tables.chosen(Choices, options)
    with terminal_progress() as progress:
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
        from kpca_lab.takeaway.summary import analysis_json, analysis_text

        sys.stdout.write((analysis_json if options.format == "json" else analysis_text)(analysis, stability))
    if "output" in options:
        tables.announce_folder(options, len(files))


def _print_csv(analysis: "Analysis") -> None:
    from kpca_lab.analysis.words import verdict_words
    from kpca_lab.export import table_csv
    from kpca_lab.takeaway.summary import rows_words, validity_words

    notes = (rows_words(analysis), *analysis.notes, *validity_words(analysis))
    tables.print_csv(table_csv(analysis.table), notes, analysis.warnings, verdict_words(analysis))

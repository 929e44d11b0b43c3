"""`kpca-lab analyze`: how many components of a user's table can be trusted."""

from argparse import ArgumentParser, Namespace

from kpca_core._utils.messages import Note
from kpca_lab.analysis import analyze_table, controls
from kpca_lab.analysis.choices import choices_from
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.flags import add_result_flags
from kpca_lab.commands.progress import terminal_progress
from kpca_lab.takeaway.analysis import NAMES, AnalysisExport

_TUNED = Note(
    "taken_as_untuned",
    "The verdict takes it that --b was chosen without a look at any result from these held-out rows. "
    "If it was tuned on an earlier run, add --retuned: the bounds are then only indicative.",
)


def add_arguments(parser: ArgumentParser) -> None:
    tables.add_source_flags(parser)
    add_result_flags(parser)
    table_flags.add_fit_flags(
        parser, controls.CENTERED, controls.COMPONENTS, controls.DELTA, controls.KEEP, width=False
    )
    table_flags.add_matrix_flags(parser, verdict=True)
    table_flags.add_reading_flags(parser)


def run(options: Namespace) -> None:
    with tables.checked_run(options), terminal_progress() as progress:
        tables.check_folder(options, NAMES)
        choices = choices_from(vars(options))
        data, held_out, how = tables.read_tables(options)
        analysis = analyze_table(data, choices, held_out=held_out, progress=progress)
        tuned = [_TUNED] if "b" in options and analysis.b is not None and not choices.retuned else []
        export = AnalysisExport(analysis, how, tables.paths(options), tuned, progress)
        show = tables.deliver(options, export, NAMES)
    show()

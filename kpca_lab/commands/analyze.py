"""`kpca-lab analyze`: how many components of a user's table can be trusted."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from kpca_core.common import Note, checks
from kpca_lab.analysis import Choices, analyze_table, controls
from kpca_lab.analysis.choices import choices_from
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.flags import ONE_FILE, add_result_flags, terminal_progress
from kpca_lab.controls import add_flags, spelling
from kpca_lab.reading import FORMATS
from kpca_lab.takeaway.analysis import NAMES, AnalysisExport

_TUNED = Note(
    "taken_as_untuned",
    "The verdict takes it that --b was chosen without a look at any result from these held-out rows. "
    "If it was tuned on an earlier run, add --retuned: the bounds are then only indicative.",
)


def add_arguments(parser: ArgumentParser) -> None:
    tables.add_source_flags(parser)
    add_result_flags(parser, save=True)
    about = "also write the table, rebuilt from its components in its own units, as a CSV"
    parser.add_argument("--denoised", metavar="FILE", default=SUPPRESS, help=about)
    about = "the components behind --denoised, and behind a saved model's residual (default: the verdict's)"
    add_flags(parser, controls.USE, default=SUPPRESS, help=about)
    table_flags.add_fit_flags(parser, controls.COMPONENTS, controls.DELTA, controls.KEEP, width=False)
    table_flags.add_matrix_flags(parser, verdict=True)
    table_flags.add_reading_flags(parser)


def run(options: Namespace) -> None:
    with tables.checked_run(options), terminal_progress() as progress:
        tables.check_outputs(options, NAMES)
        choices = choices_from(vars(options))
        use = _checked_use(options, choices)
        data, held_out, how = tables.read_tables(options)
        analysis = analyze_table(data, choices, held_out=held_out, progress=progress)
        tuned = [_TUNED] if "b" in options and analysis.b is not None and not choices.retuned else []
        export = AnalysisExport(analysis, how, tables.paths(options), tuned, progress, use=use)
        show = tables.deliver(options, export, NAMES)
    show()


def _checked_use(options: Namespace, choices: Choices) -> int | None:
    wanted = [spelling(name) for name in ONE_FILE if name in options]
    if wanted and choices.matrix:
        raise ValueError(f"{wanted[0]} needs features, which a --matrix lacks")
    if (ending := Path(getattr(options, "denoised", "")).suffix.lower()[1:]) in (*FORMATS, "gz", "zip"):
        raise ValueError(f"--denoised writes a CSV, so its name must not end in .{ending}")
    if "use" not in options:
        return None
    if not wanted:
        raise ValueError("--use needs --denoised or --save")
    if checks.whole("use", options.use) > choices.components:
        raise ValueError(f"--use {options.use} needs --components {options.use} or more")
    return int(options.use)

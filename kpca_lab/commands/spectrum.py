"""`kpca-lab spectrum`: a table's Gram tail against its estimated process tail, from every row."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from kpca_core.forecast import checked_rows
from kpca_lab.analysis import controls, explore_table
from kpca_lab.analysis.choices import choices_from
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.flags import add_result_flags, terminal_progress
from kpca_lab.controls import add_flags, count
from kpca_lab.takeaway.analysis import NAMES, SpectrumExport


def add_arguments(parser: ArgumentParser) -> None:
    tables.add_source_flags(parser, held_out=None)
    add_result_flags(parser)
    table_flags.add_kernel_flags(parser)
    group = parser.add_argument_group("fit")
    add_flags(group, controls.COMPONENTS)
    add_flags(group, controls.FORECAST, default=SUPPRESS, metavar="ROWS")
    add_flags(group, controls.SPLIT_SEED, type=int)
    table_flags.add_split_flags(group)
    about = "the first and last k of the decay exponent's fit (default: most of what is known)"
    group.add_argument("--decay", nargs=2, type=count, default=SUPPRESS, metavar="K", help=about)
    table_flags.add_matrix_flags(parser)
    table_flags.add_reading_flags(parser, "goes along with the scores")


def run(options: Namespace) -> None:
    with tables.checked_run(options), terminal_progress() as progress:
        tables.check_outputs(options, NAMES)
        choices, decay = choices_from(vars(options)), getattr(options, "decay", None)
        data, _, how = tables.read_tables(options)
        analysis = explore_table(data, choices, progress)
        if (rows := getattr(options, "forecast", None)) is not None:
            checked_rows(rows, len(analysis.study.sample), "forecast")
        export = SpectrumExport(
            analysis, how, tables.paths(options), (), progress, decay=decay and tuple(decay), forecast=rows
        )
        show = tables.deliver(options, export, NAMES)
    show()

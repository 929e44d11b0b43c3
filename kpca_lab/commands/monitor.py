"""`kpca-lab monitor`: an alarm limit from normal rows, and the new rows that pass it."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from kpca_lab.analysis.choices import choices_from
from kpca_lab.analysis.controls import CENTERED
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.flags import add_result_flags, terminal_progress
from kpca_lab.controls import add_flags
from kpca_lab.reading import ReadOptions, example_table
from kpca_lab.reading.examples import WITH_NEW_ROWS
from kpca_lab.reading.further import Expected
from kpca_lab.takeaway.monitor import NAMES, MonitorExport
from kpca_lab.topics.monitor import COMPONENTS, FALSE_ALARMS, HOTELLING, MAHALANOBIS
from kpca_lab.uses import monitor


def add_arguments(parser: ArgumentParser) -> None:
    tables.add_source_flags(parser, "more normal rows: set the limit on these, and train on all of the first")
    parser.add_argument(
        "--new", metavar="FILE", default=SUPPRESS, help="the rows to check. Without it, only the limit"
    )
    add_flags(parser, FALSE_ALARMS, HOTELLING, MAHALANOBIS)
    add_result_flags(parser, save=True)
    table_flags.add_fit_flags(parser, CENTERED, COMPONENTS)
    table_flags.add_reading_flags(parser, "goes along with the results", further=2)


def run(options: Namespace) -> None:
    with tables.checked_run(options), terminal_progress() as progress:
        tables.check_outputs(options, NAMES)
        choices, new = choices_from(vars(options)), None
        data, held_out, how = tables.read_tables(options)
        if "new" in options:
            new, new_how = tables.further_table(options, "new", Expected.of(data, data.named("feature")))
            how += (new_how,)
        elif name := WITH_NEW_ROWS.get(getattr(options, "example", "")):
            new, how = example_table(name), (*how, ReadOptions())
        asked = {c.name: getattr(options, c.name) for c in (FALSE_ALARMS, HOTELLING, MAHALANOBIS)}
        result = monitor(data, choices, new=new, held_out=held_out, progress=progress, **asked)
        show = tables.deliver(options, MonitorExport(result, how, tables.paths(options), (), progress), NAMES)
    show()

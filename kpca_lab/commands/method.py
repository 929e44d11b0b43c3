"""`kpca-lab kfda`, `kcca` and `ksir`: any table method beside its linear one, from its record."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any

from kpca_core.common import Note
from kpca_lab.analysis import controls
from kpca_lab.analysis.choices import Choices, choices_from
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.flags import add_result_flags, terminal_progress
from kpca_lab.contents import Page
from kpca_lab.controls import add_flags, spelling
from kpca_lab.reading import Table
from kpca_lab.takeaway.comparison import NAMES, ComparisonExport
from kpca_lab.topics.comparison import Method

_TUNED = Note(
    "taken_as_untuned",
    "These figures take it that the bandwidth and the ridge were chosen without a look at any result from "
    "these held-out rows. If they were tuned on an earlier run, add --retuned, or let --cv choose.",
)


def add_arguments(parser: ArgumentParser, page: Page) -> None:
    method: Method[Any] = page.topic
    group, label = parser.add_argument_group("the question"), "goes along with the scores"
    for column in method.columns:
        if column.name == "label":  # The reader has this flag.
            label = "holds the classes"
        else:
            several: dict[str, Any] = {"nargs": "+", "action": "extend"} if column.several else {}
            about = f"{column.help} (default: {column.otherwise})"
            group.add_argument(
                spelling(column.name), default=SUPPRESS, metavar="COLUMN", help=about, **several
            )
    add_flags(group, *method.tuning)
    for name, flag in method.flags.items():
        group.add_argument(spelling(name), **flag)
    tables.add_source_flags(parser)
    add_result_flags(parser, save=True)
    table_flags.add_fit_flags(parser, controls.REG, controls.CV)
    table_flags.add_reading_flags(parser, label)


def run(options: Namespace, page: Page) -> None:
    method: Method[Any] = page.topic
    values, names = vars(options), [column.name for column in method.columns]
    given = {name: values[name] for name in names if name in values}

    def ask(data: Table) -> dict[str, Any]:
        with tables.about(" and ".join(map(spelling, given or names))):
            return method.ask(data, **given)

    with tables.checked_run(options), terminal_progress() as progress:
        arguments = method.tuned(values) | method.from_flags(values)
        tables.check_outputs(options, NAMES)
        choices = choices_from(values)
        target = next((name for name in given.values() if isinstance(name, str)), None)
        data, held_out, how = tables.read_tables(
            options, lambda data: method.needs(data, **ask(data)), target
        )
        comparison = method.run(data, choices, held_out=held_out, progress=progress, **ask(data), **arguments)
        notes = [_TUNED] if _is_tuned(choices) else []
        export = ComparisonExport(comparison, how, tables.paths(options), notes, progress)
        show = tables.deliver(options, export, NAMES)
    show()


def _is_tuned(choices: Choices) -> bool:
    changed = (choices.b, choices.width, choices.reg) != (Choices.b, Choices.width, Choices.reg)
    return changed and not choices.cv and not choices.retuned

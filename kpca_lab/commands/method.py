"""`kpca-lab kfda`, `kcca` and `ksir`: any table method beside its linear one, from its record."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kpca_lab.analysis import controls
from kpca_lab.analysis.choices import Choices, choices_from
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.progress import terminal_progress
from kpca_lab.contents import Page
from kpca_lab.controls.flags import add_flags, spelling
from kpca_lab.methods import Comparison
from kpca_lab.reading import Table
from kpca_lab.takeaway import method_summary as summary
from kpca_lab.takeaway.folder import write_folder
from kpca_lab.takeaway.method_files import NAMES, MethodFiles
from kpca_lab.takeaway.summary import split_words
from kpca_lab.text.tables import table_csv
from kpca_lab.topics.comparison import Method

_TUNED = (
    "These figures take it that the bandwidth and the ridge were chosen without a look at any result from "
    "these held-out rows. If they were tuned on an earlier run, add --retuned, or let --cv choose."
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
    tables.add_result_flags(parser)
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
        tables.check_folder(options, NAMES)
        choices = choices_from(values)
        data, held_out, how = tables.read_tables(options, lambda data: method.needs(data, **ask(data)))
        comparison = method.run(data, choices, held_out=held_out, progress=progress, **ask(data), **arguments)
        notes = [_TUNED] if _is_tuned(choices) else []
        if "output" in options:
            files = MethodFiles(comparison, how, tables.paths(options), notes).texts(progress)
            write_folder(Path(options.output), files, overwrite=options.overwrite, names=NAMES)
    _print(comparison, notes, options.format)
    if "output" in options:
        tables.announce_folder(options, len(files))


def _is_tuned(choices: Choices) -> bool:
    changed = (choices.b, choices.width, choices.reg) != (Choices.b, Choices.width, Choices.reg)
    return changed and not choices.cv and not choices.retuned


def _print(comparison: Comparison, notes: Sequence[str], form: str) -> None:
    if form == "csv":
        said = [split_words(comparison.split), *summary.all_notes(comparison, notes)]
        table = table_csv(comparison.table, "method")
        tables.print_csv(table, said, comparison.warnings, summary.finding_words(comparison))
    else:
        write = summary.comparison_json if form == "json" else summary.comparison_text
        sys.stdout.write(write(comparison, notes))

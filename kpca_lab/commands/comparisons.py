"""What `kfda`, `kcca` and `ksir` share: a kernel method beside its linear one, on a user's table."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kpca_lab.commands import table_flags, tables

if TYPE_CHECKING:
    from kpca_lab.methods import Comparison, FitChoices
    from kpca_lab.reading import Table

_SUBJECTS = ("label", "features", "ignore", "prior", "level", "directions", "slices", "cv", "reg")
_TUNED = (
    "These figures take it that the bandwidth and the ridge were chosen without a look at any result from "
    "these held-out rows. If they were tuned on an earlier run, add --retuned, or let --cv choose."
)


class Question(NamedTuple):
    """The keyword `arguments` of a method's function, and the numeric `columns` that it will then use."""

    arguments: dict[str, object]
    columns: Sequence[str]


def add_arguments(parser: ArgumentParser, label: str = "goes along with the scores") -> None:
    """Declare the flags that the three have in common."""
    tables.add_source_flags(parser)
    tables.add_result_flags(parser)
    table_flags.add_fit_flags(parser)
    table_flags.add_reading_flags(parser, label)


def run(options: Namespace, method: Callable[..., "Comparison"], ask: Callable[["Table"], Question]) -> None:
    """Read the table, put `ask`'s question about it to `method`, and print and write the answer."""
    from kpca_lab.methods import FitChoices
    from kpca_lab.progress import terminal_progress
    from kpca_lab.takeaway.folder import write_folder
    from kpca_lab.takeaway.method_files import NAMES, MethodFiles

    with tables.checked_run(options), tables.naming_flags(*_SUBJECTS), terminal_progress() as progress:
        tables.check_folder(options, NAMES)
        choices = tables.chosen(FitChoices, options)
        data, held_out, how = tables.read_tables(options, lambda data: ask(data).columns)
        comparison = method(data, choices, held_out=held_out, progress=progress, **ask(data).arguments)
        notes = [_TUNED] if _is_tuned(choices) else []
        if "output" in options:
            files = MethodFiles(comparison, how, tables.paths(options), notes).texts(progress)
            write_folder(Path(options.output), files, overwrite=options.overwrite, names=NAMES)
    _print(comparison, notes, options.format)
    if "output" in options:
        tables.announce_folder(options, len(files))


def _is_tuned(choices: "FitChoices") -> bool:
    usual = type(choices)()
    changed = (choices.b, choices.width, choices.reg) != (usual.b, usual.width, usual.reg)
    return changed and not choices.cv and not choices.retuned


def _print(comparison: "Comparison", notes: Sequence[str], form: str) -> None:
    from kpca_lab.export import table_csv
    from kpca_lab.takeaway import method_summary as summary
    from kpca_lab.takeaway.summary import split_words

    if form == "csv":
        said = [split_words(comparison.split), *summary.all_notes(comparison, notes)]
        table = table_csv(comparison.table, "method")
        tables.print_csv(table, said, comparison.warnings, summary.finding_words(comparison))
    else:
        write = summary.comparison_json if form == "json" else summary.comparison_text
        sys.stdout.write(write(comparison, notes))

"""`kpca-lab analyze`: how many components of a user's table can be trusted."""

import re
import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from kpca_lab.commands import table_flags

if TYPE_CHECKING:
    from kpca_lab.analysis import Analysis, Choices
    from kpca_lab.reading import ReadOptions, Table

SUMMARY = "say how many components of your own table can be trusted"

_TUNED = (
    "The verdict takes it that --b was chosen without a look at any result from these held-out rows. "
    "If it was tuned on an earlier run, add --retuned: the bounds are then only indicative."
)


def add_arguments(parser: ArgumentParser) -> None:
    def add(name: str, metavar: str, words: str) -> None:
        parser.add_argument(name, metavar=metavar, default=SUPPRESS, help=words)

    parser.add_argument(
        "file",
        nargs="?",
        default=SUPPRESS,
        metavar="FILE",
        help="text, xlsx, Parquet, NumPy, MATLAB or LIBSVM",
    )
    add("--example", "NAME", f"in place of FILE, one of {table_flags.EXAMPLE_NAMES}")
    add("--held-out", "FILE", "judge on this file, and train on all of the first")
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", help="csv and json keep every digit"
    )
    add("--output", "FOLDER", "also write the report, figures, tables and script here")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in that folder")
    table_flags.add_choice_flags(parser)
    table_flags.add_reading_flags(parser)


def run(options: Namespace) -> None:
    from kpca_lab.export import printable

    try:
        _check_flags(options)
        _run(options)
    except ValueError as error:  # It may quote a file's text.
        raise ValueError(printable(str(error))) from error


def _check_flags(options: Namespace) -> None:
    if ("file" in options) == ("example" in options):
        raise ValueError("give one FILE, before the flags, or else --example NAME")
    if options.overwrite and "output" not in options:
        raise ValueError("--overwrite needs --output")
    if getattr(options, "output", None) == "":
        raise ValueError("--output needs a folder's name")
    if "held_out" not in options and any(name.startswith("second_") for name in vars(options)):
        raise ValueError("a flag says how to read a held-out file, but there is no --held-out FILE")


def _run(options: Namespace) -> None:
    from kpca_lab.analysis import analyze_table
    from kpca_lab.progress import terminal_progress
    from kpca_lab.takeaway import folder, script
    from kpca_lab.takeaway.results import Results, credit

    paths = [getattr(options, name) for name in ("file", "held_out") if name in options]
    if "output" in options:
        folder.check_folder(Path(options.output), overwrite=options.overwrite, inputs=map(Path, paths))
    choices = _choices(options)
    with terminal_progress() as progress:
        data, how = _data(options)
        held_out, second_how = _held_out(options, data) if "held_out" in options else (None, None)
        analysis = analyze_table(data, choices, held_out=held_out, progress=progress)
        tuned = [_TUNED] if "b" in options and analysis.b is not None and not choices.retuned else []
        analysis = replace(analysis, notes=(*credit(data), *analysis.notes, *tuned))
        stability = None
        if "output" in options:
            results = Results.of(analysis, progress)
            files = folder.folder_files(results, script(analysis, how, second_how, paths=paths), progress)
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
        sys.stdout.flush()
        _remark(f"Wrote {len(files)} files to {options.output}. Start with report.html.")


def _choices(options: Namespace) -> "Choices":
    from kpca_lab.analysis import Choices

    try:
        return Choices(**{f.name: getattr(options, f.name) for f in fields(Choices) if f.name in options})
    except ValueError as error:
        raise ValueError(
            re.sub(r"^\w+(?= must)", lambda m: f"--{m[0]}".replace("_", "-"), str(error))
        ) from error


def _data(options: Namespace) -> tuple["Table", "ReadOptions"]:
    from kpca_lab.reading import ReadOptions, example_table

    how = ReadOptions(**table_flags.read_fields(options))
    return example_table(options.example, how) if "example" in options else _read(options.file, how), how


def _held_out(options: Namespace, data: "Table") -> tuple["Table", "ReadOptions"]:
    """The second file has the first one's features, whatever they look like there."""
    from kpca_lab.reading import ReadOptions

    how = ReadOptions(
        **table_flags.read_fields(options, held_out=True), features=tuple(data.named("feature"))
    )
    return _read(options.held_out, how, held_out=True), how


def _read(path: str, how: "ReadOptions", *, held_out: bool = False) -> "Table":
    """Read a file. An error names the file, and the flag that would settle an ambiguity."""
    from kpca_lab.reading import AmbiguousError, read_file

    try:
        return read_file(path, how)
    except AmbiguousError as error:
        flag = table_flags.read_flag(error.option, held_out=held_out)
        ways = " or ".join(f"{flag} {shlex.quote(choice)}" for choice in error.choices[:20])
        raise ValueError(f"{path}: {error.args[0]} Choose with {ways}") from error
    except ValueError as error:
        if isinstance(error.__cause__, OSError) and path in str(error):
            raise
        raise ValueError(f"{path}: {error}") from error


def _print_csv(analysis: "Analysis") -> None:
    """Standard output has the table alone, so the words go to standard error."""
    from kpca_lab.analysis.words import verdict_words
    from kpca_lab.export import table_csv
    from kpca_lab.takeaway.summary import rows_words, validity_words

    sys.stdout.write(table_csv(analysis.table))
    for note in (rows_words(analysis), *analysis.notes, *validity_words(analysis)):
        _remark(f"note: {note}")
    for warning in analysis.warnings:
        _remark(f"warning: {warning}")
    _remark(f"verdict: {' '.join(verdict_words(analysis))}")


def _remark(text: str) -> None:
    from kpca_lab.export import printable

    print(printable(text), file=sys.stderr)

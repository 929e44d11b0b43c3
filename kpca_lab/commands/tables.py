"""What the commands that work on a user's table share: naming it, reading it, and quoting it safely."""

import shlex
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kpca_core.common import ArgumentError, InputError
from kpca_lab.analysis.choices import choices_from
from kpca_lab.analysis.dependence import prepared
from kpca_lab.commands import table_flags
from kpca_lab.commands.flags import ONE_FILE, check_output_flags, naming_flags
from kpca_lab.controls import spelling
from kpca_lab.export import printable
from kpca_lab.reading import EXAMPLES, AmbiguousError, ReadOptions, Table, example_table, read_file
from kpca_lab.reading.further import Expected, read_further
from kpca_lab.simulation.controls import DENSITY
from kpca_lab.simulation.population import population_of

if TYPE_CHECKING:  # A simulation that writes no folder does without the figures' libraries.
    from kpca_lab.takeaway.export import TableExport


class Tables(NamedTuple):
    """The data and any held-out file. `options` says how each was read."""

    data: Table
    held_out: Table | None
    options: tuple[ReadOptions, ...]


def add_source_flags(
    parser: ArgumentParser, held_out: str | None = "judge on this file, and train on all of the first"
) -> None:
    """Declare where the rows come from."""
    add, kinds = parser.add_argument, "text, a workbook, Parquet, Stata, SAS, NumPy, MATLAB, ARFF or LIBSVM"
    add("file", nargs="?", default=SUPPRESS, metavar="FILE", help=kinds)
    add(
        "--example",
        metavar="NAME",
        default=SUPPRESS,
        help=f"in place of FILE, one of {', '.join(EXAMPLES)}",
    )
    if held_out:
        add("--held-out", metavar="FILE", default=SUPPRESS, help=held_out)


@contextmanager
def checked_run(options: Namespace, output: str = "folder") -> Iterator[None]:
    """Refuse flags that do not go together, and put any error in the terms of flags."""
    with printable_errors():
        _check_flags(options, output)
        with naming_flags(options):
            yield


@contextmanager
def printable_errors() -> Iterator[None]:
    """Keep a file's text in any error from driving the terminal."""
    try:
        yield
    except AmbiguousError as error:
        raise ValueError(printable(_question(error, spelling(error.option)))) from error
    except ValueError as error:
        raise ValueError(printable(str(error))) from error


@contextmanager
def about(flags: str) -> Iterator[None]:
    """Put these flags in front of any error."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{flags}: {error}") from error


def paths(options: Namespace) -> list[str]:
    """The files that are to be read, in order."""
    return [
        getattr(options, name)
        for name in ("file", *table_flags.FURTHER)
        if isinstance(getattr(options, name, None), str)
    ]


def check_outputs(options: Namespace, names: Sequence[str]) -> None:
    """Refuse, before any work, an --output that could not take files of these names, or a --save."""
    from kpca_lab.takeaway import writing

    inputs, taken = list(map(Path, paths(options))), set[Path]()
    if "output" in options:
        writing.check_folder(Path(options.output), names, overwrite=options.overwrite, inputs=inputs)
        taken = {Path(options.output, name).resolve() for name in ("", *names)}
    for name in (name for name in ONE_FILE if name in options):
        flag, path = spelling(name), Path(getattr(options, name))
        writing.check_files([path], overwrite=options.overwrite, inputs=inputs, flag=flag)
        if path.resolve() in taken:
            raise ValueError(f"{flag} names {path}, which is another of the results: choose another name")
        taken.add(path.resolve())


def _read_first(options: Namespace) -> tuple[Table, ReadOptions]:
    how = ReadOptions(**table_flags.read_fields(options))
    with naming_file(getattr(options, "file", None) or options.example):
        return example_table(options.example, how) if "example" in options else read_file(
            options.file, how
        ), how


def read_tables(
    options: Namespace, needed: Callable[[Table], Sequence[str]] | None = None, target: str | None = None
) -> Tables:
    """The second file has the first one's features, or the `needed` columns, however they look there."""
    data, how = _read_first(options)
    stated = {name: getattr(options, name) for name in ("group", "split", "matrix") if name in options}
    data, _ = prepared(data, choices_from(stated), target=target)
    expected = Expected.of(data, needed(data) if needed else data.named("feature"))
    if "held_out" not in options:
        return Tables(data, None, (how,))
    second, second_how = further_table(options, "held_out", expected)
    return Tables(data, second, (how, second_how))


def add_population_flags(parser: ArgumentParser) -> None:
    """Declare that a table's rows may take the place of a density."""
    add_source_flags(parser, None)
    table_flags.add_reading_flags(parser, "names the rows' classes", further=0)


def read_population(options: Namespace, densities: Sequence[object]) -> tuple[dict[str, Any], Tables | None]:
    """The values that put any table in the place of the `densities`, and that table."""
    if not {"file", "example"} & {*vars(options)}:
        if table_flags.read_fields(options):
            raise ValueError("a flag says how to read a table, but there is no FILE or --example")
        return {}, None
    if [*densities] != [DENSITY.default] or {"file", "example"} <= {*vars(options)}:
        raise ValueError("give only one of FILE, --example NAME and --density NAME")
    with printable_errors(), naming_flags(options):
        data, how = _read_first(options)
        return {"density": "table", "population": population_of(data)}, Tables(data, None, (how,))


def further_table(options: Namespace, file: str, expected: Expected) -> tuple[Table, ReadOptions]:
    """The file that this flag names, and how it was read."""
    path, how = (
        getattr(options, file),
        ReadOptions(**table_flags.read_fields(options, file), every_row=file == "new"),
    )
    with naming_file(path, file):
        return read_further(partial(read_file, path), how, expected)


def remark(text: str) -> None:
    """A line on standard error, after whatever is already on standard output."""
    sys.stdout.flush()
    print(printable(text), file=sys.stderr)


def deliver(options: Namespace, export: "TableExport[Any]", names: Sequence[str]) -> Callable[[], None]:
    """Finish the work and write any folder. The function returned prints, once the progress bar is gone."""
    from kpca_lab.takeaway import writing

    files = export.texts() if "output" in options else {}
    singles = {name: getattr(export, ONE_FILE[name])() for name in ONE_FILE if name in options}
    contents = writing.in_folder(Path(options.output), files, names) if files else {}
    contents |= {Path(getattr(options, name)): content for name, content in singles.items()}
    writing.write_files(contents, partial(check_outputs, options, names))
    if options.format == "table":
        text = export.printed(everything=options.all)
    else:
        text = export.json() if options.format == "json" else export.text("table.csv")

    def show() -> None:
        sys.stdout.write(text)
        if options.format == "csv":  # Standard output has the table alone.
            for note in export.remarks():
                remark(f"note: {note}")
            for warning in export.warnings:
                remark(f"warning: {warning}")
            remark(f"{export.finding_word}: {' '.join(export.verdict())}")
        for name in singles:
            rows = " It has training rows in it." if name == "save" else ""
            remark(f"Wrote {getattr(options, name)}.{export.use_words()}{rows}")
        if files:
            remark(f"Wrote {len(files)} files to {options.output}. Start with report.html.")

    return show


def _check_flags(options: Namespace, output: str) -> None:
    if ("file" in options) == ("example" in options):
        raise ValueError("give one FILE, before the flags, or else --example NAME")
    if "b" in options and "width" in options:
        raise ValueError("--b and --width both give the bandwidth: choose one")
    check_output_flags(options, output)
    for file in table_flags.FURTHER:
        if file not in options and any(name.startswith(f"{file}_read_") for name in vars(options)):
            words = f"a flag says how to read a {file.replace('_', '-')} file"
            raise ValueError(f"{words}, but there is no {spelling(file)} FILE")


def _question(error: AmbiguousError, flag: str) -> str:
    ways = " or ".join(f"{flag} {shlex.quote(choice)}" for choice in error.choices[:20])
    return f"{error.args[0]} Choose with {ways}"


@contextmanager
def naming_file(path: str, file: str = "") -> Iterator[None]:
    """An error in reading names the file, and the flag that would settle an ambiguity."""
    try:
        yield
    except AmbiguousError as error:
        flag = table_flags.read_flag(error.option, file)
        raise ValueError(f"{path}: {_question(error, flag)}") from error
    except ArgumentError as error:
        raise ValueError(f"{path}: {error.naming(table_flags.read_flag(error.argument))}") from error
    except ValueError as error:
        if isinstance(error, InputError) and error.kind in (
            "unreachable",
            "no_such_example",
        ):  # These name it.
            raise
        raise ValueError(f"{path}: {error}") from error

"""`kpca-lab kernel-data`: a table's kernel data, as a file for R, SAS or MATLAB."""

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from kpca_core.common import Progress
from kpca_core.rkhs.kernel_data import KINDS, LANDMARKS, TooLargeError
from kpca_lab.analysis.choices import choices_from
from kpca_lab.commands import table_flags, tables
from kpca_lab.commands.flags import terminal_progress
from kpca_lab.controls import count
from kpca_lab.takeaway import design_files, writing
from kpca_lab.takeaway.design import Design, table_design


def add_arguments(parser: ArgumentParser) -> None:
    tables.add_source_flags(
        parser, "also export this file's rows, with the first one's landmarks and scaling"
    )
    add = parser.add_argument
    add("--output", metavar="FILE", default=SUPPRESS, help="where to write (default: standard output)")
    add(
        "--format",
        choices=("csv", "mat"),
        default=SUPPRESS,
        help="(default: mat if the output's name ends in .mat, and otherwise csv)",
    )
    add("--overwrite", action="store_true", help="replace an earlier export")
    add = parser.add_argument_group("kernel data").add_argument
    add(
        "--kind",
        choices=KINDS,
        default="features",
        help="features: F, with FF' near K; full: K(X, X); reduced: K(X, landmarks)",
    )
    add(
        "--landmarks",
        type=count,
        default=SUPPRESS,
        metavar="N",
        help=f"the most columns, unless the kind is full (default: {LANDMARKS})",
    )
    add(
        "--held-out-share",
        type=float,
        default=SUPPRESS,
        metavar="SHARE",
        help="keep this share of the rows out of the scaling and the landmarks (default: none)",
    )
    add("--seed", type=int, default=0, help="fixes the landmarks and any split")
    table_flags.add_split_flags(parser)
    table_flags.add_kernel_flags(parser)
    table_flags.add_reading_flags(parser, "goes along with each row")


def run(options: Namespace) -> None:
    with tables.checked_run(options, "file"), terminal_progress() as progress:
        form, files = _destination(options)
        inputs = list(map(Path, tables.paths(options)))
        check = partial(writing.check_files, files, overwrite=options.overwrite, inputs=inputs)
        check()
        design = _design(options, progress)
        if files:
            with writing.staged(files, check) as places:
                with places[files[0]].open("wb") as file:
                    if form == "mat":
                        design_files.write_mat(design, file)
                    else:
                        file.writelines(map(writing.encoded, design_files.csv_blocks(design, progress)))
                if form == "csv":
                    places[files[1]].write_bytes(writing.encoded(design_files.design_json(design)))
    if not files:
        sys.stdout.writelines(design_files.csv_blocks(design))
    for note in (*design.notes, *([] if files else design.recipe_words)):
        tables.remark(f"note: {note}")
    if files:
        tables.remark(f"Wrote {', and its description to '.join(map(str, files))}.")


def _destination(options: Namespace) -> tuple[str, list[Path]]:
    """The format, and the files to write. A CSV has its description beside it."""
    if "landmarks" in options and options.kind == "full":
        raise ValueError("--landmarks has no use with --kind full, in which every training row is one")
    if "held_out" in options and "held_out_share" in options:
        raise ValueError("--held-out and --held-out-share both give the held-out rows: choose one")
    if "split" in options and "held_out_share" not in options:
        raise ValueError("--split needs --held-out-share")
    if "output" not in options:
        if getattr(options, "format", "csv") == "mat":
            raise ValueError("--format mat needs --output")
        return "csv", []
    path = Path(options.output)
    ending = path.suffix.lower().removeprefix(".")
    form = getattr(options, "format", "mat" if ending == "mat" else "csv")
    if ending in ("csv", "mat") and ending != form:
        raise ValueError(f"--format is {form}, but --output ends in {path.suffix}")
    if "format" not in options and ending not in ("csv", "mat"):
        raise ValueError(f"--output must end in .csv or .mat, unless --format says which; got {path}")
    return form, [path] if form == "mat" else [path, Path(f"{path}.json")]


def _design(options: Namespace, progress: Progress) -> Design:
    choices = choices_from(vars(options))
    data, held_out, _ = tables.read_tables(options)
    try:
        return table_design(
            data,
            choices,
            kind=options.kind,
            n_landmarks=getattr(options, "landmarks", LANDMARKS),
            held_out=held_out,
            hold_out_share="held_out_share" in options,
            progress=progress,
        )
    except TooLargeError as error:
        other_kind = "--kind reduced or features, and " if options.kind == "full" else ""
        raise ValueError(f"{error}. Choose {other_kind}fewer --landmarks") from error

"""How to read a table, and how to work on it. Each flag is a field of `ReadOptions` or `Choices`."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from kpca_lab.analysis import controls
from kpca_lab.analysis.choices import MATRICES, SPLITS
from kpca_lab.controls import Number, Switch, add_flags, count, spelling
from kpca_lab.reading import FORMATS

FURTHER = ("held_out", "new")  # The flags that name a further file.
_SEVERAL = {"nargs": "+", "action": "extend"}
_LAYOUT: dict[str, dict[str, Any]] = {
    "format": {"choices": FORMATS, "help": "the kind of file"},
    "encoding": {"metavar": "NAME", "help": "such as utf-8, utf-16 or cp1251"},
    "separator": {"metavar": "MARK", "help": "one character, or comma, semicolon, tab or space"},
    "decimal": {"metavar": "MARK", "help": "a point or a comma"},
    "thousands": {"metavar": "MARK", "help": "the mark that groups digits, or '' for none"},
    "header": {"action": BooleanOptionalAction, "help": "whether the first row names the columns"},
    "skip_rows": {"type": count, "metavar": "N", "help": "the lines or sheet rows above the table"},
    "part": {"metavar": "NAME", "help": "the sheet, variable or archive member"},
    "transposed": {"action": BooleanOptionalAction, "help": "whether each column is an observation"},
    "missing": {**_SEVERAL, "metavar": "TEXT", "help": "more markers of a missing value, such as -999"},
    "not_missing": {**_SEVERAL, "metavar": "VALUE", "help": "values that only look like such a marker"},
}
_ROLES: dict[str, dict[str, Any]] = {
    "label": {"metavar": "COLUMN"},
    "id": {"metavar": "COLUMN", "help": "names the rows, and goes into every export"},
    "features": {**_SEVERAL, "metavar": "COLUMN", "help": "use exactly these columns"},
    "categorical": {
        **_SEVERAL,
        "metavar": "COLUMN",
        "help": "use these columns of categories as one-hot features",
    },
    "ignore": {**_SEVERAL, "metavar": "COLUMN", "help": "leave these columns out"},
}


def read_flag(option: str, file: str = "") -> str:
    """The flag for a field of `ReadOptions`, for the data or a further `file`. `--format` is the output's."""
    name = "file_format" if option == "format" else option
    return spelling(f"{file}_{name}" if file and option in _LAYOUT else name)


def add_reading_flags(parser: ArgumentParser, label: str = "colours the scores", *, further: int = 1) -> None:
    """Declare the flags that override the reader's guesses, and those of so many FURTHER files.

    `label` says what the label is for.
    """
    about = (
        "Each is guessed unless it is given.",
        "Those down to --not-missing apply to a held-out file too, unless it has its own, such as "
        "--held-out-part or --held-out-decimal.",
        "So it is with the new file.",
    )
    group = add_layout_flags(parser, " ".join(about[: further + 1]))
    for name, spec in _ROLES.items():
        action = group.add_argument(read_flag(name), dest=f"read_{name}", default=SUPPRESS, **spec)
        if name == "label":
            action.help = f"{label} and is not a feature; '' for none"
    for file in FURTHER[:further]:
        for name, spec in _LAYOUT.items():
            flag = read_flag(name, file)
            group.add_argument(flag, dest=f"{file}_read_{name}", default=SUPPRESS, **spec).help = SUPPRESS


def add_layout_flags(parser: ArgumentParser, about: str) -> Any:
    """Declare those that say how a file is laid out, and return their group."""
    group = parser.add_argument_group("reading", about)
    for name, spec in _LAYOUT.items():
        group.add_argument(read_flag(name), dest=f"read_{name}", default=SUPPRESS, **spec)
    return group


def read_fields(options: Namespace, file: str = "") -> dict[str, Any]:
    """The fields of `ReadOptions` that were given, for the data or else for a further `file`."""
    given = vars(options)
    return {
        name: given[f"{prefix}_{name}"]
        for prefix in ("read", f"{file}_read")
        for name in (_LAYOUT if file else _LAYOUT | _ROLES)
        if f"{prefix}_{name}" in given
    }


def add_kernel_flags(parser: ArgumentParser, *, width: bool = True) -> None:
    """Declare the choices that give the kernel."""
    group = parser.add_argument_group("kernel")
    add_flags(group, controls.ANY_KERNEL, *controls.SHAPES.values(), controls.STANDARDIZE)
    add_flags(group, *(controls.B, controls.WIDTH) if width else (controls.B,), default=SUPPRESS)


def add_split_flags(group: Any) -> None:
    """Declare what is known of how the rows depend on each other."""
    about = f"{controls.GROUP.help} '' for none (default: {controls.GROUP.otherwise})"
    group.add_argument("--group", default=SUPPRESS, metavar="COLUMN", help=about)
    about = (
        "runs: hold out runs of consecutive rows; order: hold out the last rows; random: declare that the "
        "order of the rows means nothing (default: runs if neighbouring rows are alike, and otherwise random)"
    )
    group.add_argument("--split", default=SUPPRESS, choices=SPLITS, help=about)


def add_fit_flags(parser: ArgumentParser, *own: Number | Switch, width: bool = True) -> None:
    """Declare the choices of the kernel and of the split, and a command's `own`."""
    add_kernel_flags(parser, width=width)
    group = parser.add_argument_group("fit")
    add_flags(group, *own, controls.HELD_OUT_SHARE, controls.RETUNED)
    add_flags(group, controls.SPLIT_SEED, type=int)
    add_split_flags(group)


def add_matrix_flags(parser: ArgumentParser, *, verdict: bool = False) -> None:
    """Declare the centring, that the table may be a matrix, and what a `verdict` on one needs."""
    group = parser.add_argument_group("centring, and a matrix in place of features")
    add_flags(group, controls.CENTERED, default=SUPPRESS)
    group.add_argument("--matrix", choices=MATRICES, default=SUPPRESS, help=controls.MATRIX.help)
    if verdict:
        add_flags(group, controls.PAIRWISE)
        add_flags(group, controls.RADIUS_SQUARED, default=SUPPRESS)

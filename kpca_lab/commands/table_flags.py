"""The flags that say how to read a table, and how to analyze it.

Each is named after a field of `ReadOptions`, `Choices` or `FitChoices`. The help must not load NumPy, so the
names and defaults are written out here, and a test compares them.
"""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any

from kpca_lab.commands.flags import KERNEL_NAMES, count

EXAMPLE_NAMES = "iris, wine, breast-cancer, digits, diabetes, rings, moons, sine, parabola, noise"
FORMAT_NAMES = ("text", "libsvm", "xlsx", "parquet", "npy", "npz", "mat")

_SEVERAL = {"nargs": "+", "action": "extend"}
_LAYOUT: dict[str, dict[str, Any]] = {
    "format": {"choices": FORMAT_NAMES, "help": "the kind of file"},
    "encoding": {"metavar": "NAME", "help": "such as utf-8, utf-16 or cp1252"},
    "separator": {"metavar": "MARK", "help": "one character, or comma, semicolon, tab or space"},
    "decimal": {"metavar": "MARK", "help": "a point or a comma"},
    "thousands": {"metavar": "MARK", "help": "the mark that groups digits, or '' for none"},
    "header": {"action": BooleanOptionalAction, "help": "whether the first row names the columns"},
    "skip_rows": {"type": count, "metavar": "N", "help": "the lines or sheet rows above the table"},
    "part": {"metavar": "NAME", "help": "the sheet, variable or archive member"},
    "transposed": {"action": BooleanOptionalAction, "help": "whether each column is an observation"},
    "missing": {**_SEVERAL, "metavar": "TEXT", "help": "more markers of a missing value, such as -999"},
}
_ROLES: dict[str, dict[str, Any]] = {
    "label": {"metavar": "COLUMN"},
    "features": {**_SEVERAL, "metavar": "COLUMN", "help": "use exactly these columns"},
    "ignore": {**_SEVERAL, "metavar": "COLUMN", "help": "leave these columns out"},
}


def read_flag(option: str, *, held_out: bool = False) -> str:
    """The flag for a field of `ReadOptions`. `--format` is taken: it is the output's."""
    name = "file-format" if option == "format" else option.replace("_", "-")
    return f"--held-out-{name}" if held_out and option in _LAYOUT else f"--{name}"


def add_reading_flags(parser: ArgumentParser, label: str = "colours the scores") -> None:
    """Declare the flags that override the reader's guesses. `label` says what the label is for."""
    group = parser.add_argument_group(
        "reading",
        "Each is guessed unless it is given. Those down to --missing apply to a held-out file too, unless it "
        "has its own, such as --held-out-part or --held-out-decimal.",
    )
    for name, spec in (_LAYOUT | _ROLES).items():
        action = group.add_argument(read_flag(name), dest=f"read_{name}", default=SUPPRESS, **spec)
        if name == "label":
            action.help = f"{label} and is not a feature; '' for none"
    for name, spec in _LAYOUT.items():
        flag = read_flag(name, held_out=True)
        group.add_argument(flag, dest=f"second_{name}", default=SUPPRESS, **spec).help = SUPPRESS


def read_fields(options: Namespace, *, held_out: bool = False) -> dict[str, Any]:
    """The fields of `ReadOptions` that were given, for the data or else for the held-out file."""
    given = vars(options)
    return {
        name: given[f"{prefix}_{name}"]
        for prefix in (("read", "second") if held_out else ("read",))
        for name in (_LAYOUT if held_out else _LAYOUT | _ROLES)
        if f"{prefix}_{name}" in given
    }


def add_choice_flags(parser: ArgumentParser) -> None:
    """Declare a flag for each field of `Choices`."""
    add = parser.add_argument_group("analysis").add_argument
    _add_kernel_flags(add)
    add("--centered", action="store_true", help="subtract the mean in feature space, as scikit-learn does")
    add("--components", type=count, default=60, metavar="K", help="the table runs from k = 1 to K")
    add("--delta", type=float, default=0.05, metavar="D", help="the bounds hold with probability 1 - D")
    add("--keep", type=float, default=0.9, metavar="SHARE", help="the share of new data to keep")
    _add_split_flags(add)


def add_kernel_flags(parser: ArgumentParser) -> None:
    """Declare the fields of `FitChoices` that give the kernel."""
    add = parser.add_argument_group("kernel").add_argument
    _add_kernel_flags(add)
    add(
        "--width",
        type=float,
        default=SUPPRESS,
        metavar="W",
        help="in place of --b: the bandwidth is W times that median (default: 1)",
    )


def add_fit_flags(parser: ArgumentParser) -> None:
    """Declare a flag for each field of `FitChoices`."""
    add_kernel_flags(parser)
    add = parser.add_argument_group("fit").add_argument
    add(
        "--reg", type=float, default=1e-3, metavar="R", help="the ridge, as a share of the covariance's trace"
    )
    add(
        "--cv",
        action="store_true",
        help="choose the bandwidth and the ridge on the training rows, by 5 folds",
    )
    _add_split_flags(add)


def _add_kernel_flags(add: Callable[..., object]) -> None:
    add("--kernel", default="gaussian", metavar="NAME", help=f"one of {KERNEL_NAMES}")
    add(
        "--b",
        type=float,
        default=SUPPRESS,
        help="the Gaussian kernel is exp(-b |x - y|^2); others get its bandwidth, 1/sqrt(2b) "
        "(default: the training rows' median distance is the bandwidth)",
    )
    add("--degree", type=count, default=2, metavar="P", help="the polynomial kernel is (1 + x'y)^P")
    add("--aspect", type=float, default=2.0, metavar="A", help="the window is A times wider on one feature")
    add(
        "--standardize",
        action=BooleanOptionalAction,
        default=True,
        help="give each feature mean 0 and deviation 1 on the training rows",
    )


def _add_split_flags(add: Callable[..., object]) -> None:
    add(
        "--held-out-share",
        type=float,
        default=0.3,
        metavar="SHARE",
        help="the share of rows held out, without a second file",
    )
    add("--seed", type=int, default=0, help="fixes the split and the resampling")
    add("--retuned", action="store_true", help="say that a setting was chosen after seeing an earlier result")

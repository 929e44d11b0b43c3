"""The flags that describe a simulation, shared by `simulate` and `sweep`."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

# Written out, because the help must not load NumPy. The core checks the names, and a test compares the lists.
KERNEL_NAMES = "gaussian, window, laplacian, matern32, matern52, periodic, brownian, linear, polynomial"
DENSITY_NAMES = "normal, uniform, circle, mixture, student"
SOLVER_NAMES = "auto, dense, deep, iterative, banded, low_rank"

# The core's errors name its own arguments. These are the ones that are spelt differently here.
_SPELLINGS = {
    "n_components": "--components",
    "n_held_out": "--held-out",
    "n_replicates": "--replicates",
    "n_jobs": "--jobs",
}


def count(text: str) -> int:
    """A whole number, which may be written as 1e6."""
    if not float(text).is_integer():
        raise ArgumentTypeError(f"must be a whole number, got {text}")
    return int(float(text))


class Flag(NamedTuple):
    """A setting that a sweep may vary."""

    name: str
    read: Callable[[str], object]
    default: object
    metavar: str
    help: str

    @property
    def spelling(self) -> str:
        return "--" + self.name.replace("_", "-")


VARIED = (
    Flag("kernel", str, "gaussian", "NAME", f"one of {KERNEL_NAMES}"),
    Flag("density", str, "normal", "NAME", f"one of {DENSITY_NAMES}"),
    Flag(
        "b", float, 3.0, "B", "the Gaussian kernel is exp(-b (x - y)^2); others get its bandwidth, 1/sqrt(2b)"
    ),
    Flag("variance", float, 0.25, "V", "the density's variance"),
    Flag("dimension", count, 1, "D", "the normal density's dimension"),
    Flag("degree", count, 2, "P", "the polynomial kernel is (1 + x'y)^P"),
    Flag("aspect", float, 2.0, "A", "the window is A times wider along the first axis"),
    Flag("m", count, 500, "M", "the number of points in the sample"),
    Flag("delta", float, 0.05, "D", "the bounds hold with probability 1 - D"),
    Flag("held_out", count, 2000, "N", "the number of held-out points"),
)


def add_fixed_flags(parser: ArgumentParser) -> None:
    """Declare the settings that a sweep holds fixed."""
    add = parser.add_argument
    add("--seed", type=int, default=0, help="fixes the random draws")
    add("--components", type=count, default=60, metavar="K", help="the table runs from k = 1 to K")
    add("--guarantees", type=count, metavar="K", help="add our sharper bounds, which hold for all k up to K")
    add("--centered", action="store_true", help="subtract the mean in feature space; Theorems 6 and 7 go")
    add("--solver", default="auto", metavar="NAME", help=f"one of {SOLVER_NAMES}")
    add(
        "--tolerance", type=float, metavar="T", help="ask for each error to be at most T times its eigenvalue"
    )


@contextmanager
def errors_name_flags() -> Iterator[None]:
    """Reword the core's errors in the command line's terms."""
    try:
        yield
    except ValueError as error:
        raise ValueError(re.sub(r"\w+", lambda word: _SPELLINGS.get(word[0], word[0]), str(error))) from error

"""The controls of the work on a table, for every page, link, flag and lesson."""

import csv
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import pydantic

from kpca_core.kernels import KERNEL_PARAMETERS, KERNELS
from kpca_lab.analysis.choices import FOLDS, MAX_COMPONENTS, Choices, choices_from
from kpca_lab.analysis.columns import numeric_columns
from kpca_lab.controls import Choice, Compound, Count, Number, Setting, Switch
from kpca_lab.reading import ReadOptions, Table
from kpca_lab.reading.options import GUESS

_PLACES = re.compile(r"none|[1-9][0-9]{0,6}(,[1-9][0-9]{0,6})*")


@dataclass(frozen=True)
class TableName(Compound):
    """One of the server's tables."""

    name: str = "table"
    label: str = "Table"
    help: str = ""
    expects: str = "a table on this server"

    def parse(self, text: str) -> str:
        return text

    def format(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class Columns(Compound):
    """One column of the table, or `several`. A link has their names as CSV, or their numbers from 1."""

    name: str
    label: str
    help: str
    otherwise: str = ""  # What is taken if none is chosen.
    several: bool = False
    offered: Callable[[Table], list[str]] = numeric_columns
    expects: str = "column names, with commas between"

    def parse(self, text: str) -> tuple[int | str, ...]:
        if _PLACES.fullmatch(text.strip()):
            return tuple(map(int, re.findall(r"[0-9]+", text)))
        with suppress(csv.Error):
            if (names := tuple(next(csv.reader([text], strict=True)))) and all(names):
                return names
        raise ValueError(f"it must be {self.expects}")

    def format(self, value: tuple[int | str, ...]) -> str:
        def cell(name: str) -> str:
            return (
                '"' + name.replace('"', '""') + '"'
                if _PLACES.fullmatch(name.strip()) or {*name} & {*',"\r\n'}
                else name
            )

        return ",".join(cell(each) if isinstance(each, str) else str(each) for each in value) or "none"

    def named(self, value: tuple[int | str, ...] | None, table: Table) -> list[str | None]:
        """The names of these columns of a `table`, with None for any that it lacks."""
        names = table.names
        known: dict[int | str, str] = {**dict(enumerate(names, 1)), **dict(zip(names, names, strict=True))}
        return [known.get(each) for each in value or ()]


class Corrections(Compound):
    """How one of the server's tables is read, as JSON of the `ReadOptions` that are no guesses."""

    name, label, help = "reading", "Reading", ""
    expects = 'reading options in JSON, such as {"part":"Sheet2"}'

    def parse(self, text: str) -> ReadOptions:
        try:
            return pydantic.TypeAdapter(ReadOptions).validate_json(text, extra="forbid")
        except ValueError:
            raise ValueError(f"it must be {self.expects}") from None

    def format(self, value: ReadOptions) -> str:
        own = {name: given for name, given in asdict(value).items() if given != getattr(GUESS, name)}
        return json.dumps(own, separators=(",", ":"), ensure_ascii=False)


TABLE, READING = TableName(), Corrections()
SECOND_FILE = Switch("second_file", "Held-out file", "That one was uploaded. The link does not hold it.")
NEW_FILE = replace(SECOND_FILE, name="new_file", label="File of new rows")
ALONG = Columns("along", "Along", "The column on whose values the bumps are centred.")

GROUP = Columns(
    "group",
    "Group",
    "The column, such as a patient or a batch, whose rows stay together in every split, fold and resample.",
    "a repeated identifier, or a column whose rows are alike",
)
SPLIT = Choice(
    "split",
    "Held-out rows",
    "If neighbouring rows are alike, whole runs of them are held out, and the result is an estimate. If the "
    "file is merely sorted, a random split certifies it.",
    (
        ("auto", "As the rows suggest"),
        ("random", "At random"),
        ("runs", "Runs of consecutive rows"),
        ("order", "The last rows"),
    ),
)
ANY_KERNEL = Choice(
    "kernel",
    "Kernel",
    "A function of your own works in Python only, as `kpca_core.kernels.FunctionKernel`, "
    "because a page must not run a visitor's code.",
    tuple((name, kernel.label) for name, kernel in KERNELS.items()),
)
KERNEL = Choice(
    "kernel",
    "Kernel",
    "The command line and Python have more.",
    tuple((name, named.label) for name, named in KERNELS.items() if named.radial or name == "polynomial"),
)
# What shapes a kernel, other than its bandwidth.
SHAPES = {name: Number.of(parameter) for name, parameter in KERNEL_PARAMETERS.items() if name != "b"}
B = Number(
    "b",
    "Bandwidth parameter b",
    "b = 1/(2h²), for a bandwidth h: scikit-learn's gamma. Left out, h is the median distance between "
    "training rows.",
    low=1e-12,
    high=1e12,
    default=0,
    unset="median",
)
WIDTH = Number(
    "width",
    "Bandwidth ÷ median",
    "The bandwidth h, as a multiple of the median distance between training rows. A narrow kernel can fit "
    "anything, and a wide one is nearly linear.",
    low=0.05,
    high=10,
    default=1,
)
REG = Number(
    "reg",
    "Ridge",
    "Added to the covariance in feature space, as a share of its trace. With too little, "
    "the method fits noise.",
    low=0.000001,
    high=1,
    default=0.001,
)
CV = Switch(
    "cv",
    "Cross-validate",
    f"Choose the bandwidth and the ridge by {FOLDS}-fold cross-validation, on the training rows alone.",
)
STANDARDIZE = Switch(
    "standardize",
    "Standardise the columns",
    "Give each column mean 0 and deviation 1 on the training rows, so that units do not matter.",
    default=True,
)
HELD_OUT_SHARE = Number(
    "held_out_share",
    "Share held out",
    "The share of the rows that the fit never sees. A second file takes their place.",
    low=0.01,
    high=0.95,
    default=0.3,
)
SEED = Number("seed", "Seed", "Hold out other rows.", 0, 2**32 - 1, 0, whole=True, always_linked=True)
RETUNED = Switch("retuned", "Retuned", "Say that a setting was chosen after seeing an earlier result.")
FIT: tuple[Setting, ...] = (
    KERNEL,
    *SHAPES.values(),
    WIDTH,
    REG,
    CV,
    STANDARDIZE,
    HELD_OUT_SHARE,
    SEED,
    RETUNED,
)

CENTERED = Switch(
    "centered",
    "Centre in feature space",
    "On, as in scikit-learn, the components describe how rows differ. Off, as in the paper, the first mostly "
    "describes what all rows share, and Theorem 6 applies. A Gram matrix is not centred unless you say so.",
    default=True,
)
COMPONENTS = Count(
    "components",
    "Components to compute",
    "The most that a verdict can name.",
    high=MAX_COMPONENTS,
    default=60,
)
DELTA = Number("delta", "Risk δ", "The verdict has confidence 1 − δ.", low=0.001, high=0.5, default=0.05)
KEEP = Number("keep", "Keep", "The share of new data that the components must keep.", 0.01, 0.9999, 0.9)
SPLIT_SEED = replace(SEED, help="Fixes the split, and every other random draw.", always_linked=False)
MATRIX = Choice(
    "matrix",
    "The table holds",
    "A square table may be a Gram matrix that you computed, or distances, which give classical scaling.",
    (("features", "Features"), ("gram", "A Gram matrix"), ("distance", "Distances")),
)
PAIRWISE = Switch(
    "pairwise",
    "Each entry depends on its two rows alone",
    "State that the Gram matrix was not centred, scaled or tuned on all its rows. A verdict needs that.",
)
RADIUS_SQUARED = Number(
    "radius_squared",
    "Bound on the diagonal, R²",
    "The most that κ(x, x) can be for any x, known in advance. A constant diagonal gives it.",
    low=1e-12,
    high=1e12,
    default=0,
    unset="constant",
)
DECAY = (
    Number(
        "decay_from",
        "From k",
        "The first k of the power law's fit.",
        1,
        MAX_COMPONENTS,
        0,
        True,
        unset="auto",
    ),
    Number(
        "decay_to", "To k", "The last k of the power law's fit.", 3, MAX_COMPONENTS, 0, True, unset="auto"
    ),
)
FORECAST = Number(
    "forecast",
    "With this many rows",
    "Forecast the eigenvalues of so many rows, up to ten times those that were fitted.",
    1,
    10**9,
    0,
    True,
    unset="four times",
    of_one_table=True,
)
BACKTEST = Switch("backtest", "Backtest", "See how the forecast did from each half of your rows to them all.")
USE = Number(
    "use",
    "Components to use",
    "For the rebuilt table, and for a saved model's residual.",
    1,
    MAX_COMPONENTS,
    0,
    True,
    unset="the verdict's",
)
# Those of kernel PCA's verdict: the ones that only query a fit, and the ones that shape it.
QUESTION = (KEEP, DELTA, COMPONENTS)
TUNING: tuple[Setting, ...] = (
    MATRIX,
    PAIRWISE,
    RADIUS_SQUARED,
    ANY_KERNEL,
    B,
    *SHAPES.values(),
    STANDARDIZE,
    CENTERED,
    HELD_OUT_SHARE,
    SPLIT_SEED,
)


def in_effect(values: Mapping[str, Any]) -> list[Setting]:
    """Those of the FIT controls that bear on the fit at these values, in the order of a sidebar."""
    uses = KERNELS[values["kernel"]].uses
    by_hand = [] if values["cv"] else [WIDTH, REG] if "b" in uses else [REG]
    shapes = [SHAPES[name] for name in uses if name in SHAPES]
    return [CV, *by_hand, KERNEL, *shapes, STANDARDIZE, HELD_OUT_SHARE, SEED]


def fit_choices(values: Mapping[str, Any]) -> Choices:
    """What the FIT controls say, less whatever has no effect, and without RETUNED."""
    return choices_from({control.name: values[control.name] for control in in_effect(values)})

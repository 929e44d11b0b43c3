"""The controls of the pages that run a kernel method on a table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from kpca_core.kernels import KERNELS
from kpca_lab import controls
from kpca_lab.controls import Choice, Compound, Number, Switch
from kpca_lab.methods.choices import FOLDS, FitChoices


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
    """Columns of the table, by their numbers from 1."""

    name: str
    label: str
    help: str
    expects: str = "column numbers, with commas between"

    def parse(self, text: str) -> tuple[int, ...]:
        if not re.fullmatch(r"(none|[1-9][0-9]{0,6}(,[1-9][0-9]{0,6})*)", text.strip()):
            raise ValueError(f"it must be {self.expects}")
        return tuple(map(int, re.findall(r"[0-9]+", text)))

    def format(self, value: tuple[int, ...]) -> str:
        return ",".join(map(str, value)) or "none"


TABLE = TableName()
LABEL = Columns("label", "Classes", "The column that holds each row's class. The features tell them apart.")
RESPONSE = Columns("response", "Response", "The column to predict from the other features.")
ALONG = Columns("along", "Along", "The column on whose values the bumps are centred.")
FIRST = Columns("first", "First set", "Columns that are measured together, such as one instrument's.")
SECOND = Columns("second", "Second set", "The columns that may be related to the first set.")
CLASS = Number(
    "class", "Class with a prior", "The class whose prior the slider sets.", 1, 200, 1, True, False, False
)
PRIOR = Number(
    "prior",
    "Prior (%)",
    "How common this class is taken to be. The others share the rest. It starts at the class's share of the "
    "training rows, and moves the boundary without a new fit.",
    low=0,  # Its share.
    high=99,
    default=0,
    whole=True,
    log=False,
    always_linked=False,
)
OF_ONE_TABLE = (LABEL, RESPONSE, ALONG, FIRST, SECOND, CLASS, PRIOR)

LEVEL = Number(
    "level",
    "Level α",
    "On unrelated columns, the verdict is “related” at most this share of the time.",
    low=0.001,
    high=0.2,
    default=0.05,
    always_linked=False,
)
DIRECTIONS = Number(
    "directions",
    "Directions",
    "The response is regressed linearly on this many directions.",
    low=1,
    high=8,
    default=1,
    whole=True,
    log=False,
    always_linked=False,
)
SLICES = Number(
    "slices",
    "Slices",
    "The response is cut at its quantiles into this many slices. There is one direction fewer, at most.",
    low=2,
    high=50,
    default=10,
    whole=True,
    always_linked=False,
)

KERNEL = Choice(
    "kernel",
    "Kernel",
    "The command line and Python have more.",
    tuple(
        (name, KERNELS[name].label)
        for name in ("gaussian", "laplacian", "matern32", "matern52", "polynomial")
    ),
)
DEGREE = replace(controls.DEGREE, help="The kernel is (1 + x′y)^degree.")
WIDTH = Number(
    "width",
    "Bandwidth ÷ median",
    "The bandwidth h, as a multiple of the median distance between training rows. A narrow kernel can fit "
    "anything, and a wide one is nearly linear.",
    low=0.05,
    high=10,
    default=1,
    always_linked=False,
)
REG = Number(
    "reg",
    "Ridge",
    "Added to the covariance in feature space, as a share of its trace. With too little, "
    "the method fits noise.",
    low=0.000001,
    high=1,
    default=0.001,
    always_linked=False,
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
    "The share of the rows that the fit never sees.",
    low=0.05,
    high=0.9,
    default=0.3,
    always_linked=False,
)
SEED = replace(controls.SEED, help="Hold out other rows.")
RETUNED = Switch("retuned", "", "")
FIT = (KERNEL, DEGREE, WIDTH, REG, CV, STANDARDIZE, HELD_OUT_SHARE, SEED, RETUNED)


def fit_choices(values: Mapping[str, Any]) -> FitChoices:
    """What the FIT controls say, less whatever has no effect, and without RETUNED."""
    names = ["kernel", "cv", "standardize", "held_out_share", "seed"]
    uses = KERNELS[values["kernel"]].uses
    names += ["degree"] * ("degree" in uses) + ["reg", *["width"] * ("b" in uses)] * (not values["cv"])
    return FitChoices(**{name: values[name] for name in names})

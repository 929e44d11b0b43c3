"""Every control, declared once, and how its value is written in a link and read back."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kpca_core import Study, simulate
from kpca_core.densities import DENSITIES, Density, named_density
from kpca_core.kernels import KERNELS, Kernel, named_kernel
from kpca_core.progress import Progress
from kpca_lab.pairs import Pair

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# Round numbers that lie almost evenly on a log scale, ten to a decade.
_MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


@dataclass(frozen=True)
class Number:
    """A number in a closed range. `name` is its query parameter."""

    name: str
    label: str
    help: str
    low: float
    high: float
    default: float
    whole: bool = False
    log: bool = True
    always_linked: bool = True  # If not, a link leaves the default out.

    @cached_property
    def stops(self) -> tuple[float, ...]:
        """Where a slider can rest. A link may name any value between them."""
        if not self.log:
            return tuple(range(int(self.low), int(self.high) + 1))
        decades = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
        rounds = (float(f"{mantissa}e{decade}") for decade in decades for mantissa in _MANTISSAS)
        inside = {x for x in rounds if self.low < x < self.high and (x.is_integer() or not self.whole)}
        return tuple(sorted(inside | {self.low, self.default, self.high}))

    @property
    def expects(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"

    def parse(self, text: str) -> float:
        value = float(text) if _DECIMAL.fullmatch(text.strip()) else math.nan
        if not self.low <= value <= self.high or (self.whole and not value.is_integer()):
            raise ValueError(f"{self.name} must be {self.expects}")
        return int(value) if self.whole else value

    def format(self, value: float) -> str:
        """The shortest text that parses back to exactly `value`."""
        return repr(value).removesuffix(".0")


@dataclass(frozen=True)
class Switch:
    """An on-or-off choice. `name` is its query parameter."""

    name: str
    label: str
    help: str
    default: bool = False
    always_linked = False
    expects = "true or false"

    def parse(self, text: str) -> bool:
        word = text.strip().lower()
        if word not in ("true", "false", "1", "0"):
            raise ValueError(f"{self.name} must be {self.expects}")
        return word in ("true", "1")

    def format(self, value: float) -> str:
        return "true" if value else "false"


@dataclass(frozen=True)
class Choice:
    """One of a few names. `options` pairs each with its label, and the first is the default."""

    name: str
    label: str
    help: str
    options: tuple[tuple[str, str], ...]
    always_linked = False

    @property
    def default(self) -> str:
        return self.options[0][0]

    @property
    def expects(self) -> str:
        return f"one of {', '.join(dict(self.options))}"

    def parse(self, text: str) -> str:
        word = text.strip().lower()
        if word not in dict(self.options):
            raise ValueError(f"{self.name} must be {self.expects}")
        return word

    def format(self, value: str) -> str:
        return value


class Compound(ABC):
    """A value of several parts, which is None until it is set. The errors of `parse` name the faulty part."""

    name: str
    label: str
    help: str
    expects: str
    default = None
    always_linked = False

    @abstractmethod
    def parse(self, text: str) -> Any: ...

    @abstractmethod
    def format(self, value: Any) -> str: ...


Control = Number | Switch | Choice | Compound

KERNEL = Choice(
    "kernel",
    "Kernel",
    "A function of your own works in Python only, as `kpca_core.kernels.FunctionKernel`, "
    "because a page must not run a visitor's code.",
    tuple((name, kernel.label) for name, kernel in KERNELS.items()),
)
DENSITY = Choice(
    "density",
    "Density",
    "What the points are drawn from. Only the densities that suit the kernel are listed: the Brownian kernel "
    "needs x ≥ 0, and a polynomial one needs moments that the heavy tail lacks.",
    tuple((name, density.label) for name, density in DENSITIES.items()),
)
DIMENSION = Number(
    "dimension",
    "Dimension d",
    "The number of coordinates of a point. They are independent, and each has the variance σ².",
    low=1,
    high=10,
    default=1,
    whole=True,
    log=False,
    always_linked=False,
)
DEGREE = Number(
    "degree",
    "Polynomial degree",
    "The kernel is (1 + xy)^degree. It has degree + 1 features, so later eigenvalues are exactly zero.",
    low=1,
    high=8,
    default=2,
    whole=True,
    log=False,
    always_linked=False,
)
ASPECT = Number(
    "aspect",
    "Window aspect",
    "The window H is diagonal. Its width is aspect·h along the first axis, and h along any others.",
    low=0.25,
    high=10,
    default=2,
    always_linked=False,
)
B = Number(
    "b",
    "Kernel b",
    "A larger b makes the kernel narrower, with bandwidth h = 1/√(2b), and the spectrum flatter.",
    low=0.03,
    high=100,
    default=3,
)
VARIANCE = Number(
    "variance",
    "Density variance σ²",
    "Changing σ² stretches the same sample. With a Gaussian, Laplacian or Matérn kernel, "
    "the spectra depend only on the product b·σ².",
    low=0.03,
    high=10,
    default=0.25,
)
M = Number(
    "m",
    "Sample size m",
    "How many points kernel PCA is fitted to. A larger m extends the same sample.",
    low=10,
    high=1_000_000,
    default=500,
    whole=True,
)
DELTA = Number(
    "delta",
    "Failure probability δ",
    "Each bound may fail on at most this share of samples. A smaller δ loosens the bounds, "
    "and changes nothing else.",
    low=0.001,
    high=0.5,
    default=0.05,
)
COMPONENTS = Number(
    "components",
    "Components",
    "The largest k that is computed. A sample of m points has at most m components.",
    low=1,
    high=100,
    default=60,
    whole=True,
    log=False,
)
HELD_OUT = Number(
    "held_out",
    "Held-out points",
    "How many fresh points, unseen by the fit, the held-out residual is averaged over.",
    low=100,
    high=20_000,
    default=2_000,
    whole=True,
)
SEED = Number(
    "seed",
    "Seed",
    "Draw other points. Nothing else changes the seed.",
    low=0,
    high=2**32 - 1,
    default=0,
    whole=True,
)
CENTERED = Switch(
    "centered",
    "Centred",
    "Subtract the mean in feature space first, as ordinary PCA and scikit-learn do, so that the components "
    "describe the spread about the mean. Off, they pass through the origin, as in the paper. "
    "Theorem 6 is stated only for that uncentred case.",
)
DEEP = Switch("deep", "Deep tail", "Show every computed component, however small.")
ROUNDING = Switch(
    "rounding",
    "Ordinary floating point",
    "Overlay what a standard eigenvalue routine reports for the same Gram matrix, "
    "and shade the floor below which that is rounding noise. Uncentred only. Past 2,000 points, "
    "only for the Gaussian kernel on a line: the routine then gets a smaller, weighted sample with the same "
    "leading eigenvalues.",
)
BAND = Switch(
    "band",
    "Band over samples",
    "Show where the Gram eigenvalues of other samples of this size fall. It is drawn once the controls rest.",
    default=True,
)
INTERVALS = Switch(
    "intervals",
    "Intervals for λ (ours)",
    "Confidence intervals for the first ten process eigenvalues, from the sample alone: they need no "
    "knowledge of the density. They are not from the paper. Uncentred, and with a finite R², only.",
)
LINEAR = Switch("linear", "Linear axis", "Draw the residuals on a linear axis in place of the log axis.")

SIMULATION = (
    *(KERNEL, DENSITY, DIMENSION, DEGREE, ASPECT),
    *(B, VARIANCE, M, DELTA, COMPONENTS, HELD_OUT, SEED, CENTERED),
)


def settle(values: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The SIMULATION values, with a pair that is offered and an m within its limit. Notes say what moved."""
    settled = {control.name: values.get(control.name, control.default) for control in SIMULATION}
    asked = Pair(*(settled[control.name] for control in (KERNEL, DENSITY, DIMENSION, DEGREE)))
    pair, notes = asked.nearest_offered(), []
    if pair.density != asked.density:
        notes.append(f"The density is set to “{DENSITIES[pair.density].label}”, because {asked.objection}.")
    elif pair != asked:
        notes.append(f"The dimension is set to 1, because {asked.objection}.")
    if settled[M.name] > pair.largest_m:
        notes.append(
            f"The sample size is cut from {settled[M.name]:,} to {pair.largest_m:,}, the pages' limit for "
            "this kernel and density. Python and `kpca-lab simulate` go further."
        )
        settled[M.name] = pair.largest_m
    return settled | {DENSITY.name: pair.density, DIMENSION.name: pair.dimension}, notes


@dataclass(frozen=True)
class Simulation:
    """The values of the SIMULATION controls: all that decides a simulated study.

    With `held_out=0` the study has the spectra alone.
    """

    b: float
    variance: float
    m: int
    delta: float
    components: int
    held_out: int
    seed: int
    centered: bool = False
    kernel_name: str = KERNEL.default
    density_name: str = DENSITY.default
    dimension: int = int(DIMENSION.default)
    degree: int = int(DEGREE.default)
    aspect: float = ASPECT.default

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> "Simulation":
        """Take each control from `values`, by name, or else from the paper's example, and `settle` them."""
        settled, _ = settle(values)
        return cls(kernel_name=settled.pop(KERNEL.name), density_name=settled.pop(DENSITY.name), **settled)

    @property
    def pair(self) -> Pair:
        return Pair(self.kernel_name, self.density_name, self.dimension, self.degree)

    @property
    def largest_m(self) -> int:
        """The largest m that the pages allow for this kernel and density."""
        return self.pair.largest_m

    @property
    def largest_live_m(self) -> int:
        """The largest m at which a study is quick enough to follow a moving slider."""
        return 50_000 if self.pair.is_cheap else 1_000

    @property
    def is_quick(self) -> bool:
        """Whether a study takes so little time that it needs no progress bar, and no way to abandon it."""
        return self.m <= (5_000 if self.pair.is_cheap else 500) and self.held_out <= HELD_OUT.default

    @property
    def kernel(self) -> Kernel:
        return named_kernel(
            self.kernel_name, b=self.b, degree=self.degree, aspect=self.aspect, dimension=self.dimension
        )

    @property
    def density(self) -> Density:
        return named_density(self.density_name, variance=self.variance, dimension=self.dimension)

    def run(self, progress: Progress | None = None) -> Study:
        return simulate(
            self.kernel,
            self.density,
            m=self.m,
            n_held_out=self.held_out or 1,
            residuals=self.held_out > 0,
            delta=self.delta,
            n_components=self.components,
            seed=self.seed,
            centered=self.centered,
            progress=progress,
        )


@dataclass(frozen=True)
class Refusal:
    """A value in a link that could not be used. `text` is the user's: show it only as literal text."""

    control: Control
    text: str
    cause: str = field(default="", compare=False)

    @property
    def reason(self) -> str:
        control = self.control
        default: Any = control.default
        if default is None:
            return f"The link's {control.name} is left out, because {self.cause}."
        return (
            f"The link's {control.name} must be {control.expects}, "
            f"so the default, {control.format(default)}, is used."
        )

    @property
    def echo(self) -> str:
        text = "".join(char if char.isprintable() else " " for char in self.text[:60])
        return f"{self.control.name}={text}{'…' if len(self.text) > 60 else ''}"


def read_link(controls: Iterable[Control], query: Mapping[str, str]) -> tuple[dict[str, Any], list[Refusal]]:
    """The value of each control in a link. One that is absent or refused takes its default."""
    values: dict[str, Any] = {}
    refusals = []
    for control in controls:
        values[control.name] = control.default
        if control.name in query:
            try:
                values[control.name] = control.parse(query[control.name])
            except ValueError as error:
                refusals.append(Refusal(control, query[control.name], str(error)))
    return values, refusals


def write_link(controls: Iterable[Control], values: Mapping[str, Any]) -> dict[str, str]:
    """The query parameters that restore `values`: the usual numbers, and whatever else is not its default."""
    return {
        control.name: control.format(values[control.name])
        for control in controls
        if control.always_linked or values[control.name] != control.default
    }

"""Every bound, described once. Tables, validity, coverage, figures, sentences and exports read `BOUNDS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from kpca_core import bounds
from kpca_core.common import Indices, Matrix, Progress, Vector
from kpca_core.guarantees import training
from kpca_core.guarantees.held_out import held_out_bound, residual_range
from kpca_core.guarantees.split import split_bound
from kpca_core.kernels import Kernel
from kpca_core.solvers import Spectrum


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a bound for k = 1 … `count` may use. The density is not among it."""

    kernel: Kernel
    spectrum: Spectrum
    sample: Matrix
    held_out: Matrix
    radius_squared: float
    delta: float
    count: int
    seed: int = 0
    progress: Progress | None = None
    held_out_groups: Indices | None = None

    @property
    def setting(self) -> tuple[int, float, float]:
        """m, R² and δ."""
        return len(self.sample), self.radius_squared, self.delta

    @cached_property
    def diagonal(self) -> Vector:
        """κ(xᵢ, xᵢ) on the sample."""
        return self.kernel.diagonal(self.sample)

    def tail(self, side: int) -> Vector:
        """The training residual, moved up (+1) or down (−1) by its error, so that error loosens a bound."""
        return (self.spectrum.tail.value + side * self.spectrum.tail.error)[: self.count]

    def eigenvalues(self, side: int) -> Vector:
        """The Gram eigenvalues, moved likewise."""
        return (self.spectrum.eigenvalues + side * self.spectrum.error)[: self.count]


class LineStyle(NamedTuple):
    """How a bound is drawn everywhere: its legend, a hue of the palette, and Plotly's dash and marker."""

    legend: str
    hue: Literal["blue", "vermilion", "green", "purple", "gold", "grey", "violet"]
    dash: str
    marker: str
    width: float = 2


@dataclass(frozen=True)
class Bound:
    """A limit on a `quantity`, from one `side`, that holds for every k at once with probability 1 − δ.

    Every bound needs a finite R². One that is `held_out` rests on the held-out points, and holds for any fit.
    The others rest on the sample, and need it uncentred, with a kernel that was fixed beforehand.
    Two ends that spend one δ between them name their `interval`. A `slow` bound is left out for a large m.
    """

    name: str
    label: str
    summary: str  # Markdown, for the page's table of methods
    compute: Callable[[Evidence], Vector]
    line: LineStyle
    quantity: str = "expected_residual"
    side: Literal["upper", "lower"] = "upper"
    ours: bool = True
    held_out: bool = False
    interval: str = ""
    slow: bool = False

    @property
    def stem(self) -> str:
        """The name less what its fellows share: `refined`, `held_out`, `lower`."""
        return self.name.removesuffix("_bound").removeprefix("process_tail_")


def _split(e: Evidence) -> Vector:
    return split_bound(
        e.spectrum,
        e.sample,
        e.radius_squared,
        e.delta,
        n_components=e.count,
        seed=e.seed,
        progress=e.progress,
    )


def _held_out(e: Evidence) -> Vector:
    largest = residual_range(e.spectrum, e.sample, e.radius_squared)
    return held_out_bound(
        e.spectrum,
        e.held_out,
        largest,
        e.delta,
        n_components=e.count,
        groups=e.held_out_groups,
        progress=e.progress,
    )


def _eigenvalue_end(side: Literal["upper", "lower"], compute: Callable[[Evidence], Vector]) -> Bound:
    line = LineStyle("Interval for λ<sub>k</sub> (ours)", "blue", "solid", "line-ew-open", 1.2)
    about = "Eigenvalue intervals", "Matrix Chernoff bounds on each process eigenvalue."
    return Bound(
        f"eigenvalue_{side}",
        *about,
        compute,
        line,
        "process_eigenvalue",
        side,
        interval="eigenvalue_interval",
    )


_ALL = (
    Bound(
        "theorem6",
        "Theorem 6",
        "The paper's bound on the expected residual.",
        lambda e: bounds.theorem6(e.spectrum.tail.value, e.diagonal, e.radius_squared, e.delta),
        LineStyle("Theorem 6", "gold", "solid", "triangle-down", 3),
        ours=False,
    ),
    Bound(
        "theorem7",
        "Theorem 7",
        "The paper's bound on the expected captured norm.",
        lambda e: bounds.theorem7(e.spectrum.eigenvalues, e.diagonal, e.radius_squared, e.delta),
        LineStyle("Theorem 7", "gold", "solid", "triangle-up", 3),
        "expected_captured",
        "lower",
        ours=False,
    ),
    Bound(
        "refined_bound",
        "Refined bound",
        r"$\min_{\ell \le k} [\sum_{i>\ell} \mu_i + R^2 \sqrt{\ell/m}] + R^2 \sqrt{\ln(K/\delta)/(2m)}$",
        lambda e: training.refined_bound(e.tail(+1), *e.setting),
        LineStyle("Refined (ours)", "gold", "dash", "triangle-left-open"),
    ),
    Bound(
        "split_bound",
        "Split bound",
        "Half the sample designs a test, and the other half takes it. It bounds the whole sample's axes.",
        _split,
        LineStyle("Split (ours)", "grey", "dashdot", "star"),
        slow=True,
    ),
    Bound(
        "held_out_bound",
        "Held-out bound",
        "A confidence bound, by betting, on the mean of the held-out points' residuals.",
        _held_out,
        LineStyle("Held-out bound (ours)", "violet", "longdash", "triangle-up-open"),
        held_out=True,
    ),
    Bound(
        "process_tail_lower",
        "Tail's lower bound",
        "Chernoff's bound under the process tail: no $k$ axes can leave less.",
        lambda e: training.process_tail_lower(e.tail(-1), *e.setting),
        LineStyle("Lower bound (ours)", "blue", "dot", "triangle-right-open"),
        "process_tail",
        "lower",
    ),
    _eigenvalue_end("lower", lambda e: training.eigenvalue_lower(e.eigenvalues(-1), *e.setting)),
    _eigenvalue_end("upper", lambda e: training.eigenvalue_upper(e.eigenvalues(+1), *e.setting)),
)

BOUNDS = {bound.name: bound for bound in _ALL}
THEOREMS = tuple(bound.name for bound in _ALL if not bound.ours)
# Ours, as the columns of `Study.guarantees`.
GUARANTEES = tuple(bound.name for bound in sorted(_ALL, key=lambda bound: not bound.held_out) if bound.ours)
# Those that belong on a plot of residuals: all of them, and those from above.
ON_RESIDUALS = tuple(bound for bound in _ALL if bound.quantity in ("expected_residual", "process_tail"))
OVER_RESIDUALS = tuple(bound for bound in ON_RESIDUALS if bound.side == "upper")

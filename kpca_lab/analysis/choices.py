"""What a user can choose about the work on a table. One set of choices serves every page and command."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from kpca_core import Kernel, named_kernel
from kpca_core.common import ArgumentError, InputError, Matrix, checks
from kpca_core.kernels import KERNEL_PARAMETERS, KERNELS, median_distance

MAX_COMPONENTS = 2000
MATRICES = ("gram", "distance")
FOLDS = 5
SPLITS = ("random", "runs", "order")
# The choices that bear on kernel PCA, and on the other methods, in the order of their exports.
_SPLIT = ("held_out_share", "seed", "retuned")
OF_ANALYSIS = (
    "kernel",
    "b",
    "degree",
    "aspect",
    "standardize",
    "centered",
    "components",
    "delta",
    "keep",
    *_SPLIT,
)
OF_DRAW = (
    "held_out_share",
    "seed",
    "group",
    "split",
    "undrawn",
    "matrix",
    "standardize",
)  # They make a split.
OF_METHODS = ("kernel", "width", "b", "degree", "aspect", "reg", "cv", "standardize", *_SPLIT)


@dataclass(frozen=True)
class Choices:
    """How a table is split, scaled and fitted. Each function ignores the choices that are not its own.

    Args:
        kernel: A name in `kpca_core.kernels.KERNELS`.
        b: Gives the bandwidth 1/√(2b) outright, in place of `width`.
        degree: That of the polynomial kernel.
        aspect: That of the window kernel.
        standardize: Whether each feature gets mean 0 and deviation 1 on the training rows.
        centered: Whether kernel PCA subtracts the mean in feature space. By default it does, but it takes a
            Gram matrix as it is given.
        components: How many components kernel PCA computes, at most 2,000.
        delta: Its bounds hold with probability 1 − δ.
        keep: The share of new data that its verdict asks for.
        held_out_share: The share of the rows that the fit never sees, unless a second table is given.
        seed: Fixes the split, and every other random draw.
        retuned: Records that a choice was changed after a result from the held-out rows had been seen.
        width: The bandwidth, as a multiple of the training rows' median distance.
        reg: The ridge of KFDA, KCCA and KSIR, as a share of the covariance's trace.
        cv: Whether those three try other bandwidths and ridges, on the training rows.
        parameters: Any further parameters of the kernel, as pairs of a name and a value.
        group: The column whose rows stay together. None looks for one, and "" takes none.
        split: "runs" holds out runs of consecutive rows, and "order" the last rows. "random" declares that
            the rows' order means nothing. None takes runs if neighbouring rows are alike.
        undrawn: The rows that take no part in the draw of the held-out rows, and are placed one by one. None
            stands for those that lack a value. A page fixes it, so that a change of roles moves no row.
        matrix: For kernel PCA, "gram" or "distance" if the table is such a matrix. Distances are always
            centred.
        pairwise: States that each entry of a Gram matrix depends on its own two rows alone, as a verdict
            needs.
        radius_squared: A bound on its diagonal that was known in advance, unless that is constant.
    """

    kernel: str = "gaussian"
    b: float | None = None
    degree: int = int(KERNEL_PARAMETERS["degree"].default)
    aspect: float = float(KERNEL_PARAMETERS["aspect"].default)
    standardize: bool = True
    centered: bool = None  # type: ignore[assignment]
    components: int = 60
    delta: float = 0.05
    keep: float = 0.9
    held_out_share: float = 0.3
    seed: int = 0
    retuned: bool = False
    width: float = 1.0
    reg: float = 1e-3
    cv: bool = False
    parameters: tuple[tuple[str, float], ...] = ()
    group: str | None = None
    split: str | None = None
    undrawn: tuple[int, ...] | None = None
    matrix: str | None = None
    pairwise: bool = False
    radius_squared: float | None = None

    def __post_init__(self) -> None:
        if self.split not in (None, *SPLITS):
            raise ArgumentError("split", f"must be random, runs or order, got {self.split!r:.60}")
        if self.matrix not in (None, *MATRICES):
            raise ArgumentError("matrix", f"must be gram or distance, got {self.matrix!r:.60}")
        if self.matrix == "distance" or self.centered is None:
            object.__setattr__(self, "centered", self.matrix != "gram")
        if self.radius_squared is not None:
            checks.positive("radius_squared", self.radius_squared)
        if self.undrawn is not None:
            object.__setattr__(self, "undrawn", tuple(self.undrawn))
        object.__setattr__(self, "parameters", tuple(dict(self.parameters).items()))
        self.kernel_at(self.b, 1)
        checks.whole("components", self.components, most=MAX_COMPONENTS)
        if not 1e-3 <= checks.real("width", self.width) <= 1e3:
            raise ArgumentError("width", f"must lie between 0.001 and 1,000, got {self.width:g}")
        if checks.real("reg", self.reg) < 0:
            raise ArgumentError("reg", f"must be at least 0, got {self.reg:g}")
        checks.whole("seed", self.seed, least=0)
        for name in ("delta", "keep", "held_out_share"):
            checks.probability(name, getattr(self, name))
        for name in ("standardize", "centered", "retuned", "cv", "pairwise"):
            checks.flag(name, getattr(self, name))

    def b_for(self, points: Matrix) -> float | None:
        """The b for these training `points`, if the kernel has a bandwidth."""
        if "b" not in KERNELS[self.kernel].uses:
            return None
        return self.b or 1 / (2 * (self.width * typical_distance(points, self.seed)) ** 2)

    def kernel_at(self, b: float | None, dimension: int) -> Kernel:
        """The chosen kernel, with this `b`, for points of this `dimension`."""
        shape = {"b": 1 if b is None else b, "degree": self.degree, "aspect": self.aspect}
        return named_kernel(self.kernel, dimension=dimension, **shape | dict(self.parameters))

    def kernel_for(self, points: Matrix) -> Kernel:
        """The chosen kernel, for these training `points`."""
        require_suited(self.kernel, points)
        return self.kernel_at(self.b_for(points), points.shape[1])

    def arguments_for(self, points: Matrix) -> dict[str, Any]:
        """The arguments of an estimator that is to be fitted to these `points`."""
        cv = FOLDS if self.cv else None
        return {"kernel": self.kernel_for(points), "reg": self.reg, "cv": cv, "seed": self.seed}


def choices_from(values: Mapping[str, Any]) -> Choices:
    """The choices in the values of flags or of controls. Whatever else is among those is passed over."""
    own = {field.name: values[field.name] for field in fields(Choices) if field.name in values}
    used = KERNELS[values["kernel"]].uses if values.get("kernel") in KERNELS else ()
    further = tuple((name, values[name]) for name in used if name in values and name not in own)
    unset: dict[str, Any] = {
        name: None for name, word in (("split", "auto"), ("matrix", "features")) if own.get(name) == word
    }
    return Choices(**own | unset, parameters=further)


def keywords_of(choices: Choices, names: tuple[str, ...]) -> dict[str, Any]:
    """Arguments that make these choices again: those `names`, and any other that is not at its default."""
    changed = (name for name, usual in vars(Choices()).items() if getattr(choices, name) != usual)
    return {name: getattr(choices, name) for name in (*names, "group", "split", *changed)}


def settings_of(choices: Choices, names: tuple[str, ...]) -> dict[str, Any]:
    """The same for a reader, who has no use for a list of rows."""
    return keywords_of(replace(choices, undrawn=None), names)


def shape_of(choices: Choices) -> dict[str, Any]:
    """The kernel's parameters other than b, as they are exported: None where it has no use for one."""
    given = {"degree": choices.degree, "aspect": choices.aspect, **dict(choices.parameters)}
    used = {p.name: given.get(p.name, p.default) for p in KERNELS[choices.kernel].parameters if p.name != "b"}
    return {"degree": None, "aspect": None} | used


def typical_distance(points: Matrix, seed: int) -> float:
    """The rows' median distance, if it can serve as a bandwidth."""
    median = median_distance(points, seed=seed)
    if not 1e-45 < median < 1e45:
        words = f"the rows are typically {median:.3g} apart, too extreme for a bandwidth: standardise them"
        raise InputError("extreme_scale", words, median=median)
    return median


def require_suited(kernel: str, points: Matrix) -> None:
    """Refuse rows that the named kernel is not defined on, in a table's terms."""
    if kernel == "brownian" and (points.shape[1] > 1 or points.min() < 0):
        words = "the Brownian kernel needs a single feature that is never negative, and so not standardised"
        raise InputError("unsuited_kernel", words, kernel=kernel)

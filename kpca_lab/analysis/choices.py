"""What a user can choose about the analysis of a table."""

from dataclasses import dataclass

from kpca_core import checks, named_kernel
from kpca_core.arrays import Matrix
from kpca_core.kernels import median_distance

MAX_COMPONENTS = 300


@dataclass(frozen=True)
class Choices:
    """`b=None` is the median bandwidth, and `keep` is the share of new data that the verdict asks for.

    `retuned` records that a choice was changed after a result from the held-out rows had been seen.
    """

    kernel: str = "gaussian"
    b: float | None = None
    degree: int = 2
    aspect: float = 2.0
    standardize: bool = True
    centered: bool = False
    components: int = 60
    delta: float = 0.05
    keep: float = 0.9
    held_out_share: float = 0.3
    seed: int = 0
    retuned: bool = False

    def __post_init__(self) -> None:
        named_kernel(self.kernel, b=1 if self.b is None else self.b, degree=self.degree, aspect=self.aspect)
        checks.whole("components", self.components, most=MAX_COMPONENTS)
        checks.whole("seed", self.seed, least=0)
        for name in ("delta", "keep", "held_out_share"):
            checks.probability(name, getattr(self, name))
        for name in ("standardize", "centered", "retuned"):
            checks.flag(name, getattr(self, name))


def typical_distance(points: Matrix, seed: int) -> float:
    """The rows' median distance, if it can serve as a bandwidth."""
    median = median_distance(points, seed=seed)
    if not 1e-45 < median < 1e45:
        raise ValueError(
            f"the rows are typically {median:.3g} apart, too extreme for a bandwidth: standardise them"
        )
    return median


def require_suited(kernel: str, points: Matrix) -> None:
    """Refuse rows that the named kernel is not defined on, in a table's terms."""
    if kernel == "brownian" and (points.shape[1] > 1 or points.min() < 0):
        raise ValueError(
            "the Brownian kernel needs a single feature that is never negative, and so not standardised"
        )

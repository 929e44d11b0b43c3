"""What a user can choose about the fit of a kernel method to a table."""

from dataclasses import dataclass
from typing import Any

from kpca_core import Kernel, checks, named_kernel
from kpca_core.arrays import Matrix
from kpca_core.kernels import KERNELS
from kpca_lab.analysis.choices import require_suited, typical_distance

FOLDS = 5


@dataclass(frozen=True)
class FitChoices:
    """The bandwidth is `width` times the training rows' median distance, unless `b` gives it outright.

    `cv` tries others about it, and other ridges, on the training rows. `retuned` records that a choice was
    changed after a result from the held-out rows had been seen.
    """

    kernel: str = "gaussian"
    width: float = 1.0
    b: float | None = None
    degree: int = 2
    aspect: float = 2.0
    reg: float = 1e-3
    cv: bool = False
    standardize: bool = True
    held_out_share: float = 0.3
    seed: int = 0
    retuned: bool = False

    def __post_init__(self) -> None:
        named_kernel(self.kernel, b=1 if self.b is None else self.b, degree=self.degree, aspect=self.aspect)
        if not 1e-3 <= checks.real("width", self.width) <= 1e3:
            raise ValueError(f"width must lie between 0.001 and 1,000, got {self.width:g}")
        if checks.real("reg", self.reg) < 0:
            raise ValueError(f"reg must be at least 0, got {self.reg:g}")
        checks.probability("held_out_share", self.held_out_share)
        checks.whole("seed", self.seed, least=0)
        for name in ("cv", "standardize", "retuned"):
            checks.flag(name, getattr(self, name))

    def b_for(self, points: Matrix) -> float | None:
        """The b for these training points, if the kernel has a bandwidth."""
        if "b" not in KERNELS[self.kernel].uses:
            return None
        return self.b or 1 / (2 * (self.width * typical_distance(points, self.seed)) ** 2)

    def kernel_for(self, points: Matrix) -> Kernel:
        """The chosen kernel, for these training points."""
        require_suited(self.kernel, points)
        b = self.b_for(points)
        return named_kernel(
            self.kernel, b=b or 1, degree=self.degree, aspect=self.aspect, dimension=points.shape[1]
        )

    def arguments_for(self, points: Matrix) -> dict[str, Any]:
        """The arguments of an estimator that is to be fitted to these points."""
        cv = FOLDS if self.cv else None
        return {"kernel": self.kernel_for(points), "reg": self.reg, "cv": cv, "seed": self.seed}

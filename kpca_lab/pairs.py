"""Which pairs of kernel and density the pages offer, and how large a sample each may have."""

import math
from dataclasses import dataclass, replace

from kpca_core.densities import DENSITIES, Density, named_density
from kpca_core.kernels import KERNELS, Kernel, named_kernel
from kpca_core.process import objection
from kpca_lab.settings import settings

# Limits on m that keep a study to seconds.
CHEAP_M = 1_000_000
SMOOTH_M = 20_000
COSTLY_M = 5_000


@dataclass(frozen=True)
class Pair:
    """A kernel and a density by name, with the two settings that decide whether they suit each other."""

    kernel: str
    density: str
    dimension: int
    degree: int

    def _built(self) -> tuple[Kernel, Density]:
        return (
            named_kernel(self.kernel, degree=self.degree, dimension=self.dimension),
            named_density(self.density, dimension=self.dimension),
        )

    @property
    def objection(self) -> str | None:
        """Why the pair is not offered, or None if it is."""
        if self.dimension > 1 and "dimension" not in DENSITIES[self.density].uses:
            return "only the normal density has more than one dimension"
        return objection(*self._built())

    @property
    def densities(self) -> tuple[str, ...]:
        """The densities that suit the kernel."""
        return tuple(name for name in DENSITIES if not replace(self, density=name, dimension=1).objection)

    @property
    def uses(self) -> tuple[str, ...]:
        """The settings that change this pair."""
        names = KERNELS[self.kernel].uses + DENSITIES[self.density].uses
        on_a_line = replace(self, dimension=2).objection
        return tuple(name for name in names if name != "dimension" or not on_a_line)

    def nearest_offered(self) -> "Pair":
        """This pair, or else the same on a line, or else the kernel with the first density that suits it."""
        if not self.objection:
            return self
        on_a_line = replace(self, dimension=1)
        return replace(on_a_line, density=self.densities[0]) if on_a_line.objection else on_a_line

    @property
    def largest_m(self) -> int:
        """The largest sample that the pages draw on this server."""
        return min(self._affordable_m, settings().max_m)

    @property
    def is_cheap(self) -> bool:
        """Whether the pair is among the least costly to study."""
        return self._affordable_m == CHEAP_M

    @property
    def _affordable_m(self) -> int:
        kernel, _ = self._built()
        if math.isfinite(kernel.feature_dimension(self.dimension)):
            return CHEAP_M if self.dimension == 1 else SMOOTH_M
        if kernel.kink_order or self.dimension > 1:
            return COSTLY_M
        return CHEAP_M if self.kernel == "gaussian" and self.density != "student" else SMOOTH_M

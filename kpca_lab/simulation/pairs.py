"""A kernel and a density by name: whether the pages offer the pair, and how large a sample it may have."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from kpca_core.densities import DENSITIES, DENSITY_PARAMETERS, Density, named_density
from kpca_core.kernels import KERNEL_PARAMETERS, KERNELS, Kernel, named_kernel
from kpca_core.process import objection
from kpca_lab.settings import settings

# Limits on m that keep a study to seconds.
CHEAP_M = 1_000_000
SMOOTH_M = 20_000
COSTLY_M = 5_000


@dataclass(frozen=True)
class Pair:
    """`parameters` has a value for each parameter of any kernel or density, whether these use it or not."""

    kernel_name: str
    density_name: str
    parameters: tuple[tuple[str, float], ...]

    def __getitem__(self, parameter: str) -> float:
        return dict(self.parameters)[parameter]

    @property
    def dimension(self) -> int:
        return int(self["dimension"])

    @property
    def kernel(self) -> Kernel:
        own = {name: value for name, value in self.parameters if name in KERNEL_PARAMETERS}
        return named_kernel(self.kernel_name, dimension=self.dimension, **own)

    @property
    def density(self) -> Density:
        own = {name: value for name, value in self.parameters if name in DENSITY_PARAMETERS}
        return named_density(self.density_name, **own)

    @property
    def radius_squared(self) -> float:
        return self.kernel.radius_squared(self.density.reach)

    def in_dimension(self, dimension: int) -> Self:
        return replace(self, parameters=tuple((dict(self.parameters) | {"dimension": dimension}).items()))

    @property
    def objection(self) -> str | None:
        """Why the pair is not offered, or None if it is."""
        if self.dimension > 1 and "dimension" not in DENSITIES[self.density_name].uses:
            return "only the normal density has more than one dimension"
        return objection(self.kernel, self.density)

    @property
    def densities(self) -> tuple[str, ...]:
        """The densities that suit the kernel."""
        on_a_line = self.in_dimension(1)
        return tuple(name for name in DENSITIES if not replace(on_a_line, density_name=name).objection)

    @property
    def uses(self) -> tuple[str, ...]:
        """The parameters that change this pair on the pages."""
        names = KERNELS[self.kernel_name].uses + DENSITIES[self.density_name].uses
        on_a_line = self.in_dimension(2).objection
        return tuple(name for name in names if name != "dimension" or not on_a_line)

    def nearest_offered(self) -> Self:
        """This pair, or else the same on a line, or else the kernel with the first density that suits it."""
        if not self.objection:
            return self
        on_a_line = self.in_dimension(1)
        return replace(on_a_line, density_name=self.densities[0]) if on_a_line.objection else on_a_line

    @property
    def largest_m(self) -> int:
        """The largest sample that the pages draw on this server."""
        return min(self._affordable_m, settings().max_m)

    @property
    def is_cheap(self) -> bool:
        """Whether the pair is among the least costly to study."""
        return self._affordable_m == CHEAP_M

    @cached_property
    def _affordable_m(self) -> int:
        kernel = self.kernel
        if math.isfinite(kernel.feature_dimension(self.dimension)):
            return CHEAP_M if self.dimension == 1 else SMOOTH_M
        if kernel.kink_order or self.dimension > 1:
            return COSTLY_M
        return CHEAP_M if self.kernel_name == "gaussian" and self.density_name != "student" else SMOOTH_M

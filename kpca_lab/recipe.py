"""One simulation, as the command line describes it: names and numbers in place of objects."""

import math
from argparse import Namespace
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from pandas import DataFrame

from kpca_core import Density, Kernel, Study, checks, named_density, named_kernel, simulate
from kpca_core.densities import DENSITIES
from kpca_core.kernels import KERNELS
from kpca_core.process import require_pair
from kpca_core.progress import Progress
from kpca_core.solvers import require_solver

_SHAPE_SETTINGS = ("b", "variance", "dimension", "degree", "aspect")


@dataclass(frozen=True)
class Recipe:
    """Checked as it is made, so that a long sweep does not fail on its last setting."""

    kernel: str
    density: str
    b: float
    variance: float
    dimension: int
    degree: int
    aspect: float
    m: int
    delta: float
    held_out: int
    seed: int
    components: int
    guarantees: int | None
    centered: bool
    solver: str
    tolerance: float | None

    @classmethod
    def from_options(cls, options: Namespace, **chosen: object) -> Self:
        """The recipe in parsed flags, with `chosen` in place of some."""
        values: dict[str, Any] = vars(options) | chosen
        return cls(**{field.name: values[field.name] for field in fields(cls)})

    def __post_init__(self) -> None:
        kernel, density = self.pair()
        require_pair(kernel, density)
        require_solver(self.solver)
        checks.size("m", checks.whole("m", self.m), self.dimension)
        checks.size("n_held_out", checks.whole("n_held_out", self.held_out), self.dimension)
        checks.whole("n_components", self.components, most=checks.MAX_COMPONENTS)
        checks.whole("seed", self.seed, least=0)
        checks.probability("delta", self.delta)
        if self.tolerance is not None:
            checks.probability("tolerance", self.tolerance)
        if self.guarantees is not None:
            if checks.whole("--guarantees", self.guarantees) > self.components:
                raise ValueError(f"--guarantees must be at most --components, which is {self.components}")
            if math.isinf(kernel.radius_squared(density.reach)):
                raise ValueError(
                    f"--guarantees needs a finite R², which the {self.kernel} kernel lacks "
                    f"under the {self.density} density"
                )

    def pair(self) -> tuple[Kernel, Density]:
        """The kernel and the density."""
        density = named_density(self.density, variance=self.variance, dimension=self.dimension)
        kernel = named_kernel(
            self.kernel, b=self.b, degree=self.degree, aspect=self.aspect, dimension=self.dimension
        )
        return kernel, density

    def settings(self) -> dict[str, object]:
        """The settings, with None for each that this kernel and density do not use."""
        used = KERNELS[self.kernel].uses + DENSITIES[self.density].uses
        return asdict(self) | dict.fromkeys(set(_SHAPE_SETTINGS) - set(used))

    def run(self, progress: Progress | None = None) -> tuple[Study, DataFrame]:
        """The study, and its table with the guarantees beside it if they were asked for."""
        study = simulate(
            *self.pair(),
            m=self.m,
            n_held_out=self.held_out,
            delta=self.delta,
            n_components=self.components,
            seed=self.seed,
            centered=self.centered,
            solver=self.solver,
            tolerance=self.tolerance,
            progress=progress,
        )
        if self.guarantees is None:
            return study, study.table
        return study, study.table.join(study.guarantees(n_components=self.guarantees))

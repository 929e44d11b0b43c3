"""What pages and lessons compute from a simulation, each under one key, so that they share it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import pandas as pd

from kpca_core import Study, estimate_tail, plain_eigenvalues
from kpca_core._utils.arrays import Vector
from kpca_core._utils.progress import Progress
from kpca_core.alignment import Alignment, align
from kpca_core.solvers.plain import WHOLE_UP_TO
from kpca_lab.simulation.controls import DELTA
from kpca_lab.simulation.description import Simulation

T = TypeVar("T")

LARGEST_K = 10


def bounded_components(settings: Simulation) -> int:
    """K: how many components our bounds cover at once."""
    return min(LARGEST_K, settings.components, settings.m)


def too_large_for_plain(settings: Simulation) -> bool:
    """Whether the ordinary eigenvalue routine would need a matrix that it cannot hold."""
    return settings.m > WHOLE_UP_TO and (settings.kernel_name, settings.dimension) != ("gaussian", 1)


@dataclass(frozen=True)
class Store:
    """`keep(key, compute)` calls `compute` with a progress callback, unless it has the result already."""

    keep: Callable[[Hashable, Callable[[Progress], Any]], Any]
    run: Callable[[Simulation, Progress], Study] = lambda settings, progress: settings.run(progress)

    def get(self, key: Hashable, compute: Callable[[Progress], T]) -> T:
        """The result under this key."""
        result: T = self.keep(key, compute)
        return result

    def study(self, settings: Simulation) -> Study:
        fit = replace(settings, delta=DELTA.default)  # Only the bounds depend on δ.
        return self.get(("study", fit), lambda progress: self.run(fit, progress)).at_delta(settings.delta)

    def spectra(self, settings: Simulation) -> Study:
        """The study without its residuals on new data, at the default δ."""
        return self.study(replace(settings, held_out=0, delta=DELTA.default))

    def bounds(self, settings: Simulation, study: Study) -> pd.DataFrame | None:
        """Our sharper bounds, if the kernel is bounded."""
        if not study.premises.bounded:
            return None
        count = bounded_components(settings)
        return self.get(("bounds", settings), lambda progress: study.guarantees(count, progress=progress))

    def tail(self, settings: Simulation, study: Study) -> pd.DataFrame:
        """The process tail as the sample alone estimates it, beside the truth."""

        def compute(progress: Progress) -> pd.DataFrame:
            how: dict[str, Any] = {
                "n_components": settings.components,
                "centered": study.centered,
                "seed": study.seed,
            }
            return estimate_tail(study.kernel, study.sample, progress=progress, **how).join(
                study.table["process_tail"]
            )

        return self.get(("tail", replace(settings, delta=0, held_out=0)), compute)

    def terms(self, settings: Simulation, study: Study) -> pd.DataFrame:
        """The terms of Theorem 6, which must apply."""
        return self.get(("terms", settings), lambda _: study.theorem6_terms())

    def alignment(self, settings: Simulation, study: Study) -> Alignment:
        """The sample's axes against the process's. They must be uncentred."""
        return self.get(("alignment", settings), lambda progress: align(study, progress=progress))

    def plain(self, settings: Simulation, study: Study) -> tuple[Vector, float]:
        """What ordinary floating point reports for the uncentred Gram matrix, and its rounding floor."""
        return self.get(
            ("plain", replace(settings, delta=0, held_out=0)),
            lambda _: plain_eigenvalues(study.kernel, study.sample, n_components=settings.components),
        )

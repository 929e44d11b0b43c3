"""The numbers that a lesson can draw on, each computed by the core."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core import Study, plain_eigenvalues
from kpca_core.alignment import Alignment, align
from kpca_core.progress import Progress
from kpca_core.solvers.plain import WHOLE_UP_TO
from kpca_core.study import COLUMNS
from kpca_lab import findings
from kpca_lab.controls import Simulation
from kpca_lab.experiment import bounded_components
from kpca_lab.paper_controls import largest_aligned_m

_BOUNDS = ("refined_bound", "split_bound", "held_out_bound", "process_tail_lower")
_TERMS = ("complexity_term", "confidence_term")
AT_K = (*COLUMNS, *_BOUNDS, *_TERMS, "ratio", "beyond_sample", "rounding_error")
WITHOUT_K = ("parting_k",)


@dataclass(frozen=True)
class Quantities:
    """`keep(key, compute)` calls `compute` with a progress callback, unless it has the result already."""

    keep: Callable[[Hashable, Callable[[Progress], Any]], Any]

    def study(self, settings: Simulation) -> Study:
        study: Study = self.keep(("study", settings), settings.run)
        return study

    def bounds(self, settings: Simulation) -> pd.DataFrame | None:
        """Our sharper bounds, if the kernel is bounded."""
        study, count = self.study(settings), bounded_components(settings)
        if not study.premises.bounded:
            return None
        bounds: pd.DataFrame = self.keep(
            ("residual bounds", settings), lambda progress: study.guarantees(count, progress=progress)
        )
        return bounds

    def terms(self, settings: Simulation) -> pd.DataFrame | None:
        """The terms of Theorem 6, if it applies."""
        study = self.study(settings)
        if not study.premises.theorems_apply:
            return None
        terms: pd.DataFrame = self.keep(("terms", settings), lambda _: study.theorem6_terms())
        return terms

    def alignment(self, settings: Simulation) -> Alignment | None:
        """The sample's axes against the process's, if they are uncentred and affordable."""
        if settings.centered or settings.m > largest_aligned_m(settings):
            return None
        study = self.study(settings)
        alignment: Alignment = self.keep(
            ("alignment", settings), lambda progress: align(study, progress=progress)
        )
        return alignment

    def plain(self, settings: Simulation) -> tuple[NDArray[np.float64], float] | None:
        """Ordinary floating point's eigenvalues and their floor, if they are uncentred and affordable."""
        compressible = (settings.kernel_name, settings.dimension) == ("gaussian", 1)
        if settings.centered or (settings.m > WHOLE_UP_TO and not compressible):
            return None
        study = self.study(settings)
        plain: tuple[NDArray[np.float64], float] = self.keep(
            ("plain", settings),
            lambda _: plain_eigenvalues(study.kernel, study.sample, n_components=settings.components),
        )
        return plain

    def value(self, name: str, k: int | None, settings: Simulation) -> float:
        """One number. It is NaN if it is unresolved, or does not exist at these settings."""
        table = self.study(settings).table
        source: pd.DataFrame | None = table
        if name == "parting_k":
            return findings.parting_k(table) or math.nan
        if name == "ratio":
            source = table.assign(ratio=findings.eigenvalue_ratio(table))
        elif name in _BOUNDS:
            source = self.bounds(settings)
        elif name in _TERMS:
            source = self.terms(settings)
        elif name == "beyond_sample" and (alignment := self.alignment(settings)):
            source = alignment.table
        elif name == "rounding_error" and (plain := self.plain(settings)):
            source = table.assign(rounding_error=(table["gram_eigenvalue"].rdiv(plain[0]) - 1).abs())
        if source is None or name not in source:
            return math.nan
        return float(source[name].to_dict().get(k, math.nan))

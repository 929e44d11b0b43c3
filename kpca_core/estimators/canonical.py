"""What KernelFDA, KernelCCA and KernelSIR share: their settings, their factors, and the search."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.canonical.methods import Fit
from kpca_core.canonical.search import Search, assign_folds, checked_search, cross_validate
from kpca_core.canonical.views import COMPLETE_UP_TO, MAX_RANK, Moments, Projection, View, factorised_view
from kpca_core.common import Indices, Matrix, Progress, checks, numbered_groups, one_thread, silent
from kpca_core.common.work import SMALL
from kpca_core.estimators.base import KernelTransformer
from kpca_core.kernels import Kernel

F = TypeVar("F", bound=Fit)

# What the factor of a large sample may leave out. It is spread over so many directions that the real error
# in a ρ² is, empirically, under a hundredth of this.
_SHARE_OF_RIDGE = 0.3


class CanonicalEstimator(KernelTransformer):
    """A method that needs a second view or a target, and has a ridge."""

    _search_rank: ClassVar[int] = 1000  # the most features that a candidate of the search gets
    n_components: int
    reg: float
    cv: int | Search | None
    tolerance: float | None
    memory: int
    kernel_: Kernel
    projection_: Projection

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _start_fit(self, X: ArrayLike, target: object) -> Matrix:
        """Check the settings, forget any earlier fit, and return X's points."""
        for name in [name for name in vars(self) if name.endswith("_") or name == "_n_features_out"]:
            delattr(self, name)
        checks.whole("n_components", self.n_components, most=checks.MAX_COMPONENTS)
        if checks.real("reg", self.reg) < 0:
            raise ValueError(f"reg must be at least 0, got {self.reg:g}")
        if self.tolerance is not None:
            checks.probability("tolerance", self.tolerance)
        checks.whole("memory", self.memory)
        checks.whole("seed", self.seed, least=0)
        checked_search(self.cv)
        if target is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        points: Matrix = self._points(X, fitting=True)
        if len(points) < 2:
            raise ValueError("X has only 1 sample, and at least 2 are needed")
        return points

    def _fit_views(
        self,
        samples: Mapping[str, tuple[Kernel, Matrix]],
        strata: Indices,
        fit: Callable[[Sequence[View], Indices, Indices, Progress], F],
        groups: ArrayLike | None,
        progress: Progress,
    ) -> tuple[list[Kernel], F]:
        """Run any search, set `reg_` and `cv_results_`, and fit all rows with the kernels that won.

        `fit` is given the views, the caller's rows that they hold, and which of their own to fit.
        """
        self.reg_, self.cv_results_, multiple = float(self.reg), None, 1.0
        units = numbered_groups("groups", groups, len(strata))
        if search := checked_search(self.cv):
            if all(math.isinf(kernel.bandwidth) for kernel, _ in samples.values()):
                search = replace(search, bandwidths=(1,))
            rows, folds = assign_folds(strata, search.folds, int(self.seed), units)
            least = min(search.ridges)

            def at_bandwidth(multiple: float) -> Callable[[Indices], F]:
                views = self._views(samples, rows, multiple, least, self._search_rank, silent)
                return lambda train: fit(views, rows, train, silent)

            self.cv_results_ = cross_validate(search, folds, at_bandwidth, progress)
            multiple, self.reg_ = (float(self.cv_results_[name][0]) for name in ("bandwidth", "reg"))
        every = np.arange(len(strata))
        views = self._views(samples, every, multiple, self.reg_, MAX_RANK, progress)
        return [_widened(kernel, multiple) for kernel, _ in samples.values()], fit(
            views, every, every, progress
        )

    def _views(
        self,
        samples: Mapping[str, tuple[Kernel, Matrix]],
        rows: Indices,
        multiple: float,
        reg: float,
        most: int,
        progress: Progress,
    ) -> list[View]:
        # A ridge over 0.01 earns no rougher a factor.
        usual = 0 if len(rows) <= COMPLETE_UP_TO else _SHARE_OF_RIDGE * min(reg, 0.01)
        return [
            factorised_view(
                name if len(rows) == len(points) else f"{name}, in the rows that cv draws,",
                _widened(kernel, multiple),
                points if len(rows) == len(points) else points[rows],
                tolerance=self.tolerance or usual,
                most=most,
                memory=int(self.memory) // len(samples),
                seed=int(self.seed),
                progress=progress,
            )
            for name, (kernel, points) in samples.items()
        ]

    def _variates(self, X: ArrayLike) -> Matrix:
        points = self._points(X)
        self.kernel_.check_domain("X", points)
        return self.projection_(points)

    def _error(self, view: View, moments: Moments) -> float:
        """A bound on what leaving out K − FF′ does to any ρ²: its share of the ridge. 1 promises nothing."""
        if self.reg_ > 0:
            return min(1.0, view.remainder / moments.trace / self.reg_)
        features = view.feature_map.kernel.feature_dimension(len(view.origin))
        return float(view.remainder > 0 and view.rank < features)


def blas_threads(rows: int) -> AbstractContextManager[None]:
    """The limit on threads under which a fit of so many rows is quickest."""
    return one_thread(spare=None if rows <= SMALL else "numpy")


def require_same_length(points: Matrix, name: str, count: int) -> None:
    """Refuse a target or a second view that does not pair off with X."""
    if count != len(points):
        raise ValueError(
            f"X has {len(points):,} rows, but {name} has {count:,}: inconsistent numbers of samples"
        )


def _widened(kernel: Kernel, multiple: float) -> Kernel:
    return kernel if multiple == 1 or math.isinf(kernel.bandwidth) else kernel.widened(multiple)

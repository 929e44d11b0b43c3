"""Kernel PCA's residual as a scikit-learn outlier detector, with a stated rate of false alarms."""

import sys
import traceback
import warnings
from dataclasses import replace
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin
from sklearn.pipeline import Pipeline

from kpca_core.common import (
    ArgumentError,
    Indices,
    Matrix,
    Progress,
    Vector,
    checked_progress,
    checks,
    numbered_groups,
    one_of_each,
    shuffled_groups,
)
from kpca_core.estimators.base import KernelEstimator
from kpca_core.estimators.pca import KernelPCA
from kpca_core.estimators.precomputed import PRECOMPUTED, PrecomputedKernel
from kpca_core.kernels import Kernel
from kpca_core.kernels.sparse import Rows, SparseKernel, dense_parts
from kpca_core.uses import Measures, Subspace, Watch, rows_needed
from kpca_core.uses.subspace import MOST_COLUMNS, Mahalanobis

_OF_PCA = ("n_components", "kernel", "centered", "seed", "gamma", "degree", "coef0")


class KernelNovelty(OutlierMixin, KernelEstimator):  # type: ignore[misc]
    """An alarm for rows that the first `n_components` axes miss by too much.

    A new row that is exchangeable with the rows behind the limit raises one with probability at most
    `false_alarms`. After `fit`: `limit_`, `t_squared_limit_`, `distance_limit_`, `rate_range_` (where the
    limit's real rate lies, nine times in ten), `n_calibration_`, `n_components_`, `offset_`, `kernel_`, and
    the fitted `pca_`.

    Args:
        kernel: As in `KernelPCA`, and so are `centered`, `seed`, `gamma`, `degree` and `coef0`.
        mahalanobis: Whether Mahalanobis's distance raises alarms too. It and the residual then have half the
            rate each. It is left out if the rows are too few for that, or have over 1,000 columns.
        hotelling: Whether T² raises alarms, in that distance's place.
        held_out_share: The share of the rows, or of their groups, that `fit` keeps for the limit.
        ordered: Whether those are the last ones, as for rows in time order. The rate is then an estimate.

    Examples:
        >>> X = np.random.default_rng(0).normal(size=(1000, 3))
        >>> KernelNovelty().fit(X).predict([[0, 0, 0], [0, 6, 0]]).tolist()
        [1, -1]
    """

    _takes_sparse = True
    watch_: Watch
    mahalanobis = False  # as in a pickle that lacks it
    _distance: Mahalanobis | None = None

    def __init__(
        self,
        n_components: int | float | None = 20,
        kernel: Kernel | str | None = None,
        false_alarms: float = 0.01,
        *,
        mahalanobis: bool = True,
        hotelling: bool = False,
        centered: bool = True,
        held_out_share: float = 0.3,
        ordered: bool = False,
        seed: int = 0,
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        self.n_components, self.kernel, self.false_alarms = n_components, kernel, false_alarms
        self.hotelling, self.centered, self.seed = hotelling, centered, seed
        self.held_out_share, self.ordered, self.mahalanobis = held_out_share, ordered, mahalanobis
        self.gamma, self.degree, self.coef0 = gamma, degree, coef0

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "watch_")

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        *,
        calibration: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Fit to the normal rows `X`, and return self. `y` is ignored.

        The limit comes from a share of them, or from further normal rows, `calibration`. `groups` has a label
        for each row of whichever that is. A group stays on one side, and one of its rows stands for it.
        With too few rows for the rate, it warns, and the limit is infinite. In a `Pipeline`, `calibration`
        must be among its `transform_input`.
        """
        if hasattr(self, "watch_"):
            del self.watch_
        needed = rows_needed(self.false_alarms, hotelling=checks.flag("hotelling", self.hotelling))
        seed, report = checks.whole("seed", self.seed, least=0), checked_progress(progress)
        if calibration is not None:
            _refuse_untransformed()
        rows = self._rows(X, fitting=True)
        normal = rows if calibration is None else self._checked_rows("calibration", calibration, reset=False)
        units = numbered_groups("groups", groups, normal.shape[0])
        units, train = np.arange(normal.shape[0]) if units is None else units, np.arange(rows.shape[0])
        chosen = one_of_each(units, seed)
        if calibration is None:
            is_held_out = self._held_out(units, seed)
            train, chosen = train[~is_held_out], chosen[is_held_out[chosen]]
        self._distance = None
        if self.kernel != PRECOMPUTED and rows.shape[1] <= MOST_COLUMNS:
            self._distance = Mahalanobis.of(np.vstack(list(dense_parts(rows[train]))))
        self._columns = train if self.kernel == PRECOMPUTED else None
        if self.kernel == PRECOMPUTED and rows.shape[0] != rows.shape[1]:
            raise ArgumentError("X", f"must be square, as a precomputed kernel; got shape {rows.shape}")
        pca = KernelPCA(**{name: getattr(self, name) for name in _OF_PCA})
        self.pca_ = pca.fit(self._of_training(rows[train]), progress=report)
        axes = self._axes(rows[train])
        if 0 < axes.resolved < pca.n_components_:  # The others are zero, or rounding hides them.
            pca.set_params(n_components=axes.resolved).fit(self._of_training(rows[train]), progress=report)
            axes = self._axes(rows[train])
        self.kernel_, self._subspace, self.n_components_ = pca.kernel_, axes, axes.count
        self.watch_ = watch = Watch.of(
            self._measured(normal[chosen]),
            self.false_alarms,
            hotelling=self.hotelling,
            mahalanobis=self.mahalanobis,
        )
        self.limit_, self.t_squared_limit_ = watch.limit, watch.t_squared_limit
        self.distance_limit_ = watch.limit_of("distances")
        self.rate_range_, self.n_calibration_ = watch.rate_range(), len(chosen)
        is_alone = len(watch.measures) == 1
        self.offset_ = -watch.limit if is_alone and watch.rank else -1.0
        if is_alone and axes.count == pca.kernel_.feature_dimension(rows.shape[1], self.centered):
            words = (
                f"n_components spans all {axes.count} dimensions of the feature space, so no row has a "
                "residual"
            )
            warnings.warn(f"{words}, and nothing raises an alarm: use fewer, or hotelling=True", stacklevel=2)
        if not watch.rank:
            have = (
                f"{needed:,} {'rows' if groups is None else 'groups'} for the limit, but has {len(chosen):,}"
            )
            warnings.warn(
                f"false_alarms={self.false_alarms:g} needs {have}. The limit is infinite: nothing "
                "raises an alarm",
                stacklevel=2,
            )
        return self

    def _held_out(self, units: Indices, seed: int) -> NDArray[np.bool_]:
        count, share = int(units.max()) + 1, checks.probability("held_out_share", self.held_out_share)
        if count < 2:
            raise ArgumentError("X", "has only 1 sample or group, so none can be held out for the limit")
        places = count - 1 - units if checks.flag("ordered", self.ordered) else shuffled_groups(units, seed)
        return places < min(max(round(share * count), 1), count - 1)

    def _of_training(self, rows: Rows) -> Rows:
        """Of a precomputed kernel's columns, those of the rows that were fitted."""
        return rows if self._columns is None else rows[:, self._columns]

    def _axes(self, train: Rows) -> Subspace:
        pca = self.pca_
        if pca._way_back is not None:
            return pca._way_back.subspace
        if pca.negative_share_ or not isinstance(pca.kernel_, PrecomputedKernel):
            raise ArgumentError("X", "is not positive semi-definite, so it has no residuals")
        if pca.kernel_.constant_diagonal is None:
            raise ArgumentError("X", "needs a constant diagonal, as a precomputed kernel: normalise it")
        return Subspace.of(pca.spectrum_, pca._points(self._of_training(train)), pca.signs_)

    def _measured(self, rows: Rows) -> Measures:
        axes, kernel = self._subspace, self._subspace.projection.kernel
        distances = np.concatenate(list(map(self._distance, dense_parts(rows)))) if self._distance else None
        if isinstance(kernel, SparseKernel):
            kernel, rows = kernel.extended(rows)
            axes = replace(axes, projection=replace(axes.projection, kernel=kernel))
        elif isinstance(kernel, PrecomputedKernel):
            rows = self.pca_._points(self._of_training(rows))
            rows[:, 1] = kernel.own_lengths(len(rows), None)
        parts = [axes.measure(part) for part in dense_parts(rows)]
        found = Measures(*map(np.concatenate, zip(*parts, strict=True)))
        return found if distances is None else found._replace(distances=distances)

    def residuals(self, X: ArrayLike) -> Vector:
        """The squared distance of each row of `X` from the axes."""
        return self._measured(self._rows(X)).residuals

    def t_squared(self, X: ArrayLike) -> Vector:
        """Hotelling's T² = Σ scoreᵢ²/μᵢ for each row of `X`."""
        return self._measured(self._rows(X)).t_squared

    def p_values(self, X: ArrayLike) -> Vector:
        """For each row of `X`, the least `false_alarms` at which it would raise an alarm."""
        measures = self._measured(self._rows(X))
        return self.watch_.p_values(measures)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """−1 for each row of `X` that raises an alarm, and 1 for the others."""
        measures = self._measured(self._rows(X))
        return np.where(self.watch_.alarms(measures), -1, 1)

    def score_samples(self, X: ArrayLike) -> Vector:
        """Minus the residuals of `X`. With two limits, minus the greater of the two multiples of a limit.

        With too few rows for a limit, the scores rank the rows, and stay above `offset_`.
        """
        measures, watch = self._measured(self._rows(X)), self.watch_
        if watch.rank and len(watch.measures) == 1:
            return -measures.residuals
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = [getattr(measures, n) / getattr(watch, n)[-max(watch.rank, 1)] for n in watch.measures]
        most: Vector = np.nan_to_num(np.fmax.reduce(ratios))
        return -most if watch.rank else 1 / (1 + most) - 1

    def decision_function(self, X: ArrayLike) -> Vector:
        """For each row of `X`, a number that is negative if it raises an alarm."""
        return self.score_samples(X) - self.offset_

    def blame(self, X: ArrayLike) -> Matrix:
        """Each row of `X` less its pre-image. Its largest entries are the columns behind its residual."""
        rows = self._rows(X)
        return np.asarray(rows - self.pca_.inverse_transform(self.pca_.transform(self._of_training(rows))))


def _refuse_untransformed() -> None:
    """A Pipeline passes fit's arguments round its earlier steps, and a limit from such rows means nothing.

    Only the callers show that: the rows themselves may look right.
    """
    for frame, _ in islice(traceback.walk_stack(sys._getframe(1)), 1, None):
        if not frame.f_globals.get("__name__", "").startswith("sklearn."):
            return
        caller = frame.f_locals.get("self")
        if (
            isinstance(caller, Pipeline)
            and len(caller) > 1
            and "calibration" not in (caller.transform_input or ())
        ):
            raise ArgumentError(
                "calibration",
                "does not pass through a Pipeline's earlier steps. Leave it out, or give the Pipeline "
                "transform_input=['calibration'], with metadata routing and set_fit_request",
            )

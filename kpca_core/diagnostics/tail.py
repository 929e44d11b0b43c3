"""The process tail of a sample whose density is unknown, and what else is asked of a spectrum."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core.common import (
    ArgumentError,
    Indices,
    Matrix,
    Progress,
    checked_progress,
    checks,
    during,
    numbered_groups,
    padded,
    shuffled_groups,
    silent,
)
from kpca_core.common.groups import row_folds
from kpca_core.diagnostics.folds import FOLDS, SETTLE_FOR, cross_validated
from kpca_core.kernels import Kernel
from kpca_core.solvers import Spectrum, gram_spectrum

ESTIMATE = ["estimated_tail", "estimated_tail_low", "estimated_tail_high"]
LEAST_CARRIERS = 20  # rows or groups that must share the residual
WIDEST = 20  # times the training residual, that the left-out one may be


def estimate_tail(
    kernel: Kernel,
    sample: ArrayLike,
    *,
    n_components: int = 60,
    centered: bool = False,
    groups: ArrayLike | None = None,
    ordered: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Estimate the process tail Σ_{i>k} λᵢ from the `sample` alone. It is no bound.

    On average the tail lies midway between the training residual and the cross-validated one. `kernel`,
    `n_components`, `centered`, `seed` and `progress` are as in `gram_spectrum`.

    Args:
        groups: Each row's group. A fold then takes whole groups.
        ordered: Whether the rows are in time order. A fold then takes consecutive rows.

    Returns:
        By k: `gram_eigenvalue`; `train_residual`, which is the Gram tail; and `estimated_tail`, with its band
        from `estimated_tail_low` to `estimated_tail_high`. Those three are NaN from where the sample cannot
        tell.

    Examples:
        >>> from kpca_core import GaussianKernel
        >>> sample = np.random.default_rng(0).normal(size=2000)
        >>> estimate_tail(GaussianKernel(b=1), sample, n_components=2).estimated_tail.round(1).tolist()  # 2⁻ᵏ
        [0.5, 0.2]
    """
    points, report = checks.points("sample", sample), checked_progress(progress)
    units, ordered = numbered_groups("groups", groups, len(points)), checks.flag("ordered", ordered)
    spectrum = gram_spectrum(
        kernel,
        points,
        n_components=n_components,
        centered=centered,
        seed=seed,
        settle_for=SETTLE_FOR,
        progress=report,
    )
    fold_of = row_folds(len(points), FOLDS, units, seed, ordered=ordered)
    folds, _ = cross_validated(spectrum, points, groups=units, fold_of=fold_of, seed=seed, progress=report)
    return tail_table(spectrum, folds)


def tail_table(spectrum: Spectrum, folds: pd.DataFrame) -> pd.DataFrame:
    """That table, from the whole sample's `spectrum` and what `cross_validated` gave."""
    train, fresh, error = folds["train"], folds["left_out"], folds["error"]
    low = (train - 2 * error * train / fresh).clip(lower=0)
    estimate = pd.concat(
        [(train + fresh) / 2, np.minimum(low, fresh), np.maximum(fresh + 2 * error, train)], axis=1
    )
    is_known = ((folds["carriers"] >= LEAST_CARRIERS) & (fresh <= WIDEST * train)).cummin()
    estimate = estimate.where(is_known, axis=0).set_axis(ESTIMATE, axis=1)
    estimate[(train == 0) & (fresh == 0)] = 0.0  # The axes span the whole feature space.
    own = {"gram_eigenvalue": spectrum.eigenvalue.shown, "train_residual": spectrum.tail.shown}
    return pd.DataFrame(own, index=folds.index).join(estimate)


def nested_spectra(
    spectrum: Spectrum,
    sample: Matrix,
    groups: Indices | None = None,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """μₖ of an eighth, a quarter, a half and all of the `sample`, which has this `spectrum`, by size.

    Each part lies within the next, and takes whole `groups`. `seed` draws them.
    """
    places = shuffled_groups(np.arange(len(sample)) if groups is None else groups, seed)
    count, found = len(spectrum.eigenvalues), {}
    for done, share in enumerate((1 / 8, 1 / 4, 1 / 2)):
        within = during(progress, "Fitting parts of the sample", done / 3)
        if len(rows := sample[places < share * (places.max() + 1)]) > 1:
            part = gram_spectrum(
                spectrum.kernel,
                rows,
                n_components=count,
                centered=spectrum.centered,
                seed=seed,
                settle_for=SETTLE_FOR,
                progress=within,
            )
            found[len(rows)] = padded(part.eigenvalue.shown, count, 0)
    return pd.DataFrame(
        found | {len(sample): spectrum.eigenvalue.shown}, index=pd.RangeIndex(1, count + 1, name="k")
    )


def decay_exponents(
    tail: pd.DataFrame, first: int, last: int, *, nested: pd.DataFrame | None = None
) -> dict[str, float]:
    """The α of μₖ ∝ k^−α over k = `first` … `last`, from the table that `estimate_tail` gives as `tail`.

    Returns α as `gram_eigenvalue`, and a rough interval for the process's exponent from `low` to `high`. All
    are NaN unless a power law fits. With the sample's `nested` spectra, the interval allows for its size too.
    """
    if checks.whole("decay", last, most=len(tail)) < checks.whole("decay", first) + 2:
        raise ArgumentError("decay", f"must span at least three values of k, got {first} to {last}")

    def slope(values: "pd.Series[float]", start: int = first, end: int = last) -> float:
        own = values.loc[start:end]
        return -float(np.polyfit(np.log(own.index), np.log(own), 1)[0]) if (own > 0).all() else np.nan

    values, middle = tail["gram_eigenvalue"], min(max(round(np.sqrt(first * last)), first + 1), last - 1)
    alpha, bend = slope(values), abs(slope(values, middle) - slope(values, first, middle))
    others = [alpha]
    if nested is not None and nested.shape[1] > 1:
        # The trend from half the rows goes on.
        # And the later components lift each μₖ by up to twice their sum ÷ m.
        others += [
            2 * alpha - slope(nested.iloc[:, -2]),
            slope(values - 2 * tail["train_residual"] / int(nested.columns[-1])),
        ]
    # These margins are empirical.
    room, fits = 0.05 + 0.05 * alpha + bend / 2, alpha > 0.1 and bend < 0.1 + 0.25 * alpha
    law = {"gram_eigenvalue": alpha, "low": min(others) - room, "high": max(others) + room}
    return law if fits and np.isfinite(others).all() else dict.fromkeys(law, np.nan)


def effective_dimension(spectrum: Spectrum, ridges: Sequence[float] | None = None) -> pd.DataFrame:
    """Σ μ/(μ + ridge) of the whole Gram matrix, which lies from `low` to `high`, for each of the `ridges`.

    The eigenvalues past the `spectrum`'s last are known only by their sum, and by being smaller. `value` is
    the middle, and NaN where the two are over 20% apart.
    """
    values, errors, tail = spectrum.eigenvalues, spectrum.error, spectrum.tail
    top = max(float(values[0]), 1e-300)
    ridge = (
        np.geomspace(10 * top, max(values[values > 0].min(initial=top) / 100, 1e-12 * top), 60)
        if ridges is None
        else np.array(ridges)
    )
    least, most = np.maximum(values - spectrum.eigenvalue.rounding, 0), values + errors
    low = (least / (least + ridge[:, None])).sum(axis=1) + max(tail.value[-1] - tail.error[-1], 0) / (
        most[-1] + ridge
    )
    rest, spare = tail.value[-1] + tail.error[-1], max(spectrum.rank - len(values), 1)
    high = (most / (most + ridge[:, None])).sum(axis=1) + rest / (
        rest / spare + ridge
    )  # at most, spread evenly
    value = np.where(high <= 1.2 * low, (low + high) / 2, np.nan)
    return pd.DataFrame(
        {"value": value, "low": low, "high": high}, index=pd.Index(ridge, name="ridge")
    ).sort_index()

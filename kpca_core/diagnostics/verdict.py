"""The fewest components that are certified to keep a share of new data."""

from dataclasses import dataclass, replace

import numpy as np

from kpca_core.common import Progress, Vector, checks, group_weights
from kpca_core.guarantees import held_out_bound, residual_range
from kpca_core.study import Study


@dataclass(frozen=True, eq=False)
class Verdict:
    """Keeping the share `keep` means an expected residual of at most `target` = (1 − keep)·`total`.

    `total` is the training sample's mean squared feature length, about its mean if centred.
    `certified` is the least k whose `bound` meets the target, and `estimated` the least whose held-out mean
    does; each is None if there is none. Without a finite R² there is no `bound`. `rows_needed` is the fewest
    held-out rows with which any distribution-free bound could reach the target, and `rows_likely` is about
    how many this one would need, if the held-out mean is under the target and the bound is not.
    """

    keep: float
    total: float
    target: float
    bound: Vector | None
    certified: int | None
    estimated: int | None
    rows_needed: int | None
    rows_likely: int | None = None


def fewest_components(study: Study, keep: float = 0.9, *, progress: Progress | None = None) -> Verdict:
    """The `Verdict` on how few of the `study`'s components keep the share `keep` of new data.

    With probability 1 − δ, the certified k, if there is one, really meets the target. This spends δ once, not
    once for each k: the bound and the truth both fall with k, so a wrong answer needs a miss at one fixed k,
    the last whose expected residual is above the target.
    """
    plain, spectrum = estimated_verdict(study, keep, mean := _at_most(study)), study.spectrum
    if not study.premises.bounded or plain.total == 0:
        return plain
    largest = residual_range(spectrum, study.sample, study.radius_squared)
    bound = held_out_bound(
        spectrum,
        study.held_out,
        largest,
        study.delta,
        n_components=len(study.table),
        simultaneous=False,
        groups=study.held_out_groups,
        progress=progress,
    )
    rows_needed = int(np.ceil(np.log(study.delta) / np.log1p(-plain.target / largest)))
    found = replace(plain, bound=bound, certified=_first(bound <= plain.target), rows_needed=rows_needed)
    if not mean[-1] < plain.target < bound[-1]:
        return found
    # The bet's capital grows by this much with each row. The best bet stakes everything, with half of it.
    growth = np.log1p(-mean[-1] / largest) - np.log1p(-plain.target / largest)
    return replace(found, rows_likely=int(np.ceil(np.log(2 / study.delta) / growth)))


def estimated_verdict(study: Study, keep: float, residual: Vector) -> Verdict:
    """The verdict that an estimate of the residual on new data gives, with no bound."""
    keep, total = checks.probability("keep", keep), study.spectrum.total
    return Verdict(keep, total, (1 - keep) * total, None, None, _first(residual <= (1 - keep) * total), None)


def _at_most(study: Study) -> Vector:
    """The held-out residual or, where that is too small to resolve, the most that it can be."""
    residual = study.table["held_out_residual"].to_numpy()
    if not np.isnan(residual).any():
        return residual
    found = study.spectrum.mean_residual(study.held_out, group_weights(study.held_out_groups))
    return np.where(np.isnan(residual), found.value + found.error, residual)


def _first(met: np.typing.NDArray[np.bool_]) -> int | None:
    return int(np.argmax(met)) + 1 if met.any() else None

"""The fewest components that are certified to keep a share of new data."""

from dataclasses import dataclass

import numpy as np

from kpca_core._utils import checks
from kpca_core._utils.arrays import Vector
from kpca_core._utils.progress import Progress
from kpca_core.guarantees import held_out_bound, residual_range
from kpca_core.study import Study


@dataclass(frozen=True, eq=False)
class Verdict:
    """Keeping the share `keep` means an expected residual of at most `target` = (1 − keep)·`total`.

    `total` is the training sample's mean squared feature length, about its mean if centred.
    `certified` is the least k whose `bound` meets the target, and `estimated` the least whose held-out mean
    does; each is None if there is none. Without a finite R² there is no `bound`. `rows_needed` is the fewest
    held-out rows with which any distribution-free bound could reach the target.
    """

    keep: float
    total: float
    target: float
    bound: Vector | None
    certified: int | None
    estimated: int | None
    rows_needed: int | None


def fewest_components(study: Study, keep: float = 0.9, *, progress: Progress | None = None) -> Verdict:
    """The `Verdict` on how few of the `study`'s components keep the share `keep` of new data.

    With probability 1 − δ, the certified k, if there is one, really meets the target. This spends δ once, not
    once for each k: the bound and the truth both fall with k, so a wrong answer needs a miss at one fixed k,
    the last whose expected residual is above the target. The work reports to `progress`.
    """
    keep, spectrum = checks.probability("keep", keep), study.spectrum
    total = float(spectrum.eigenvalues[0] + spectrum.tail.value[0])
    target = (1 - keep) * total
    estimated = _first(study.table["held_out_residual"].to_numpy() <= target)
    if not study.premises.bounded or total == 0:
        return Verdict(keep, total, target, None, None, estimated, None)
    largest = residual_range(spectrum, study.sample, study.radius_squared)
    bound = held_out_bound(
        spectrum,
        study.held_out,
        largest,
        study.delta,
        n_components=len(study.table),
        simultaneous=False,
        progress=progress,
    )
    rows_needed = int(np.ceil(np.log(study.delta) / np.log1p(-target / largest)))
    return Verdict(keep, total, target, bound, _first(bound <= target), estimated, rows_needed)


def _first(met: np.typing.NDArray[np.bool_]) -> int | None:
    return int(np.argmax(met)) + 1 if met.any() else None

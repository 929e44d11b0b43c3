"""`gram_spectrum` and `KernelPCA` against scikit-learn. Run: python benchmarks/solvers.py"""

import warnings
from functools import partial

import numpy as np
from scipy.linalg import eigvalsh
from sklearn import decomposition, kernel_approximation
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import KernelCenterer
from timing import header, medians, ms, row, verdict

from kpca_core import GaussianKernel, gram_spectrum
from kpca_core.estimators import KernelPCA

ACCURACY = 1e-4
TARGETS = {(5000, 1): 100, (5000, 2): 30, (5000, 5): 5, (5000, 20): 1.2} | {
    (500, d): 1 for d in (1, 2, 5, 20)
}


def theirs(points: np.ndarray, b: float, count: int, solver: str) -> np.ndarray:
    model = decomposition.KernelPCA(count, kernel="rbf", gamma=b, eigen_solver=solver, random_state=0)
    return model.fit(points).eigenvalues_ / len(points)


def nystroem(points: np.ndarray, b: float, count: int, rank: int) -> np.ndarray:
    features = kernel_approximation.Nystroem(gamma=b, n_components=rank, random_state=0).fit_transform(points)
    pca = decomposition.PCA(count, svd_solver="covariance_eigh").fit(features)
    return pca.singular_values_**2 / len(points)


def spectra(m: int, d: int) -> None:
    points = np.random.default_rng(0).standard_normal((m, d))
    kernel, count = GaussianKernel.from_median(points), 15 if d == 1 else 20
    centred = KernelCenterer().fit_transform(rbf_kernel(points, gamma=kernel.b))
    truth = eigvalsh(centred, subset_by_index=(m - count, m - 1))[::-1] / m

    def error(values: np.ndarray) -> float:
        return float(np.max(np.abs(values / truth - 1)))

    # The reference has just shown how long the dense solver takes; it is in the race only when small.
    names = ("arpack", "randomized", "dense") if m < 1000 else ("arpack", "randomized")
    rivals = {name: partial(theirs, points, kernel.b, count, name) for name in names}
    rivals = {name: job for name, job in rivals.items() if error(job()) <= ACCURACY}
    ranks = (rank for rank in (25, 50, 100, 200, 400, 800, 1600) if rank < m)
    rank = next((rank for rank in ranks if error(nystroem(points, kernel.b, count, rank)) <= ACCURACY), None)

    ours = partial(gram_spectrum, kernel, points, n_components=count, centered=True)
    own_time, *times = medians(ours, *rivals.values(), rounds=3 if m > 1000 else 31)
    best_time, best = min(zip(times, rivals, strict=True))
    landmarks = f"not by rank {1600 if m > 1600 else 400:,}"
    if rank is not None:
        landmarks = (
            f"{ms(medians(partial(nystroem, points, kernel.b, count, rank), rounds=1)[0])}, rank {rank}"
        )
    spectrum, ratio = ours(), best_time / own_time
    met = ratio >= TARGETS[m, d] and error(spectrum.eigenvalues) <= ACCURACY
    row(
        f"{m:,}",
        d,
        f"{ms(own_time)}, {spectrum.solver}",
        f"{error(spectrum.eigenvalues):.0e}",
        f"{np.max(spectrum.error / spectrum.eigenvalues):.0e}",
        f"{ms(best_time)}, {best}",
        landmarks,
        f"{ratio:.1f}×",
        f"{TARGETS[m, d]}×, {verdict(met)}",
    )


def transform() -> None:
    rng = np.random.default_rng(0)
    points, new = rng.standard_normal((5000, 2)), rng.standard_normal((100_000, 2))
    ours = KernelPCA(20).fit(points)
    rival = decomposition.KernelPCA(20, kernel="rbf", gamma=ours.kernel_.b, eigen_solver="arpack").fit(points)

    def in_parts() -> np.ndarray:  # in one call it needs 8 GB, and is slower
        return np.vstack([rival.transform(part) for part in np.split(new, 20)])

    own_time, their_time = medians(partial(ours.transform, new), in_parts, rounds=1)
    difference = np.max(np.abs(np.abs(ours.transform(new[:5000])) - np.abs(rival.transform(new[:5000]))))
    ratio = their_time / own_time
    header("work", "ours", "scikit-learn", "largest difference", "faster by", "target")
    work = "`transform` of 100,000 points, m = 5,000, d = 2"
    row(
        work,
        ms(own_time),
        ms(their_time),
        f"{difference:.0e}",
        f"{ratio:.1f}×",
        f"20×, {verdict(ratio >= 20)}",
    )


def main() -> None:
    warnings.simplefilter("ignore")
    header(
        "m", "d", "ours", "real error", "`.error`", "scikit-learn", "Nystroem + PCA", "faster by", "target"
    )
    for m, d in TARGETS:
        spectra(m, d)
    transform()


if __name__ == "__main__":
    main()

"""A whole `simulate` against the obvious implementation. Run: python benchmarks/simulate.py"""

import itertools
from functools import partial

import numpy as np
from timing import header, medians, ms, row, verdict

from kpca_core import GaussianKernel, NormalDensity, simulate

KERNEL, DENSITY = GaussianKernel(3), NormalDensity(0.25)


def obvious() -> np.ndarray:
    """The Gram matrix, `eigh`, and the held-out projection."""
    rng = np.random.default_rng(0)
    x, z = rng.normal(0, 0.5, 500), rng.normal(0, 0.5, 2000)
    values, vectors = np.linalg.eigh(np.exp(-3 * (x[:, None] - x) ** 2))
    scores = np.exp(-3 * (z[:, None] - x) ** 2) @ vectors[:, :-61:-1]
    return 1 - np.cumsum(np.mean(scores**2, axis=0) / values[:-61:-1])


def compare(work: str, ours: float, against: str, theirs: float, target: float) -> None:
    ratio = ours / theirs
    row(work, ms(ours), f"{against}, {ms(theirs)}", f"{ratio:.2f}", f"≤ {target}, {verdict(ratio <= target)}")


def main() -> None:
    header("`simulate` at", "ours", "against", "ratio", "target")
    paper, theirs = medians(lambda: simulate(KERNEL, DENSITY), obvious, rounds=41)
    compare("the paper's example", paper, "`eigh` and projection", theirs, 0.5)

    ours, theirs = medians(
        lambda: simulate(KERNEL, DENSITY, m=10**6),
        lambda: np.sort(np.random.default_rng(0).normal(0, 0.5, 10**6)),
    )
    compare("m = 1,000,000", ours, "drawing and sorting", theirs, 10)

    # δ does not change the work. The middle values of m are where the deep solver meets a narrow kernel.
    for work, sizes in (("corner", (10, 10**6)), ("setting tried", (60, 100, 200, 2000, 20_000))):
        settings = list(itertools.product((0.03, 100), (0.03, 0.3, 10), sizes))
        jobs = [partial(simulate, GaussianKernel(b), NormalDensity(v), m=m) for b, v, m in settings]
        paper, *times = medians(lambda: simulate(KERNEL, DENSITY), *jobs, rounds=3)
        slowest, (b, variance, m) = max(zip(times, settings, strict=True))
        compare(
            f"the slowest {work}: b = {b}, σ² = {variance}, m = {m:,}",
            slowest,
            "the paper's example",
            paper,
            100,
        )


if __name__ == "__main__":
    main()

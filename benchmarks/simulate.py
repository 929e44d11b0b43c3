"""A whole `simulate` against the obvious implementation. Run: python benchmarks/simulate.py"""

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


def main() -> None:
    header("work", "ours", "against", "ratio", "target", "")
    ours, theirs = medians(lambda: simulate(KERNEL, DENSITY), obvious, rounds=41)
    ratio = ours / theirs
    row(
        "the paper's example",
        ms(ours),
        f"`eigh` and projection, {ms(theirs)}",
        f"{ratio:.2f}",
        "≤ 0.5",
        verdict(ratio <= 0.5),
    )


if __name__ == "__main__":
    main()

"""Time and memory at 100,000 points in five dimensions. Run: python benchmarks/scale.py"""

from functools import partial

import numpy as np
from timing import header, medians, ms, peak_gigabytes, row, verdict

from kpca_core import GaussianKernel, gram_spectrum


def main() -> None:
    points = np.random.default_rng(0).standard_normal((100_000, 5))
    solve = partial(gram_spectrum, GaussianKernel.from_median(points), n_components=20, centered=True)
    small, large = medians(partial(solve, points[:10_000]), partial(solve, points), rounds=3)
    peak = peak_gigabytes()
    header("d = 5, 20 components", "measured", "target")
    ratio = large / small
    row(
        "m = 100,000 against 10,000",
        f"{ms(large)} / {ms(small)} = {ratio:.1f}×",
        f"≤ 15×, {verdict(ratio <= 15)}",
    )
    row("the process's peak memory", f"{peak:.2f} GB", f"< 1.5 GB, {verdict(peak < 1.5)}")


if __name__ == "__main__":
    main()

"""The lecture's Example 1, and the ellipticity test's level and power. Run: python benchmarks/normality.py"""

import time

import numpy as np
import pandas as pd
from timing import header, medians, ms, row, verdict

from kpca_core import GaussianKernel
from kpca_core.rkhs.ellipticity import elliptical_p_values
from kpca_core.rkhs.examples import sine_sample
from kpca_core.rkhs.normality import LEVEL, normality_experiment

SEEDS, N, CLOUDS = 50, 200, 4000
WIDTHS = (0.1, 0.25, 1)
# Percentages at each width from a separate implementation, whose seeds and directions are not ours.
REFERENCE = {
    ("raw", "training"): (33, 33, 33),
    ("random", "training"): (6, 10, 60),
    ("random", "held_out"): (100, 27, 63),
    ("components", "training"): (100, 87, 92),
    ("normal", "training"): (5, 5, 5),
}
TOLERANCE = 5  # percentage points


def experiment(width, seed, n=N):
    points = sine_sample(2 * n, seed=seed)
    points = (points - points[:n].mean(axis=0)) / points[:n].std(axis=0)
    kernel = GaussianKernel.from_median(points[:n]).widened(width)
    return normality_experiment(kernel, points[:n], points[n:], seed=seed)


def example():
    runs = [[experiment(width, seed) for seed in range(SEEDS)] for width in WIDTHS]
    tables = [pd.concat([run.table for run in each]).groupby(["along", "set"]) for each in runs]
    widths = [f"h = {width:g} × median" for width in WIDTHS]
    for test in ("normal", "elliptical"):
        last = [f"reference, within {TOLERANCE}"] * (test == "normal")
        header(f"% rejected, {test}: mean (deviation) of {SEEDS} seeds", *widths, *last)
        for key in runs[0][0].table.index:
            shares = [100 * table.get_group(key)[f"{test}_rejected"] for table in tables]
            cells = [f"{share.mean():.1f} ({share.std():.0f})" for share in shares]
            check = ""
            if reference := REFERENCE.get(key):
                misses = np.abs([share.mean() for share in shares] - np.array(reference))
                check = f"{' / '.join(map(str, reference))}: {verdict(misses.max() <= TOLERANCE)}"
            row(", ".join(key), *cells, *[check] * len(last))
    row("correlation with the weights", *(f"{np.mean([r.weight_correlation for r in e]):.2f}" for e in runs))


def level_and_power():
    rng, sizes = np.random.default_rng(0), (20, 50, 200, 400)

    def student(degrees):
        return lambda shape: rng.normal(size=shape) / np.sqrt(rng.chisquare(degrees, shape[1:]))

    laws = {
        "normal": rng.standard_normal,
        **{f"Student, {degrees} degrees": student(degrees) for degrees in (5, 3, 2)},
        "a square (not elliptical)": rng.random,
        "two exponentials (not elliptical)": rng.standard_exponential,
    }
    header(f"% of {CLOUDS:,} clouds rejected", *(f"n = {n}" for n in sizes))
    for name, draw in laws.items():
        row(
            name,
            *(f"{100 * np.mean(elliptical_p_values(*draw((2, n, CLOUDS))) <= LEVEL):.1f}" for n in sizes),
        )


def main():
    example()
    level_and_power()
    header("rows in each set", "one experiment")
    for n in (200, 300):
        row(n, ms(*medians(lambda n=n: experiment(1, 0, n))))
    print(f"\nIn all, {time.process_time():.0f} s of processor time.")


if __name__ == "__main__":
    main()

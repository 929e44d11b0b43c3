"""How tight the sharper bounds are, and how often they miss. Run: python benchmarks/guarantees.py"""

import time

from timing import header, medians, ms, row, verdict

from kpca_core import (
    BrownianKernel,
    GaussianKernel,
    LaplacianKernel,
    MixtureDensity,
    NormalDensity,
    PolynomialKernel,
    StudentDensity,
    UniformDensity,
    simulate,
)
from kpca_core.coverage import CLAIMS, IMPOSTOR, coverage

DELTA = 0.05
KERNEL, DENSITY = GaussianKernel(b=3), NormalDensity(variance=0.25)
TARGETS = {"held_out_bound": 1.5, "split_bound": 4, "refined_bound": 10.5, "theorem6": None}
# Medians at k = 3, 5 and 10 from a separate implementation, as text to keep their number of digits.
REFERENCE = {
    "held_out_bound": (".107", ".027", ".0036"),
    "split_bound": (".18", ".072", ".028"),
    "refined_bound": (".24", ".19", ".19"),
    "process_tail_lower": (".055", ".005", ".000"),
    "eigenvalue_lower": (".061", ".003", ".000"),
    "eigenvalue_upper": (".171", ".059", ".018"),
}
SMALL = {"m": 100, "n_held_out": 300}
SETTINGS = {
    "m = 20": (KERNEL, DENSITY, {"m": 20, "n_held_out": 20}),
    "two bumps, m = 100": (KERNEL, MixtureDensity(0.25), SMALL),
    "heavy tail, m = 100": (KERNEL, StudentDensity(0.25), SMALL),
    "Laplacian on [0, 1], m = 100": (LaplacianKernel(3), UniformDensity(0, 1), SMALL),
    "cubic on [−1, 1], R² = 8, m = 100": (PolynomialKernel(3), UniformDensity(-1, 1), SMALL),
    "Brownian on [0, 4], R² = 4, m = 50": (BrownianKernel(), UniformDensity(0, 4), SMALL | {"m": 50}),
    "centred, m = 100": (KERNEL, DENSITY, SMALL | {"centered": True}),
}


def tightness(replicates):
    header("bound ÷ expected residual, k = 5", "median of 300 seeds", "target", "")
    at_five = replicates.table.xs(5, level="k").iloc[:300]
    for name, target in TARGETS.items():
        ratio = (at_five[name] / at_five["expected_residual"]).median()
        row(f"`{name}`", f"{ratio:.2f}", *((f"≤ {target}", verdict(ratio <= target)) if target else ("", "")))

    header("median of 1,000 seeds (reference)", "k = 3", "k = 5", "k = 10", "within 10%, or the last digit")
    middle = replicates.table.groupby("k").median().loc[[3, 5, 10]]
    for name, reference in REFERENCE.items():
        pairs = list(zip(middle[name], reference, strict=True))
        close = all(
            abs(ours - float(text)) <= max(0.1 * float(text), 0.5 * 10.0 ** (1 - len(text)))
            for ours, text in pairs
        )
        row(f"`{name}`", *(f"{ours:.4f} (0{text})" for ours, text in pairs), verdict(close))


def misses(name, table):
    cells = {
        claim: f"{line.missed}" + (f" (+{line.undecided} undecided)" if line.undecided else "")
        for claim, line in zip(table.index, table.itertuples(), strict=True)
    }
    bounds = table.drop(IMPOSTOR)
    sound = ((bounds["missed"] + bounds["undecided"]) <= DELTA * bounds["replicates"]).all()
    row(name, *(cells.get(claim, "not stated") for claim in CLAIMS), verdict(sound))


def main():
    paper = coverage(KERNEL, DENSITY, n_replicates=1000, delta=DELTA)
    tightness(paper.replicates)
    header("misses in 1,000 replicates, K = 10", *(f"`{claim}`" for claim in CLAIMS), "at most 50")
    misses("the paper's example", paper.table)
    for seed, (name, (kernel, density, sizes)) in enumerate(SETTINGS.items(), start=1):
        misses(name, coverage(kernel, density, n_replicates=1000, delta=DELTA, seed=seed, **sizes).table)

    header("m", "the study", "its guarantees", "ratio")
    for m in (500, 100_000):
        study = simulate(KERNEL, DENSITY, m=m)
        fit, bounds = medians(lambda m=m: simulate(KERNEL, DENSITY, m=m), study.guarantees, rounds=3)
        row(f"{m:,}", ms(fit), ms(bounds), f"{bounds / fit:.1f}")
    print(f"\nIn all, {time.process_time():.0f} s of processor time.")


if __name__ == "__main__":
    main()

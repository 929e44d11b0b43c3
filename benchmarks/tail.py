"""The estimated tail: its accuracy on nine known processes, and its cost. Run: python benchmarks/tail.py"""

from functools import partial

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.preprocessing import scale
from timing import header, medians, ms, row, verdict

from kpca_core import (
    BrownianKernel,
    GaussianKernel,
    NormalDensity,
    UniformDensity,
    estimate_tail,
    gram_spectrum,
    process_spectrum,
)

SEEDS = 30
SIMULATED = {
    "the paper's example": (GaussianKernel(3), NormalDensity(0.25), 500),
    "d = 2, b = 0.5": (GaussianKernel(0.5), NormalDensity(1, 2), 300),
    "d = 5, b = 0.1": (GaussianKernel(0.1), NormalDensity(1, 5), 300),
    "d = 10, b = 0.05": (GaussianKernel(0.05), NormalDensity(1, 10), 300),
    "d = 30, b = 1/60": (GaussianKernel(1 / 60), NormalDensity(1, 30), 200),
    "min(x, y), uniform": (BrownianKernel(), UniformDensity(), 200),
}


def judge(name: str, m: int, truth: np.ndarray, tails: list[pd.DataFrame], is_hard: bool) -> None:
    shown = pd.concat(tail.assign(truth=truth) for tail in tails).dropna()
    near, gram = (
        (np.abs(np.log(shown[each] / shown["truth"])) < np.log(1.5)).mean()
        for each in ("estimated_tail", "train_residual")
    )
    held = shown["truth"].between(shown["estimated_tail_low"], shown["estimated_tail_high"]).mean()
    reach = np.median([tail["estimated_tail"].count() for tail in tails])
    met = min(near, held) >= 0.9 and (reach >= m / 3 or not is_hard)
    row(name, m, f"{reach:g}", f"{near:.0%}", f"{gram:.0%}", f"{held:.0%}", verdict(met))


def main() -> None:
    header("case", "m", "shown to k", "within 1.5×", "the Gram tail is", "the band holds", "≥ 90%, 90%, m/3")
    rngs = [partial(np.random.default_rng, seed) for seed in range(SEEDS)]
    for place, (name, (kernel, density, m)) in enumerate(SIMULATED.items()):
        count = m // 2 if place else 30
        tails = [estimate_tail(kernel, density.draw(m, rng()), n_components=count) for rng in rngs]
        judge(name, m, process_spectrum(kernel, density, n_components=count).tail.value, tails, place > 1)
    for name, m in (("digits", 200), ("breast_cancer", 200), ("wine", 80)):
        whole = scale(getattr(datasets, f"load_{name}")().data)
        kernel = GaussianKernel.from_median(whole)
        tails = [estimate_tail(kernel, rng().choice(whole, m), n_components=m // 2) for rng in rngs]
        judge(name, m, gram_spectrum(kernel, whole, n_components=m // 2).tail.value, tails, True)

    header("d = 5", "estimate_tail", "gram_spectrum", "ratio", "target")
    for m, target in ((5000, 6), (100_000, 3)):
        points = np.random.default_rng(0).normal(size=(m, 5))
        given = GaussianKernel.from_median(points), points
        ours, plain = medians(
            partial(estimate_tail, *given), partial(gram_spectrum, *given), rounds=3 if m < 9999 else 1
        )
        row(
            f"m = {m:,}",
            ms(ours),
            ms(plain),
            f"{ours / plain:.1f}",
            f"≤ {target}, {verdict(ours / plain <= target)}",
        )


if __name__ == "__main__":
    main()

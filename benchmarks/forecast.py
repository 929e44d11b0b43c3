"""The forecast against the spectrum of the larger sample. Run: python benchmarks/forecast.py [m …]"""

import sys

import numpy as np
import pandas as pd
from populations import CASES, GROUPED, REAL, population
from timing import header, row, verdict

from kpca_core import forecast_spectrum, gram_spectrum

SAMPLES = 8


def tried(name: str, m: int) -> pd.DataFrame:
    """The forecasts of several samples of m rows from the case's population, beside its own spectrum."""
    kernel, points = population(name, min(9 * m, 7200))
    size, count = GROUPED.get(name, 1), m if m <= 500 else 60
    truth = gram_spectrum(kernel, points, n_components=count, centered=True).eigenvalues
    tables = []
    for seed in range(SAMPLES if m <= 500 else 2):
        units = np.random.default_rng(seed).permutation(len(points) // size)[: m // size]
        rows = (units[:, None] * size + np.arange(size)).ravel()
        how = {"n_components": count, "centered": True, "groups": rows // size, "seed": seed}
        tables.append(forecast_spectrum(kernel, points[rows], rows=len(points), **how).assign(truth=truth))
    return pd.concat(tables, keys=range(len(tables)), names=["sample", "k"]).assign(rows=len(points))


def main() -> None:
    for m in map(int, sys.argv[1:] or (200, 500)):
        header(f"m = {m}", "rows", "shown to k", "within 1.5×", "μₖ itself", "the band holds", "target")
        for name in CASES:
            if len(population(name, 2 * m)[1]) <= m:
                continue
            table = tried(name, m)
            shown, reach = table.dropna(), table["forecast"].groupby("sample").count().median()
            if shown.empty:
                row(name, f"{table['rows'].max():,}", 0, "", "", "", "withheld")
                continue
            close, own = (
                (np.abs(np.log(shown[column] / shown["truth"])) < np.log(1.5)).mean()
                for column in ("forecast", "gram_eigenvalue")
            )
            held = shown["truth"].between(shown["forecast_low"], shown["forecast_high"]).mean()
            is_met = close >= (0.95 if name.startswith(REAL) else 0.85) and held >= 0.85
            is_met &= name != "digits" or reach >= min(m / 2, len(table.loc[0]))
            shares = (f"{share:.0%}" for share in (close, own, held))
            row(name, f"{table['rows'].max():,}", f"{reach:.0f}", *shares, verdict(is_met))


if __name__ == "__main__":
    main()

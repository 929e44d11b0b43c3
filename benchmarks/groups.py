"""False findings on tables whose rows come in groups. Run: python benchmarks/groups.py [TABLES]"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from timing import header, row, verdict

from kpca_lab.analysis import Choices, analyze_table
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import Table, read_table

GROUPS, LEVEL = 50, 0.05


def drawn(rng: np.random.Generator, groups: int, effect: float) -> pd.DataFrame:
    """2 to 10 rows a patient, who differ five times as much as their rows do. Only `effect` links columns."""
    sizes = rng.integers(2, 11, groups)
    own = rng.normal(size=(groups, 4)).repeat(sizes, axis=0)
    a, b, c, noise = (own + 0.2 * rng.normal(size=own.shape)).T
    ill = (effect * own[:, 0] + own[:, 3] > 0).astype(int)
    patient = np.arange(groups).repeat(sizes)
    return pd.DataFrame(
        {"patient_id": patient, "a": a, "b": b, "c": c, "y": effect * a + noise, "label": ill}
    )


def read(frame: pd.DataFrame) -> Table:
    return read_table(frame.to_csv(index=False).encode(), "ward.csv")


def trial(seed: int, effect: float, group: str | None) -> list[bool]:
    """Whether each method says yes, and whether the verdict's bound is under the truth at k = 10."""
    rng, choices = np.random.default_rng(seed), Choices(seed=seed, group=group, components=10)
    frame, fresh = drawn(rng, GROUPS, effect), drawn(rng, 2000, effect)
    plain = read(frame.drop(columns="label"))
    results = (
        classify(read(frame.drop(columns="y")), choices),
        relate(plain, choices, first=["a", "b", "c"], second=["y"]),
        predict(plain, choices, response="y"),
    )
    analysis = analyze_table(plain, choices)
    split = analysis.split
    points = (fresh[split.features].to_numpy() - split.shift) / split.scale
    residuals = np.concatenate([rest for *_, rest in analysis.study.spectrum.project(points)])
    truth = pd.Series(residuals).groupby(fresh["patient_id"]).mean().mean()
    return [*(result.finding.positive for result in results), analysis.verdict.bound[-1] < truth]


def main(tables: int = 1000) -> None:
    header(f"{GROUPS} groups", "tables", "KFDA says yes", "KCCA", "KSIR", "the bound misses", "target")
    for name, effect, group, count in (
        ("nothing to find, split by group", 0, None, tables),
        ("nothing to find, groups ignored", 0, "", tables // 5),
        ("a real effect, split by group", 3, None, tables // 5),
    ):
        rates = np.mean(Parallel(2)(delayed(trial)(seed, effect, group) for seed in range(count)), axis=0)
        most = LEVEL + 2 * np.sqrt(LEVEL * (1 - LEVEL) / count)  # An exact test scatters about its level.
        target = f"≤ {most:.1%}, {verdict(rates.max() <= most)}" if (effect, group) == (0, None) else "none"
        row(name, count, *(f"{rate:.1%}" for rate in rates), target)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

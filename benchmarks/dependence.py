"""False claims under default settings, on tables whose rows depend on each other and hold nothing to find.

Run: python benchmarks/dependence.py [TABLES]
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter
from timing import header, row, verdict

from kpca_lab.analysis import Choices, analyze_table
from kpca_lab.analysis.assumptions import check_assumptions
from kpca_lab.analysis.split import split_table
from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import Table, read_table
from kpca_lab.uses import monitor

LEVEL, RATE, FEATURES = 0.05, 0.1, list("abcdef")  # Twelve held-out groups allow no lower rate.
Rng = np.random.Generator
# Given a generator, a table with the columns a to f and `class`, and independent rows like its own.
Draw = Callable[[Rng], tuple[pd.DataFrame, np.ndarray]]


def framed(values: np.ndarray, labels: np.ndarray, **more: object) -> pd.DataFrame:
    return pd.DataFrame(values.round(4), columns=FEATURES).assign(**more, **{"class": labels})


def grouped(
    rng: Rng, count: int, *, rows: int = 8, shared: float = 0.6, nested: bool = False, named: bool = False
) -> tuple[pd.DataFrame, np.ndarray]:
    """A group's rows share that much of their variance, and their class. Names and order vary by table."""
    group = np.arange(count).repeat(rng.integers(rows // 2, 3 * rows // 2 + 1, count))
    slide = pd.factorize(2 * group + rng.integers(2, size=len(group)))[0] if nested else np.arange(len(group))
    own, finer, noise = (
        rng.normal(size=(each.max() + 1, 6))[each] for each in (group, slide, np.arange(len(group)))
    )
    values = np.sqrt(shared) * own + np.sqrt(1 - shared) * (0.8 * finer + 0.6 * noise)

    def names(numbers: np.ndarray) -> object:
        codes = [numbers + 1, rng.permutation(9000)[numbers] + 1000][rng.integers(2)]
        return codes if rng.random() < 0.5 else [f"N{code}" for code in codes]

    columns = {"patient" if named else str(rng.choice(["mouse", "name", "MRN", "fam"])): names(group)}
    frame = framed(
        values, rng.integers(2, size=count)[group], **columns, **({"slide": names(slide)} if nested else {})
    )
    return frame.sample(frac=1, random_state=rng) if rng.random() < 0.5 else frame, rng.normal(size=(3000, 6))


def copied(rng: Rng, share: float) -> tuple[pd.DataFrame, np.ndarray]:
    frame = framed(rng.normal(size=(150, 6)), rng.integers(2, size=150))
    frame = pd.concat([frame, frame[: int(150 * share)]])
    return frame.sample(frac=1, random_state=rng) if rng.random() < 0.5 else frame, rng.normal(size=(3000, 6))


def series(
    rng: Rng, rows: int, *, clock: bool = False, held: bool = False
) -> tuple[pd.DataFrame, np.ndarray]:
    memory, time = rng.uniform(0.6, 0.98), np.arange(rows)
    values = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=(rows + 200, 7)), axis=0)[200:]
    if held:
        values[:, :3], values[:, 3] = values[time // 5 * 5, :3], values[time // 2 * 2, 3]
    more = {"Day": time // 24, "Hour": time // 2 % 12, "Minute": time % 2 * 30} if clock else {}
    return framed(values[:, :6], (values[:, 6] > np.median(values[:, 6])).astype(int), **more), rng.normal(
        size=(3000, 6)
    )


def read(frame: pd.DataFrame) -> Table:
    return read_table(frame.to_csv(index=False).encode(), "study.csv")


def trial(draw: Draw, seed: int) -> list[float]:
    """Whether there is a guarantee; and then whether it is broken, by each method and by the bound."""
    (frame, fresh), choices = draw(np.random.default_rng(seed)), Choices(seed=seed, components=10)
    table, new = read(frame), pd.DataFrame(fresh, columns=FEATURES)
    new = new.assign(**{name: frame[name].iloc[0] for name in frame.columns.drop(FEATURES)})
    if table.frame["class"].loc[split_table(table, choices).train.rows].nunique() < 2:
        return trial(draw, seed + 10_000)  # A few groups can all be of one class.
    results = (
        classify(table, choices),
        relate(table, choices, first=FEATURES[:3], second=FEATURES[3:]),
        predict(table, choices, response="f"),
    )
    analysis = analyze_table(table, choices)
    split, is_missed = analysis.split, False
    if analysis.status == "valid":
        points = (new[split.features].to_numpy() - split.shift) / split.scale
        truth = np.concatenate([rest for *_, rest in analysis.study.spectrum.project(points)]).mean()
        is_missed = analysis.verdict.bound[-1] < truth
    watch = monitor(table, Choices(seed=seed, centered=True, components=20), new=read(new), false_alarms=RATE)
    alarms = watch.table["alarm"].mean() if watch.status == "valid" else np.nan
    return [analysis.status == "valid", *(result.finding.positive for result in results), is_missed, alarms]


def dependent(tables: int) -> None:
    stated = {
        "30 groups": partial(grouped, count=30),
        "40 groups": partial(grouped, count=40),
        "200 groups of 3, which share 30%": partial(grouped, count=200, rows=3, shared=0.3),
        "40 groups, each of two smaller ones": partial(grouped, count=40, nested=True),
        "200 groups of 1 to 3": partial(grouped, count=200, rows=2, shared=0.8),
        "every row twice": partial(copied, share=1),
        "a fifth of the rows twice": partial(copied, share=0.2),
        "a series of 150 rows": partial(series, rows=150),
        "a series with a clock": partial(series, rows=960, clock=True),
        "a series with held values": partial(series, rows=500, held=True),
        "12 groups, under the name patient": partial(grouped, count=12, named=True),
    }
    smaller = {f"{count} groups": partial(grouped, count=count) for count in (20, 12, 8)}
    smaller["40 groups, which share 15%"] = partial(grouped, count=40, shared=0.15)
    smaller["a series of 40 rows"] = partial(series, rows=40)
    most = LEVEL + 2 * np.sqrt(LEVEL * (1 - LEVEL) / tables)  # An exact test scatters about its level.
    names = "with a guarantee", "KFDA says yes", "KCCA", "KSIR", "the bound misses", f"alarms at {RATE:.0%}"
    header(f"{tables} tables of", *names, "stated levels")
    for name, draw in (stated | smaller).items():
        found = pd.DataFrame(Parallel(2)(delayed(trial)(draw, seed) for seed in range(tables)), dtype=float)
        rates, alarms = found.mean(), found[5].dropna()
        is_kept = rates[1:5].max() <= most and not rates[5] > RATE + 2 * alarms.sem()
        cells = ("none stated" if np.isnan(rate) else f"{rate:.1%}" for rate in rates)
        row(name, *cells, verdict(is_kept) if name in stated else "not promised")


def keeps(draw: Callable[[Rng, int], np.ndarray], seed: int) -> bool:
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(draw(rng, int(rng.choice([60, 200, 600, 2000])))).add_prefix("v")
    try:
        split = split_table(read(frame), Choices())
    except ValueError:  # Every flag is 0.
        return True
    return check_assumptions(split, Choices()).status(Choices()) == "valid" and split.train.groups is None


def answers(rng: Rng, rows: int, items: int, levels: int) -> np.ndarray:
    latent = rng.normal(size=(rows, 1)) + rng.uniform(0.5, 1.5) * rng.normal(size=(rows, items))
    return np.clip(np.round(latent * levels / 5 + (levels + 1) / 2), 1, levels)


def independent(tables: int) -> None:
    draws: dict[str, Callable[[Rng, int], np.ndarray]] = {
        "normal": lambda rng, n: rng.normal(size=(n, 10)),
        "rounded measurements": lambda rng, n: (
            np.round(4 * (rng.normal(size=(n, 1)) + rng.normal(size=(n, 4)))) + 50
        ),
        "sparse counts": lambda rng, n: rng.poisson(rng.gamma(0.3, 1, (n, 1)) * rng.exponential(0.5, 20)),
        "rare flags": lambda rng, n: (rng.random((n, 12)) < rng.uniform(0.005, 0.05, 12)).astype(int),
        "dice": lambda rng, n: rng.integers(1, 7, (n, 3)),
        "survey, 6 answers of 5 levels": lambda rng, n: answers(rng, n, 6, 5),
        "survey, 10 of 11 levels": lambda rng, n: answers(rng, n, 10, 11),
        "survey, 12 of yes or no": lambda rng, n: answers(rng, n, 12, 2),
        "survey with its total and mean": lambda rng, n: np.c_[
            (own := answers(rng, n, 5, 5)), own.sum(axis=1), own.mean(axis=1).round(2)
        ],
        "one-hot factors": lambda rng, n: np.hstack([np.eye(k)[rng.integers(k, size=n)] for k in (4, 6, 12)]),
    }
    header(f"{tables} independent tables of 60 to 2,000 rows", "keep their guarantee, row by row", "≥ 95%")
    for name, draw in draws.items():
        share = np.mean(Parallel(2)(delayed(keeps)(draw, seed) for seed in range(tables)))
        row(name, f"{share:.1%}", verdict(share >= 0.95))


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 300
    independent(count)
    dependent(count)

"""False alarms, denoised digits, and a saved model on a million rows. Run: python benchmarks/uses.py"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn import decomposition
from sklearn.datasets import load_digits
from timing import header, medians, peak_gigabytes, row, verdict

from kpca_core.estimators import KernelNovelty, KernelPCA
from kpca_lab.analysis import Choices, analyze_table
from kpca_lab.reading import Table, read_table
from kpca_lab.uses import load_model, model_bytes, model_of, monitor

TRIALS = 200
DIGITS = load_digits().data / 16


def false_alarms() -> None:
    header(
        "a stated 1%, 499 rows for the limit", "false alarms", "with a limit from training rows", "0.7–1.1%"
    )
    draws = {
        "digits, 800 training rows": lambda rng: rng.permutation(DIGITS),
        "normal, d = 10, 800 training rows": lambda rng: rng.normal(size=(4000, 10)),
    }
    for name, draw in draws.items():
        rates = []
        for seed in range(TRIALS):
            train, normal, new = np.split(draw(np.random.default_rng(seed)), [800, 1299])
            watch = KernelNovelty().fit(train, calibration=normal)
            naive = np.quantile(watch.residuals(train), 0.99)
            rates.append([np.mean(watch.predict(new) < 0), np.mean(watch.residuals(new) > naive)])
        ours, naive = np.mean(rates, axis=0)
        row(name, f"{ours:.2%}", f"{naive:.1%}", verdict(0.007 <= ours <= 0.011))


def denoising() -> None:
    rng = np.random.default_rng(0)
    train, clean, _ = np.split(rng.permutation(DIGITS), [1000, 1300])
    noisy = clean + rng.normal(0, 0.25, clean.shape)

    def error(pca: KernelPCA) -> float:
        return float(np.mean(np.square(pca.fit(train).inverse_transform(pca.transform(noisy)) - clean)))

    theirs = min(
        error(decomposition.KernelPCA(k, kernel="rbf", gamma=gamma, alpha=alpha, fit_inverse_transform=True))
        for k, gamma in ((32, 0.053), (100, 0.214), (300, 0.214))
        for alpha in 10.0 ** np.arange(-5, 1)
    )
    linear = min(error(decomposition.PCA(k)) for k in range(5, 40))
    ours = error(KernelPCA(300, "rbf", gamma=0.214))
    header("squared error of the noisy digits", "ours", "scikit-learn's best", "linear PCA's best", "≤ 0.015")
    row(
        f"{np.mean(np.square(noisy - clean)):.4f}",
        f"{ours:.4f}",
        f"{theirs:.4f}",
        f"{linear:.4f}",
        verdict(ours <= 0.015),
    )


def table(rows: int, seed: int) -> Table:
    np.save(file := io.BytesIO(), np.random.default_rng(seed).normal(size=(rows, 5)))
    return read_table(file.getvalue(), "rows.npy")


def saved_models(folder: Path) -> None:
    data, held_out, new = table(5000, 0), table(2000, 1), table(1_000_000, 2)
    choices = Choices(centered=True, components=20)
    analysis = analyze_table(data, choices, held_out=held_out)
    models = {"analyze": model_of(analysis, k=20), "monitor": monitor(data, choices, held_out=held_out).model}
    for name, model in models.items():
        (folder / name).write_bytes(model_bytes(model))
    points = (new.frame.to_numpy() - analysis.split.shift) / analysis.split.scale
    theirs = decomposition.KernelPCA(20, kernel="rbf", gamma=analysis.b).fit(analysis.split.train.points)
    loaded = [load_model(folder / name) for name in models]
    *times, slow = medians(
        *(lambda model=model: model.apply(new) for model in loaded),
        lambda: [theirs.transform(chunk) for chunk in np.split(points, 2000)],
        rounds=1,
    )
    header(
        "a million rows",
        "ours",
        "scikit-learn, in chunks",
        "faster by",
        "memory",
        "scores differ by",
        "10×, 1 GB",
    )
    for name, model, time in zip(models, loaded, times, strict=True):
        peak = float(subprocess.check_output([sys.executable, __file__, folder / name]))
        scores = model.results(points[:5000])[0].filter(like="score_").to_numpy()
        apart = np.sqrt(
            np.mean(np.square(np.abs(scores) - np.abs(theirs.transform(points[:5000])))) / scores.var()
        )
        met = verdict(slow > 10 * time and peak < 1)
        row(
            name,
            f"{time:.1f} s",
            f"{slow:.1f} s",
            f"{slow / time:.1f}×",
            f"{peak:.2f} GB",
            f"{apart:.2%} of their size",
            met,
        )


if __name__ == "__main__" and sys.argv[1:]:
    load_model(sys.argv[1]).apply(table(1_000_000, 2))
    print(peak_gigabytes())
elif __name__ == "__main__":
    false_alarms()
    denoising()
    with tempfile.TemporaryDirectory() as place:
        saved_models(Path(place))

"""KFDA, KCCA and KSIR: their scores, speed and memory. Run: python benchmarks/methods.py [PART ...]"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh
from scipy.sparse.linalg import LinearOperator, eigs
from sklearn import datasets
from sklearn.cross_decomposition import CCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from timing import header, medians, ms, peak_gigabytes, row, verdict

from kpca_core import GaussianKernel, LinearKernel
from kpca_core.canonical.methods import quantile_slices
from kpca_core.estimators import KernelCCA, KernelFDA, KernelSIR, Search
from kpca_core.rkhs.examples import parabola_sample, sine_sample
from kpca_lab.methods import relate
from kpca_lab.reading import read_table

REG = 1e-3
SEEDS = range(20)
ACCURACIES = {
    "iris": (0.960, 0.980),
    "wine": (0.994, 0.994),
    "breast_cancer": (0.984, 0.954),
    "digits": (0.975, 0.951),
}


def against(ours: float, wanted: float, within: float) -> str:
    return f"{ours:z.3f} ({wanted:.3f}, {verdict(abs(ours - wanted) <= within)})"


def standardised(points: np.ndarray, training: int) -> list[np.ndarray]:
    return np.split(StandardScaler().fit(points[:training]).transform(points), [training])


def correlations(x: np.ndarray, y: np.ndarray, training: int) -> list[float]:
    """KCCA's on the training rows and on the others, and scikit-learn's CCA's on the others."""
    (x, new_x), (y, new_y) = standardised(x, training), standardised(y, training)
    model, (u, v) = KernelCCA().fit(x, y), CCA(1).fit(x, y).transform(new_x, new_y)
    return [model.score(x, y), model.score(new_x, new_y), np.corrcoef(u[:, 0], v[:, 0])[0, 1]]


def fits(seed: int) -> list[float]:
    points, response = parabola_sample(2400, seed=seed)
    train, fresh = standardised(points, 400)
    models = KernelSIR(1), KernelSIR(1, LinearKernel(), 0)
    return [model.fit(train, response[:400]).score(fresh, response[400:]) for model in models]


def scores() -> None:
    header("accuracy, 5 folds", "KFDA (reference)", "LDA (reference)", "`SVC`")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, wanted in ACCURACIES.items():
        data = getattr(datasets, f"load_{name}")(return_X_y=True)
        ours, linear, svc = (
            cross_val_score(make_pipeline(StandardScaler(), model), *data, cv=folds).mean()
            for model in (KernelFDA(), LinearDiscriminantAnalysis(), SVC())
        )
        row(
            name.replace("_", " "),
            against(ours, wanted[0], 0.01),
            against(linear, wanted[1], 0.01),
            f"{svc:.3f}",
        )

    header(f"mean of {len(SEEDS)} seeds", "kernel method (reference)", "linear method (reference)")
    sine = np.mean(
        [correlations(*np.hsplit(sine_sample(2200, seed=s)[:, :2], 2), 200) for s in SEEDS], axis=0
    )
    row(
        "KCCA, x₁ against x₂: held-out correlation",
        against(sine[1], 0.887, 0.03),
        against(sine[2], 0.676, 0.03),
    )
    draws = (np.random.default_rng(seed).normal(size=(2, 2200, 5)) for seed in SEEDS)
    noise = np.mean([correlations(*views, 200) for views in draws], axis=0)
    row("KCCA, independent normals: training correlation", against(noise[0], 0.82, 0.03), "")
    row("the same, held out", against(noise[1], 0, 0.03), f"{noise[2]:z.3f}")
    kernel, linear = np.mean([fits(seed) for seed in SEEDS], axis=0)
    row("KSIR, y = x₁² + noise: held-out R²", against(kernel, 0.92, 0.03), against(linear, -0.01, 0.03))


def level() -> None:
    def p_value(seed: int) -> float:
        rows = np.random.default_rng(seed).normal(size=(120, 6))
        text = "\n".join(["a,b,c,d,e,f", *(",".join(map(str, values)) for values in rows)])
        return relate(read_table(text.encode(), "noise.csv")).tests["kernel"].p_value

    p = np.array([p_value(seed) for seed in range(6000)])
    header("level", "“related”, of 6,000 tables of independent noise")
    for alpha in (0.01, 0.05, 0.2):
        row(alpha, f"{np.mean(p <= alpha):.1%}")


class Dense:
    """A view by its whole centred Gram matrix, with one Cholesky factor of Kc + nεI."""

    def __init__(self, points: np.ndarray) -> None:
        self.points, self.kernel = points, GaussianKernel.from_median(points)
        gram = self.kernel(points)
        self.means = gram.mean(axis=0)
        gram -= self.means
        gram -= (self.means - self.means.mean())[:, None]
        self.ridge = REG * np.trace(gram)
        gram[np.diag_indices_from(gram)] += self.ridge
        self.factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)

    def solve(self, target: np.ndarray) -> np.ndarray:
        return cho_solve(self.factor, target - target.mean(axis=0), check_finite=False)

    def smooth(self, target: np.ndarray) -> np.ndarray:
        return target - target.mean(axis=0) - self.ridge * self.solve(target)

    def predict(self, points: np.ndarray, target: np.ndarray) -> np.ndarray:
        return (self.kernel(points, self.points) - self.means) @ self.solve(target)


def dense_slices(points: np.ndarray, slices: np.ndarray) -> tuple[Dense, np.ndarray, np.ndarray]:
    """The view, each direction's ν, and what its variate is the smooth of."""
    view, indicators = Dense(points), np.eye(slices.max() + 1)[slices]
    between = indicators.T @ view.smooth(indicators)
    values, vectors = eigh(between, np.diag(indicators.mean(axis=0)))
    return view, values[:0:-1] / len(points), indicators @ vectors[:, :0:-1]


def dense_fda(x, labels):
    view, values, targets = dense_slices(x, labels)
    targets = targets / np.sqrt(values * (1 - values))
    variates, shares = view.smooth(targets), np.bincount(labels) / len(labels)
    means = np.array([variates[labels == label].mean(axis=0) for label in range(len(shares))])

    def score(points, truth):
        distances = np.square(view.predict(points, targets)[:, None] - means).sum(axis=2)
        return np.mean((np.log(shares) - distances / 2).argmax(axis=1) == truth)

    return score


def dense_sir(x, y):
    view, _, targets = dense_slices(x, quantile_slices(y, 10))
    line = np.polyfit(view.smooth(targets[:, 0]), y, 1)
    return lambda points, truth: r2_score(truth, np.polyval(line, view.predict(points, targets[:, 0])))


def dense_cca(x, y):
    left, right = Dense(x), Dense(y)
    both = LinearOperator((len(x),) * 2, lambda vector: left.smooth(right.smooth(vector)), dtype=float)
    u = eigs(both, 1, v0=x[:, 0], tol=1e-6)[1][:, 0].real
    v = right.smooth(u)
    return lambda new_x, new_y: np.corrcoef(left.predict(new_x, v), right.predict(new_y, u))[0, 1]


def task(name: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Five normal columns, and three classes, five more columns or a response that depend on them."""
    x, response = parabola_sample(rows, seed=0)
    noise = np.random.default_rng(1).normal(size=x.shape)
    return x, {"KFDA": quantile_slices(response, 3), "KCCA": np.cos(2 * x) + 0.5 * noise, "KSIR": response}[
        name
    ]


METHODS = {"KFDA": (KernelFDA, dense_fda), "KCCA": (KernelCCA, dense_cca), "KSIR": (KernelSIR, dense_sir)}


def speed() -> None:
    header("5,000 × 5", "ours", "dense", "faster by (≥ 10×)", "held-out score, ours and dense (within 0.01)")
    for name, (kind, dense) in METHODS.items():
        (x, new_x), (y, new_y) = (np.split(part, [5000]) for part in task(name, 7000))
        kept = {}
        ours, theirs = medians(
            lambda: kept.update(ours=kind(1).fit(x, y).score),  # noqa: B023
            lambda: kept.update(dense=dense(x, y)),  # noqa: B023
            rounds=3,
        )
        first, second = (kept[who](new_x, new_y) for who in ("ours", "dense"))
        ratio, agree = theirs / ours, abs(first - second) <= 0.01
        row(
            name,
            ms(ours),
            ms(theirs),
            f"{ratio:.0f}×, {verdict(ratio >= 10)}",
            f"{first:.4f}, {second:.4f}, {verdict(agree)}",
        )

    x, y = task("KFDA", 800)
    search, b = Search(), GaussianKernel.from_median(x).b
    grid = {"kernel__b": [b / multiple**2 for multiple in search.bandwidths], "reg": search.ridges}
    ours, theirs = medians(
        lambda: KernelFDA(cv=search).fit(x, y), lambda: GridSearchCV(KernelFDA(), grid).fit(x, y), rounds=1
    )
    header("30 candidates, 5 folds, 800 rows", "`cv=5`", "`GridSearchCV`", "faster by")
    row("KFDA", ms(ours), ms(theirs), f"{theirs / ours:.1f}×")


def fit_large(name: str, width: float) -> tuple[float, float, float]:
    x, y = task(name, 100_000)
    start = perf_counter()
    model = METHODS[name][0](kernel=GaussianKernel.from_median(x).widened(width)).fit(x, y)
    return (
        perf_counter() - start,
        peak_gigabytes(),
        model.error_,
    )


def memory() -> None:
    header("100,000 × 5", "bandwidth ÷ median", "time", "`error_`", "peak memory of a new process (< 2 GB)")
    for name, width in [*((name, 1) for name in METHODS), ("KFDA", 0.2), ("KCCA", 0.2)]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak, error = pool.submit(fit_large, name, width).result()
        row(name, width, f"{seconds:.1f} s", f"{error:.2g}", f"{peak:.2f} GB, {verdict(peak < 2)}")


PARTS = {
    part.__name__: part for part in (memory, scores, level, speed)
}  # A child inherits its parent's peak.

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    for part in parser.parse_args().parts or PARTS:
        PARTS[part]()

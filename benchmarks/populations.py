"""Populations on which to try a forecast: each gives a kernel and its rows, standardised."""

from collections.abc import Callable

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale

from kpca_core import GaussianKernel, Kernel, named_kernel

Draw = Callable[[np.random.Generator, int], np.ndarray]


def _real(name: str) -> Draw:
    return lambda rng, rows: rng.permutation(getattr(datasets, f"load_{name}")().data)[:rows]


def _normal(dimension: int) -> Draw:
    return lambda rng, rows: rng.normal(size=(rows, dimension))


def _clusters(rng: np.random.Generator, rows: int) -> np.ndarray:
    shares = 1 / np.arange(1, 31)
    return 2 * rng.normal(size=(30, 12))[rng.choice(30, rows, p=shares / shares.sum())] + _normal(12)(
        rng, rows
    )


def _embeddings(rng: np.random.Generator, rows: int) -> np.ndarray:
    return _normal(300)(rng, rows) * np.arange(1, 301) ** -0.5 @ rng.normal(size=(300, 300))


def _patches(rng: np.random.Generator, rows: int) -> np.ndarray:
    image = datasets.load_sample_image("china.jpg").mean(axis=2)
    return np.array([image[i : i + 6, j : j + 6].ravel() for i, j in rng.integers(420, size=(rows, 2))])


def _groups(size: int, noise: float) -> Draw:
    return lambda rng, rows: (
        np.repeat(rng.normal(size=(rows // size, 20)), size, axis=0) + noise * rng.normal(size=(rows, 20))
    )


GROUPED = {"groups of five": 5, "every row twice": 2}  # consecutive rows
REAL = ("digits", "breast cancer", "diabetes", "patches")
# By name: how to draw, the kernel, and its bandwidth as a multiple of the median.
CASES: dict[str, tuple[Draw, str, float]] = {
    "digits": (_real("digits"), "gaussian", 1),
    "digits, Laplacian": (_real("digits"), "laplacian", 1),
    "digits, a third of the bandwidth": (_real("digits"), "gaussian", 1 / 3),
    "breast cancer": (_real("breast_cancer"), "gaussian", 1),
    "diabetes": (_real("diabetes"), "gaussian", 1),
    "patches of a photograph": (_patches, "gaussian", 1),
    "uniform cube, d = 7": (lambda rng, rows: rng.random((rows, 7)), "gaussian", 1),
    "Student's t₃, d = 8": (lambda rng, rows: rng.standard_t(3, (rows, 8)), "gaussian", 1),
    **{f"normal, d = {d}": (_normal(d), "gaussian", 1) for d in (30, 15, 10, 5, 2, 1)},
    "d = 5, a quarter of the bandwidth": (_normal(5), "gaussian", 1 / 4),
    **{f"d = {d}, half the bandwidth": (_normal(d), "gaussian", 1 / 2) for d in (7, 10, 15)},
    "d = 10, a quarter of the bandwidth": (_normal(10), "gaussian", 1 / 4),
    "d = 2, a tenth of the bandwidth": (_normal(2), "gaussian", 1 / 10),
    "d = 3, Matérn 3/2": (_normal(3), "matern32", 1),
    "d = 2, Laplacian": (_normal(2), "laplacian", 1),
    "d = 20, neural tangent": (_normal(20), "ntk", 1),
    "d = 12, quadratic": (_normal(12), "polynomial", 1),
    "log-normal, d = 6": (lambda rng, rows: rng.lognormal(size=(rows, 6)), "gaussian", 1),
    "rare flags, d = 40": (lambda rng, rows: 1.0 * (rng.random((rows, 40)) < 0.05), "gaussian", 1),
    "thirty unequal clusters": (_clusters, "gaussian", 1),
    "embeddings, cosine": (_embeddings, "cosine", 1),
    "groups of five": (_groups(5, 0.7), "gaussian", 1),
    "every row twice": (_groups(2, 0), "gaussian", 1),
    "two moons": (
        lambda rng, rows: datasets.make_moons(rows, noise=0.1, random_state=0)[0],
        "gaussian",
        1 / 2,
    ),
}


def population(name: str, rows: int) -> tuple[Kernel, np.ndarray]:
    """At most so many rows of that case."""
    draw, kernel, width = CASES[name]
    points = scale(draw(np.random.default_rng(0), rows))
    return named_kernel(kernel, b=GaussianKernel.from_median(points).b / width**2), points

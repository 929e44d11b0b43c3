"""Array types, the constants of float64, and three helpers that everything uses."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]

EPS = float(np.finfo(np.float64).eps)
TINY = 1e-305  # just above where float64 starts to lose digits


def sums_after(terms: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each k along the last axis, the sum of the terms after the k-th.

    They are added from the far end, so a small tail keeps its relative accuracy.
    """
    sums = np.zeros_like(terms)
    sums[..., :-1] = np.cumsum(terms[..., :0:-1], axis=-1)[..., ::-1]
    return sums


def padded(values: Vector, length: int, fill: float) -> Vector:
    """A copy of `values`, cut or filled out to `length`."""
    return np.concatenate([values[:length], np.full(max(0, length - len(values)), fill)])


def blocks(count: int, width: int, entries: int = 2**20) -> Iterator[slice]:
    """Cut `count` rows of `width` numbers into slices of about `entries` numbers."""
    step = max(1, entries // max(1, width))
    for start in range(0, count, step):
        yield slice(start, min(start + step, count))

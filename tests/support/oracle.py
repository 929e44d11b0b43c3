"""A study of the Gaussian kernel from the kernel matrix itself, in arithmetic of thousands of bits.

A pivoted Cholesky factor is well conditioned apart from the scale of its columns. So it can be rounded to
float64 once it has been computed exactly, and a Jacobi SVD then loses nothing. No Mercer expansion is used.
"""

import numpy as np
from flint import arb, arb_mat, ctx
from scipy.linalg.lapack import dgejsv


def exact_study(b, x, held_out=(0.0,), *, variance=None, count=60, centered=False, bits=2000):
    """The table's columns, by name, for k = 1 … count."""
    with ctx.workprec(bits):
        b, m = arb(b), len(x)
        points = [arb(float(value)) for value in (*x, *held_out)]
        pivots, columns, left = _cholesky(_kernel(b, points, m, centered), len(points), m, count)
        features = np.array([[float(entry) for entry in column] for column in columns])
        values, _, axes, work, _, _ = dgejsv(
            features[:, :m].T / np.sqrt(m), joba=2, jobu=3, jobv=0, jobr=0, jobp=0
        )
        eigenvalues = (values * work[0] / work[1]) ** 2
        power = np.mean((axes.T @ features[:, m:]) ** 2, axis=1)
        result = {
            "gram_eigenvalue": eigenvalues,
            "train_residual": _after(eigenvalues),
            "held_out_residual": _after(power) + float(sum(left[m:]) / len(held_out)),
        }
        if variance is not None and not centered:
            moments = _second_moments(b, arb(variance), points, pivots, columns)
            outside = float(1 - moments.trace())
            rounded = np.array([[float(entry) for entry in row] for row in moments.tolist()])
            result["expected_residual"] = _after(np.einsum("ij,ik,kj->j", axes, rounded, axes)) + outside
    return {name: values[:count] for name, values in result.items()}


def _kernel(b, points, m, centered):
    def plain(i, j):
        return (-b * (points[i] - points[j]) * (points[i] - points[j])).exp()

    if not centered:
        return plain
    means = [sum(plain(i, j) for j in range(m)) / m for i in range(len(points))]
    grand_mean = sum(means[:m]) / m
    return lambda i, j: plain(i, j) - means[i] - means[j] + grand_mean


def _cholesky(kernel, size_with_held_out, m, count):
    rows = range(size_with_held_out)
    left = [kernel(i, i) for i in rows]
    pivots, columns, sizes = [], [], []
    while len(pivots) < m:
        pivot = max(range(m), key=lambda j: left[j].mid())
        size = left[pivot].mid()
        if size < arb(2) ** (100 - ctx.prec) or (
            len(sizes) > count + 2 and size < arb(1e-30) * sizes[count + 1]
        ):
            break
        column = [kernel(i, pivot) for i in rows]
        for earlier in columns:
            factor = earlier[pivot]
            column = [entry - factor * other for entry, other in zip(column, earlier, strict=True)]
        scale = size.rsqrt()
        column = [(entry * scale).mid() for entry in column]
        left = [rest - entry * entry for rest, entry in zip(left, column, strict=True)]
        pivots.append(pivot)
        columns.append(column)
        sizes.append(size)
    return pivots, columns, left


def _second_moments(b, variance, points, pivots, columns):
    """E ff′ for the Cholesky features f, from the closed form of E κ(x, p)κ(x, q)."""
    w = 1 + 4 * b * variance
    anchors = [points[pivot] for pivot in pivots]
    products = arb_mat(
        [
            [(-b * ((p - q) * (p - q) + (p + q) * (p + q) / w) / 2).exp() / w.sqrt() for q in anchors]
            for p in anchors
        ]
    )
    lower = arb_mat([[column[pivot] for column in columns] for pivot in pivots])
    return lower.solve(lower.solve(products, algorithm="approx").transpose(), algorithm="approx")


def _after(terms):
    return np.append(np.cumsum(terms[:0:-1])[::-1], 0)

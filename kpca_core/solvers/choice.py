"""The table of solvers, and the automatic choice among them."""

from collections.abc import Callable

import numpy as np

from kpca_core.kernels import GaussianKernel
from kpca_core.solvers import deep, dense
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum

NARROW = 20.0  # the b·variance above which the deep solver is slow, and seldom needed


def automatic(problem: Problem) -> Spectrum:
    """The fastest solver that resolves what was asked for."""
    if not deep.applies(problem):
        return dense.solve(problem)
    ordinary = None
    if _is_narrow(problem):
        ordinary = dense.solve(problem)
        if _is_resolved(ordinary):
            return ordinary
    try:
        return deep.solve(problem)
    except UnsuitableError:
        return ordinary or dense.solve(problem)


def _is_narrow(problem: Problem) -> bool:
    assert isinstance(problem.kernel, GaussianKernel)
    x = problem.points[:, 0]
    return bool(problem.kernel.b * (problem.weights @ (x - problem.weights @ x) ** 2) > NARROW)


def _is_resolved(spectrum: Spectrum) -> bool:
    return all(np.all(part.error <= 2e-8 * part.value) for part in (spectrum.eigenvalue, spectrum.tail))


SOLVERS: dict[str, Callable[[Problem], Spectrum]] = {
    "auto": automatic,
    "dense": dense.solve,
    "deep": deep.solve,
}

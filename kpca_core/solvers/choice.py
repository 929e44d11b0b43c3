"""The table of solvers, and the automatic choice among them. The thresholds come from benchmarks/."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from kpca_core.kernels import GaussianKernel
from kpca_core.solvers import deep, dense, iterative, low_rank
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum

NARROW = 20.0  # the b·variance above which the deep solver is slow, and seldom needed
EXACT_UP_TO = 2000  # points. Up to here, full accuracy is cheap


def automatic(problem: Problem) -> Spectrum:
    """The fastest solver that resolves what was asked for."""
    if not deep.applies(problem):
        return _general(problem)
    ordinary = None
    if _is_narrow(problem):
        ordinary = _on_a_line(problem)
        if _is_resolved(ordinary, problem.tolerance or 2e-8):
            return ordinary
    try:
        return deep.solve(problem)
    except UnsuitableError:
        return ordinary or _on_a_line(problem)


def _on_a_line(problem: Problem) -> Spectrum:
    if not iterative.is_small(problem):
        with suppress(UnsuitableError):
            return iterative.solve_banded(problem)
    return _general(problem)


def _general(problem: Problem) -> Spectrum:
    size = len(problem.points)
    if size > dense.largest_size(problem.memory):
        return low_rank.solve(problem)
    if size > EXACT_UP_TO and not problem.entry_error:  # A factor would magnify the entries' errors.
        with suppress(UnsuitableError):
            return low_rank.solve(problem, give_up_at=size // 5)
    return iterative.solve(problem)


def _is_narrow(problem: Problem) -> bool:
    assert isinstance(problem.kernel, GaussianKernel)
    x = problem.points[:, 0] - problem.weights @ problem.points[:, 0]
    return bool(problem.kernel.b * float(problem.weights @ np.square(x, out=x)) > NARROW)


def _is_resolved(spectrum: Spectrum, tolerance: float) -> bool:
    return all(np.all(part.error <= tolerance * part.value) for part in (spectrum.eigenvalue, spectrum.tail))


SOLVERS: dict[str, Callable[[Problem], Spectrum]] = {
    "auto": automatic,
    "dense": dense.solve,
    "deep": deep.solve,
    "iterative": iterative.solve,
    "banded": iterative.solve_banded,
    "low_rank": low_rank.solve,
}

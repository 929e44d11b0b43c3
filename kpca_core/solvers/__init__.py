"""The spectrum of a Gram matrix, by whichever solver suits it."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import ArgumentError, Progress, checks, one_thread
from kpca_core.common.work import SMALL
from kpca_core.kernels import GaussianKernel, Kernel, WindowKernel
from kpca_core.solvers import deep, dense, iterative, low_rank
from kpca_core.solvers.plain import plain_eigenvalues
from kpca_core.solvers.problem import MEMORY, Problem, UnsuitableError, sample_problem
from kpca_core.solvers.spectrum import Spectrum

__all__ = ["SOLVERS"]


def gram_spectrum(
    kernel: Kernel,
    sample: ArrayLike,
    *,
    n_components: int = 60,
    centered: bool = False,
    seed: int = 0,
    solver: str = "auto",
    tolerance: float | None = None,
    settle_for: float | None = None,
    memory: int = MEMORY,
    progress: Progress | None = None,
) -> Spectrum:
    """The largest eigenvalues of the Gram matrix divided by m, each with its error, as a `Spectrum`.

    Args:
        kernel: The kernel κ, such as `GaussianKernel(b=3)`.
        sample: The m points, of shape (m,) or (m, d).
        n_components: How many eigenvalues to find. There are at most m.
        centered: Whether to subtract the sample's mean in feature space first.
        seed: Fixes the random pivots and starting vectors of the solvers that have them.
        solver: A name in `SOLVERS`. "auto" takes the fastest that resolves what was asked for.
        tolerance: Asks for every `error` to be at most this share of its eigenvalue. Without it, large
            samples aim at a real error of 1e-4. If rounding or memory forbids that, the errors say so.
        settle_for: Where the whole matrix does not fit and its spectrum is too flat for that aim to be cheap,
            accept errors of this share of the last eigenvalue.
        memory: The limit on the solver's largest array, in bytes.
        progress: Called with a stage's name and the share of it done. An exception from it stops the work.

    Examples:
        >>> from kpca_core import GaussianKernel
        >>> gram_spectrum(GaussianKernel(b=1), [0, 1]).eigenvalues.round(4)  # (1 ± 1/e)/2
        array([0.6839, 0.3161])
    """
    problem = sample_problem(
        kernel,
        checks.points("sample", sample),
        n_components=n_components,
        centered=centered,
        seed=seed,
        tolerance=tolerance,
        settle_for=settle_for,
        memory=memory,
        progress=progress,
    )
    return solve(problem, solver)


def require_solver(solver: str) -> None:
    """Raise a ValueError unless `solver` is a name in `SOLVERS`."""
    if not isinstance(solver, str) or solver not in SOLVERS:
        raise ArgumentError("solver", f"must be one of {', '.join(SOLVERS)}; got {solver!r}")


def solve(problem: Problem, solver: str = "auto") -> Spectrum:
    """The spectrum of a `problem`, which is a kernel on weighted points, by the named `solver`."""
    require_solver(solver)
    kernel = problem.kernel
    if isinstance(kernel, WindowKernel) and len(kernel.rates) == 1:
        problem = replace(problem, kernel=GaussianKernel(float(kernel.rates[0])))
    needs_gaussian = solver == "banded" or (deep.applies(problem) and solver in ("auto", "deep"))
    if problem.centered and not needs_gaussian:
        problem = replace(problem, kernel=problem.kernel.for_centring(problem.points))
    with one_thread() if len(problem.points) <= SMALL or needs_gaussian else nullcontext():
        spectrum = replace(SOLVERS[solver](problem), kernel=kernel)
    problem.progress("Finding the eigenvalues", 1.0)
    return spectrum


NARROW = 20.0  # the b·variance above which the deep solver is slow, and seldom needed
EXACT_UP_TO = 2000  # points. Up to here, full accuracy is cheap


def automatic(problem: Problem) -> Spectrum:
    """The fastest solver that resolves what was asked for."""
    if not deep.applies(problem):
        return _general(problem)
    ordinary = None
    if _is_narrow(problem):
        ordinary = _on_a_line(problem)
        # An ordinary solver's result this accurate makes the deep one needless.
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
            # Past a rank of m/5, the whole matrix is the cheaper way.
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

"""The spectrum of a Gram matrix, by whichever solver suits it."""

from contextlib import nullcontext
from dataclasses import replace

from numpy.typing import ArrayLike

from kpca_core._utils import checks
from kpca_core._utils.messages import ArgumentError
from kpca_core._utils.progress import Progress
from kpca_core._utils.threads import SMALL, one_thread
from kpca_core.kernels import GaussianKernel, Kernel, WindowKernel
from kpca_core.solvers import deep
from kpca_core.solvers.choice import SOLVERS
from kpca_core.solvers.plain import plain_eigenvalues
from kpca_core.solvers.problem import MEMORY, Problem, sample_problem
from kpca_core.solvers.spectrum import Spectrum

__all__ = ["MEMORY", "SOLVERS", "Spectrum", "gram_spectrum", "plain_eigenvalues", "require_solver", "solve"]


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

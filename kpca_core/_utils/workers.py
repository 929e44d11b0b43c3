"""Jobs through joblib, with results that do not depend on where they ran."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from kpca_core._utils import checks
from kpca_core._utils.messages import ArgumentError
from kpca_core._utils.threads import one_thread

T = TypeVar("T")


def in_order(function: Callable[..., T], jobs: Iterable[tuple[Any, ...]], n_jobs: int | None) -> Iterator[T]:
    """`function(*job)` for each job, yielded in order as they finish. `n_jobs` is joblib's."""
    import joblib  # it takes a tenth of a second, which a single study need not pay

    streams = getattr(joblib.parallel.get_active_backend()[0], "supports_return_generator", False)
    parallel = joblib.Parallel(n_jobs=checked_jobs(n_jobs), return_as="generator" if streams else "list")
    yield from parallel(joblib.delayed(_on_one_thread)(function, *job) for job in jobs)


def checked_jobs(n_jobs: int | None) -> int | None:
    """The argument `n_jobs`."""
    if n_jobs is not None and checks.whole("n_jobs", n_jobs, least=-1024, most=1024) == 0:
        raise ArgumentError("n_jobs", "must not be 0: give a number of workers, or -1 for every core")
    return n_jobs


def _on_one_thread(function: Callable[..., T], *arguments: Any) -> T:
    with one_thread():  # BLAS rounds differently on more
        return function(*arguments)

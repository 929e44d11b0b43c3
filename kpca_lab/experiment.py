"""The pages' use of the sharper bounds: their K, and the size and cost of a coverage experiment."""

from kpca_core.coverage import Coverage, coverage
from kpca_core.progress import Progress
from kpca_lab.controls import Number, Simulation, Switch

LARGEST_K = 10

PAPER_ONLY = Switch(
    "paper_only", "Paper only", "Hide our bounds, and leave Theorem 6 alone with the residuals."
)
SAMPLES = Number(
    "samples",
    "Samples",
    "How many independent samples every bound is checked on. More extend the same run.",
    low=20,
    high=1000,
    default=100,
    whole=True,
    always_linked=False,
)


def bounded_components(settings: Simulation) -> int:
    """K: how many components the bounds cover at once."""
    return min(LARGEST_K, settings.components, settings.m)


def most_samples(settings: Simulation) -> int:
    """The most samples that a page draws: as many points in all as twenty of the pair's largest."""
    return min(int(SAMPLES.high), 20 * settings.largest_m // settings.m)


def is_quick(settings: Simulation, samples: int) -> bool:
    """Whether the experiment takes only seconds, so that it may start unasked."""
    return settings.pair.is_cheap and samples * (settings.m + settings.held_out / 4 + 1000) <= 250_000


def run_coverage(settings: Simulation, samples: int, progress: Progress) -> Coverage:
    return coverage(
        settings.kernel,
        settings.density,
        n_replicates=samples,
        n_components=bounded_components(settings),
        delta=settings.delta,
        m=settings.m,
        n_held_out=settings.held_out,
        centered=settings.centered,
        seed=settings.seed,
        progress=progress,
    )

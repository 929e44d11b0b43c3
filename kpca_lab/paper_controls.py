"""The controls of the pages on the tail and on bias, and how much work those pages take on."""

from kpca_core import GaussianKernel, NormalDensity
from kpca_lab.controls import Number, Simulation

MOST_SUMMED = 20
_SECONDS = 4.0
_FEWEST_SAMPLES = 10

EIGENFUNCTION = Number(
    "eigenfunction",
    "Eigenfunction k",
    "The highest eigenfunction drawn. Two lower ones are drawn above it.",
    low=1,
    high=40,
    default=15,
    whole=True,
    log=False,
)
SUMMED = Number(
    "summed",
    "Eigenvalues summed, k",
    "The sentence and the tail frequencies are about the sum of the first k eigenvalues.",
    low=1,
    high=MOST_SUMMED,
    default=3,
    whole=True,
    log=False,
)
SAMPLES = Number(
    "draws",
    "Independent samples",
    "How many samples of m points are drawn. Four times as many halve the Monte Carlo error.",
    low=_FEWEST_SAMPLES,
    high=2000,
    default=200,
    whole=True,
)


def _is_quick(settings: Simulation) -> bool:
    """Whether both the sample's axes and the process's have a short series."""
    gaussian = isinstance(settings.kernel, GaussianKernel) and isinstance(settings.density, NormalDensity)
    return settings.kernel_name == "linear" or (
        gaussian and settings.dimension == 1 and settings.b * settings.variance <= 5
    )


def largest_aligned_m(settings: Simulation) -> int:
    """Comparing axes projects every point twice, which can cost far more than the study."""
    return settings.largest_m if _is_quick(settings) else 20_000


def seconds_per_sample(settings: Simulation) -> float:
    """A rough cost. It comes from the settings and not from a clock, so that a link gives the same plot."""
    if _is_quick(settings):
        return 0.01 + 5e-7 * settings.m * settings.dimension
    if settings.dimension == 1 and not settings.kernel.kink_order:
        return 0.015 + 1e-5 * settings.m
    return 0.02 + 6e-5 * settings.m * max(1, min(settings.m, 5000) / 1000)


def affordable_samples(settings: Simulation) -> int:
    """How many samples to draw without being asked: 0 if they would be too few to average."""
    count = int(_SECONDS / seconds_per_sample(settings))
    return count if count >= _FEWEST_SAMPLES else 0

"""The controls of the pages on the shortfall, the captured norm and the sample size."""

from kpca_lab.controls import Number, Simulation, Switch

GUARANTEES = Number(
    "guarantees",
    "Components covered, K",
    "The largest k that is shown. Our bounds cover every k up to it at once, so a larger K loosens them.",
    low=1,
    high=40,
    default=10,
    whole=True,
    log=False,
)
KEPT = Number(
    "k",
    "Components kept, k",
    "How many of the sample's axes the points are projected on.",
    low=1,
    high=40,
    default=5,
    whole=True,
    log=False,
)
TARGET = Number(
    "target",
    "Target residual",
    "The expected residual that would be good enough: a mean squared distance in feature space.",
    low=1e-6,
    high=100,
    default=0.05,
)
TO_LIMIT = Switch(
    "to_limit",
    "Up to the limit on m",
    "Take every curve, and the search, to the largest m allowed. This can take a minute. Off, the split "
    "bound stops early, and so does everything for a costly kernel or density.",
)

QUICK_M = 1000
QUICK_SPLIT_M = 30_000


def last_size(settings: Simulation, to_limit: bool) -> int:
    """The largest m that the page studies."""
    return settings.largest_m if to_limit or settings.pair.is_cheap else QUICK_M


def curve_sizes(k: int, last: int) -> list[int]:
    """The sizes that are drawn: k, then three to a decade, or two once they are large."""
    rounds = (2, 5, 10, 20, 50, 100, 200, 500, 1000, 3000, 10_000, 30_000, 100_000, 300_000)
    return [k, *(m for m in rounds if k < m < last), last]

"""What the spectrum page says of the process, the band, the intervals and the sample plot."""

import math

import numpy as np
import pandas as pd

from kpca_core import Study
from kpca_core.notes import spans
from kpca_core.solvers.spectrum import TIE
from kpca_lab.band import REPLICATES
from kpca_lab.controls import Simulation
from kpca_lab.figures.sample import RUG_POINTS, sample_view
from kpca_lab.findings import number

BAND = (
    f"The band runs from the second least to the second greatest μₖ of {REPLICATES} other samples: "
    "at each k, a new sample has a 90% chance to fall in it."
)


def process_sentence(study: Study, method: str) -> str:
    """Where λₖ comes from, how good it is, and where it ties."""
    values, errors = (frame["process_eigenvalue"].to_numpy() for frame in (study.table, study.errors))
    known = values > 0
    sentence = "λₖ is a closed form."
    if method == "quadrature":
        worst = float(np.max(errors[known] / values[known], initial=0))
        sentence = f"λₖ comes from quadrature, with an estimated relative error of at most {number(worst)}."
    tied = known[1:] & (values[1:] >= (1 - TIE) * values[:-1])
    if tied.any():
        sentence += (
            f" It ties with the next at k = {spans(np.flatnonzero(tied) + 1)}. Chance splits a tie in the "
            "sample, and sorting puts the larger first, so the ratio falls across each."
        )
    return sentence


def intervals_sentence(table: pd.DataFrame, intervals: pd.DataFrame, delta: float) -> str:
    """What the intervals promise, and whether they kept it."""
    truth = table["process_eigenvalue"][: len(intervals)]
    missed = (truth < intervals["eigenvalue_lower"]) | (truth > intervals["eigenvalue_upper"])
    if missed.any():
        verdict = f"Here they miss at k = {spans(np.flatnonzero(missed) + 1)}."
    else:
        verdict = f"Here they hold every λₖ{' that is known' if truth.isna().any() else ''}."
    return (
        "**The intervals are ours, not the paper's, and need no knowledge of the density** beyond a bound R² "
        f"on κ(x, x). With probability {100 * (1 - delta):.6g}% they hold λₖ for all k ≤ {len(intervals)} "
        f"at once. {verdict} One with no lower cap goes on below the plot."
    )


def no_intervals_sentence(study: Study) -> str:
    """Why there are no intervals; or ''."""
    if study.centered:
        return "Both spectra are centred; the intervals and the floating-point overlay need them uncentred."
    if not study.premises.bounded:
        return "R² is infinite for this pair, so there are no intervals."
    return ""


def sample_sentences(settings: Simulation, study: Study) -> list[str]:
    """How to read the sample plot, and what it leaves out."""
    points, kernel = study.sample[:, 0], settings.kernel
    low, high = sample_view(points, settings.density)
    outside = points[(points < low) | (points > high)]
    inside = len(points) - len(outside)
    sentences = [f"This is the first of {settings.dimension} coordinates."] if settings.dimension > 1 else []
    if math.isfinite(kernel.bandwidth):
        sentences.append("The kernel's width is to scale; its height is matched to the density's.")
    else:
        sentences.append("This kernel has no width, so it is not drawn.")
    if inside > RUG_POINTS:
        sentences.append(
            f"The ticks mark {RUG_POINTS} of the {inside:,} points in view, the outermost included."
        )
    else:
        sentences.append("The ticks mark the points.")
    if len(outside):
        farthest = number(float(outside[np.abs(outside).argmax()]))
        sentences.append(
            f"The heavy tails put {len(outside):,} more beyond the plot, as far as x = {farthest}."
        )
    return sentences

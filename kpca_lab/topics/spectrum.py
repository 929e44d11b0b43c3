"""The two spectra, their ratio, and the band in which other samples fall."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core import Study, gram_spectrum
from kpca_core.common import Progress, during, silent, spans
from kpca_core.densities import draw_sample
from kpca_core.shortfall import truth_of
from kpca_core.solvers.plain import WHOLE_UP_TO
from kpca_core.solvers.spectrum import ties_among
from kpca_core.study.replicates import replicate_seeds
from kpca_lab.controls import Switch
from kpca_lab.figures import parts
from kpca_lab.figures.sample import RUG_POINTS, rows_figure, sample_figure, sample_view
from kpca_lab.figures.spectra import (
    SPECTRA,
    Plain,
    eigenvalue_ratio,
    finite_rank,
    parting_k,
    ratio_figure,
    spectrum_figure,
)
from kpca_lab.simulation.experiment import Simulation, Store, bounded_components, too_large_for_plain
from kpca_lab.text import k_is, number
from kpca_lab.topics import Plot, Section
from kpca_lab.topics.common import (
    cell,
    solver_sentence,
    study_notes,
    view_sentence,
    where,
    with_bands,
    zeros_sentence,
)

FORMULAS = r"""
The **process eigenvalues** $\lambda_k$ belong to the operator
$f \mapsto \int \kappa(\cdot, x) f(x) p(x)\,dx$:
they are what kernel PCA would find with unlimited data. For $\kappa(x, y) = e^{-b(x-y)^2}$ and
$p = N(0, \sigma^2)$, the paper's example, they fall geometrically:

$$
\lambda_k = (1 - B)\,B^{k-1}, \qquad B = \frac{b}{a + b + \sqrt{a^2 + 2ab}}, \qquad a = \frac{1}{4\sigma^2}.
$$

Several other pairs have closed forms. For most of the rest we refine a quadrature rule until the eigenvalues
settle, and estimate their error from the last change. A table's are those of the Gram matrix of all its rows.
The note under the plots says which.

The **Gram eigenvalues** $\mu_k$ are those of the matrix $\kappa(x_i, x_j)/m$.
They sum to the sample's mean of $\kappa(x, x)$, and the $\lambda_k$ to its expectation:
both are 1 for a kernel with a bandwidth.
On average the sample's first $k$ take more than their share, so its tail gets less.
A single $\mu_k$ can land on either side of $\lambda_k$ by chance,
so we look for the $k$ from which the ratio *stays* below ½.

**Centred**, the mean in feature space is subtracted first: the density's from the process, and the sample's
from the Gram matrix. Each $\lambda_k$ then lies between the uncentred $\lambda_{k+1}$ and $\lambda_k$,
and $m$ points give at most $m - 1$ components.

**The prediction** solves Marchenko and Pastur's equation for these $\lambda_k$ and this $m$. It has the
spreading of the eigenvalues, and knows nothing of regions that a sample never visits. Its use on kernels is
ours, and unproved.

**The band** describes chance, and uses the density to draw other samples. **The intervals** are ours, and use
this sample alone. They come from matrix Chernoff bounds, and have not been peer reviewed.

**Rounding.** A standard eigenvalue routine errs by about $10^{-16}\mu_1$ or more in every eigenvalue, so the
small ones come out as noise. For the Gaussian kernel on a line we need not form the Gram matrix. We write
the sample in Hermite functions and take a Jacobi singular value decomposition, which keeps the leading digits
of even the smallest. A value that still cannot be resolved is left out, and marked unknown.
"""


ROUNDING = Switch(
    "rounding",
    "Ordinary floating point",
    "Overlay what a standard eigenvalue routine reports for the same Gram matrix, "
    "and shade the floor below which that is rounding noise. Uncentred only. Past 2,000 points, "
    "only for the Gaussian kernel on a line: the routine then gets a smaller, weighted sample with the same "
    "leading eigenvalues.",
)
BAND = Switch(
    "band",
    "Band",
    "Show where the Gram eigenvalues of other samples of this size fall. It is drawn once the controls rest.",
    default=True,
)
TYPICAL = Switch(
    "typical",
    "Prediction",
    "The Gram eigenvalues that the Marchenko–Pastur equation predicts for m points, from the process alone.",
)
INTERVALS = Switch(
    "intervals",
    "Intervals (ours)",
    "Confidence intervals for the first ten process eigenvalues, from the sample alone: they need no "
    "knowledge of the density. They are not from the paper. Uncentred, and with a finite R², only.",
)

# A further value is equally likely to fall in each of the 40 gaps that 39 leave, and the band spans 36.
REPLICATES = 39
BAND_SENTENCE = (
    f"The band runs from the second least to the second greatest μₖ of {REPLICATES} other samples: "
    "at each k, a new sample has a 90% chance to fall in it."
)


def first_view(table: pd.DataFrame, floor: float | None = None) -> int:
    """The last k of a view that gives the agreement and the parting equal room.

    With a rounding `floor`, the view goes on until the process's eigenvalues are well under it.
    """
    k = parting_k(table)
    wanted = finite_rank(table) or (len(table) if k is None else 1.6 * k)
    if floor is not None:
        wanted = max(wanted, int((table["process_eigenvalue"] > floor).sum()) + 10)
    return parts.round_end(wanted, len(table))


def spectrum_sentence(table: pd.DataFrame) -> str:
    """Where the Gram eigenvalues leave the process's for good, and how far their tail falls short."""
    known = where(table, eigenvalue_ratio(table).notna())
    if not known:
        return "No eigenvalue could be resolved, so the two spectra cannot be compared."
    k, last = parting_k(table), known[-1]
    unresolved = last < len(table)
    if (rank := finite_rank(table)) == last:
        ratios = eigenvalue_ratio(table)[:rank]
        low, high = number(ratios.min()), number(ratios.max())
        extent = f"is {low}" if low == high else f"lies between {low} and {high}"
        return (
            f"**The kernel has rank {rank} here, so both spectra are exactly zero past {k_is(rank)}.** "
            f"Up to there, μₖ/λₖ {extent}."
        )
    if k is None:
        reach = "resolved" if unresolved else "computed"
        opening = (
            f"**There is no k from which μₖ/λₖ stays below ½**, up to the last one {reach}, {k_is(last)}"
        )
        return f"{opening}{_tail_clause(table, last)}."
    reach = f" (as far as it can be resolved, to {k_is(last)})" if unresolved else ""
    return f"**From {k_is(k)} on, μₖ/λₖ stays below ½**{reach}{_tail_clause(table, k)}."


def cause_sentence(table: pd.DataFrame, typical: "pd.Series[float]") -> str:
    """What accounts for the widest gap between the two spectra in the table; or ''."""
    found, predicted = eigenvalue_ratio(table), typical / table["process_eigenvalue"]
    if (known := found[(found > 0) & (predicted.reindex(found.index) > 0)]).empty:
        return ""
    k = int(known.index.to_numpy()[np.abs(np.log(known)).argmax()])
    gap, spread = math.log(found[k]), math.log(predicted[k])
    if abs(gap) < math.log(1.25):
        return f"Up to {k_is(int(known.index[-1]))}, no μₖ is off its λₖ by a quarter."
    opening, size = f"At {k_is(k)}, μₖ is {number(found[k])} times λₖ", number(predicted[k])
    if abs(gap - spread) < abs(gap) / 3:
        why = "m points must share the whole trace among m eigenvalues"
        return f"**{opening}, and the cause is spreading**: {why}, which predicts {size}."
    # Chance can put a single eigenvalue far from its prediction, but hardly a run of them.
    if k < 4 or gap > spread or not (found / predicted).loc[k // 2 + 1 : k].median() < 0.8:
        return f"{opening}, where spreading alone predicts {size}."
    cause = "spreading and rare regions" if abs(spread) > abs(gap) / 3 else "rare regions"
    return f"**{opening}, and the cause is {cause}** that the sample misses: spreading predicts {size}."


def _tail_clause(table: pd.DataFrame, k: int) -> str:
    sample, process = cell(table, k, "train_residual"), cell(table, k, "process_tail")
    if math.isnan(sample) or not process > 0:
        return "; the tail past that k is not resolved"
    if sample == 0:
        return f"; past that k the sample has nothing left, while the process's tail holds {number(process)}"
    share = sample / process
    if share >= 1:
        verdict = "so this sample's tail does not fall short"
    elif share > 0.99:
        verdict = "less than 1% short"
    elif share >= 0.01:
        verdict = f"{1 - share:.0%} short"
    else:
        verdict = f"short by a factor of {number(1 / share)}"
    return (
        f"; past that k the Gram eigenvalues sum to {number(sample)} "
        f"against the process's {number(process)}, {verdict}"
    )


def rounding_sentence(table: pd.DataFrame, plain: NDArray[np.float64], floor: float) -> str:
    """What ordinary floating point, which reported `plain`, gets wrong."""
    process, gram = (table[column] for column in SPECTRA)
    hidden = where(table, ~(gram > floor))
    if not hidden:
        return (
            f"Here every Gram eigenvalue is above the rounding floor, {number(floor)}, "
            "so ordinary floating point finds them too."
        )
    if math.isnan(gram[hidden[0]]):
        return (
            f"From {k_is(hidden[0])} the Gram eigenvalues are unresolved, so ordinary floating point "
            f"cannot be checked there. Under the rounding floor, {number(floor)}, it reports noise."
        )
    sentence = (
        f"From {k_is(hidden[0])} on, the Gram eigenvalues lie under the rounding floor, {number(floor)}, "
        "where ordinary floating point reports noise."
    )
    if wrong_side := [k for k in hidden if plain[k - 1] > process[k] > gram[k]]:
        k = wrong_side[-1]
        sentence += (
            f" At {k_is(k)} it gives {number(plain[k - 1])}, above the process's {number(process[k])}, "
            f"when the truth is {number(gram[k])}."
        )
    return sentence


def process_sentence(study: Study, method: str) -> str:
    """Where λₖ comes from, how good it is, and where it ties."""
    values, errors = (frame["process_eigenvalue"].to_numpy() for frame in (study.table, study.errors))
    known = values > 0
    sentence = "λₖ is a closed form."
    if method != "closed form":
        worst = float(np.max(errors[known] / values[known], initial=0))
        sentence = f"λₖ comes from {method}, with an estimated relative error of at most {number(worst)}."
    if len(tied := ties_among(values)):
        sentence += (
            f" It ties with the next at k = {spans(tied)}. Chance splits a tie in the "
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


def band_is_quick(settings: Simulation) -> bool:
    """Whether the band costs so little that it is computed unasked."""
    return settings.m <= (2000 if settings.is_cheap else 500)


def gram_band(settings: Simulation, progress: Progress = silent) -> pd.DataFrame:
    """The second least and second greatest μₖ of the replicates of seed 0. Unknown where any of them is.

    The samples are those of `replicate`, but their residuals, which cost the most, are not computed.
    """
    kernel, density, rows = settings.kernel, settings.density, []
    for done, seed in enumerate(replicate_seeds(0, REPLICATES)):
        within = during(progress, "Band", done / REPLICATES)
        sample = draw_sample(density, settings.m, seed)
        spectrum = gram_spectrum(
            kernel,
            sample,
            n_components=settings.components,
            centered=settings.centered,
            seed=seed,
            progress=within,
        )
        rows.append(spectrum.eigenvalue.shown)
    ordered = np.sort(rows, axis=0)
    ordered[:, np.isnan(ordered).any(axis=0)] = np.nan
    index = pd.RangeIndex(1, ordered.shape[1] + 1, name="k")
    return pd.DataFrame({"band_lower": ordered[1], "band_upper": ordered[-2]}, index=index)


def intervals_of(store: Store, settings: Simulation, study: Study) -> pd.DataFrame:
    """Our intervals for the first process eigenvalues."""
    ends, count = ("eigenvalue_lower", "eigenvalue_upper"), bounded_components(settings)
    return store.get(
        ("intervals", settings), lambda _: study.at_delta(settings.delta).guarantees(count, columns=ends)
    )


def section(
    study: Study,
    views: tuple[int, int] | None = None,
    *,
    plain: Plain | None = None,
    intervals: pd.DataFrame | None = None,
    deep: bool = False,
    bottom: float | None = None,
    typical: "pd.Series[float] | None" = None,
    draw_typical: bool = False,
    **more: Any,
) -> Section:
    """The two spectra and their ratio, as far as the k of the `views`, with any `band` and `pinned` table.

    Given the `typical` eigenvalues, it says what parts the spectra.
    """
    table, more["typical"] = study.table, typical if draw_typical else None
    last_k, ratio_k = views or (first_view(table),) * 2
    figure = spectrum_figure(table, last_k, plain, intervals=intervals, bottom=bottom, **more)
    if study.density is None:
        return Section([Plot("spectrum", "Gram eigenvalues against k", figure)])
    ratio = ratio_figure(table, ratio_k, log=deep, **more)
    plots = [
        Plot("spectrum", "Process and Gram eigenvalues against k", figure),
        Plot("ratio", "Gram over process eigenvalue against k", ratio),
    ]
    sentences = [
        spectrum_sentence(table),
        "" if typical is None else cause_sentence(table[:last_k], typical),
        "" if intervals is None else intervals_sentence(table, intervals, study.delta),
        rounding_sentence(table, *plain) if plain else "",
    ]
    return with_bands(Section(plots, "\n\n".join(filter(None, sentences))), study)


def causes(store: Store, settings: Simulation) -> Section:
    """The two spectra with the prediction, and what parts them."""
    shown = section(store.study(settings), typical=store.typical(settings), draw_typical=True)
    return shown._replace(sentence=shown.sentence.rpartition("\n\n")[2])


def notes(settings: Simulation, study: Study, last_k: int) -> list[str]:
    """The small print under the two spectra."""
    table = study.table
    # While both spectra are whole and sharp, the study's notes concern only the residuals.
    process, gram = (table[column].to_numpy() for column in SPECTRA)
    is_sharp = (study.errors["gram_eigenvalue"].to_numpy() < 1e-3 * gram).all()
    is_complete = len(table) == settings.components and (process > 0).all() and is_sharp
    zeros = [view_sentence(last_k, len(table)), zeros_sentence(table, "gram_eigenvalue", "Gram eigenvalue")]
    overlay = f"For this kernel, the floating-point overlay stops at m = {WHOLE_UP_TO:,}."
    return [
        solver_sentence(study.solver),
        process_sentence(study, truth_of(study).method),
        no_intervals_sentence(study),
        overlay if too_large_for_plain(settings) else "",
        *(() if finite_rank(table) else zeros),  # With a finite rank, the plot itself marks the zeros.
        *(() if is_complete else study_notes(study)),
    ]


def sample_section(store: Store, settings: Simulation) -> Section:
    """The histogram and rug of the sample."""
    study, pair = store.spectra(settings), (settings.kernel, settings.density)

    def draw(_: object) -> Section:
        if own := settings.population:
            figure = rows_figure(own.rows @ own.plane * settings["variance"] ** 0.5, study.sample @ own.plane)
            plot = Plot("sample", "The table's rows and the sample, on their first two components", figure)
            count = len(np.unique(study.sample @ own.plane, axis=0))
            words = f"The {settings.m:,} draws fall on {count:,} distinct points of this plane."
            return Section([plot], "", [words], "The sample, among the table's rows")
        alt = "Histogram of the sample over its density, with the kernel to scale"
        plot = Plot("sample", alt, sample_figure(study.sample, *pair))
        return Section([plot], "", sample_sentences(settings, study), "The sample, and the kernel's width")

    return store.get(("sample", replace(settings, delta=0, held_out=0)), draw)

"""The two spectra, their ratio, and the band in which other samples fall."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core import Study, gram_spectrum
from kpca_core._utils.messages import spans
from kpca_core._utils.progress import Progress, during, silent
from kpca_core.process import process_spectrum
from kpca_core.solvers.spectrum import ties_among
from kpca_core.study.draws import draw_sample
from kpca_core.study.replicates import replicate_seeds
from kpca_lab.controls import Switch
from kpca_lab.figures import parts
from kpca_lab.figures.ghosts import ghosts, in_view
from kpca_lab.figures.sample import RUG_POINTS, sample_figure, sample_view
from kpca_lab.figures.style import VERMILION
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store, bounded_components
from kpca_lab.text.numbers import k_is, number
from kpca_lab.topics.common import cell, where

FORMULAS = r"""
The **process eigenvalues** $\lambda_k$ belong to the operator
$f \mapsto \int \kappa(\cdot, x) f(x) p(x)\,dx$:
they are what kernel PCA would find with unlimited data. For $\kappa(x, y) = e^{-b(x-y)^2}$ and
$p = N(0, \sigma^2)$, the paper's example, they fall geometrically:

$$
\lambda_k = (1 - B)\,B^{k-1}, \qquad B = \frac{b}{a + b + \sqrt{a^2 + 2ab}}, \qquad a = \frac{1}{4\sigma^2}.
$$

Several other pairs have closed forms. For the rest we double a quadrature rule until the eigenvalues
settle, and estimate their error from the last change. The note under the plots says which.

The **Gram eigenvalues** $\mu_k$ are those of the matrix $\kappa(x_i, x_j)/m$.
They sum to the sample's mean of $\kappa(x, x)$, and the $\lambda_k$ to its expectation:
both are 1 for a kernel with a bandwidth.
On average the sample's first $k$ take more than their share, so its tail gets less.
A single $\mu_k$ can land on either side of $\lambda_k$ by chance,
so we look for the $k$ from which the ratio *stays* below ½.

**Centred**, the mean in feature space is subtracted first: the density's from the process, and the sample's
from the Gram matrix. Each $\lambda_k$ then lies between the uncentred $\lambda_{k+1}$ and $\lambda_k$,
and $m$ points give at most $m - 1$ components.

**The band** describes chance, and uses the density to draw other samples. **The intervals** are ours, and use
this sample alone. They come from matrix Chernoff bounds, and have not been peer reviewed.

**Rounding.** A standard eigenvalue routine errs by about $10^{-16}\mu_1$ or more in every eigenvalue, so the
small ones come out as noise. For the Gaussian kernel on a line we need not form the Gram matrix. We write
the sample in Hermite functions and take a Jacobi singular value decomposition, which keeps the leading digits
of even the smallest. A value that still cannot be resolved is left out, and marked unknown.
"""

SPECTRA = ["process_eigenvalue", "gram_eigenvalue"]
Plain = tuple[NDArray[np.float64], float]  # Ordinary floating point's eigenvalues, and their floor.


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
    "Band over samples",
    "Show where the Gram eigenvalues of other samples of this size fall. It is drawn once the controls rest.",
    default=True,
)
INTERVALS = Switch(
    "intervals",
    "Intervals for λ (ours)",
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


def spectrum_figure(
    table: pd.DataFrame,
    last_k: int,
    plain: Plain | None = None,
    *,
    band: pd.DataFrame | None = None,
    intervals: pd.DataFrame | None = None,
    pinned: pd.DataFrame | None = None,
    bottom: float | None = None,
) -> go.Figure:
    """λₖ and μₖ up to `last_k`. `plain` adds ordinary floating point's eigenvalues and their floor.

    `band` has the lower and upper μₖ over replicates, and `intervals` the lower and upper bounds on λₖ.
    The band arrives late, so it never moves an axis. `pinned` is a table to draw as ghosts.
    `bottom` is the foot of the axis, if the curves are to be drawn on another than their own.
    """
    traces = [parts.curve(column, table.index, parts.positive(table[column])) for column in SPECTRA]
    shown = [table[column].to_numpy()[:last_k] for column in SPECTRA]
    faint = {} if pinned is None else {column: parts.positive(pinned[column]) for column in SPECTRA}
    shown.append(in_view(faint, last_k))
    if intervals is not None:  # A lower end can be as good as zero, and would flatten the curves.
        shown.append(intervals["eigenvalue_upper"].to_numpy()[:last_k])
    shapes = _gaps(table, table["gram_eigenvalue"], last_k, "μ<sub>k</sub> too small to resolve")
    if plain is not None:
        values, floor = plain
        for quantity, sizes in (("plain_eigenvalue", values), ("plain_negative", -values)):
            if (sizes > 0).any():
                traces.append(parts.curve(quantity, table.index, parts.positive(sizes), mode="markers"))
        shown += [np.abs(values[:last_k]), np.array([floor / 100])]
    axis = parts.log_axis("Eigenvalue λ<sub>k</sub>, μ<sub>k</sub>", np.concatenate(shown))
    bottom = bottom or 10 ** axis["range"][0]
    if band is not None:
        traces.append(_band(band.replace(0, bottom / 10)[band["band_upper"] > 0]))
    if intervals is not None:
        traces.append(parts.interval_bars(intervals, bottom / 10))
    if plain is not None:
        shapes.append(parts.shade("Rounding floor", "bottom center", y0=bottom, y1=floor))
    return _against_k(table, last_k, ghosts(faint) + traces, axis, shapes)


def ratio_figure(
    table: pd.DataFrame,
    last_k: int,
    *,
    log: bool = False,
    band: pd.DataFrame | None = None,
    pinned: pd.DataFrame | None = None,
) -> go.Figure:
    """μₖ/λₖ up to `last_k`, on a linear or a log axis."""
    ratio = eigenvalue_ratio(table)
    scale = parts.positive if log else np.asarray
    faint = {} if pinned is None else {"ratio": scale(eigenvalue_ratio(pinned))}
    shown = np.concatenate([ratio.to_numpy()[:last_k], in_view(faint, last_k), [0.5, 1.4]])
    title = "Gram ÷ process, μ<sub>k</sub>/λ<sub>k</sub>"
    axis = parts.log_axis(title, shown) if log else parts.linear_axis(title, float(np.nanmax(shown)))
    shapes = [
        parts.level(1, "equal", label_below=log),
        *_gaps(table, ratio, last_k, "too small to resolve"),
    ]
    if not log:  # On a long log axis, ½ cannot be told from 1.
        shapes.append(parts.level(0.5, "½", label_below=axis["range"][1] > 4))
    traces = [*ghosts(faint), parts.curve("ratio", table.index, scale(ratio))]
    if band is not None:
        band = band.div(table["process_eigenvalue"], axis=0)
        traces.append(_band(band.replace(0, 10 ** (axis["range"][0] - 1)) if log else band))
    return _against_k(table, last_k, traces, axis, shapes)


def _band(band: pd.DataFrame) -> parts.Spec:
    return parts.band(
        "90% of samples",
        band.reindex(range(1, band.index.max() + 1) if len(band) else []),
        VERMILION,
        meta="band",
    )


def _gaps(table: pd.DataFrame, values: "pd.Series[float]", last_k: int, text: str) -> list[parts.Spec]:
    """A shade where `values` end unknown. Words alone where both spectra are exactly zero, which is known."""
    rank, last_k = finite_rank(table), min(last_k, len(table))
    if rank is None or rank >= last_k:
        return parts.unknown_shade(values, last_k, text)
    mark = parts.shade_after(
        rank, last_k, "both exactly zero", narrow=rank > last_k / 2, position="middle center"
    )
    return [*parts.unknown_shade(values[:rank], rank, text), mark | {"fillcolor": "rgba(0, 0, 0, 0)"}]


def _against_k(
    table: pd.DataFrame, last_k: int, traces: list[parts.Spec], y: parts.Spec, shapes: list[parts.Spec]
) -> go.Figure:
    """A figure up to `last_k`, with a line at the k where the spectra part."""
    parting = [] if (k := parting_k(table)) is None else [parts.k_mark(k, last_k)]
    return parts.figure(traces, xaxis=parts.k_axis(last_k), yaxis=y, shapes=shapes + parting)


def eigenvalue_ratio(table: pd.DataFrame) -> "pd.Series[float]":
    """μₖ/λₖ, and NaN wherever either is unknown or both are zero."""
    return table["gram_eigenvalue"] / table["process_eigenvalue"]


def finite_rank(table: pd.DataFrame) -> int | None:
    """How many process eigenvalues are not zero, if the table reaches the last of them."""
    return min(where(table, table["process_tail"].to_numpy() == 0), default=None)


def parting_k(table: pd.DataFrame) -> int | None:
    """The least k from which every known μₖ/λₖ is below ½, if there is one."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = table["gram_eigenvalue"].to_numpy() / table["process_eigenvalue"].to_numpy()
    last_close = max(where(table, ratio >= 0.5), default=0)
    return min((k for k in where(table, ratio < 0.5) if k > last_close), default=None)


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


def _tail_clause(table: pd.DataFrame, k: int) -> str:
    sample, process = cell(table, k, "train_residual"), cell(table, k, "process_tail")
    if math.isnan(sample) or not process > 0:
        return "; the tail past that k is too small to resolve"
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
        sentence = (
            f"λₖ comes from {'spherical ' * (method == 'harmonics')}{method}, with an estimated relative "
            f"error of at most {number(worst)}."
        )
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


def notes_of(store: Store, settings: Simulation, study: Study) -> tuple[str, list[str]]:
    """What the page says of the process, and of the sample plot."""

    def compute(_: object) -> tuple[str, list[str]]:
        process = process_spectrum(
            settings.kernel, settings.density, n_components=len(study.table), centered=settings.centered
        )
        return process_sentence(study, process.method), sample_sentences(settings, study)

    return store.get(("spectrum notes", settings), compute)


def sample_plot(store: Store, settings: Simulation, study: Study) -> go.Figure:
    """The histogram and rug of the sample."""
    pair = settings.kernel, settings.density
    return store.get(
        ("sample", *pair, settings.m, settings.seed), lambda _: sample_figure(study.sample, *pair)
    )

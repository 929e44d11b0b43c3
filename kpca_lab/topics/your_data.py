"""How many components can I trust? The sections of the page, and of the report."""

import numpy as np
import pandas as pd

from kpca_core.common import Progress
from kpca_core.diagnostics import decay_exponents, effective_dimension
from kpca_core.forecast import checked_rows
from kpca_lab.analysis import Analysis, words
from kpca_lab.figures import analysis as figures
from kpca_lab.figures.tail import decay_figure, dimension_figure, nested_figure, tail_figure
from kpca_lab.topics import Plot, Section

TITLE = "How many components can I trust?"

FORMULAS = r"""
The rows are split at random, with groups and copies kept whole. If neighbouring rows are alike, whole runs
of them are held out.
The scaling, the bandwidth and the components come from the **training** rows
alone, and the **held-out** rows judge them.

**A component stands out** if its eigenvalue beats those of 19 copies of the table whose columns were each
shuffled. With independent columns, the first does so one time in 20. Past the first, this is a cautious rule
of thumb.

**The forecast** fits a process whose spectrum, spread by Marchenko and Pastur's equation, is your sample's,
and spreads it again for more rows. It stops where it fails from half of your rows to all. It is our own, and
unproved.

**The estimated tail** is midway between the training residual and the cross-validated one, since fitting
gains on its own rows about what it loses on new ones. Its band runs from the one to the other, widened
by two standard errors. It is unknown once fewer than 20 rows carry the residual, or the two are 20 times
apart.

A row's **residual** is its squared distance, in feature space, from the first $k$ axes. To keep a share $s$
is to have an expected residual of at most $(1 - s)$ times the training rows' mean squared length.

**The verdict** is the least $k$ at which an upper bound on the expected residual meets that target. With
the held-out residuals $z_i$ scaled to $[0, 1]$, the bound is the $u$ that solves

$$
\sum_{j=0}^{7} w_j \prod_{i=1}^n \frac{1 - 2^{-j} z_i}{1 - 2^{-j} u} = \frac{1}{\delta},
$$

for fixed weights $w_j$ that sum to 1. It is wrong with probability at most $\delta$, provided that the rows,
or the groups whose means then take their place, are independent
and that nothing was tuned on the held-out ones. This bound is ours, not the paper's, and
has not been peer reviewed.

**Stability** is the largest angle between the span of the first $k$ axes and the same span in a bootstrap
resample. **The learning curve** refits on parts of the training rows. Both are estimates, not guarantees.
"""
_PAPER = (
    "Theorem 6 is from Shawe-Taylor and Williams, “The Stability of Kernel Principal Components Analysis and "
    "its Relation to the Process Eigenspectrum”."
)


_OURS = (
    "The bounds marked “ours” were derived for Kernel PCA Lab, have not been peer reviewed, and are for all "
    "k at once. The verdict's bound is the held-out bound for a single k, which is all that choosing the "
    "fewest components needs."
)


Scatter = tuple[int, int, str | None]  # Two components, and the column that colours the rows.
TAIL = "The Gram tail and the estimated process tail against k"


def components(analysis: Analysis, progress: Progress) -> Section:
    if (found := analysis.above_noise(progress)) is None:
        return Section(
            [], "To compare components with noise takes a table of two or more columns, to shuffle."
        )
    plots = [Plot("noise", "The eigenvalues against those of shuffled copies", figures.noise_figure(found))]
    if not (loadings := analysis.loadings(progress)).empty:
        about = "The columns that the leading components follow"
        plots.append(Plot("loadings", about, figures.loadings_figure(loadings)))
    notes = [words.loadings_words(loadings)]
    return Section(plots, words.shuffle_words(analysis, found), notes, "Which components stand out?")


def more_rows(analysis: Analysis, progress: Progress, rows: int | None, *, backtest: bool = False) -> Section:
    forecast, curve, k = analysis.forecast(progress), analysis.learning_curve(progress), analysis.learning_k()
    rows, tail = checked_rows(rows, forecast.m), analysis.tail(progress)
    sizes = np.geomspace(curve.index[-1], rows, 12)
    ahead = pd.Series([forecast.residual(tail, size).loc[k] for size in sizes], sizes)
    ahead *= curve["held_out_residual"].iloc[-1] / ahead.iloc[0]
    eigenvalues = figures.forecast_figure(forecast, rows, backtest=backtest)
    residuals = figures.learning_figure(curve, k, None if ahead.hasnans else ahead)
    plots = [
        Plot("forecast", "The eigenvalues that more rows would give", eigenvalues),
        Plot("learning", "Residuals against the number of training rows", residuals),
    ]
    heading, detail = words.forecast_words(analysis, rows, progress)
    sentence = f"**{heading}** {words.backtest_words(forecast.backtest) if backtest else detail}"
    return Section(plots, sentence, heading="Would more rows help?")


def tail(analysis: Analysis, progress: Progress) -> Section:
    table, nested = analysis.tail(progress), analysis.nested_spectra(progress)
    plots = [
        Plot("tail", TAIL, tail_figure(table)),
        Plot("nested", "The eigenvalues of growing parts of the sample", nested_figure(nested)),
    ]
    headline, detail = words.tail_words(table)
    sentence = f"**{headline}** {detail}"
    return Section(plots, sentence, heading="How much does the sample hide?")


def residuals(analysis: Analysis, *, every: bool = True) -> Section:
    figure = figures.residuals_figure(analysis, every=every)
    sentence = "A row's residual is what the first k components miss of it. " + (
        "The cross-validated one comes from fits that each left out a tenth of the training rows."
        if analysis.is_explored
        else "The verdict is the first k at which its bound, from the held-out rows alone, meets the target."
    )
    notes = [_PAPER if "theorem6" in analysis.table else "", _OURS, *words.validity_words(analysis)]
    plot = Plot("residuals", "Residuals and bounds against k", figure)
    has_bounds = words.bounds_validity(analysis)
    return Section([plot], sentence, notes if has_bounds else [], "How much do k components miss?")


def spectrum(analysis: Analysis) -> Section:
    dimension = dimension_figure(effective_dimension(analysis.study.spectrum))
    plots = [
        Plot("spectrum", "The eigenvalues against k", figures.spectrum_figure(analysis)),
        Plot("dimension", "The effective dimension against the ridge", dimension),
    ]
    notes = [
        f"Each eigenvalue is what one component keeps of the {len(analysis.study.sample):,} training rows.",
        "An interval is for its value with unlimited rows." if "eigenvalue_upper" in analysis.table else "",
        words.DIMENSION,
    ]
    return Section(plots, "", notes, "The spectrum")


def decay_law(
    analysis: Analysis, progress: Progress, span: tuple[int, int] | None
) -> dict[str, float] | None:
    """The `first` and `last` k of the power law's fit, and its exponent."""
    table, nested = analysis.tail(progress), analysis.nested_spectra(progress)
    if not (span := span or words.decay_range(table, len(analysis.study.sample))):
        return None
    return {"first": span[0], "last": span[1]} | decay_exponents(table, *span, nested=nested)


def decay(analysis: Analysis, progress: Progress, span: tuple[int, int] | None) -> Section:
    if not (law := decay_law(analysis, progress, span)):
        return Section([], "A decay exponent needs more rows, or a range of three or more values of k.")
    alpha, first, last, plots = law["gram_eigenvalue"], int(law["first"]), int(law["last"]), []
    if alpha > 0:
        plots = [Plot("decay", "The power law, log-log", decay_figure(analysis.tail(), alpha, first, last))]
    return Section(plots, words.decay_words(law, first, last), heading="How fast do the eigenvalues fall?")


def stability(analysis: Analysis, progress: Progress) -> Section:
    table = analysis.stability(progress)
    plot = Plot("stability", "How far each leading subspace turns", figures.stability_figure(table))
    return Section([plot], words.stability_words(table), heading="Which subspaces are stable?")


def bandwidths(analysis: Analysis, progress: Progress) -> Section:
    if (scan := analysis.bandwidth_scan(progress)) is None:
        return Section([], "This kernel has no bandwidth.")
    figure = figures.bandwidth_figure(analysis, scan)
    sentence = (
        "Too narrow, each row resembles only itself; too wide, all rows look alike. "
        "**Never choose a bandwidth by least residual:** the widest always wins."
    )
    plot = Plot("bandwidth", "The leading eigenvalues against the bandwidth", figure)
    return Section([plot], sentence, ["These are of 400 training rows at most."], "Across bandwidths")


def first_scatter(analysis: Analysis) -> Scatter:
    """The scores' x, y and colour, unless others are chosen. Uncentred, component 1 is mostly the mean."""
    data, known = analysis.data, int((analysis.table["gram_eigenvalue"] > 0).sum())
    x = 2 if known > 2 and not analysis.choices.centered else 1
    classes = data.named("label") or [column.name for column in data.columns if column.looks_like_class]
    return x, min(x + 1, len(analysis.table)), classes[-1] if classes else None


def scores(analysis: Analysis, progress: Progress, scatter: Scatter | None) -> Section:
    figure = figures.scores_figure(analysis, analysis.scores(progress), *scatter or first_scatter(analysis))
    note = "The axes were fitted to the training rows alone."
    return Section([Plot("scores", "The rows' scores on two components", figure)], "", [note], "The scores")

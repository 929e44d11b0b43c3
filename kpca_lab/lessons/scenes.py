"""What a step reveals: the other pages' figures, and their sentences, at whatever the controls now say."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kpca_core.guarantees.records import OVER_RESIDUALS
from kpca_lab._internals.plotly import LazyFigure
from kpca_lab.analysis.columns import numeric_columns
from kpca_lab.figures import parts
from kpca_lab.figures.panels import axis, panel
from kpca_lab.figures.style import LOOKS, PURPLE, Style
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import KINDS
from kpca_lab.reading import Table
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store, bounded_components, too_large_for_plain
from kpca_lab.topics import residuals, spectrum, tail
from kpca_lab.topics.comparison import method_of
from kpca_lab.topics.estimate import estimate_section
from kpca_lab.topics.residuals import excess_sentence, no_theorem_sentence, ours_sentence
from kpca_lab.topics.tail import eigenfunction_sentence, largest_aligned_m, rough_axes_sentence

_SPECTRA = "Process and Gram eigenvalues against k"
_RESIDUALS = "The residuals against k"


@dataclass(frozen=True)
class Scene:
    """Up to three figures, by their descriptions, and our own Markdown about them."""

    figures: dict[str, go.Figure]
    sentence: str
    captions: tuple[str, ...] = ()  # Over the figures, as literal text.
    warnings: Sequence[str] = ()
    notes: str = ""
    height: int = 340  # So that the answer, the plot, its controls and its sentence share a laptop's screen.


def _spectrum(store: Store, settings: Simulation, _: int) -> Scene:
    table = store.study(settings).table
    last_k = spectrum.first_view(table)
    figures = {
        _SPECTRA: spectrum.spectrum_figure(table, last_k),
        "Gram over process eigenvalue against k": spectrum.ratio_figure(table, last_k),
    }
    return Scene(figures, spectrum.spectrum_sentence(table))


def _eigenfunctions(store: Store, settings: Simulation, wanted: int) -> Scene:
    if settings.m > (most := largest_aligned_m(settings)) or settings.centered:
        return Scene({}, f"**The eigenfunctions are drawn only uncentred, and up to m = {most:,}.**")
    study = store.study(settings)
    drawn = tail.eigenfunctions_up_to(wanted, settings, study, store)
    sentence = (
        f"{eigenfunction_sentence(drawn.table, drawn.k, settings.m)} {rough_axes_sentence(drawn.turned)}"
    )
    figure = tail.eigenfunctions_figure(drawn.functions, study, low_rows=True)
    return Scene({"Eigenfunctions and their estimates, over a rug of the sample": figure}, sentence.rstrip())


def _rounding(store: Store, settings: Simulation, _: int) -> Scene:
    study, hidden = store.study(settings), settings.centered or too_large_for_plain(settings)
    table, plain = study.table, None if hidden else store.plain(settings, study)
    if plain is None:
        sentence = "**Ordinary floating point is not shown**: it needs an uncentred sample that it can hold."
    else:
        sentence = spectrum.rounding_sentence(table, *plain)
    return Scene({_SPECTRA: spectrum.spectrum_figure(table, len(table), plain)}, sentence)


def _theorem6(store: Store, settings: Simulation, _: int) -> Scene:
    study = store.study(settings)
    table, last_k = study.table, residuals.first_view(study.table)
    figures = {_RESIDUALS: residuals.residuals_figure(table, last_k)}
    if not study.premises.theorems_apply:
        return Scene(figures, f"{no_theorem_sentence(study.premises)} {excess_sentence(table)}")
    terms = store.terms(settings, study)
    figures["The terms of Theorem 6 against k"] = residuals.terms_figure(terms, last_k, study.radius_squared)
    return Scene(figures, residuals.bound_sentence(table, study.radius_squared))


def _bounds(store: Store, settings: Simulation, k: int) -> Scene:
    study = store.study(settings)
    table, bounds = study.table, store.bounds(settings, study)
    if bounds is None:
        return _theorem6(store, settings, k)
    # Only the truth and its upper bounds, so that they can be told apart.
    upper = bounds.filter([bound.name for bound in OVER_RESIDUALS])
    truth = table.filter(["theorem6", "expected_residual", "held_out_residual"])
    figure = residuals.residuals_figure(truth, len(bounds), guarantees=upper)
    # Whole decades would leave up to two of them empty, and press the curves together.
    heights = np.log10(parts.positive(np.concatenate([truth[: len(bounds)], upper], None)))
    if np.isfinite(heights).any() and (high := np.nanmax(heights)) - (low := np.nanmin(heights)) > 2:
        figure.layout.yaxis.range = [low - 0.1, high + 0.1]
    return Scene({_RESIDUALS: figure}, ours_sentence(table, bounds))


def _estimate(store: Store, settings: Simulation, _: int) -> Scene:
    shown = estimate_section(store, settings, store.study(settings))
    return Scene({plot.alt: plot.figure for plot in shown.plots}, shown.sentence)


# By the name that a lesson gives as its `plot`. The last argument is the eigenfunction control.
SCENES: dict[str, Callable[[Store, Simulation, int], Scene]] = {
    "spectrum": _spectrum,
    "eigenfunctions": _eigenfunctions,
    "rounding": _rounding,
    "theorem6": _theorem6,
    "bounds": _bounds,
    "estimate": _estimate,
}


def comparison(store: Store, before: Simulation, now: Simulation) -> Scene:
    """Two pairs of spectra on the same axes."""
    first, second = (store.study(settings).table for settings in (before, now))
    last_k = max(spectrum.first_view(first), spectrum.first_view(second))
    figures = [spectrum.spectrum_figure(table, last_k) for table in (first, second)]
    deepest = min((figure.layout.yaxis.to_plotly_json() for figure in figures), key=lambda y: y["range"][0])
    top = max(figure.layout.yaxis.range[1] for figure in figures)
    for figure in figures:
        figure.layout.yaxis.update(range=[deepest["range"][0], top], dtick=deepest["dtick"])

    a, b = (table[spectrum.SPECTRA].to_numpy() for table in (first, second))
    if a.shape == b.shape and np.isfinite(a).all() and np.allclose(a, b, rtol=1e-6, atol=0):
        sentence = f"**The two plots are the same**: all {len(a)} λₖ and μₖ agree to six digits."
    else:
        k = spectrum.parting_k(first)
        earlier = "there was no such k" if k is None else f"that k was {k}"
        sentence = spectrum.spectrum_sentence(second)
        if spectrum.parting_k(second) is not None and spectrum.finite_rank(second) is None:
            sentence += f" Before, {earlier}."
    return Scene({f"Before: {_SPECTRA}": figures[0], f"Now: {_SPECTRA}": figures[1]}, sentence)


def main_scene(store: Store, settings: Simulation) -> Scene:
    """The first plots of the spectrum and residuals pages, less the split bound, which is slow."""
    study = store.study(settings)
    table, quick = (
        study.table,
        [bound.name for bound in OVER_RESIDUALS if bound.ours and bound.name != "split_bound"],
    )
    ours = study.guarantees(bounded_components(settings), columns=quick)
    figures = {
        _SPECTRA: spectrum.spectrum_figure(table, spectrum.first_view(table)),
        _RESIDUALS: residuals.residuals_figure(
            table, residuals.first_view(table), guarantees=ours, every=False
        ),
    }
    sentences = (
        spectrum.spectrum_sentence(table),
        residuals.bound_sentence(table, study.radius_squared),
        ours_sentence(table, residuals.best_bound(ours)),
    )
    return Scene(figures, "\n\n".join(filter(None, sentences)), height=420)


def sample_scene(store: Store, settings: Simulation) -> Scene:
    """What a simulation starts from, which gives no answer away."""
    figure = spectrum.sample_plot(store, settings, store.spectra(settings))
    return Scene({"The sample over its density, with the kernel to scale": figure}, "")


def rows_scene(table: Table, columns: Sequence[str]) -> Scene:
    """An example's rows, likewise: along two numeric `columns`, and by class if one has classes."""
    numeric = [
        name for name in dict.fromkeys([*columns, *table.named("feature")]) if name in numeric_columns(table)
    ]
    label = next((name for name in columns if table.frame[name].nunique() <= len(LOOKS)), None)
    x, y = sorted([name for name in numeric if name != label][:2], key=list(table.frame).index)
    groups = table.frame.groupby(label) if label else [("Rows", table.frame)]
    traces = [
        parts.curve(
            Style(str(name), colour, marker=symbol), rows[x], rows[y], mode="markers", hoverinfo="skip"
        )
        for (name, rows), (colour, symbol) in zip(groups, LOOKS, strict=False)
    ]
    return Scene({f"The rows of the table, along {x} and {y}": panel("", traces, axis(x), axis(y))}, "")


def _with_earlier_boundary(now: go.Figure, before: go.Figure) -> go.Figure:
    faint = {
        "name": "Earlier boundary",
        "meta": "earlier_boundary",
        "line": {"color": PURPLE, "dash": "dot", "width": 2.5},
    }
    earlier = [trace | faint for trace in before.to_dict()["data"] if trace["meta"] == "boundary"]
    return LazyFigure({**now.to_dict(), "data": [*now.to_dict()["data"], *earlier]})


def table_scene(result: Comparison, values: Mapping[str, Any], before: Comparison | None = None) -> Scene:
    """The kernel method's view, the linear one's, and their scores. The examples hold no user's text.

    `before` is a result whose boundary lies in the same plane.
    """
    method = method_of(result)
    finding = method.finding(result, values)
    figures = {plot.alt: plot.figure for plot in method.plots(result)}
    for alt, kind in zip(figures, KINDS, strict=False):
        if before:
            figures[alt] = _with_earlier_boundary(figures[alt], method.view(before, kind))
    return Scene(figures, f"**{finding.claim or finding.heading}{result.caveat}.** {finding.detail}")

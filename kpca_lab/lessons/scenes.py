"""What a step reveals: the other pages' figures, and their sentences, at whatever the controls now say."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kpca_core.guarantees.records import OVER_RESIDUALS
from kpca_lab._internals.plotly import LazyFigure
from kpca_lab.analysis.columns import numeric_columns
from kpca_lab.figures import parts, spectra
from kpca_lab.figures.parts import axis, panel
from kpca_lab.figures.style import LOOKS, PURPLE, Style
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import KINDS
from kpca_lab.reading import Table
from kpca_lab.simulation.experiment import Simulation, Store, bounded_components, too_large_for_plain
from kpca_lab.topics import Plot, Section, residuals, spectrum, tail
from kpca_lab.topics.common import estimate_section, with_bands
from kpca_lab.topics.comparison import method_of

HEIGHT = 340  # So that the answer, the plot, its controls and its sentence share a laptop's screen.


def _spectrum(store: Store, settings: Simulation, _: int) -> Section:
    return spectrum.section(store.study(settings))


def _eigenfunctions(store: Store, settings: Simulation, wanted: int) -> Section:
    if settings.m > (most := tail.largest_aligned_m(settings)) or settings.centered:
        return Section([], f"**The eigenfunctions are drawn only uncentred, and up to m = {most:,}.**")
    study = store.study(settings)
    drawn = tail.eigenfunctions_up_to(wanted, settings, study, store)
    sentence = tail.eigenfunction_sentence(drawn.table, drawn.k, settings.m)
    plot = tail.eigenfunctions_plot(drawn, study, low_rows=True)
    return Section([plot], f"{sentence} {tail.rough_axes_sentence(drawn.turned)}".rstrip())


def _rounding(store: Store, settings: Simulation, _: int) -> Section:
    study, plain = store.study(settings), None
    sentence = "**Ordinary floating point is not shown**: it needs an uncentred sample that it can hold."
    if not (settings.centered or too_large_for_plain(settings)):
        sentence = spectrum.rounding_sentence(study.table, *(plain := store.plain(settings, study)))
    return Section(spectrum.section(study, (len(study.table),) * 2, plain=plain).plots[:1], sentence)


def _bounds(store: Store, settings: Simulation, _: int) -> Section:
    """Only the truth and its upper bounds, so that they can be told apart."""
    study = store.study(settings)
    if (ours := store.bounds(settings, study)) is None:
        return residuals.section(study)
    wanted = ["expected_residual", "held_out_residual", *(bound.name for bound in OVER_RESIDUALS)]
    figure = spectra.residuals_figure(study.table.join(ours).filter(wanted), len(ours), tight=True)
    plot = Plot("residuals", "The residuals against k", figure)
    return with_bands(Section([plot], residuals.ours_sentence(study.table, ours)), study)


def _theorem6(store: Store, settings: Simulation, _: int) -> Section:
    shown = residuals.section(store.study(settings))
    return shown._replace(sentence=shown.sentence.partition("\n\n")[0])


# By the name that a lesson gives as its `plot`. The last argument is the eigenfunction control.
SCENES: dict[str, Callable[[Store, Simulation, int], Section]] = {
    "spectrum": _spectrum,
    "spreading": lambda store, settings, _: spectrum.causes(store, settings),
    "eigenfunctions": _eigenfunctions,
    "rounding": _rounding,
    "theorem6": _theorem6,
    "bounds": _bounds,
    "estimate": lambda store, settings, _: estimate_section(store, settings, store.study(settings)),
}


def main_scene(store: Store, settings: Simulation) -> Section:
    """The first plots of the spectrum and residuals pages, less the split bound, which is slow."""
    study, quick = store.study(settings), [b.name for b in OVER_RESIDUALS if b.ours and not b.slow]
    ours = study.guarantees(bounded_components(settings), columns=quick)
    both = spectrum.section(study), residuals.section(study, ours, every=False)
    return Section([each.plots[0] for each in both], "\n\n".join(each.sentence for each in both), height=420)


def comparison(store: Store, before: Simulation, now: Simulation, captions: Sequence[str]) -> Section:
    """Two pairs of spectra on the same axes."""
    first, second = (store.study(settings).table for settings in (before, now))
    last_k = max(spectrum.first_view(first), spectrum.first_view(second))
    figures = [spectra.spectrum_figure(table, last_k) for table in (first, second)]
    deepest = min((figure.layout.yaxis.to_plotly_json() for figure in figures), key=lambda y: y["range"][0])
    top = max(figure.layout.yaxis.range[1] for figure in figures)
    for figure in figures:
        figure.layout.yaxis.update(range=[deepest["range"][0], top], dtick=deepest["dtick"])

    a, b = (table[spectra.SPECTRA].to_numpy() for table in (first, second))
    if a.shape == b.shape and np.isfinite(a).all() and np.allclose(a, b, rtol=1e-6, atol=0):
        sentence = f"**The two plots are the same**: all {len(a)} λₖ and μₖ agree to six digits."
    else:
        k = spectra.parting_k(first)
        earlier = "there was no such k" if k is None else f"that k was {k}"
        sentence = spectrum.spectrum_sentence(second)
        if spectra.parting_k(second) is not None and spectra.finite_rank(second) is None:
            sentence += f" Before, {earlier}."
    alts = (f"{when}: Process and Gram eigenvalues against k" for when in ("Before", "Now"))
    plots = map(Plot, ("before", "now"), alts, figures, captions)
    banded = (
        with_bands(Section([p]), store.study(each)) for p, each in zip(plots, (before, now), strict=True)
    )
    return Section([each.plots[0] for each in banded], sentence)


def rows_scene(table: Table, columns: Sequence[str]) -> Section:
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
    return Section(
        [Plot("rows", f"The table's rows, along {x} and {y}", panel("", traces, axis(x), axis(y)))]
    )


def _with_earlier_boundary(now: go.Figure, before: go.Figure) -> go.Figure:
    faint = {
        "name": "Earlier boundary",
        "meta": "earlier_boundary",
        "line": {"color": PURPLE, "dash": "dot", "width": 2.5},
    }
    earlier = [trace | faint for trace in before.to_dict()["data"] if trace["meta"] == "boundary"]
    return LazyFigure({**now.to_dict(), "data": [*now.to_dict()["data"], *earlier]})


def table_scene(result: Comparison, values: Mapping[str, Any], before: Comparison | None = None) -> Section:
    """The kernel method's view, the linear one's, and their scores. The examples hold no user's text.

    `before` is a result whose boundary lies in the same plane.
    """
    method = method_of(result)
    finding = method.finding(result, values)
    plots = method.plots(result)
    for i, kind in enumerate(KINDS):
        if before:
            both = _with_earlier_boundary(plots[i].figure, method.view(before, kind))
            plots[i] = plots[i]._replace(figure=both)
    return Section(plots, f"**{finding.claim or finding.heading}{result.caveat}.** {finding.detail}")

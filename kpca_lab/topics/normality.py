"""Projections against the normal law, pairs of them, and how often the tests reject."""

import math

import numpy as np
import plotly.graph_objects as go
from scipy.special import ndtri

from kpca_core.common import Vector
from kpca_core.rkhs.ellipticity import LEAST_POINTS, deviations, standard_scores
from kpca_core.rkhs.normality import LEVEL, SETS, NormalityExperiment
from kpca_lab.controls import Choice, Number
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, dots, panel
from kpca_lab.figures.style import STYLES
from kpca_lab.text import p_words

_NAMES = {"raw": "Raw projection", "random": "Kernel projection", "components": "Kernel component"}
_TICKS = {
    "raw": "Raw",
    "random": "Kernel,<br>random",
    "components": "Kernel,<br>first 3",
    "normal": "Truly<br>normal",
}
_REJECTED = {"normal": "Normality rejected", "elliptical": "Ellipticity rejected"}


_FEW, _CLEARLY = 0.15, 0.15  # A share that fails, and a gap between two. Both are choices, not tests.
ARTEFACT_FROM = 0.8  # the correlation of the training projections with their weights

DRAWN = Choice(
    "drawn",
    "Kernel projections drawn",
    "The shares count both kinds, whichever is drawn.",
    (("random", "Random directions"), ("components", "First three components")),
)
PROJECTION = Number(
    "projection",
    "Projection drawn",
    "The Q–Q plots show this one, and the scatter plots pair it with the next. The shares count them all. "
    "Until you choose, each plot shows one that is typical of its kind.",
    low=1,
    high=200,
    default=0,
    whole=True,
    log=False,
    unset="typical",
)
ROWS = Number(
    "rows",
    "Rows in each set",
    "At most this many training rows, and as many held out. With more, the tests notice smaller departures.",
    low=LEAST_POINTS,
    high=300,
    default=200,
    whole=True,
)


def typical_projection(experiment: NormalityExperiment, along: str) -> int:
    """The number of a middling one: among those that fail on the held-out rows, unless few do."""
    p = experiment.projections[along, "held_out"].normal
    fails = np.sum(p <= LEVEL) > _FEW * np.isfinite(p).sum()
    alike = np.flatnonzero(p <= LEVEL if fails else p > LEVEL)
    return int(alike[np.argsort(p[alike])[len(alike) // 2]]) + 1 if len(alike) else 1


def quantile_figure(experiment: NormalityExperiment, along: str, number: int = 1) -> go.Figure:
    """A Q–Q plot of one projection, numbered from 1. Each set is standardised by itself, as for its test."""
    count = len(experiment.projections[along, "training"].values)
    quantiles = ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25))  # Blom's positions
    ends = quantiles[[0, -1]]
    traces = [parts.curve("target", ends, ends, mode="lines", name="Normal", showlegend=False)]
    for name in SETS:
        each = experiment.projections[along, name]
        scores = np.sort(standard_scores(each.values[:, [number - 1]])[:, 0])
        traces.append(_cloud(name, quantiles, scores, each.normal[number - 1]))
    return _view(along, traces, "Normal quantile", f"{_NAMES[along]} {number}, standardised")


def pair_figure(experiment: NormalityExperiment, along: str, number: int = 1) -> go.Figure:
    """One projection against the next, both in the training rows' standard deviations."""
    train = experiment.projections[along, "training"].values
    pair = [number - 1, number % train.shape[1]]
    traces = []
    for name in SETS:
        each = experiment.projections[along, name]
        x, y = ((each.values[:, pair] - train[:, pair].mean(axis=0)) / deviations(train[:, pair])).T
        traces.append(_cloud(name, x, y, each.elliptical[number - 1]))
    return _view(along, traces, *(f"{_NAMES[along]} {column + 1}" for column in pair))


def share_figure(experiment: NormalityExperiment, test: str = "normal") -> go.Figure:
    """The share of each kind of projection that the "normal" or the "elliptical" test rejects."""
    places, unknown = np.arange(len(_TICKS)), []
    traces = [parts.curve("target", [LEVEL] * 2, [-0.5, 3.5], mode="lines", name="5%", showlegend=False)]
    for name, shift in zip(SETS, (-0.14, 0.14), strict=True):
        shares = experiment.table[f"{test}_rejected"].xs(name, level="set")[list(_TICKS)].to_numpy()
        trace = parts.curve(name, shares, places + shift, mode="markers", hovertemplate="%{x:.1%}")
        trace["marker"]["size"] = 11
        traces.append(trace)
        label = {"text": "unknown", "x": 0.5, "showarrow": False, "font": {"color": STYLES[name].colour}}
        unknown += [label | {"y": float(y)} for y in (places + shift)[np.isnan(shares)]]
    x = axis(_REJECTED[test], range=[-0.07, 1.07], tickformat=".0%", dtick=0.5, tickangle=0, showgrid=True)
    y = {"range": [3.5, -0.5], "tickvals": places.tolist(), "ticktext": list(_TICKS.values())}
    return panel("", traces, x, y | {"zeroline": False, "automargin": True}, annotations=unknown)


def _cloud(name: str, x: Vector, y: Vector, p: float) -> parts.Spec:
    result = "unknown" if np.isnan(p) else p_words(p).replace("<", "&lt;")
    return dots(name, x, y, name=f"{STYLES[name].name}, {result}")


def _view(along: str, traces: list[parts.Spec], x: str, y: str) -> go.Figure:
    return panel("Raw" if along == "raw" else "Kernel", traces, axis(x), axis(y))


def normality_heading(experiment: NormalityExperiment) -> str:
    """The answer, from the comparison that counts: kernel against raw projections, on held-out rows."""
    kernel, raw = (experiment.table["normal_rejected"][along, "held_out"] for along in ("random", "raw"))
    if math.isnan(kernel - raw):
        return "Cannot say: these projections could not be tested"
    if kernel <= _FEW:
        if raw <= _FEW:
            return "No sign either way: the data looks about normal with the kernel map and without it"
        return "Here, nearly: new rows look about normal in feature space"
    if kernel < raw - _CLEARLY:
        return "No, but nearer: new rows look more normal in feature space, and still are not"
    return (
        "No: new rows look " + ("less" if kernel > raw + _CLEARLY else "no more") + " normal in feature space"
    )


def normality_sentence(experiment: NormalityExperiment) -> str:
    """The shares that Shapiro–Wilk rejects."""
    new, plain = (_share(experiment, "normal", along, "held_out") for along in ("random", "raw"))
    kernel, raw = (_share(experiment, "normal", along, "training") for along in ("random", "raw"))
    return (
        f"On these held-out rows, {new} of kernel projections fail a normality test, and {plain} of "
        "raw ones. "
        f"On the training rows it is {kernel} and {raw}. Of truly normal draws, "
        f"{_share(experiment, 'normal', 'normal', 'held_out')} fail. {_components(experiment, 'normal')} "
        "This is one experiment: another bandwidth or split gives other shares."
    )


def artefact_sentence(experiment: NormalityExperiment) -> str:
    """A warning if the training projections are little but their weights, or else nothing."""
    if not experiment.weight_correlation >= ARTEFACT_FROM:
        return ""
    return (
        "K is close to diagonal, so the training projections mostly hand back their own normal weights "
        f"(correlation {experiment.weight_correlation:.2f})."
    )


def ellipticity_sentence(experiment: NormalityExperiment) -> str:
    """The shares of pairs whose elliptical symmetry is rejected."""
    held_out, training = (
        [_share(experiment, "elliptical", along, name) for along in ("random", "raw", "normal")]
        for name in ("held_out", "training")
    )
    return (
        f"On the held-out rows, {held_out[0]} of kernel pairs fail a test of elliptical symmetry, and "
        f"{held_out[1]} of raw ones. On the training rows it is {training[0]} and {training[1]}. "
        f"Of truly normal pairs, {held_out[2]} fail. {_components(experiment, 'elliptical')} "
        "Very heavy tails can fail this test even when they are elliptical."
    )


def unknown_sentence(experiment: NormalityExperiment) -> str:
    """How many projections and pairs could not be tested, if any."""
    table = experiment.table.drop("normal", level="along")
    total = int(table["projections"].sum())
    single, pairs = (total - int(table[f"{test}_tested"].sum()) for test in ("normal", "elliptical"))
    if not pairs:
        return ""
    alone = f"{single:,} of the {total:,} projections and " if single else ""
    return (
        f"Over both sets, {alone}{pairs:,} of the {total:,} pairs are unknown: "
        "constant, on a line, or lost to rounding. The shares are of the others."
    )


def _share(experiment: NormalityExperiment, test: str, along: str, name: str) -> str:
    share = experiment.table[f"{test}_rejected"][along, name]
    if math.isnan(share):
        return "an unknown share"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def _components(experiment: NormalityExperiment, test: str) -> str:
    counts = []
    for name in ("training", "held_out"):
        tested, share = (
            experiment.table[f"{test}_{end}"]["components", name] for end in ("tested", "rejected")
        )
        counts.append(f"{round(tested * share)} of {tested}" if tested else "an unknown number")
    what = "the leading kernel components" if test == "normal" else "the leading components' pairs"
    return f"Among {what}, {counts[0]} fail in training, and {counts[1]} held out."

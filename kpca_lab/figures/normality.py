"""Projections against the normal law, pairs of them, and how often the tests reject."""

import numpy as np
import plotly.graph_objects as go
from scipy.special import ndtri

from kpca_core.arrays import Vector
from kpca_core.ellipticity import deviations, standard_scores
from kpca_core.normality import LEVEL, SETS, NormalityExperiment
from kpca_lab.figures import parts
from kpca_lab.figures.methods import axis, dots, panel
from kpca_lab.figures.style import STYLES
from kpca_lab.methods.comparison import p_words

_NAMES = {"raw": "Raw projection", "random": "Kernel projection", "components": "Kernel component"}
_TICKS = {
    "raw": "Raw",
    "random": "Kernel,<br>random",
    "components": "Kernel,<br>first 3",
    "normal": "Truly<br>normal",
}
_REJECTED = {"normal": "Normality rejected", "elliptical": "Ellipticity rejected"}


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

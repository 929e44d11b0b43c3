"""Can it separate my classes? KFDA beside linear discriminant analysis."""

from argparse import SUPPRESS, ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
from contourpy import contour_generator

from kpca_core.common import Matrix
from kpca_lab.analysis.columns import class_column, other_features
from kpca_lab.analysis.controls import Columns
from kpca_lab.controls import Number, Switch
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, literal, padded_range, panel
from kpca_lab.figures.style import GREY, LOOKS
from kpca_lab.methods import Classification, classify
from kpca_lab.methods.comparison import KINDS, PERMUTATIONS, Finding
from kpca_lab.methods.labels import MOST_CLASSES
from kpca_lab.text import quoted
from kpca_lab.topics import Section, Values
from kpca_lab.topics.comparison import Dial, Method, drawn_rows

FORMULAS = rf"""
**KFDA** is linear discriminant analysis on the features $f(x)$ of the kernel. It takes the classes to be
Gaussian there, with means $\bar f_c$ and one covariance $S_w$. For two classes, Grenander's log-likelihood
ratio, with the priors $q_c$, is

$$
\Bigl\langle f(x) - \tfrac12(\bar f_1 + \bar f_2),\; (S_w + \varepsilon I)^{{-1}}(\bar f_2 - \bar f_1)
\Bigr\rangle + \ln\frac{{q_2}}{{q_1}},
$$

and the boundary is where it is zero. A sample's covariance operator is singular, so the **ridge**
$\varepsilon$ is needed: without it, any labels are separated perfectly. $c$ classes have at most $c - 1$
directions. **LDA** is the same rule on the columns themselves, with no ridge.

The plots show held-out rows only. With two features they are drawn as they are, and otherwise along the
first directions. The boundary is drawn whenever that plane holds all of it.

**The verdict** weighs the classes alike, and compares that accuracy with {PERMUTATIONS} shuffles of the
held-out predictions, at 5%. “Yes” means better than chance, which need not be good enough. The interval
is Clopper and Pearson's, and KFDA is compared with LDA by McNemar's exact test.
All take the rows, or else their groups, to be independent. Accuracy counts the held-out rows as they
come, whatever the prior. A column may have up to {MOST_CLASSES} classes.
"""

LABEL = Columns(
    "label",
    "Classes",
    "The column that holds each row's class. The features tell them apart.",
    offered=lambda table: [column.name for column in table.columns],
)
CLASS = Number(
    "class",
    "Class with a prior",
    "The class whose prior the slider sets.",
    1,
    200,
    1,
    whole=True,
    log=False,
    of_one_table=True,
)
PRIOR = Number(
    "prior",
    "Prior (%)",
    "How common this class is taken to be. The others share the rest. It starts at the class's share of the "
    "training rows, and moves the boundary without a new fit.",
    low=0,  # Its share.
    high=99,
    default=0,
    whole=True,
    log=False,
    of_one_table=True,
)

MERGE = Switch(
    "merge_classes",
    "Merge spellings",
    "Take class names that differ only in case, outer spaces, a last full stop or Unicode form for "
    "one class.",
)
KEEP_NA = Switch(
    "keep_na", "Keep NA as a class", "Take NA, None, null and their like for classes, not for gaps."
)

_ACROSS = "true class down, predicted class across."
_GRID = 80
_MOST_BOUNDED = 20  # classes


def classes_figure(result: Classification, kind: str) -> go.Figure:
    """Two features are drawn as they are, and more along the method's first directions."""
    rows, remark = drawn_rows(result, held_out=True)
    split, variates, truth = result.split, result.variates[kind][rows], result.truth[rows]
    to_variates: Callable[[Matrix], Matrix] | None
    if len(split.features) == 2:
        points = split.held_out.points[rows - len(split.train.rows)] * split.scale + split.shift
        x, y = axis(literal(split.features[0]) + remark), axis(literal(split.features[1]))

        def to_variates(grid: Matrix) -> Matrix:
            return result.models[kind].transform((grid - split.shift) / split.scale)
    elif variates.shape[1] == 1:
        jitter = np.random.default_rng(result.choices.seed).uniform(-0.3, 0.3, len(rows))
        points = np.column_stack([variates[:, 0], truth + jitter])
        x, y = axis(f"The one direction{remark}"), axis("Rows by true class", showticklabels=False)

        def to_variates(grid: Matrix) -> Matrix:
            return grid[:, :1]
    else:
        points, to_variates = variates[:, :2], np.asarray if variates.shape[1] == 2 else None
        x, y = axis(f"Direction 1 of {variates.shape[1]}{remark}"), axis("Direction 2")
    x["range"], y["range"] = (padded_range(column) for column in points.T)

    size, wrong = 7 if len(rows) < 500 else 4.5, result.chosen[kind][rows] != truth
    groups = [
        (literal(name), truth == place, {"color": colour, "symbol": symbol})
        for place, (name, (colour, symbol)) in enumerate(zip(result.classes, LOOKS, strict=False))
    ]
    groups.append((f"({len(result.classes) - len(LOOKS)} more)", truth >= len(LOOKS), {"color": GREY}))
    traces: list[parts.Spec] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "meta": "class",
            "x": parts.plain_list(points[mask, 0]),
            "y": parts.plain_list(points[mask, 1]),
            "marker": {"size": size, "opacity": 0.85, "symbol": "circle", **marker},
            "hovertemplate": "%{x:.3g}, %{y:.3g}",
        }
        for name, mask, marker in groups
        if mask.any()
    ]
    # With a gap, so that the legend, and so the axes, stay put when no row is wrong.
    ringed = np.vstack([points[wrong], [np.nan, np.nan]])
    traces.append(parts.curve("wrong", *ringed.T, mode="markers", hoverinfo="skip"))
    traces[-1]["marker"] |= {"size": size + 5, "opacity": 0.8}
    if to_variates and len(result.shares) <= _MOST_BOUNDED:
        traces += _boundary(result, kind, to_variates, x["range"], y["range"])
    return panel(result.names[kind], traces, x, y)


def _boundary(
    result: Classification, kind: str, to_variates: Callable[[Matrix], Matrix], x: list[float], y: list[float]
) -> list[parts.Spec]:
    """Where each class's lead over the best of the others is zero. There may be no such place in view."""
    across, up = np.meshgrid(np.linspace(x[0], x[1], _GRID), np.linspace(y[0], y[1], _GRID))
    variates = to_variates(np.column_stack([across.ravel(), up.ravel()]))
    scores = result.models[kind].discriminant_.log_scores(variates, result.all_priors)
    pieces = []
    for place in range(scores.shape[1] - 1):  # The last class borders only on the others.
        lead = scores[:, place] - np.delete(scores, place, axis=1).max(axis=1)
        for line in contour_generator(across, up, lead.reshape(across.shape), line_type="Separate").lines(0):
            pieces += [np.asarray(line, dtype=np.float64), np.full((1, 2), np.nan)]
    if not pieces:
        return []
    return [parts.curve("boundary", *np.concatenate(pieces).T, mode="lines", hoverinfo="skip")]


def chosen_class(result: Classification, values: Values) -> int:
    """The place of the class whose prior the controls set."""
    if values[CLASS.name] > len(result.shares):
        raise ValueError(f"class must be from 1 to {len(result.shares)} for this table")
    return int(values[CLASS.name]) - 1


def _dials(result: Classification, values: Values) -> list[Dial]:
    place = chosen_class(result, values)
    share = min(max(round(100 * result.shares[place]), 1), 99)
    prior = replace(PRIOR, low=1, label=f"Prior of {quoted(result.classes[place], 16)} (%)")
    known = result.classes[: len(result.shares)]
    return [Dial(CLASS, known), Dial(prior, unset_as=None if values[PRIOR.name] else share)]


def _with_prior(result: Classification, values: Values) -> Classification:
    name, percent = result.classes[chosen_class(result, values)], values[PRIOR.name]
    return result.with_priors({name: percent / 100} if percent else None)


def _mistakes(result: Classification, values: Values) -> tuple[int, int]:
    """Of the held-out rows, how many of the chosen class KFDA misses, and how many others it gives to it."""
    counts, place = result.confusion("kernel").to_numpy(), chosen_class(result, values)
    return int(counts[place].sum() - counts[place, place]), int(counts[:, place].sum() - counts[place, place])


def _finding(result: Classification, values: Values) -> Finding:
    if not values[PRIOR.name]:
        return result.finding
    (missed, added), (own, other) = _mistakes(result, values), result.table["held_out"]
    return Finding(
        f"With a prior of {values[PRIOR.name]}% for “{result.classes[chosen_class(result, values)]}”, KFDA "
        f"misses {missed} of that class's held-out rows, and gives it {added} of the others",
        f"Its accuracy on these rows, as they come, is {own:.1%}. LDA's is {other:.1%}.",
        result.finding.positive,
    )


def _prior_flag(text: str) -> tuple[str, float]:
    """The class's own name may hold an equals sign."""
    name, equals, number = text.rpartition("=")
    with suppress(ValueError):
        if equals and 0 < float(number) < 1:
            return name, float(number)
    raise ArgumentTypeError(f"must be CLASS=P, with P strictly between 0 and 1, got {text!r}")


def _priors(flags: Values) -> dict[str, Any]:
    if len(dict(given := flags.get("prior", []))) < len(given):
        raise ValueError("--prior names the same class twice")
    return {"priors": dict(given)}


TOPIC = Method(
    result=Classification,
    run=classify,
    title="Can it separate my classes?",
    formulas=FORMULAS,
    example="moons",
    columns=(LABEL,),
    ask=lambda table, label=None: {"label": class_column(table, label)},
    needs=lambda table, label: other_features(table, label),
    tuning=(MERGE, KEEP_NA),
    remedies={"class_spellings": MERGE, "class_as_marker": KEEP_NA},
    flags={
        "prior": {
            "type": _prior_flag,
            "action": "append",
            "default": SUPPRESS,
            "metavar": "CLASS=P",
            "help": "how common a class is taken to be; repeat it for others, or they share the rest "
            "(default: each class's share of the training rows)",
        }
    },
    from_flags=_priors,
    readings=(CLASS, PRIOR),
    dials=_dials,
    read=_with_prior,
    view=classes_figure,
    view_words="the held-out rows by class, and the boundary",
    details=lambda result: Section(
        heading="Where the held-out rows went",
        tables={f"{result.names[kind]}: {_ACROSS}": result.confusion(kind) for kind in KINDS},
    ),
    key="“lower” and “upper” are Clopper and Pearson's 95% interval for the accuracy on new rows.",
    files=("confusion.csv",),
    counts={"misses": lambda *at: _mistakes(*at)[0], "false_alarms": lambda *at: _mistakes(*at)[1]},
    score="{:.1%}".format,
    finding=_finding,
)

"""Which directions predict my response? KSIR beside SIR."""

import numpy as np
import plotly.graph_objects as go

from kpca_lab.analysis.columns import other_features, response_column
from kpca_lab.analysis.controls import Columns
from kpca_lab.controls import Number
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, dots, literal, padded_range, panel
from kpca_lab.methods import Prediction, predict
from kpca_lab.methods.comparison import KINDS
from kpca_lab.methods.response import MOST_SHUFFLED, RESAMPLES
from kpca_lab.topics import Plot, Section
from kpca_lab.topics.comparison import Method, drawn_rows

FORMULAS = rf"""
**KSIR** cuts the response into slices, and looks for the directions in feature space along which the
slices' means differ most. With $S_b$ the covariance of those means, and $C$ that of all the rows,

$$
S_b\, w = \nu\,(C + \varepsilon I)\, w .
$$

Without the **ridge** $\varepsilon$, every $\nu$ is 1 on any data. **SIR** is the same on the columns
themselves, with no ridge. It is blind to a symmetric effect such as $y = x^2$, whose slices all have the
same mean.

**R²** is one less the mean squared error over the response's variance, after a linear regression on the
directions that is fitted to the training rows. Below 0, the held-out rows' own mean does better. A direction
that predicts the response only through a curve gets too little credit: look at the plot, or add directions.

The interval is the middle 95% of {RESAMPLES} bootstrap resamples of the held-out rows. It is an estimate, and
too narrow if they are few or heavy-tailed.
"""

RESPONSE = Columns(
    "response",
    "Response",
    "The column to predict from the other features.",
    "the label if it holds numbers, or else the last feature",
)
DIRECTIONS = Number(
    "directions",
    "Directions",
    "The response is regressed linearly on this many directions.",
    low=1,
    high=8,
    default=1,
    whole=True,
    log=False,
)
SLICES = Number(
    "slices",
    "Slices",
    "The response is cut at its quantiles into this many slices. There is one direction fewer, at most.",
    low=2,
    high=50,
    default=10,
    whole=True,
)

_MOST_COLUMNS = 12


def response_figure(prediction: Prediction, kind: str) -> go.Figure:
    """The held-out responses against the first variate or, with several, against the prediction."""
    rows, remark = drawn_rows(prediction, held_out=True)
    variates, predicted = prediction.variates[kind][rows], prediction.predicted[kind][rows]
    single = variates.shape[1] == 1
    x = variates[:, 0] if single else predicted
    ends = [x.argmin(), x.argmax()]
    traces = [
        dots("held_out", x, prediction.values[rows]),
        parts.curve("fitted", x[ends], predicted[ends], mode="lines"),
    ]
    title = "First direction" if single else f"Prediction from {variates.shape[1]} directions"
    y = axis(literal(prediction.response), range=padded_range(prediction.values[rows]))
    return panel(prediction.names[kind], traces, axis(title + remark), y)


def importance_figure(prediction: Prediction) -> go.Figure | None:
    """What shuffling each column costs each method, for the columns that matter most."""
    if prediction.importance is None:
        return None
    losses = prediction.importance.to_numpy()
    order = np.argsort(-losses.max(axis=1), kind="stable")[:_MOST_COLUMNS]
    places, names = np.arange(len(order)), prediction.importance.index[order]
    traces = []
    for kind, column, shift in zip(KINDS, losses[order].T, (-0.1, 0.1), strict=True):
        trace = parts.curve(
            f"{kind}_method", places + shift, column, mode="markers", name=prediction.names[kind]
        )
        trace["marker"]["size"] = 10
        traces.append(trace)
    title = "Column shuffled" + (
        f" (the leading {len(order)} of {len(losses)})" if len(order) < len(losses) else ""
    )
    x = axis(
        title, range=[-0.5, len(order) - 0.5], tickvals=places.tolist(), ticktext=list(map(literal, names))
    )
    return panel("", traces, x | {"automargin": True}, axis("Held-out R² lost"), shapes=[parts.level(0, "")])


def _details(result: Prediction) -> Section:
    heading = "Which columns the directions rest on"
    if not (figure := importance_figure(result)):
        return Section([], "", [f"This is worked out for tables of up to {MOST_SHUFFLED} features."], heading)
    note = (
        "Each column in turn is shuffled among the held-out rows. A loss can pass 1, because a misleading "
        "column is worse than none. Columns that repeat each other share the credit."
    )
    plot = Plot("importance", "The held-out R² that is lost when each column is shuffled", figure)
    return Section([plot], "", [note], heading)


TOPIC = Method(
    result=Prediction,
    run=predict,
    title="Which directions predict my response?",
    formulas=FORMULAS,
    example="parabola",
    columns=(RESPONSE,),
    ask=lambda table, response=None: {"response": response_column(table, response)},
    needs=lambda table, response: [*other_features(table, response), response],
    tuning=(DIRECTIONS, SLICES),
    view=response_figure,
    view_words="the held-out responses along the directions",
    details=_details,
    key="“lower” and “upper” are a 95% bootstrap interval for the held-out R²: an estimate, not a guarantee.",
    tables={
        "importance": (
            "Held-out R² lost when a column is shuffled",
            "Columns that repeat each other share the credit.",
        )
    },
    files=("importance.csv", "importance.svg"),
)

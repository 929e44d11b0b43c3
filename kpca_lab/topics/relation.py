"""Are these two sets of columns related? KCCA beside CCA."""

import numpy as np
import plotly.graph_objects as go

from kpca_lab.analysis.columns import set_columns, two_sets
from kpca_lab.analysis.controls import Columns
from kpca_lab.controls import Number, flag_of
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, dots, panel
from kpca_lab.methods import Relation, relate
from kpca_lab.methods.comparison import KINDS, PERMUTATIONS
from kpca_lab.topics import Plot, Section
from kpca_lab.topics.comparison import Method, drawn_rows

FORMULAS = rf"""
**KCCA** looks for a function of the first set and a function of the second that correlate best. Their
values are the **variates**. With the covariances $C_x$, $C_y$ and $C_{{xy}}$ of the two sets' features,

$$
(C_x + \varepsilon_x I)^{{-1/2}}\, C_{{xy}}\, (C_y + \varepsilon_y I)^{{-1/2}}
= U \operatorname{{diag}}(\rho) V'.
$$

Without the **ridge** $\varepsilon$, the training correlation is 1 on any data, and even with it, it is high
on pure noise: try that example. The regularised $\rho$ is lower than the variates' Pearson correlation,
which is what this page shows. **CCA** is the same on the columns themselves, with no ridge. Each set has
its own median bandwidth.

**The test** keeps the fit, and shuffles the held-out rows of one set {PERMUTATIONS} times. $p$ is the share
of all those pairings, the true one included, that correlate at least as well as it does. If the sets are
independent, and so are the rows, then $p \le \alpha$ with probability at most $\alpha$. The verdict is
KCCA's test of the first pair alone: taking the better of the two tests would be wrong more often.
"""

_REST = "the features that are not in the other set; with neither set, half of them"
FIRST = Columns(
    "first",
    "First set",
    "Columns that are measured together, such as one instrument's.",
    _REST,
    True,
    set_columns,
)
SECOND = Columns(
    "second", "Second set", "The columns that may be related to the first set.", _REST, True, set_columns
)
LEVEL = Number(
    "level",
    "Level α",
    "On unrelated columns, the verdict is “related” at most this share of the time.",
    low=0.001,
    high=0.2,
    default=0.05,
)


def variates_figure(relation: Relation, kind: str) -> go.Figure:
    """The first pair of variates, on the training rows and on the held-out ones."""
    u, v = (variates[:, 0] for variates in relation.variates[kind])
    traces, remark = [], ""
    for quantity, held_out in (("training", False), ("held_out", True)):
        rows, words = drawn_rows(relation, held_out=held_out)
        traces.append(dots(quantity, u[rows], v[rows]))
        remark = remark or (words and " (some rows drawn)")
    return panel(
        relation.names[kind],
        traces,
        axis(f"Variate of the first set{remark}"),
        axis("Variate of the second set"),
    )


def null_figure(relation: Relation, kind: str) -> go.Figure:
    """The correlations of shuffled held-out rows, against the real one and the training rows'."""
    null, own = relation.tests[kind].null, relation.table.loc[relation.names[kind]]
    counts, edges = np.histogram(null, bins=30)
    top = float(counts.max())
    outline = parts.curve(
        "shuffled", np.repeat(edges, 2), [0, *np.repeat(counts, 2), 0], mode="lines", fill="tozeroy"
    )
    lines = [
        parts.curve(column, [own[column]] * 2, [0, top], hovertemplate="%{x:.3f}")
        for column in ("training", "held_out")
    ]
    x = axis("Correlation of the first pair", range=[min(edges[0], own["held_out"]) - 0.05, 1.05])
    return panel(
        relation.names[kind], [outline, *lines], x, parts.linear_axis(f"Shuffles, of {len(null)}", top)
    )


def _details(result: Relation) -> Section:
    words = "the correlations of shuffled held-out rows"
    plots = [
        Plot(f"{kind}_null", f"{result.names[kind]}: {words}", null_figure(result, kind)) for kind in KINDS
    ]
    return Section(plots, heading="What shuffled rows would give")


TOPIC = Method(
    result=Relation,
    run=relate,
    title="Are these two sets of columns related?",
    formulas=FORMULAS,
    example="sine",
    example_columns={"first": ["x1"], "second": ["x2"]},
    columns=(FIRST, SECOND),
    ask=lambda table, **given: dict(
        zip(("first", "second"), map(tuple, two_sets(table, **given)), strict=True)
    ),
    needs=lambda _, first, second: first + second,
    flags={"level": flag_of(LEVEL)},
    from_flags=lambda flags: {"level": flags["level"]},
    readings=(LEVEL,),
    read=lambda result, values: result.at_level(values[LEVEL.name]),
    view=variates_figure,
    view_words="the first pair of variates",
    details=_details,
    key="Of the first pair of variates. A held-out correlation above “chance” is evidence at the level.",
    tables={
        "pairs": (
            "Each pair of variates",
            "“regularised” is the ρ that the fit maximises. The others are Pearson's.",
        )
    },
    files=("pairs.csv", "null.csv", "kernel_null.svg", "linear_null.svg"),
    table_numbers=("p_value",),
)

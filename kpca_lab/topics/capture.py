"""The chain of captured norms, and Proposition 5's function and its norm."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core import Study
from kpca_core.capture import capture_chain, captured_norm, projection_norm
from kpca_core.solvers.spectrum import ties_among
from kpca_lab.figures import parts
from kpca_lab.figures.sample import coloured_rows, drawn_rows
from kpca_lab.simulation.controls import KEPT
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.text import number
from kpca_lab.topics import Plot, Section, Topic, Values
from kpca_lab.topics.common import line_title, with_bands

FORMULAS = r"""
A point's **captured norm** is the squared length of its projection on $k$ axes: the sample's, $\hat V_k$, or
the process's, $V_k$. Its mean is over the sample, $\hat{\mathbb E}$, or under the density, $\mathbb E$.
That makes four quantities, which the paper's equation (10) puts in a chain:

$$
\sum_{i \le k} \mu_i = \hat{\mathbb E} \|P_{\hat V_k}\psi\|^2
\;\overset{\text{overfit}}{\ge}\; \hat{\mathbb E} \|P_{V_k}\psi\|^2
\;\overset{\text{chance}}{\approx}\; \mathbb E \|P_{V_k}\psi\|^2 = \sum_{i \le k} \lambda_i
\;\overset{\text{misalignment}}{\ge}\; \mathbb E \|P_{\hat V_k}\psi\|^2 .
$$

Both inequalities hold for every sample, since each set of axes is the best for its own mean. The middle step
is a sample mean against its expectation, and has either sign. The names of the steps are ours.
A step that numerical error swallows is left out.

**Theorem 7** bounds the last quantity from the sample alone. With probability over $1 - \delta$, for every
$k$ at once, it is at least

$$
\max_{1 \le \ell \le k} \Bigg[ \sum_{i \le \ell} \mu_i
- \frac{1 + \sqrt{\ell}}{\sqrt{m}} \sqrt{\frac{2}{m} \sum_{j=1}^m \kappa(x_j, x_j)^2} \Bigg]
- R^2 \sqrt{\frac{19}{m} \ln \frac{2(m+1)}{\delta}} .
$$

**Proposition 5** is the source of that $\sqrt{\ell}$. With $v_i$ the Gram matrix's unit eigenvectors and
$A = \sum_{i \le k} v_i v_i' / (m\mu_i)$, the captured norm is $f(z) = \kappa_z' A \kappa_z$. This is linear
in the feature space of $\kappa^2$, where its squared norm is $\operatorname{trace}(AKAK) = k$.
The page projects the sample afresh, and from its scores $s_i$ computes that trace as
$\sum_{i,j \le k} (s_i' s_j)^2 / (m^2 \mu_i \mu_j)$.
"""

CHAIN = ["train_captured", "train_on_process", "process_captured", "expected_captured"]
STEPS = ["overfit", "chance", "misalignment"]
_RUG = 300  # points. More would merge into a bar.


def first_view(chain: pd.DataFrame) -> int:
    """The last k of a view that shows the process's axes capturing all but 1% of what they ever do."""
    captured = chain["process_captured"]
    return parts.round_end(int((captured < 0.99 * captured.max()).sum()) + 1, len(chain))


def chain_figure(chain: pd.DataFrame, last_k: int, total: float) -> go.Figure:
    """The four captured norms and Theorem 7, unclipped, under E κ(x, x)."""
    columns = [column for column in (*CHAIN, "theorem7") if column in chain]
    shown = chain[columns].to_numpy()[:last_k].ravel()
    low, high = float(np.nanmin([0, *shown])), float(np.nanmax([total, *shown]))
    margin = 0.08 * (high - low)
    return parts.figure(
        [parts.curve(column, chain.index, chain[column]) for column in columns],
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis={"title": {"text": "Captured norm (mean squared)"}, "range": [low - margin / 2, high + margin]},
        shapes=[parts.level(total, "all there is, E κ(x, x)")] if np.isfinite(total) else [],
    )


def steps_figure(chain: pd.DataFrame, last_k: int) -> go.Figure:
    """The three differences between neighbours in the chain, which the first plot is too coarse to show."""
    steps = chain[STEPS].iloc[:last_k]
    traces = [parts.curve(column, steps.index, steps[column]) for column in STEPS]
    traces[0]["marker"]["size"] = 11  # Overfit often nearly equals misalignment, and would hide under it.
    return parts.figure(
        traces,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis={"title": {"text": "Step down the chain"}, "exponentformat": "power"},
    )


def share_figure(study: Study, settings: Simulation, k: int) -> go.Figure:
    """The captured norm of each of a table's rows, as a share of κ(z, z)."""
    assert settings.population
    rows = drawn_rows(settings.population.rows) * settings["variance"] ** 0.5
    whole = study.kernel.diagonal(rows)
    share = captured_norm(study, rows, k=k) / np.where(whole > 0, whole, np.nan)
    figure = coloured_rows(rows @ settings.population.plane, {"Captured": share}, "f(z)/<br>κ(z, z)", (0, 1))
    return parts.with_height(figure, 360)


def function_figure(study: Study, k: int) -> go.Figure:
    """The captured norm along the first coordinate, under κ(z, z) and over a rug of the sample."""
    assert study.density is not None
    x = study.sample[:, 0]
    # A heavy tail's farthest points would squeeze the rest into a sliver.
    low, high = np.quantile(x, [0.002, 0.998])
    room = (high - low) / 3
    least, most = study.density.support
    z = np.linspace(max(low - room, least), min(high + room, most), 400)
    points = study.density.line(z)
    whole = study.kernel.diagonal(points)
    rug = x[:_RUG]
    name = "Sample" if len(x) <= _RUG else f"Sample (first {_RUG})"
    title = line_title(study.density, "z")
    return parts.figure(
        [
            parts.curve("squared_norm", z, whole, mode="lines"),
            parts.curve("captured_norm", z, captured_norm(study, points, k=k), mode="lines"),
            parts.curve("sample", rug, 0 * rug, mode="markers", name=name, hoverinfo="skip"),
        ],
        height=360,
        xaxis={"title": {"text": title}, "range": [z[0], z[-1]], "zeroline": False, "hoverformat": ".3g"},
        yaxis=parts.linear_axis(f"Squared norm on {k} axes" if k > 1 else "Squared norm", float(whole.max())),
    )


def norm_figure(norm: "pd.Series[float]", rank: int) -> go.Figure:
    """The computed norm on the curve √k."""
    last_k = len(norm)
    reason = "no such axes" if norm.count() >= rank else "spoilt by rounding"
    return parts.figure(
        [
            parts.curve("root_k", norm.index, np.sqrt(norm.index), mode="lines", hovertemplate="%{y:.12g}"),
            parts.curve("norm", norm.index, norm, mode="markers", hovertemplate="%{y:.12g}"),
        ],
        height=360,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.linear_axis("Norm, √trace(AKAK)", last_k**0.5),
        shapes=parts.unknown_shade(norm, last_k, reason),
    )


def chain_sentence(chain: pd.DataFrame, k: int) -> str:
    """The two ends of the chain at k, the best possible, and Theorem 7's promise."""
    row = chain.iloc[k - 1]
    train, best, expected = row["train_captured"], row["process_captured"], row["expected_captured"]
    if math.isnan(train + best + expected):
        return f"**The captured norms cannot be resolved at k = {k}.**"
    opening = (
        f"**At k = {k} the captured norm is {train:#.4g} on the sample, and {expected:#.4g} on new data**; "
        f"the best possible axes reach {best:#.4g} on new data."
    )
    if "theorem7" not in chain:
        return f"{opening} R² is infinite for this kernel and density, so Theorem 7 does not apply."
    empty = ", which tells nothing" if row["theorem7"] <= 0 else ""
    return f"{opening} Theorem 7 promises at least {number(row['theorem7'])}{empty}."


def tie_sentence(eigenvalues: "pd.Series[float]", last_k: int) -> str:
    """Warn that two of the steps depend on a choice, where process eigenvalues tie."""
    if not len(ties_among(np.asarray(eigenvalues, dtype=np.float64)[: last_k + 1])):
        return ""
    return "Some process eigenvalues tie. There the process axes are one choice of many, which all serve."


def norm_sentence(norm: "pd.Series[float]", k: int, rank: int) -> str:
    """The computed norm at k, and how closely all the known ones follow √k."""
    if k > rank:
        opening = f"**The sample spans only {rank} {'axis' if rank == 1 else 'axes'}**, so k = {k} adds none."
    elif math.isnan(norm[k]):
        opening = f"**Rounding spoils the norm at k = {k}.**"
    else:
        opening = f"**At k = {k} the computed norm of f is {norm[k]:.6f}, and √k is {math.sqrt(k):.6f}.**"
    known = norm.dropna()
    if known.empty:
        return opening
    worst = float(np.abs(known - np.sqrt(known.index)).max())
    return (
        f"{opening} Up to k = {known.index[-1]}, the computed norm and √k differ by at most {number(worst)}."
    )


def view(asked: Simulation, values: Values, store: Store) -> list[Section]:
    settings, wanted = replace(asked, centered=False), int(values[KEPT.name])
    study = store.study(settings)
    numbers = store.get(
        ("capture", settings),
        lambda progress: capture_chain(study, progress=progress).join(
            projection_norm(study, progress=progress).rename(columns={"error": "norm_error"})
        ),
    )
    k, rank = min(wanted, len(numbers)), study.spectrum.rank
    last_k = max(first_view(numbers), parts.round_end(k, len(numbers)))
    total = study.table["process_eigenvalue"][1] + study.table["process_tail"][1]
    chain = [
        Plot("chain", "The captured norms against k", chain_figure(numbers, last_k, total)),
        Plot("steps", "The steps of the chain against k", steps_figure(numbers, last_k)),
    ]
    notes = [
        "The paper states these results for uncentred features, so this page does not centre."
        if asked.centered
        else "",
        f"The components computed stop at k = {k}." if k < wanted else "",
        "The steps are the differences between the first four curves, in the legend's order.",
        "A step is left out where numerical error swallows it."
        if numbers[STEPS][:last_k].isna().to_numpy().any()
        else "",
        tie_sentence(study.table["process_eigenvalue"], last_k),
    ]
    function = store.get(
        ("captured function", settings, k),
        lambda _: share_figure(study, settings, k) if settings.population else function_figure(study, k),
    )
    norms = [
        Plot("function", "The captured norm of a point against its position", function),
        Plot("norm", "The computed norm and the square root of k", norm_figure(numbers["norm"], rank)),
    ]
    heading = "Proposition 5: a point's captured norm is a function f, of norm √k"
    proposition = Section(norms, norm_sentence(numbers["norm"], k, rank), heading=heading)
    first = Section(chain, chain_sentence(numbers, k), notes, tables={"capture": numbers})
    return [with_bands(first, study), proposition]


TOPIC = Topic("What does the sample's subspace capture?", FORMULAS, (KEPT,), view)

"""Means over many samples against the process, and tail frequencies against their bounds."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core.bias import Bias
from kpca_lab.figures import parts
from kpca_lab.figures.style import BLUE, GOLD, GREY, PURPLE, SHADE, VERMILION

_HEIGHT = 400


def _with_bars(trace: parts.Spec, error: "pd.Series[float]") -> parts.Spec:
    bars = {"array": parts.plain_list(2 * error), "color": trace["line"]["color"], "thickness": 1, "width": 2}
    return trace | {"error_y": bars}


def _look(meta: str, name: str, colour: str, symbol: str, dash: str = "solid") -> parts.Spec:
    line, marker = {"color": colour, "dash": dash, "width": 2}, {"color": colour, "symbol": symbol, "size": 6}
    return {"meta": meta, "name": name, "line": line, "marker": marker}


def bias_figure(sums: pd.DataFrame, k: int) -> go.Figure:
    """Proposition 2: the mean excess of Σμ over Σλ, beside the chance in one sample."""
    excess = parts.positive(sums["bias"])
    bias_look = _look("bias", "Bias: mean Σμ<sub>i</sub> − Σλ<sub>i</sub>, ± 2 s.e.", PURPLE, "x")
    chance_look = _look("spread", "Chance: s.d. of Σμ<sub>i</sub>", GREY, "circle-open", "dot")
    return parts.figure(
        [
            _with_bars(parts.curve("ratio", sums.index, excess, **bias_look), sums["bias_se"]),
            parts.curve("ratio", sums.index, parts.positive(sums["spread"]), **chance_look),
        ],
        height=_HEIGHT,
        xaxis=parts.k_axis(len(sums), "Eigenvalues summed, k"),
        yaxis=parts.log_axis("Bias and chance in the sum", sums[["bias", "spread"]]),
        shapes=[
            *parts.unknown_shade(sums["bias"], len(sums), "too small to resolve"),
            parts.k_mark(k, len(sums)),
        ],
    )


def means_figure(single: pd.DataFrame, sums: pd.DataFrame) -> go.Figure:
    """Mean eigenvalues and mean tails, as multiples of the process's."""
    traces = []
    for table, column, target, quantity, name in (
        (single, "gram_eigenvalue", "process_eigenvalue", "ratio", "Mean μ<sub>k</sub> ÷ λ<sub>k</sub>"),
        (sums, "train_residual", "process_tail", "train_residual", "Mean training residual ÷ process tail"),
    ):
        scale = parts.positive(table[target])
        trace = parts.curve(quantity, table.index, table[column] / scale, name=f"{name} ± 2 s.e.")
        traces.append(_with_bars(trace, table[f"{column}_se"] / scale))
    return parts.figure(
        traces,
        height=340,
        xaxis=parts.k_axis(len(single)),
        yaxis={"title": {"text": "Mean over samples ÷ process"}},
        shapes=[parts.level(1, "no bias")],
    )


def frequency_table(bias: Bias, k: int) -> pd.DataFrame:
    """Theorems 3 and 4 by ε: from well inside the spread, to where the looser bound has fallen to 1/n."""
    spread = float(np.nan_to_num(bias.replicates.values("gram_sum")[k].std()))
    total = float(bias.process.eigenvalue.value[:k].sum())
    smallest = max(spread / 10, 1e-12 * total)
    largest = bias.radius_squared * math.sqrt(2 * math.log(4 * len(bias.replicates.seeds)) / bias.m)
    epsilon = np.geomspace(smallest, largest if math.isfinite(largest) else 100 * smallest, 120)
    tables = [
        bias.theorem3(k, epsilon).add_prefix("theorem3_"),
        bias.theorem4(k, epsilon).add_prefix("theorem4_"),
    ]
    return pd.concat(tables, axis=1).reset_index().assign(k=k).set_index("k")


def frequency_figure(table: pd.DataFrame, n_samples: int) -> go.Figure:
    """Observed frequencies under their bounds. A frequency of zero is left off the log axis."""
    epsilon, traces = table["epsilon"], []
    for n, what, colour, dash in (
        (3, "Σμ<sub>i</sub>", VERMILION, "solid"),
        (4, "fixed V<sub>k</sub>", BLUE, "dot"),
    ):
        seen = table[table[f"theorem{n}_frequency"] > 0]
        band = {
            "type": "scatter",
            "mode": "none",
            "name": "95% intervals",
            "x": parts.plain_list([*seen["epsilon"], *seen["epsilon"][::-1]]),
            "y": parts.plain_list([*seen[f"theorem{n}_high"], *seen[f"theorem{n}_low"][::-1]]),
            "fill": "toself",
            "fillcolor": SHADE,
            "hoverinfo": "skip",
            "showlegend": n == 3,
            "legendrank": 2000,
        }
        traces.append(band)
        for column, name, hue in (
            (f"theorem{n}_frequency", f"Seen, {what}", colour),
            (f"theorem{n}_bound", f"Theorem {n}", GOLD),
        ):
            if column in table:
                look = _look(column, name, hue, "circle", dash)
                traces.append(
                    parts.curve("ratio", epsilon, parts.positive(table[column]), mode="lines", **look)
                )
    chance = parts.log_axis("Chance of a deviation ≥ ε", [1 / n_samples, 1])
    chance["range"] = [math.log10(0.4 / n_samples), math.log10(2.5)]
    sizes = parts.log_axis("Deviation ε", epsilon) | {"hoverformat": ".3g"}
    return parts.figure(traces, height=_HEIGHT, xaxis=sizes, yaxis=chance)

"""Pinned curves, drawn faintly behind the present ones."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES


def ghosts(curves: Mapping[str, ArrayLike]) -> list[parts.Spec]:
    """A broad, faint line for each quantity, from k = 1. More than two share one entry in the legend."""
    traces: list[parts.Spec] = []
    for quantity, values in curves.items():
        style, count = STYLES[quantity], np.size(values)
        name = f"Pinned: {style.name}"
        trace = parts.curve(
            quantity,
            np.arange(1, count + 1),
            values,
            mode="lines" if count > 1 else "markers",
            name=name,
            meta=f"pinned_{quantity}",
            opacity=0.35,
            line={
                "color": style.colour,
                "width": 5,
                "dash": "solid" if style.dash == "solid" else "10px,4px",
            },
            legendrank=2000,
        )
        if len(curves) > 2:
            trace |= {
                "name": "Pinned (faint)",
                "legendgroup": "pinned",
                "showlegend": not traces,
                "hovertemplate": f"{name} : %{{y:.4g}}<extra></extra>",
            }
        traces.append(trace)
    return traces


def in_view(curves: Mapping[str, ArrayLike], last_k: int) -> NDArray[np.float64]:
    """The values up to `last_k`, for which an axis must leave room."""
    return np.concatenate([[], *(np.asarray(values, dtype=float)[:last_k] for values in curves.values())])

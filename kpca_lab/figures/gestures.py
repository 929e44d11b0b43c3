"""Points that a reader drags in a plot, and the script for that, which a published file shares."""

from pathlib import Path

from numpy.typing import ArrayLike

from kpca_lab.figures import parts
from kpca_lab.figures.style import Style

GESTURES = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def handles(style: Style, x: ArrayLike, y: ArrayLike, *, slides: bool = False) -> parts.Spec:
    """A figure's last trace: points to drag. If they only slide, they keep their height."""
    marker = {
        "color": style.colour,
        "symbol": style.marker,
        "size": 15,
        "line": {"color": "white", "width": 1.5},
    }
    meta = "sliding_handles" if slides else "handles"
    return parts.curve(
        style, x, y, mode="markers", marker=marker, meta=meta, hoverinfo="skip", cliponaxis=False
    )

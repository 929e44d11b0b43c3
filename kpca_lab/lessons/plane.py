"""Kernel PCA in pictures: two rings in a plane, a bump, the components as colours, and a point to move."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core import GaussianKernel, gram_spectrum
from kpca_core.common import Matrix, Vector
from kpca_core.solvers import Spectrum
from kpca_core.solvers.spectrum import oriented_scores, scores_and_residuals
from kpca_lab.controls import Count, Number
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, handles, panel
from kpca_lab.figures.style import BLUE, GOLD, GREEN, PURPLE, VERMILION, Style
from kpca_lab.reading import example_table
from kpca_lab.simulation.experiment import Store
from kpca_lab.text import number
from kpca_lab.topics import Plot, Section, Values

_EDGE, _COMPONENTS = 15, 20
WIDTH = Number("width", "Bump width h", "The bandwidth: how far a point's bump reaches.", 1, 20, 3)
KEPT = Count(
    "k", "Components kept, k", "How many of the leading components are used.", high=_COMPONENTS, default=12
)
NEW_X = Count("new_x", "New point, x", "Or drag the star.", low=-_EDGE, high=_EDGE, default=9)
NEW_Y = Count("new_y", "New point, y", "Or drag the star.", low=-_EDGE, high=_EDGE, default=3)
CONTROLS = (WIDTH, KEPT, NEW_X, NEW_Y)

_TICKS = np.linspace(-_EDGE, _EDGE, 41)
_GRID = np.stack(np.meshgrid(_TICKS, _TICKS), axis=-1).reshape(-1, 2)
_RINGS = (Style("Inner ring", BLUE), Style("Outer ring", VERMILION, marker="triangle-up"))
_STAR = Style("New point: drag it", GREEN, marker="star")
_CLEAR = "rgba(128, 132, 149, 0)"


@cache
def rings() -> tuple[Matrix, NDArray[np.bool_]]:
    """200 points of the example, at radii 3 and 10, and whether each is on the outer ring."""
    frame = example_table("rings").frame[:200]
    return 10 * frame[["x", "y"]].to_numpy(), (frame["ring"] == "outer").to_numpy()


def best_cut(values: Vector) -> tuple[float, float]:
    """The greatest share of the points that one cut through their `values` sorts rightly, and that cut."""
    order = np.argsort(values)
    outer = rings()[1][order]
    right = (np.cumsum(~outer) + outer.sum() - np.cumsum(outer))[:-1] / len(outer)
    i = int(np.argmax(np.abs(right - 0.5)))
    return float(max(right[i], 1 - right[i])), float(values[order[i : i + 2]].mean())


@cache
def best_line() -> tuple[float, float, float]:
    """`best_cut` along the best of 720 directions, and the angle of that."""
    angles = np.linspace(0, np.pi, 720, endpoint=False)
    return max((*best_cut(rings()[0] @ [np.cos(angle), np.sin(angle)]), float(angle)) for angle in angles)


@dataclass(frozen=True)
class Plane:
    """Centred kernel PCA of the rings, at some values of the CONTROLS."""

    values: Values
    store: Store

    @property
    def kernel(self) -> GaussianKernel:
        return GaussianKernel(0.5 / self.values[WIDTH.name] ** 2)

    @property
    def point(self) -> Matrix:
        return np.array([[self.values[NEW_X.name], self.values[NEW_Y.name]]], dtype=float)

    @cached_property
    def _fit(self) -> tuple[Spectrum, Matrix, Vector, tuple[Matrix, Vector]]:
        def compute(_: object) -> tuple[Spectrum, Matrix, Vector, tuple[Matrix, Vector]]:
            spectrum = gram_spectrum(self.kernel, rings()[0], n_components=_COMPONENTS, centered=True)
            return spectrum, *oriented_scores(spectrum, rings()[0]), scores_and_residuals(spectrum, _GRID)

        return self.store.get(("plane", self.kernel), compute)

    @property
    def eigenvalues(self) -> Vector:
        return self._fit[0].eigenvalue.shown

    def colours(self, k: int) -> Vector:
        """Component k, over the grid."""
        return np.asarray(self._fit[3][0][:, k - 1] * self._fit[2][k - 1])

    def residuals(self, points: Matrix | None = None) -> Vector:
        """Beyond the components kept: those of some points, or of the grid."""
        found = self._fit[3] if points is None else scores_and_residuals(self._fit[0], points)
        return np.asarray(found[1] + np.square(found[0][:, self.values[KEPT.name] :]).sum(axis=1))

    def separation(self, k: int) -> float:
        return best_cut(self._fit[1][:, k - 1])[0]

    def kept(self, k: int) -> float:
        """The share of the points' spread in feature space that k components hold."""
        tail = self._fit[0].tail.value
        return float(1 - tail[k - 1] / (tail[0] + self.eigenvalues[0]))

    @property
    def neighbours(self) -> int:
        return int((self.kernel(rings()[0], self.point) > 0.5).sum())


QUANTITIES: dict[str, Callable[[Plane, int], float]] = {
    "separation": Plane.separation,
    "kept": Plane.kept,
    "gram_eigenvalue": lambda plane, k: plane.eigenvalues[k - 1],
    "line_accuracy": lambda *_: best_line()[0],
    "neighbours": lambda plane, _: plane.neighbours,
    "residual": lambda plane, _: plane.residuals(plane.point)[0],
}
AT_K, LAST_K = ("separation", "kept", "gram_eigenvalue"), _COMPONENTS


def _picture(under: list[parts.Spec], over: list[parts.Spec], name: str = "") -> go.Figure:
    points, is_outer = rings()
    dots = [
        parts.curve(style, *points[is_outer == outer].T, mode="markers", hoverinfo="skip")
        for outer, style in enumerate(_RINGS)
    ]
    square = {"range": [-_EDGE - 0.4, _EDGE + 0.4], "constrain": "domain", "showgrid": False}
    x, y = axis("x", **square), axis("y", scaleanchor="x", **square)
    return panel(name, [*under, *dots, *over], x, y, dragmode=False)


def _colours(name: str, values: Vector, low: float, high: float) -> parts.Spec:
    """Values over the grid. They fade to nothing at zero, so that they suit a light and a dark page."""
    scale = [GOLD, _CLEAR, PURPLE] if low < 0 else [_CLEAR, PURPLE]
    return {
        "type": "heatmap",
        "x": _TICKS.tolist(),
        "y": _TICKS.tolist(),
        "z": values.reshape(len(_TICKS), -1).round(3).tolist(),
        "zmin": low,
        "zmax": high,
        "zsmooth": "best",
        "opacity": 0.75,
        "colorscale": [[i / (len(scale) - 1), colour] for i, colour in enumerate(scale)],
        "colorbar": {
            "title": {"text": "" if low else name, "side": "right"},
            "thickness": 10,
            "outlinewidth": 0,
            "exponentformat": "power",
        },
        "hovertemplate": f"{name}: %{{z}}<extra></extra>",
    }


def _points(plane: Plane, revealed: bool) -> Section:
    share, cut, angle = best_line()
    normal, along = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    ends = cut * normal + np.outer([-2 * _EDGE, 2 * _EDGE], along)
    line = [parts.curve("boundary", *ends.T, mode="lines", name="The best line", hoverinfo="skip")]
    sentence = (
        f"**The best of the lines that we tried, in 720 directions, sorts {share:.0%} of the points "
        "rightly.**"
    )
    figure = _picture([], line if revealed else [])
    return Section([Plot("points", "Points on two rings, one in the other", figure)], sentence, height=400)


def _bump(plane: Plane, _: bool) -> Section:
    heights = _colours("Similarity", plane.kernel(_GRID, plane.point)[:, 0], 0, 1)
    figure = _picture([heights], [handles(_STAR, *plane.point.T)])
    sentence = (
        f"**{plane.neighbours} of the {len(rings()[0])} points lie where this bump is over half its height.**"
    )
    return Section(
        [Plot("picture", "The kernel as a bump round the new point", figure)], sentence, height=400
    )


def _components(plane: Plane, _: bool) -> Section:
    plots = []
    for k in (1, 2, 3):
        top = float(np.abs(plane.colours(k)).max())
        coloured = _colours("Score", plane.colours(k), -top, top)
        figure = _picture([coloured], [], f"Component {k}")
        plots.append(Plot(f"component_{k}", f"Component {k}, as colours over the plane", figure))
    best = max((1, 2, 3), key=plane.separation)
    sentence = (
        f"**Of these three, component {best} parts the rings best**: one cut through its colours sorts "
        f"{plane.separation(best):.0%} of the points rightly."
    )
    return Section(plots, sentence)


def _new_point(plane: Plane, _: bool) -> Section:
    everywhere, own = plane.residuals(), number(plane.residuals(plane.point)[0])
    star = handles(replace(_STAR, name=f"New point: residual {own}"), *plane.point.T)
    figure = _picture([_colours("Residual", everywhere, 0, float(everywhere.max()))], [star])
    sentence = (
        f"**The star's residual is {own}.** That of the rings' own points is "
        f"{number(float(plane.residuals(rings()[0]).mean()))} on average."
    )
    return Section([Plot("picture", "The residual, as colours over the plane", figure)], sentence, height=400)


def _spectrum(plane: Plane, _: bool) -> Section:
    k, values = plane.values[KEPT.name], parts.positive(plane.eigenvalues)
    figure = parts.figure(
        [parts.curve("gram_eigenvalue", np.arange(1, _COMPONENTS + 1), values, name="Eigenvalue")],
        xaxis=parts.k_axis(_COMPONENTS),
        yaxis=parts.log_axis("Spread along it: eigenvalue μ<sub>k</sub>", [1e-6, 1]),  # One for every width.
        shapes=[parts.k_mark(k, _COMPONENTS)],
    )
    sentence = (
        f"**The first {k} of the components hold {plane.kept(k):.1%} of the points' spread in feature "
        "space.**"
    )
    return Section([Plot("picture", "The eigenvalue of each component", figure)], sentence)


# By the name that a lesson gives as its `plot`: the scene before and after the answer, and the controls it
# needs.
PICTURES: dict[str, tuple[Callable[[Plane, bool], Section], tuple[Number, ...]]] = {
    "points": (_points, ()),
    "bump": (_bump, (WIDTH, NEW_X, NEW_Y)),
    "components": (_components, (WIDTH,)),
    "new-point": (_new_point, (NEW_X, NEW_Y, KEPT)),
    "eigenvalues": (_spectrum, (WIDTH, KEPT)),
}

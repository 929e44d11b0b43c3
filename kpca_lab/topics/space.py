"""A function as a sum of bumps, and as a sum of eigenfunctions."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from kpca_core.common import Vector
from kpca_core.kernels import KERNELS
from kpca_lab.analysis.bumps import COMPONENTS, BumpFit
from kpca_lab.analysis.controls import Columns
from kpca_lab.controls import Choice, Compound, Count, Number
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, handles, literal
from kpca_lab.figures.style import BLUE, GOLD, GREEN, GREY, PURPLE, Style
from kpca_lab.text import SUPERSCRIPTS, quoted

_FUNCTION = Style("Their sum g", PURPLE, marker="diamond", width=3.5)
_UP = Style("Bumps, α > 0", BLUE, width=1.3)
_DOWN = Style("α < 0", GOLD, "dash", width=1.3)
_PROBE = Style("Probe κ(z, ·)", GREEN, "dot", width=2.5)
_HANDLE = Style("Drag a bump", BLUE, marker="triangle-up")
_ROWS = Style("Rows", GREY, "dot", "circle-open", width=1)
_LEGEND = parts.LEGEND | {"itemwidth": 30}
_MARGIN = {"l": 56, "r": 26, "t": 34, "b": 44}
_HEIGHT = 390
_DEPTH = 1e-16  # a squared coefficient below this share of the largest is rounding, and is not drawn


_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

RESPONSE = Columns("response", "Response", "The column that the sum of the bumps is fitted to.")
SHAPE = Choice(
    "bump_shape",
    "Bump shape",
    "The kernel. A bump with a sharper peak has eigenvalues that fall more slowly, so wiggles cost less.",
    tuple((name, named.label) for name, named in KERNELS.items() if named.radial),
)
BUMPS = Count(
    "bumps",
    "Bumps",
    "How many bumps there are. They start on values of the column, at evenly spaced ranks.",
    high=60,
    default=10,
)
BUMP_WIDTH = Number(
    "bump_width",
    "Bump width ÷ median",
    "The bandwidth h, as a multiple of the median distance between the column's values.",
    low=0.03,
    high=3,
    default=0.3,
)
PENALTY = Number(
    "penalty",
    "Penalty on the norm",
    "The weights minimise the mean squared error plus this times ‖g‖². More of it buys a smaller norm.",
    low=0.000001,
    high=1,
    default=0.01,
)
PROBE = Count(
    "probe",
    "Probe z (% of range)",
    "Where the function is read off, by an inner product with one more bump.",
    low=0,
    high=100,
    default=30,
)
EIGENFUNCTION = Count(
    "eigenfunction",
    "Eigenfunction k",
    "Which eigenfunction is drawn and priced.",
    high=COMPONENTS,
    default=12,
)


class Places(Compound):
    """Where the reader has put the bumps, in percent of the rows' range."""

    name, label = "places", "Bumps' places (% of range)"
    help = (
        "Drag a bump's handle in the plot, tap beside them to add one, or tap a handle to remove it. Or "
        "type here."
    )
    expects = f"1 to {BUMPS.high} numbers from 0 to 100, with commas between"

    def parse(self, text: str) -> tuple[float, ...]:
        try:
            places = sorted(map(replace(PROBE, whole=False).parse, text.split(",")))
        except ValueError:
            places = []
        if not 0 < len(places) <= BUMPS.high:
            raise ValueError(f"it must be {self.expects}")
        return tuple(places)

    def format(self, value: tuple[float, ...]) -> str:
        return ",".join(f"{place:g}" for place in value)


PLACES = Places()
FIT = (SHAPE, BUMPS, BUMP_WIDTH, PENALTY, PLACES)


def moved_places(fit: BumpFit, index: int, x: float, tapped: bool) -> tuple[float, ...]:
    """The places once a handle is dragged to `x`. A tap removes a handle, or adds one where there is none."""
    places = list(map(fit.percent, fit.centers))
    after = [place for i, place in enumerate(places) if i != index]
    if index < 0 or not tapped:
        after.append(fit.percent(x))
    return tuple(sorted(after if 0 < len(after) <= BUMPS.high else places))


def reach(fit: BumpFit) -> float:
    """How far the main plot goes up and down. Bumps that nearly cancel may go further."""
    seen = max(float(np.abs(fit.y).max()), float(np.abs(fit(fit.grid)).max()), 1.0)
    return 1.05 * float(np.clip(np.abs(fit.function.weights).max(), seen, 2 * seen))


def bumps_figure(fit: BumpFit, z: float) -> go.Figure:
    """The rows, the weighted bumps, their sum, and the probe."""
    dots = {"color": GREY, "size": 4, "opacity": 0.45}
    traces = [_trace(_ROWS, fit.x, fit.y, mode="markers", marker=dots, hoverinfo="skip")]
    offsets = fit.bandwidth * np.sinh(np.linspace(-2.8, 2.8, 81))  # finest at the peak
    shape = np.append(fit.similarity(fit.origin + offsets, fit.origin), np.nan)
    weights = fit.function.weights
    for style, chosen in ((_UP, weights >= 0), (_DOWN, weights < 0)):
        x = np.add.outer(fit.centers[chosen], np.append(offsets, np.nan))
        traces.append(_trace(style, x.ravel(), np.outer(weights[chosen], shape).ravel(), hoverinfo="skip"))
    value, top = fit(np.array([z])), reach(fit)
    point = {"color": GREEN, "size": 12, "symbol": "star"}
    traces += [
        _trace(_FUNCTION, fit.grid, fit(fit.grid)),
        _trace(_PROBE, z + offsets, shape[:-1], fill="tozeroy", fillcolor="rgba(0, 158, 115, 0.12)"),
        _trace(_PROBE, np.array([z]), value, mode="markers", marker=point, name="g(z)"),
        handles(_HANDLE, fit.centers, np.full(len(fit.centers), -0.93 * top), slides=True),
    ]
    y = axis(f"{literal(fit.response)}, standardised", range=[-top, top], zeroline=True)
    return _figure(traces, _along(fit), y, hovermode="closest", dragmode=False)


def reproducing_figure(fit: BumpFit, z: float) -> go.Figure:
    """Each bump's inner product with the probe, stacked on those before it. They end at g(z)."""
    terms = fit.bumps(z)["term"].to_numpy()
    places, ends = np.arange(1.0, len(terms) + 1), np.cumsum(terms)
    traces = [
        _bars(style, places[chosen], terms[chosen], base=parts.plain_list((ends - terms)[chosen]), name=name)
        for style, chosen, name in ((_UP, terms >= 0, "+"), (_DOWN, terms < 0, "−"))
    ]
    edges, value = np.array([0.4, len(terms) + 0.6]), fit(np.array([z, z]))
    traces.append(_trace(_PROBE, edges, value, name="g(z)", line={"color": GREEN, "width": 2}))
    x = parts.k_axis(len(terms), "Bump i, from left to right")
    y = axis("Running sum of α<sub>i</sub>κ(x<sub>i</sub>, z)", zeroline=True)
    return _figure(traces, x, y, hovermode="closest", barmode="overlay")


def eigenfunction_figure(fit: BumpFit, k: int) -> go.Figure:
    """The k-th eigenfunction, and the multiple of it that has the norm of g."""
    wave = fit.eigenfunctions[:, k - 1]
    most = fit.function.norm * np.sqrt(fit.table["gram_eigenvalue"][k])
    traces = [
        _trace(_ROWS, fit.grid, wave, name=f"φ<sub>{k}</sub>", line={"color": GREY, "dash": "dot"}),
        parts.curve(
            "gram_eigenvalue", fit.grid, most * wave, mode="lines", name=f"φ<sub>{k}</sub> at g's norm"
        ),
        _trace(_FUNCTION, fit.grid, fit(fit.grid), name="g"),
    ]
    # Away from the rows, nothing holds an eigenfunction down.
    top = 1.15 * max(float(fit.peaks[k - 1]), float(np.abs(fit(fit.x)).max()))
    return _figure(traces, _along(fit), axis("Value of the function", range=[-top, top], zeroline=True))


def coefficients_figure(fit: BumpFit, k: int) -> go.Figure:
    """How much of each eigenfunction the response and g hold, beside its eigenvalue."""
    table, last = fit.table, len(fit.table)
    squares = table[["response_coefficient", "function_coefficient"]].to_numpy() ** 2
    response, function = np.where(squares > _DEPTH * squares.max(), squares, np.nan).T
    places, eigenvalues = table.index.to_numpy(), table["gram_eigenvalue"].to_numpy()
    traces = [
        parts.curve("gram_eigenvalue", places, eigenvalues),
        _trace(_ROWS, places, response, mode="lines+markers", name="Response y<sub>k</sub>²"),
        _trace(_FUNCTION, places, function, mode="markers", name="Function g<sub>k</sub>²"),
    ]
    y = parts.log_axis("Eigenvalue, squared coefficient", np.concatenate([eigenvalues, response, function]))
    return _figure(traces, parts.k_axis(last, "Eigenfunction k"), y, shapes=[parts.k_mark(k, last)])


def norm_figure(fit: BumpFit) -> go.Figure:
    """The terms gₖ²/μₖ, and their sum on its way up to α′Kα."""
    table, total = fit.table, fit.function.squared_norm
    places, edges = table.index.to_numpy(), np.array([0.5, len(table) + 0.5])
    line = {"color": PURPLE, "width": 2}
    traces = [
        _bars(_ROWS, places, table["norm_term"].to_numpy(), name="g<sub>k</sub>²/μ<sub>k</sub>"),
        _trace(
            _FUNCTION, places, table["norm_so_far"].to_numpy(), mode="lines+markers", name="Sum", line=line
        ),
        parts.curve("target", edges, [total] * 2, mode="lines", name="α′Kα, from the bumps"),
    ]
    y = parts.linear_axis("Squared norm ‖g‖²", total or 1)
    return _figure(traces, parts.k_axis(len(table), "Eigenfunction k"), y, height=300)


def _trace(style: Style, x: Vector, y: Vector, mode: str = "lines", **overrides: object) -> parts.Spec:
    return parts.curve(style, x, y, mode=mode, **overrides)


def _bars(style: Style, x: Vector, y: Vector, **more: object) -> parts.Spec:
    heights = parts.plain_list(y)
    return {
        "type": "bar",
        "x": parts.plain_list(x),
        "y": heights,
        "customdata": heights,
        "width": 0.8,
        "marker": {"color": style.colour, "pattern": {"shape": "/" if style is _DOWN else ""}},
        "hovertemplate": "%{customdata:.4g}",
        **more,
    }


def _along(fit: BumpFit) -> parts.Spec:
    return axis(literal(fit.along), range=[float(fit.grid[0]), float(fit.grid[-1])])


def _figure(
    traces: list[parts.Spec], x: parts.Spec, y: parts.Spec, height: int = _HEIGHT, **layout: object
) -> go.Figure:
    return parts.figure(traces, height=height, margin=_MARGIN, legend=_LEGEND, xaxis=x, yaxis=y, **layout)


def bumps_sentence(fit: BumpFit, z: float) -> str:
    """The sum, and its value at the probe as an inner product."""
    count, product = len(fit.centers), fit.function.inner(fit.bump_at(z))
    subject = "One weighted bump makes" if count == 1 else f"{count} weighted bumps add up to"
    return (
        f"{subject} a function g of {quoted(fit.along)}, fitted to {quoted(fit.response)}, with norm "
        f"‖g‖ = {_number(fit.function.norm)}. To read g at z = {_place(fit, z)}, take its inner product with "
        f"the bump at z. Each bump gives its weight α times its overlap with that probe, and the total, "
        f"{_number(product)}, is the curve's height g(z). That is the reproducing property."
    )


def fit_notes(fit: BumpFit, reach: float) -> str:
    """The small print under the first plots, whose axis ends at ±`reach`."""
    explained = 1 - float(np.mean((fit.y - fit(fit.x)) ** 2))
    notes = [
        f"At the bandwidth h = {_number(fit.bandwidth)}, g accounts for {max(explained, 0):.0%} of the "
        f"response's variance. That is on the {len(fit.x):,} rows that it was fitted to: new rows would "
        "usually give less."
    ]
    if (tallest := float(np.abs(fit.function.weights).max())) > reach:
        notes.append(f"The bumps nearly cancel, and run off the plot: the tallest is {_number(tallest)}.")
    return " ".join([*notes, *fit.notes])


def price_sentence(fit: BumpFit, k: int) -> str:
    """What the k-th eigenfunction costs, and how much of it g can hold."""
    row, index = fit.table.iloc[k - 1], str(k).translate(_SUBSCRIPTS)
    eigenvalue = row["gram_eigenvalue"]
    price = (
        f"φ{index} has the eigenvalue {_number(eigenvalue)}, so its squared norm is {_number(1 / eigenvalue)}"
    )
    if k > 1:
        price += f", which is {_number(fit.table['gram_eigenvalue'][1] / eigenvalue)} times that of φ₁"
    response, function = (_coefficient(row[f"{name}_coefficient"]) for name in ("response", "function"))
    return (
        f"{price}. No function with g's norm can hold more than "
        f"{_number(fit.function.norm * np.sqrt(eigenvalue))} of it. The response holds "
        f"{response}, and g holds {function}."
    )


def norm_sentence(fit: BumpFit) -> str:
    """The norm in both forms, and what the truncated one leaves out."""
    total, count = fit.function.squared_norm, len(fit.table)
    rest = "less than a millionth of it" if fit.left_out <= 1e-6 * total else _number(fit.left_out)
    why = "" if count == COMPONENTS else " Later eigenvalues are zero, or too small to resolve."
    terms = "term gives" if count == 1 else f"{count} terms give"
    return (
        f"From the bumps, ‖g‖² = α′Kα = {_number(total, 5)}. From the eigenfunctions, the first {terms} "
        f"{_number(fit.table['norm_so_far'][count], 5)}, which leaves out {rest}.{why}"
    )


def _coefficient(value: float) -> str:
    return "under 10⁻⁸" if abs(value) < 1e-8 else _number(abs(value))


def _place(fit: BumpFit, z: float) -> str:
    """With digits enough to tell one position of the probe from the next."""
    return _number(z, 3 + int(np.log10(max(abs(z) / np.ptp(fit.x), 1)) + 0.7))


def _number(value: float, digits: int = 3) -> str:
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    if exponent and 0 < int(exponent) < 7:
        mantissa, exponent = f"{float(f'{mantissa}e{exponent}'):,.0f}", ""
    power = f" × 10{str(int(exponent)).translate(SUPERSCRIPTS)}" if exponent else ""
    return mantissa.replace("-", "−") + power

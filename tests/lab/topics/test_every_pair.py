"""Every page on a simulation, with every kernel, density and centring, at the smallest m."""

import json

import numpy as np
import pytest

from kpca_core.kernels import KERNELS
from kpca_lab.simulation.description import Simulation
from support.pages import text, visit

PAGES = {
    "spectrum": {"band": "false", "estimate": "true"},
    "residuals": {"all_curves": "true"},
    "tail": {},
    "shortfall": {},
    "bias": {"draws": "10"},
    "capture": {},
    "sample_size": {"target": "0.9", "k": "2"},
    "coverage": {"samples": "20"},
}
PAIRS = [
    (name, density, 1) for name in KERNELS for density in Simulation.from_values({"kernel": name}).densities
]
PAIRS += [
    ("linear", "normal", 10),
    ("gaussian", "normal", 10),
    ("window", "normal", 2),
    ("linear", "sphere", 10),
]


def has_something(chart):
    figure = json.loads(chart.proto.spec)
    is_log = figure["layout"].get("yaxis", {}).get("type") == "log"
    # Where y has names, the values are in x.
    sizes = (trace.get("x" if str in map(type, trace.get("y", ())) else "y", ()) for trace in figure["data"])
    heights = np.array([size for each in sizes for size in each], dtype=float)
    return np.any(heights > 0 if is_log else np.isfinite(heights))


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(("kernel", "density", "dimension"), PAIRS)
def test_a_page_draws_something_or_says_why_not(page, kernel, density, dimension):
    query = {"kernel": kernel, "density": density, "dimension": str(dimension), "m": "10", "components": "10"}
    for centered in ("false",) if page in ("tail", "bias", "capture") else ("false", "true"):
        app = visit(page, **query, held_out="100", centered=centered, **PAGES[page])
        assert not app.exception
        assert all(map(has_something, app.get("plotly_chart")))
        assert app.markdown or app.info


@pytest.mark.parametrize("page", ["residuals", "shortfall", "sample_size"])
def test_the_linear_kernel_on_a_line_leaves_nothing_to_draw(page):
    app = visit(page, kernel="linear", m="10")
    assert not app.get("plotly_chart")
    assert "the components kept span all that this kernel sees" in text(app)

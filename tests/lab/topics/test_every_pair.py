"""Every kernel under every density, each on one of the pages, against plain NumPy on the same sample."""

import json

import numpy as np
import pytest

from kpca_core.densities import DENSITIES, draw_sample
from kpca_core.kernels import KERNELS
from kpca_core.study.replicates import replicate_seeds
from kpca_lab.simulation.experiment import Simulation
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
SUITED = {name: Simulation.from_values({"kernel": name}).densities for name in KERNELS}
PAIRS = [(name, density, 1) for name in KERNELS for density in SUITED[name] if density in DENSITIES]
PAIRS += [
    ("linear", "normal", 10),
    ("gaussian", "normal", 10),
    ("window", "normal", 2),
    ("linear", "sphere", 10),
]
# Each page meets a table, and in turn the other routes in several dimensions.
PAIRS += [
    (name, "iris", 1) for name in KERNELS if name not in ("brownian", "matern52", "arccosine", "window")
]
PAIRS += [("matern32", "normal", 3), ("gaussian", "uniform", 3), ("gaussian", "student", 10)] * 2
PAIRS += [("polynomial", "normal", 100), ("cosine", "mixture", 3), ("polynomial", "uniform", 2)]
# The pages take turns, and every second round is centred.
CASES = [(list(PAGES)[i % 8], *pair, i // 8 % 2 == 1) for i, pair in enumerate(PAIRS)]


def dense(settings, seed=0):
    points = draw_sample(settings.density, 10, seed)
    middle = np.eye(10) - settings.centered / 10
    return np.linalg.eigvalsh(middle @ settings.kernel(points) @ middle / 10)[::-1]


def agree(found, expected, scale):
    """A value may be unknown only if it is small."""
    found, expected = np.asarray(found, dtype=float), np.asarray(expected)[: len(found)]
    return np.allclose(np.nan_to_num(found), expected, rtol=1e-6, atol=1e-9 * scale + 1e-30)


@pytest.mark.parametrize(("page", "kernel", "density", "dimension", "centered"), CASES)
def test_a_page_draws_the_sample_s_own_numbers(page, kernel, density, dimension, centered):
    asked = {"kernel": kernel, "density": density, "dimension": dimension, "m": 10, "components": 10}
    asked |= {"held_out": 100, "centered": centered and page not in ("tail", "bias", "capture")}
    settings = Simulation.from_values(asked)
    app = visit(page, **{name: str(value) for name, value in asked.items()}, **PAGES[page])
    if "run" in [button.key for button in app.button]:
        app.button("run").click()
    app.session_state["numbers"] = True
    assert not app.run().exception
    if page == "coverage" and np.isinf(settings.radius_squared):
        assert "R² is infinite" in app.markdown[0].value
        return
    table, mu = app.dataframe[0].value, dense(settings)
    if page == "coverage":
        assert not table.set_index("bound")["rejected"].drop("train_residual").any()
    elif page == "bias":
        mean = np.mean([dense(settings, seed) for seed in replicate_seeds(0, 10)], axis=0)
        assert agree(table["gram_eigenvalue"][:2], mean, mean[0])
    elif page == "sample_size":
        assert agree(table["train_residual"][table["m"] == 10], [mu[2:].sum()], mu[0])
    else:
        sums = np.cumsum(mu)
        own = {"gram_eigenvalue": mu, "train_residual": sums[-1] - sums, "train_captured": sums}
        assert [agree(table[name], own[name], mu[0]) for name in own if name in table].count(True) > 0
        assert all(agree(table[name], own[name], mu[0]) for name in own if name in table)
    for chart in app.get("plotly_chart")[:1] if page not in ("coverage", "tail") else ():
        for trace in (trace for trace in json.loads(chart.proto.spec)["data"] if trace.get("meta") in table):
            drawn, column = np.array(trace["y"], dtype=float), table[trace["meta"]].to_numpy(dtype=float)
            assert np.array_equal(drawn[drawn > 0], column[column > 0])


@pytest.mark.parametrize("page", ["residuals", "shortfall", "sample_size"])
def test_the_linear_kernel_on_a_line_leaves_nothing_to_draw(page):
    app = visit(page, kernel="linear", m="10")
    assert not app.get("plotly_chart")
    assert "the components kept span all that this kernel sees" in text(app)

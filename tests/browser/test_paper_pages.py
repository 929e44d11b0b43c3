"""Each of the paper's pages, opened by a deep link, plots and downloads the core's numbers."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from kpca_core import GaussianKernel, NormalDensity, simulate
from kpca_core.alignment import align
from kpca_core.bias import measure_bias
from kpca_core.coverage import coverage

PAIR, SETTINGS = (GaussianKernel(b=2), NormalDensity(variance=0.25)), {"m": 100, "seed": 7}
LINK = "b=2&m=100&seed=7&draws=20&samples=20&k=3"


def row():
    return simulate(*PAIR, **SETTINGS).table.loc[3]


def angle():
    return align(simulate(*PAIR, **SETTINGS)).table["angle"][3]


def bias():
    return measure_bias(*PAIR, n_replicates=20, **SETTINGS).proposition2()["bias"][3]


def room():
    values = coverage(*PAIR, n_replicates=20, **SETTINGS).replicates.values
    return (values("split_bound") / values("expected_residual"))[3].median()


# By path: a plot, one of its curves, an x on it, and what the core has there.
TOUR = {
    "tail": ("angles", "angle", 3, angle),
    "shortfall": ("shortfall", "theorem6", 3, lambda: row()["theorem6"] - row()["train_residual"]),
    "bias": ("bias", "bias", 3, bias),
    "capture": ("chain", "expected_captured", 3, lambda: 1 - row()["expected_residual"]),
    "sample-size": ("sample-size", "expected_residual", 100, lambda: row()["expected_residual"]),
    "coverage": ("room", "split_bound", 3, room),
}
SECOND_DOWNLOAD = {"tail": ("eigenfunctions", "sample_eigenfunction"), "bias": ("frequencies", "epsilon")}


def download(page, what):
    with page.expect_download() as saved:
        page.get_by_role("button", name=f"Download the {what} (CSV)").click()
    return pd.read_csv(saved.value.path())


@pytest.mark.parametrize("path", TOUR)
def test_a_deep_link_plots_the_cores_number(page, server, path):
    plot, curve, x, expected = TOUR[path]
    page.goto(f"{server}/{path}?{LINK}")
    selector = f".st-key-{plot}_plot .js-plotly-plot"
    trace = page.wait_for_function(
        "([selector, meta]) => document.querySelector(selector)?.data?.find((trace) => trace.meta === meta)",
        arg=[selector, curve],
    ).json_value()
    assert trace["y"][trace["x"].index(x)] == pytest.approx(expected(), rel=1e-8)
    expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    expect(page.get_by_test_id("stMain").locator("p:has(strong)").first).to_be_in_viewport(ratio=1)

    assert download(page, "table")["k"].dtype == np.int64
    if path in SECOND_DOWNLOAD:
        what, column = SECOND_DOWNLOAD[path]
        assert download(page, what)[column].notna().all()

"""The normality page, opened by a deep link, plots and downloads the core's numbers."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from kpca_lab.analysis.choices import Choices
from kpca_lab.methods.normality import equal_sets
from kpca_lab.reading.examples import example_table


def test_a_narrow_kernel_shows_its_artefact(page, server):
    table = equal_sets(example_table("sine"), seed=7).experiment(Choices(width=0.1, seed=7)).table
    page.goto(f"{server}/normality?width=0.1&seed=7")
    selector = ".st-key-normal_shares_plot .js-plotly-plot"
    trace = page.wait_for_function(
        "(selector) => document.querySelector(selector)?.data?.find((trace) => trace.meta === 'training')",
        arg=selector,
    ).json_value()
    assert trace["x"] == pytest.approx(list(table["normal_rejected"].xs("training", level="set")))
    expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    expect(page.locator(".st-key-verdict [role=status]")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("An artefact.")).to_be_in_viewport(ratio=1)

    with page.expect_download() as saved:
        page.get_by_role("button", name="Shares (CSV)").click()
    pd.testing.assert_frame_equal(pd.read_csv(saved.value.path()), table.reset_index())

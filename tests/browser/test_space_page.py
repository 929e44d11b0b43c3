"""The page about the kernel's space, in a real browser."""

import pandas as pd
import pytest
from playwright.sync_api import expect


def test_the_probe_moves_the_link_and_the_downloaded_terms_add_up_to_the_sentence(server, page):
    page.goto(f"{server}/space")
    verdict = page.locator(".st-key-verdict")
    expect(page.locator(".st-key-bumps_plot .js-plotly-plot")).to_be_in_viewport(ratio=0.99)
    expect(verdict).to_be_in_viewport(ratio=1)

    before = verdict.inner_text()
    page.get_by_role("slider", name="Probe").press("Home")
    page.wait_for_url("**/space?*probe=0*")
    expect(verdict).not_to_have_text(before, use_inner_text=True)
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")
    with page.expect_download() as download:
        page.get_by_role("button", name="Bumps (CSV)").click()
    said = verdict.inner_text().split("the total, ")[1].split(",")[0].replace("−", "-")
    assert pd.read_csv(download.value.path())["term"].sum() == pytest.approx(float(said), rel=5e-3)

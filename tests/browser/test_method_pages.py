"""KFDA, KCCA and KSIR in one visit, by the menu."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from kpca_lab.methods import classify, predict, relate
from kpca_lab.reading import example_table, read_table
from kpca_lab.uses import load_model

BOUNDARY = "JSON.stringify(document.querySelector('.st-key-kernel_plot .js-plotly-plot')?.data?.at(-1))"


def test_each_page_answers_on_its_example_and_then_on_an_upload(server, page):
    def expect_finding(result):
        expect(page.locator(".st-key-verdict")).to_contain_text(
            result.finding.heading + result.finding.detail
        )

    def turn_to(name):
        page.get_by_test_id("stHeader").get_by_text("Feature space").click()
        page.get_by_role("menuitem", name=name).click()

    page.goto(f"{server}/classes")
    moons = classify(example_table("moons"))
    expect_finding(moons)
    expect(page.locator(".st-key-verdict")).to_be_in_viewport(ratio=1)
    before = page.wait_for_function(BOUNDARY).json_value()
    page.get_by_role("slider", name="Prior of “lower” (%)").press("End")
    expect_finding(moons.with_priors({"lower": 0.99}))
    page.wait_for_function(
        f"(before) => {BOUNDARY}?.includes('boundary') && {BOUNDARY} !== before", arg=before
    )
    assert "prior=99" in page.url

    turn_to("KCCA")
    expect_finding(relate(example_table("sine"), first=["x1"], second=["x2"]))
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=["<b>a</b>", "**b**"])
    content = frame.to_csv(index=False).encode()
    page.locator(".st-key-upload input[type=file]").set_input_files(
        {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Certify").click()
    expect_finding(relate(read_table(content, "mine.csv")))

    turn_to("KSIR")
    result = predict(read_table(content, "mine.csv"))
    expect(page.locator(".st-key-verdict")).to_contain_text("Estimate only")
    page.get_by_role("button", name="Certify").click()
    expect_finding(result)
    expect(page.locator(".st-key-importance_plot .xtick")).to_have_text("<b>a</b>")
    with page.expect_download() as download:
        page.get_by_role("button", name="Scores (CSV)").click()
    np.testing.assert_allclose(
        pd.read_csv(download.value.path())["ksir_prediction"],
        result.scores().sort_values("row")["ksir_prediction"],
    )


def test_the_monitor_s_model_is_downloaded_and_gives_the_page_s_alarms(server, page):
    page.goto(f"{server}/monitor?false_alarms=0.05")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator(".st-key-verdict")).to_be_in_viewport(ratio=1)
    with page.expect_download() as download:
        page.get_by_role("button", name="Model (has training rows)").click()
    alarms = load_model(download.value.path()).apply(example_table("plant-fault")).results["alarm"].sum()
    expect(page.locator(".st-key-verdict")).to_contain_text(f"{alarms} of 400 new rows raised an alarm")

"""A user's file, from the upload to a download."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from kpca_lab.analysis import Choices, analyze_table, words
from kpca_lab.reading import read_table

NAME = "**a** ![x](y) `b` <b>a.csv"


def test_an_upload_gets_a_verdict_and_a_download_and_survives_another_page(server, page):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["<b>a</b>", "**a**"])
    content = frame.assign(id=[f"r{row}" for row in range(1, 201)]).to_csv(index=False).encode()
    analysis = analyze_table(read_table(content, NAME), Choices(keep=0.8))
    verdict, menu = page.locator(".st-key-verdict"), page.get_by_test_id("stHeader")

    page.goto(f"{server}/residuals?m=300")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    menu.get_by_role("link", name="Your data").click()
    expect(verdict).to_be_in_viewport(ratio=1)
    expect(page.locator(".st-key-residuals_plot")).to_be_in_viewport(ratio=0.99)

    page.get_by_role("spinbutton", name="Keep (%)").fill("80")
    page.keyboard.press("Enter")
    expect(verdict).to_contain_text("80%")
    file = {"name": NAME, "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-upload input[type=file]").set_input_files(file)
    expect(page.locator(".st-key-reading")).to_contain_text(f"{NAME}: 200 rows and 2 features")
    expect(verdict).to_contain_text(words.verdict_words(analysis)[1])
    assert page.url == f"{server}/your-data"

    menu.get_by_role("link", name="Residuals").click()
    page.wait_for_url("**/residuals?*m=300*")
    menu.get_by_role("link", name="Your data").click()
    expect(verdict).to_contain_text("".join(words.verdict_words(analysis)))
    expect(page.get_by_role("spinbutton", name="Keep (%)")).to_have_value("80")

    page.get_by_role("tab", name="Downloads").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Scores (CSV)").click()
    assert download.value.suggested_filename == "scores.csv"
    scores, truth = pd.read_csv(download.value.path()), analysis.scores()
    assert list(scores["id"]) == [f"r{row}" for row in truth["row"]]
    np.testing.assert_allclose(scores[["residual", "score_2"]], truth[["residual", "score_2"]], atol=1e-9)

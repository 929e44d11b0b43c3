"""A user's file, from the upload to a download."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from kpca_lab.analysis import Choices, analyze_table, words
from kpca_lab.reading import ReadOptions, example_table, read_table
from kpca_lab.settings import Settings
from support.tables import patients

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
    expect(page.locator(".st-key-noise_plot")).to_be_in_viewport(ratio=0.99)

    page.get_by_role("spinbutton", name="Keep (%)").fill("80")
    page.keyboard.press("Enter")
    expect(verdict).to_contain_text("80%")
    file = {"name": NAME, "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-upload input[type=file]").set_input_files(file)
    expect(page.locator(".st-key-reading")).to_contain_text(f"{NAME}: 200 rows and 2 features")
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Certify").click()
    expect(verdict).to_contain_text(words.verdict_words(analysis)[1])
    assert page.url == f"{server}/your-data?table=upload&centered=true"

    menu.get_by_role("link", name="Residuals").click()
    page.wait_for_url("**/residuals?*m=300*")
    menu.get_by_role("link", name="Your data").click()
    expect(verdict).to_contain_text("".join(words.answer_words(analysis)))
    expect(page.get_by_role("spinbutton", name="Keep (%)")).to_have_value("80")

    page.get_by_role("tab", name="Downloads").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Scores (CSV)").click()
    assert download.value.suggested_filename == "scores.csv"
    scores, truth = pd.read_csv(download.value.path()), analysis.scores().sort_values("row")
    assert list(scores["id"]) == [f"r{row}" for row in truth["row"]]
    np.testing.assert_allclose(scores[["residual", "score_2"]], truth[["residual", "score_2"]], atol=1e-9)


def test_the_slider_forecasts_more_rows_and_the_backtest_is_a_switch_away(server, page):
    analysis = analyze_table(example_table("wine"))
    page.goto(f"{server}/your-data")
    page.get_by_role("tab", name="More rows").click()
    expect(page.get_by_text(words.forecast_words(analysis, 500)[0])).to_be_visible()
    page.locator(".st-key-forecast input").press("End")
    expect(page.get_by_text(words.forecast_words(analysis, 1250)[0])).to_be_visible()
    page.get_by_text("Backtest", exact=True).click()
    expect(page.get_by_text(words.backtest_words(analysis.forecast().backtest))).to_be_visible()
    page.reload()
    expect(page.get_by_text(words.forecast_words(analysis, 1250)[0])).to_be_visible()


def drop(page, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-upload input[type=file]").set_input_files(file)


def test_a_grouped_table_is_corrected_retuned_and_certified_and_its_scores_match_its_rows(server, page):
    frame = (
        patients(160, 3)
        .drop(columns="diagnosis")
        .assign(grade=np.random.default_rng(0).integers(2, size=480))
    )
    lines = frame.to_csv(index=False).splitlines()
    lines.insert(100, "")
    content, verdict = "\n".join(lines).encode(), page.locator(".st-key-verdict")
    truth = analyze_table(
        read_table(content, "ward.csv", ReadOptions(label="grade")), Choices(keep=0.7, b=0.1)
    )

    page.goto(f"{server}/your-data?keep=0.7&centered=true")
    expect(verdict).to_be_visible()
    drop(page, "ward.csv", content)
    expect(page.get_by_text("Rows with the same “patient_id” stay together")).to_be_visible()
    page.get_by_role("combobox", name="Label").click()
    page.get_by_role("option", name="grade").click()
    page.get_by_role("button", name="Use these roles").click()
    expect(page.locator(".st-key-reading")).to_contain_text("480 rows and 3 features")
    page.get_by_role("button", name="Confirm").click()
    expect(verdict).to_contain_text("Estimate only")
    page.get_by_role("spinbutton", name="Bandwidth parameter b").fill("0.1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("with b = 0.1.")).to_be_visible()
    page.get_by_role("button", name="Certify").click()
    expect(verdict).to_contain_text("".join(words.answer_words(truth)))
    expect(verdict).to_contain_text("with 95% confidence")

    page.get_by_role("tab", name="Downloads").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Scores (CSV)").click()
    scores = pd.read_csv(download.value.path())
    assert [lines[line - 1] for line in scores["line"]] == [line for line in lines[1:] if line]
    assert scores[["patient_id", "grade"]].equals(frame[["patient_id", "grade"]])
    assert scores.groupby("patient_id")["set"].nunique().max() == 1
    np.testing.assert_allclose(scores["residual"], truth.scores().sort_values("row")["residual"], atol=1e-9)


def test_a_refusal_is_scrolled_into_view_and_a_file_that_is_too_large_says_so(server, page, tmp_path):
    page.goto(f"{server}/your-data?view=scores")
    page.get_by_text("Formulas and method").scroll_into_view_if_needed()
    drop(page, "words.csv", b"a,b\nx,y\nz,w\n")
    expect(page.get_by_role("alert").filter(has_text="all text")).to_be_in_viewport(ratio=1)

    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate((Settings.max_file_mb + 1) * 2**20)
    page.locator(".st-key-upload input[type=file]").set_input_files(large)
    cause = page.locator(".st-key-upload").get_by_text(re.compile("must be .* or smaller")).first
    expect(cause).to_be_in_viewport(ratio=1)
    assert cause.bounding_box()["width"] > 100

"""A lesson, from a link to the next step."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect


def test_a_step_asks_reveals_and_leads_to_the_next(server, page):
    main, sentence = page.get_by_test_id("stMain"), page.locator(".st-key-sentence")
    page.goto(f"{server}/lessons?lesson=statistics&step=2")
    expect(main).to_contain_text("Predict: What happens to the boundary?")
    expect(page.locator(".js-plotly-plot")).to_have_count(1)  # The boundary as it is, before the question.

    page.get_by_role("button", name="C", exact=True).click()
    expect(main).to_contain_text("As you predicted")
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect(page.locator(".st-key-kernel_plot .js-line").first).to_be_in_viewport()
    expect(sentence).to_contain_text("With a prior of 95% for “lower”")
    expect(sentence).to_be_in_viewport(ratio=1)

    page.get_by_role("slider", name="Prior of").press("ArrowRight")
    expect(sentence).to_contain_text("With a prior of 96%")
    target = page.get_by_role("link", name="Open the full page")
    expect(target).to_have_js_property("href", f"{server}/classes?table=moons&label=moon&prior=96&seed=0")

    page.get_by_role("button", name="Next step").click()
    expect(main).to_contain_text("Predict: What happens to the two accuracies?")
    query = dict(parse_qsl(urlsplit(page.url).query))
    assert query == {"lesson": "statistics", "step": "3", "seed": "0", "edition": query["edition"]}

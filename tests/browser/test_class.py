"""What a class meets: a phone, Back, typing, a download after a drag, and a restart."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from support.machine import free_port


def rest(page):
    page.locator(".js-plotly-plot .trace").first.wait_for(state="attached")
    page.wait_for_timeout(400)
    expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")


@pytest.fixture
def phone(window):
    context = window.browser.new_context(
        viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True
    )
    context.set_default_timeout(30_000)
    yield context.new_page()
    context.close()


def test_on_a_phone_sliders_are_under_the_plot_and_a_swipe_scrolls(phone, server):
    phone.goto(f"{server}/?band=false")
    slider = phone.locator(".st-key-nearby .st-key-m")
    expect(slider).to_be_attached()
    rest(phone)
    plot = phone.locator(".st-key-spectrum_plot").bounding_box()
    assert 0 <= slider.bounding_box()["y"] - plot["y"] - plot["height"] < 100
    axis = "document.querySelector('.js-plotly-plot')._fullLayout.yaxis.range"
    before, touch = phone.evaluate(axis), phone.context.new_cdp_session(phone)
    for kind, y in (
        ("touchStart", 560),
        *(("touchMove", y) for y in range(540, 380, -20)),
        ("touchEnd", None),
    ):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 200, "y": y}] if y else []}
        )
    phone.wait_for_function("document.querySelector('.stMain').scrollTop > 80")
    assert phone.evaluate(axis) == before

    phone.get_by_role("link", name="New to kernel PCA").click()
    expect(phone.get_by_role("heading", name="Two rings")).to_be_in_viewport()
    phone.get_by_role("button", name="Next step").click()
    expect(phone.get_by_role("heading", name="A kernel is a bump")).to_be_in_viewport()
    rest(phone)
    phone.locator(".nsewdrag").tap(position={"x": 2, "y": 2})
    phone.wait_for_url(re.compile("new_x=-15&new_y=15"))


@pytest.mark.parametrize("menu", [("Residuals",), ("Lessons",), ("The paper", "By how much, at most")])
def test_back_from_another_page_has_the_pin(page, server, menu):
    page.goto(f"{server}/?band=false&large=true")
    page.get_by_role("button", name="Pin curves").click()
    page.wait_for_url(re.compile("pin="))
    pinned = page.url
    for name in menu:
        page.get_by_text(name, exact=True).filter(visible=True).first.click()
    page.wait_for_url(re.compile(r"/\w+\?.*(seed|step)="))
    rest(page)
    page.go_back()
    expect(page.get_by_role("button", name="Remove pin")).to_be_visible()
    assert page.url == pinned


def test_a_value_can_be_typed_and_a_download_just_after_has_it(page, server):
    page.goto(f"{server}/?components=5")
    rest(page)
    box = page.locator(".st-key-variance").get_by_role("textbox")
    box.fill("99")
    box.press("Enter")
    expect(page.locator(".st-key-variance").get_by_role("alert")).to_have_text(
        "Type a number from 0.03 to 10."
    )
    count = page.locator(".st-key-m").get_by_role("textbox")
    count.fill("20.000")
    count.press("Enter")
    expect(page.locator(".st-key-m").get_by_role("alert")).to_contain_text("Type a whole number")
    box.fill("0,125")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the table").click()
    assert "variance=0.125" in page.url
    assert pd.read_csv(download.value.path()).process_eigenvalue[0] == pytest.approx(
        2 / 3
    )  # B = 3/(2 + 3 + 4)


def test_on_a_phone_an_answer_comes_into_view(phone, server):
    phone.goto(f"{server}/lessons?lesson=first-look&step=4")
    phone.get_by_role("button", name="B", exact=True).click()
    expect(phone.get_by_text("As you predicted")).to_be_in_viewport()


def test_a_plot_alone(page, server):
    page.goto(f"{server}/residuals?plot=terms")
    rest(page)
    expect(page.locator(".js-plotly-plot").filter(visible=True)).to_have_count(1)
    expect(page.locator("h1, header, .stSidebar").filter(visible=True)).to_have_count(0)
    page.goto(f"{server}/residuals?plot=trems")
    expect(page.get_by_text("Its plots are")).to_contain_text("residuals, terms")


def test_bumps_are_dragged_added_and_removed(page, server):
    page.goto(f"{server}/space?places=20,50")
    rest(page)
    handles = page.locator(".st-key-bumps_plot .scatterlayer > .trace:last-child .point")

    def centre(i):
        box = handles.nth(i).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    (first, y), (second, _) = centre(0), centre(1)
    page.mouse.move(first, y)
    page.mouse.down()
    page.mouse.move(2 * second - first, y, steps=3)
    page.mouse.up()
    page.wait_for_url(re.compile(r"places=50%2C(79|80)"))
    for x, count in ((first, 3), (second, 2)):
        rest(page)
        page.mouse.click(x, y)
        expect(handles).to_have_count(count)
    page.wait_for_url(re.compile(r"places=(19|20)[.\d]*%2C(79|80)"))


def test_a_slider_moved_while_the_server_is_down_counts_once_it_is_back(page, cold_server):
    with cold_server(port=(port := free_port())) as url:
        page.goto(f"{url}/?m=20&band=false")
        rest(page)
    expect(page.locator(".stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    page.locator(".st-key-m input").press("ArrowRight")
    with cold_server(port=port):
        page.wait_for_url(re.compile("m=25&"))
        page.wait_for_function("document.querySelector('.js-plotly-plot')?.data?.[1].x.length === 25")
        expect(page.locator(".st-key-m .value")).to_have_text("25")

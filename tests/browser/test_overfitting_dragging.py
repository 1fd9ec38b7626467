from signal_or_noise.export.document import report_html
from signal_or_noise.reports.overfitting.degrees import simulated
from stats_core.overfitting import Scene

LOOK = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    return {
        fit: all('.subplot.xy .js-line').at(-1).getAttribute('d'),
        cursor: all('.subplot.x2y2 .point').at(-1).getAttribute('transform'),
        ticks: all('[class$=tick] text').map(each => each.textContent + each.getAttribute('transform')),
        reading: all('.slider-group > text')[0].textContent,
    };
}"""


def drag(page, *degrees):
    """Hold the grip, and look at the chart at each degree before letting go."""
    page.locator(".slider-grip-rect").hover()
    rail = page.locator(".slider-rail-touch-rect").bounding_box()
    page.mouse.down()
    seen = []
    for degree in degrees:
        before = page.evaluate(LOOK)["fit"]
        x = rail["x"] + 10 + (rail["width"] - 20) * degree / 15
        page.mouse.move(x, rail["y"] + rail["height"] / 2)
        page.wait_for_function(f"before => ({LOOK})().fit !== before", arg=before)
        seen.append(page.evaluate(LOOK))
    return seen


def test_dragging_sends_nothing_until_the_release_and_then_everything_follows(tab):
    sent = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    tab.open("overfitting?degree=2&present=1")
    opening = tab.page.evaluate(LOOK)
    assert opening["reading"].startswith("Degree 2: too simple")

    sent.clear()
    right, wild = drag(tab.page, 4, 15)
    assert sent == []
    assert right["reading"].startswith("Degree 4: about right")
    assert wild["reading"].startswith("Degree 15: too flexible")
    assert len({each["cursor"] for each in (opening, right, wild)}) == 3
    assert opening["ticks"] == right["ticks"] == wild["ticks"]

    tab.page.mouse.up()
    tab.page.locator(".sn-answer", has_text="Degree 15 is too flexible").wait_for()
    tab.settle().page.get_by_role("button", name="New sample").click()
    tab.page.wait_for_url("**seed=9**")
    again = tab.settle().page.evaluate(LOOK)
    assert again["reading"].startswith("Degree 15") and again["fit"] != wild["fit"]

    tab.page.locator("g[role=slider]").focus()
    for degree in (14, 13):
        tab.page.keyboard.press("ArrowLeft")
        tab.page.locator(".sn-answer", has_text=f"Degree {degree} is").wait_for()
        tab.page.locator(f"g[aria-valuenow='{degree}']:focus").wait_for()
    tab.page.locator(".st-key-qr button").click()
    assert "degree=13" in tab.page.get_by_role("dialog").locator("code").inner_text()


def test_the_downloaded_report_keeps_the_dragging(tab, tmp_path):
    handout = tmp_path / "handout.html"
    handout.write_text(report_html(simulated(Scene(), 8, 1), "en"), "utf-8")
    tab.page.goto(handout.as_uri())
    assert drag(tab.page, 15)[0]["reading"].startswith("Degree 15: too flexible")

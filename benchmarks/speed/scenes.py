"""Each page's example in a real browser, from a click on a slider to the redrawn chart."""

import statistics
import subprocess
from collections.abc import Iterator
from functools import partial

from benchmarks.publish import show, span
from benchmarks.speed.plain_app import ONE_CHART, serve_plain
from benchmarks.speed.race import with_lead
from benchmarks.speed.stopwatch import until_drawn
from tests.browser.driver import Tab, chromium, serve

HEADER = ("Sliders", "Click to chart", "Lead")
# Each click on these sliders asks for statistics that no earlier click computed.
SLIDERS = {
    "latency": "Add outliers",
    "correlation": "Noise in feature_2",
    "lesson?view=peeking&predict=0": "Days",
    "lesson?view=kfold&predict=0": "Folds",
    "overfitting": "Data points",
    "batchnorm": "β (mean)",
}
PLACES = (0.95, 0.5, 0.85, 0.2, 0.62)


def click_along(tab: Tab, title: str) -> float:
    rail = tab.page.get_by_test_id("stSlider").filter(has_text=title).locator("[data-orientation]").last
    rail.scroll_into_view_if_needed()
    times = []
    for place in PLACES:
        box = rail.bounding_box()
        spot = (box["x"] + place * box["width"], box["y"] + box["height"] / 2)
        times.append(until_drawn(tab, partial(tab.page.mouse.click, *spot)))
    tab.context.close()
    return statistics.median(times)


def measure() -> Iterator[list[str]]:
    with chromium() as browser:
        with serve_plain(ONE_CHART) as server:
            peer = click_along(Tab(browser, server.url).open(), "Spread")
        with serve(stdout=subprocess.DEVNULL) as server:
            times = []
            for page, title in SLIDERS.items():
                times.append(click_along(Tab(browser, server.url).open(page), title))
                show([page, title, with_lead(times[-1], peer)])
    leads = span((peer / each for each in times), ".2f")
    yield [str(len(times)), f"{span((each * 1000 for each in times), '.0f')} ms", f"{leads}×"]

"""Timing a page in the browser, from an action to the drawn chart."""

import time
from collections.abc import Callable

from tests.browser.driver import IDLE, Tab

WATCH = f"""text => {{
    const idle = {IDLE}, chart = () => document.querySelector('.stPlotlyChart')?.innerHTML, before = chart();
    const holds = () => document.querySelector('[data-testid=stMain]').textContent.includes(text);
    window.drawn = new Promise((done, fail) => {{
        setTimeout(() => fail(new Error('No chart was drawn in time.')), 60000);
        const ready = () => idle() && holds() && chart() !== before;
        const look = () => ready() ? done(Date.now()) : requestAnimationFrame(look);
        look();
    }});
}}"""


def until_drawn(tab: Tab, action: Callable[[], object], text: str = "") -> float:
    """The seconds until the first chart has changed, the page holds `text`, and all of it is drawn."""
    tab.settle().page.evaluate(WATCH, text)
    start = time.time()
    action()
    return tab.page.evaluate("window.drawn") / 1000 - start

"""Timing a page in the browser, from an action to the drawn chart."""

import time
from collections.abc import Callable

from tests.browser.driver import IDLE, Tab

WATCH = f"""text => {{
    const idle = {IDLE}, main = document.querySelector('[data-testid=stMain]');
    const chart = () => (main.querySelector('.stPlotlyChart') ?? main).innerHTML, before = chart();
    const holds = () => main.textContent.includes(text);
    window.drawn = new Promise((done, fail) => {{
        setTimeout(() => fail(new Error('No chart was drawn in time.')), 60000);
        const ready = () => idle() && holds() && chart() !== before;
        const look = () => ready() ? done(Date.now()) : requestAnimationFrame(look);
        look();
    }});
}}"""


def until_drawn(tab: Tab, action: Callable[[], object], text: str = "") -> float:
    """The seconds until the first chart, or a page with none, has changed, and all is drawn with `text`."""
    tab.settle().page.evaluate(WATCH, text)
    start = time.time()
    action()
    return tab.page.evaluate("window.drawn") / 1000 - start

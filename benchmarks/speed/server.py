"""From launch to the first chart, and the memory that closed sessions give back."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import psutil

from benchmarks.publish import show, span
from benchmarks.speed.inputs import JOBS
from benchmarks.speed.plain_app import ONE_CHART, serve_plain
from benchmarks.speed.race import at_most, duration, megabytes
from benchmarks.speed.visitor import PAGES
from tests.browser.driver import Tab, chromium, serve

HEADER = ("What", "Ours", "Compared with", "Worst")
ROWS, LAUNCHES = 5_000_000, 3


def first_chart(browser: object, page: str, serving: AbstractContextManager) -> float:
    tab, start = Tab(browser, ""), time.perf_counter()
    with serving as server:
        tab.page.goto(f"{server.url}/{page}", wait_until="commit")
        tab.page.wait_for_function("document.querySelector('.stPlotlyChart .main-svg')")
        taken = time.perf_counter() - start
        tab.context.close()
    return taken


def launches(browser: object) -> Iterator[list[str]]:
    peer = statistics.median(first_chart(browser, "", serve_plain(ONE_CHART)) for _ in range(LAUNCHES))
    times = []
    for page in PAGES:
        launched = (first_chart(browser, page, serve(stdout=subprocess.DEVNULL)) for _ in range(LAUNCHES))
        times.append(statistics.median(launched))
        show([page, duration(times[-1])])
    yield [
        f"Launch to first chart, {len(times)} pages",
        f"{span(times, '.2f')} s",
        f"{duration(peer)} (a one-chart app)",
        at_most(max(times) / peer, 1.5),
    ]


def memory_given_back(browser: object, folder: Path) -> Iterator[list[str]]:
    soon = {**os.environ, "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "8"}
    with serve(stdout=subprocess.DEVNULL, env=soon) as server:

        def visit(path: Path) -> tuple[int, int]:
            tab = Tab(browser, server.url).open(f"latency{server.as_owner}").upload(path)
            tab.page.get_by_test_id("stMain").get_by_text(path.name).first.wait_for(state="attached")
            tab.settle()
            during = psutil.Process(server.pid).memory_info().rss
            tab.context.close()
            time.sleep(8)
            return during, psutil.Process(server.pid).memory_info().rss

        _, before = visit(JOBS[0].write(folder, 1000))
        large = JOBS[0].write(folder, ROWS)
        sessions = [visit(large) for _ in range(3)]
    during, after = (span((each / 1e6 for each in sizes), ",.0f") for sizes in zip(*sessions, strict=True))
    yield [
        f"Memory after each of 3 sessions of {ROWS:,} rows",
        f"{after} MB",
        f"{megabytes(before)} before, {during} MB while open",
        f"{min((held - left) / (held - before) for held, left in sessions):.0%} given back",
    ]


def measure() -> Iterator[list[str]]:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        yield from launches(browser)
        yield from memory_given_back(browser, Path(folder))

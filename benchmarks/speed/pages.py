"""Each page with an upload in a real browser, beside a plain Streamlit app that gives the bare numbers."""

import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.speed.inputs import JOBS, Job
from benchmarks.speed.plain_app import ONE_UPLOAD, serve_plain
from benchmarks.speed.race import at_most, megabytes, peak_bytes, with_lead
from benchmarks.speed.stopwatch import until_drawn
from tests.browser.driver import Tab, chromium, serve

SIZES = (1_000, 2_000_000)
HEADER = ("Page", *(f"{rows:,} rows" for rows in SIZES), "Peak memory", "Redraw, large ÷ small")
OVERVIEW = replace(
    JOBS[1], name="Data, 9 columns", page="data", script="print(frame.describe(include='all'))"
)


def upload(tab: Tab, path: Path, shown: str) -> float:
    box = tab.page.locator("input[type=file]").first
    return until_drawn(tab, lambda: box.set_input_files(path), shown)


def ours(browser: object, page: str, paths: list[Path]) -> Iterator[tuple[float, int, float]]:
    """Upload each file, then switch the presenter view, which redraws from the same statistics."""
    with serve(stdout=subprocess.DEVNULL) as server:

        def visit(path: Path) -> tuple[float, int, float]:
            tab, taken = Tab(browser, server.url).open("ab?view=file" if page == "ab" else page), []
            memory = peak_bytes(lambda: taken.append(upload(tab, path, path.name)), server.pid)
            switch = tab.page.locator("[class*=st-key--present] input")
            clicks = [until_drawn(tab, lambda: switch.dispatch_event("click")) for _ in range(5)]
            tab.context.close()
            return taken[0], memory, statistics.median(clicks)

        yield from map(visit, paths)


def plain(browser: object, job: Job, paths: list[Path]) -> Iterator[float]:
    with serve_plain(ONE_UPLOAD.format(script=job.script)) as server:
        for path in paths:
            tab = Tab(browser, server.url).open()
            yield upload(tab, path, f"{path.name}, read")
            tab.context.close()


def measure() -> Iterator[list[str]]:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for job in (OVERVIEW, *JOBS):
            # The first visit loads libraries on both sides, and is left out.
            paths = [job.write(Path(folder), rows) for rows in (SIZES[0], *SIZES)]
            _, *visits = ours(browser, job.page, paths)
            _, *peers = plain(browser, job, paths)
            taken, memory, redraw = zip(*visits, strict=True)
            slower = at_most(redraw[-1] / redraw[0], 2)
            yield [job.name, *map(with_lead, taken, peers), megabytes(memory[-1]), slower]

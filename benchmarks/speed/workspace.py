"""How soon a large file is back after a restart, and a classroom's memory at its upload limits."""

import asyncio
import gzip
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.speed.inputs import JOBS
from benchmarks.speed.race import duration, megabytes
from benchmarks.speed.visitor import Visitor
from signal_or_noise.workspace.budget import CLASSROOM_LIMITS
from tests.browser.driver import Tab, chromium, free_port, serve

HEADER = ("What", "Measured", "Compared with", "Target")
ROWS = int(os.environ.get("WORKSPACE_ROWS", "5000000"))
VISITORS = int(os.environ.get("WORKSPACE_VISITORS", "40"))
LEAST_GAIN, MOST_BYTES = 2, 3e9
ANSWERED = "() => document.querySelector('.sn-answer') && !document.querySelector('.sn-mark')"


def back_after_restart(browser: object, folder: Path) -> Iterator[list[str]]:
    """Each time starts on a server that has drawn the page's example, and ends at the file's answer."""
    path = JOBS[2].write(folder, ROWS)
    for name, page in (("Data", "data?example=orders"), ("A/B", "ab?view=file&example=users")):
        place = {"home": folder / name[0], "port": free_port(), "stdout": subprocess.DEVNULL}
        with serve(**place) as server:
            tab = Tab(browser, server.url).open(server.as_owner).open(page)
            start = time.perf_counter()
            tab.page.locator("input[type=file]").first.set_input_files(path)
            tab.page.wait_for_function(ANSWERED)
            first = time.perf_counter() - start
            answer, address = tab.settle().page.locator(".sn-answer").inner_text(), tab.page.url
            time.sleep(5)  # the user reads the answer
            tab.page.goto("about:blank")
        with serve(**place):
            tab.open(page)
            start = time.perf_counter()
            tab.page.goto(address, wait_until="commit")
            tab.page.wait_for_function(ANSWERED)
            again = time.perf_counter() - start
            if tab.page.locator(".sn-answer").inner_text() != answer:
                raise RuntimeError("The answer changed with the restart.")
        tab.context.close()
        gain = f"{first / again:.1f}×" + f" **missed {LEAST_GAIN}×**" * (first / again < LEAST_GAIN)
        yield [
            f"{name} page on {ROWS:,} rows, after a restart",
            duration(again),
            f"{duration(first)} at upload",
            gain,
        ]


def classroom_files() -> list[tuple[str, bytes]]:
    """Three gzip files, two at the limit of cells. The first two all but fill the budget."""
    rng = np.random.default_rng(0)

    def packed(cells: int) -> bytes:
        frame = pd.DataFrame(rng.normal(size=(cells // 10 - 1, 10)).round(5)).add_prefix("measure ")
        return gzip.compress(frame.to_csv(index=False).encode(), 1)

    most = CLASSROOM_LIMITS.cells
    return [(f"{at}.csv.gz", packed(cells)) for at, cells in enumerate((most, most * 3 // 10, most))]


async def full_room(url: str, server: psutil.Process) -> tuple[int, list[Visitor]]:
    files, peak = classroom_files(), 0

    async def student(seed: int) -> Visitor:
        visitor = Visitor(url, seed)
        await visitor.arrive()
        await visitor.open("data")
        await visitor.upload(files)
        for page in ("correlation", "latency", "data"):
            await visitor.open(page)
        return visitor

    room = asyncio.gather(*map(student, range(VISITORS)))
    while not room.done():
        peak = max(peak, sum(each.memory_info().rss for each in (server, *server.children())))
        await asyncio.sleep(0.05)
    return peak, room.result()


def measure() -> Iterator[list[str]]:
    if ROWS:
        with chromium() as browser, tempfile.TemporaryDirectory() as folder:
            yield from back_after_restart(browser, Path(folder))
    if VISITORS:
        with serve("--classroom", "--address", "127.0.0.1", stdout=subprocess.DEVNULL) as server:
            peak, room = asyncio.run(full_room(server.url, psutil.Process(server.pid)))
        served, errors = sum("file=" in each.query for each in room), sum(each.errors for each in room)
        yield [
            f"Peak memory, {VISITORS} visitors at the upload limits at once",
            megabytes(peak),
            f"{served} answered on their own file, {errors} errors",
            "under 3 GB" + " **missed**" * (peak > MOST_BYTES),
        ]

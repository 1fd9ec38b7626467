"""A class of sixty on the real server, each changing a control about every five seconds."""

import asyncio
import os
import subprocess
import time

import numpy as np
import psutil

from benchmarks.speed.race import at_most, duration
from benchmarks.speed.visitor import PAGES, Visitor
from tests.browser.driver import serve

HEADER = (
    "Sessions",
    "Changes",
    "Median response",
    "p95 response",
    "p95 ÷ lone p95",
    "Errors",
    "Server memory",
)
CLASS_SIZE = 60
LONE_CHANGES = 400
PAUSE_SECONDS = 5
MINUTES = float(os.environ.get("ROOM_MINUTES", "10"))


async def warmed(url: str) -> Visitor:
    """A first visitor, who has opened every page so that the libraries are loaded."""
    visitor = Visitor(url, seed=-1)
    await visitor.arrive()
    for page in PAGES:
        await visitor.open(page)
    return visitor


async def alone(url: str) -> tuple[list[float], int]:
    visitor = await warmed(url)
    return [await visitor.act() for _ in range(LONE_CHANGES)], visitor.errors


async def together(url: str, server: psutil.Process) -> tuple[list[float], int, list[int]]:
    await warmed(url)
    times: list[float] = []
    end = time.monotonic() + MINUTES * 60

    async def student(seed: int) -> int:
        visitor = Visitor(url, seed)
        await visitor.arrive()
        await asyncio.sleep(visitor.random.uniform(0, PAUSE_SECONDS))
        while time.monotonic() < end:
            times.append(await visitor.act())
            await asyncio.sleep(visitor.random.uniform(0.5, 1.5) * PAUSE_SECONDS - times[-1])
        return visitor.errors

    async def memory_over_time() -> list[int]:
        samples = []
        for _ in range(5):
            await asyncio.sleep(MINUTES * 12)
            samples.append(server.memory_info().rss)
        return samples

    memory, *errors = await asyncio.gather(memory_over_time(), *map(student, range(CLASS_SIZE)))
    return times, sum(errors), memory


def measure() -> list[list[str]]:
    options = ("--classroom", "--address", "127.0.0.1")
    with serve(*options, stdout=subprocess.DEVNULL) as server:
        lone, lone_errors = asyncio.run(alone(server.url))
    with serve(*options, stdout=subprocess.DEVNULL) as server:
        room, errors, memory = asyncio.run(together(server.url, psutil.Process(server.pid)))

    def summary(times: list[float]) -> list[str]:
        return [f"{len(times):,}", *map(duration, np.percentile(times, [50, 95]))]

    ratio = np.percentile(room, 95) / np.percentile(lone, 95)
    over_time = f"{', '.join(f'{each / 1e6:.0f}' for each in memory)} MB, every {MINUTES / 5:g} minutes"
    return [
        ["1", *summary(lone), "", str(lone_errors), ""],
        [
            str(CLASS_SIZE),
            *summary(room),
            at_most(ratio, 4),
            str(errors),
            over_time,
        ],
    ]

"""A teacher and 200 phones on the real server, and what a first visit downloads."""

import asyncio
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator

import numpy as np
import psutil
import requests
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from benchmarks.speed.race import duration
from benchmarks.speed.visitor import PAGES, Visitor
from signal_or_noise.lesson.steps import STEPS
from tests.browser.driver import Tab, chromium, serve

HEADER = ("What", "Measured", "Aim")
PHONES = int(os.environ.get("ROOM_PHONES", "200"))
MINUTES = float(os.environ.get("ROOM_MINUTES", "10"))
PAUSE_SECONDS = 1
TRANSFERRED = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"


class Teacher(Visitor):
    """It presses the lesson page's own buttons."""

    buttons: dict[str, str]

    async def press(self, key: str) -> None:
        self.states = {key: WidgetState(id=self.buttons[key], trigger_value=True)}
        await self._rerun()

    def _see(self, element) -> None:
        super()._see(element)
        if element.WhichOneof("type") == "button":
            self.buttons[element.button.id.split("-", 2)[2]] = element.button.id


class Phone:
    async def join(self, url: str, path: str = "join") -> "Phone":
        with requests.Session() as http:
            http.trust_env = False
            await asyncio.to_thread(http.get, f"{url}/{path}")
        cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in http.cookies.items())}
        address = f"{url.replace('http', 'ws')}/join/socket"
        self.socket = await connect(address, additional_headers=cookies, proxy=None, max_queue=None)
        return self

    async def until(self, holds: Callable[[dict], bool]) -> float:
        async with asyncio.timeout(60):
            while not holds(view := json.loads(await self.socket.recv())):
                pass
        self.view = view
        return time.perf_counter()

    async def answer(self) -> None:
        """Twice, as an impatient thumb would."""
        for _ in range(2):
            typed = self.view["options"][0][0] if "options" in self.view else "60"
            await self.socket.send(json.dumps([self.view["round"], typed]))
        for _ in range(2):
            await self.until(lambda view: view["reply"])


def at(code: str) -> Callable[[dict], bool]:
    return lambda view: f"/{code}/" in view.get("round", "")


class Lecture:
    """The whole lesson, again and again. Every phone answers every question at the same moment."""

    def __init__(self) -> None:
        self.reaches: list[float] = []
        self.bursts: list[float] = []
        self.miscounts = 0

    async def give(self, server) -> list[int]:
        self.server, self.teacher = server, Teacher(server.url, 0)
        self.teacher.buttons = {}
        await asyncio.to_thread(self.teacher.http.get, f"{server.url}/{server.as_owner}")
        await self.teacher.arrive()
        await self.teacher.open("lesson")
        await self.teacher.press("start-class")
        self.phones = await asyncio.gather(*(Phone().join(server.url) for _ in range(PHONES)))
        memory, start = [], time.monotonic()
        while len(memory) < 5:
            await self.teacher.open("lesson", "view=start")
            for step in list(STEPS.values())[1:]:
                await self.teach(step)
                if time.monotonic() - start > (len(memory) + 1) * MINUTES * 12:
                    memory.append(psutil.Process(server.pid).memory_info().rss)
                if len(memory) == 5:
                    break
        return memory

    async def teach(self, step) -> None:
        start = time.perf_counter()
        _, *heard = await asyncio.gather(
            self.teacher.press("next"), *(phone.until(at(step.code)) for phone in self.phones)
        )
        self.reaches.append(float(np.percentile(heard, 95)) - start)
        if step.task:
            if self.phones[0].view["closed"]:
                reopened = (phone.until(lambda view: not view["closed"]) for phone in self.phones)
                await asyncio.gather(self.teacher.press("again"), *reopened)
            start = time.perf_counter()
            await asyncio.gather(*(phone.answer() for phone in self.phones))
            self.bursts.append(time.perf_counter() - start)
            projector = await Phone().join(self.server.url, self.server.as_owner)
            await projector.until(at(step.code))
            await projector.socket.close()
            self.miscounts += projector.view["answered"] != PHONES
            await self.teacher.press("reveal")
        await asyncio.sleep(PAUSE_SECONDS)


def downloads(url: str) -> Iterator[list[str]]:
    with chromium() as browser:
        phone = Tab(browser, url)
        phone.page.goto(f"{url}/join")
        yield ["The join page", f"{phone.page.evaluate(TRANSFERRED) / 1e3:.0f} KB", "under 150 KB"]
        sizes = {}
        for page in (*PAGES, "lesson?view=fit&predict=0"):
            tab = Tab(browser, url).open(page)
            sizes[page] = tab.page.evaluate(TRANSFERRED)
            tab.context.close()
        yield [
            "A first visit to the heaviest full page",
            f"{max(sizes.values()) / 1e6:.1f} MB",
            "under 3.5 MB",
        ]


def measure() -> Iterator[list[str]]:
    with serve("--classroom", "--address", "127.0.0.1", stdout=subprocess.DEVNULL) as server:
        yield from downloads(server.url)
        memory = asyncio.run((lecture := Lecture()).give(server))

    def spread(times: list[float]) -> str:
        return f"median {duration(np.median(times))}, slowest {duration(max(times))}, of {len(times)}"

    yield [f"Next reaches 95% of {PHONES} phones", spread(lecture.reaches), "within 1 s"]
    yield [f"{PHONES} answers, each sent twice at once, are saved", spread(lecture.bursts), ""]
    yield ["Questions miscounted, and errors", f"{lecture.miscounts}, {lecture.teacher.errors}", "0, 0"]
    sizes = ", ".join(f"{each / 1e6:.0f}" for each in memory)
    yield [f"Server memory, every {MINUTES / 5:g} minutes", f"{sizes} MB", "level"]

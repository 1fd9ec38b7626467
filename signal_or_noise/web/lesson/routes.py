"""The phones' light page, and the socket that keeps each of them on the teacher's step."""

import asyncio
import contextlib
import json
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from signal_or_noise.site_files import ASSETS
from signal_or_noise.web.housekeeping import loading
from signal_or_noise.workspace import access
from stats_core.messages import InputError, Message

if TYPE_CHECKING:
    from signal_or_noise.lesson.room import Room

PATH = "join"
HEARTBEAT_SECONDS = 10
COUNT_SECONDS = 0.3
LONGEST_MESSAGE = 500


class _Follower:
    """One open page. Only answers come in by this route: the teacher leads from the lesson page."""

    def __init__(self, socket: WebSocket, room: "Room", person: access.Person) -> None:
        from signal_or_noise.language import LANGUAGES

        self.socket, self.room, self.person = socket, room, person
        self.language = chosen if (chosen := socket.query_params.get("lang")) in LANGUAGES else None
        self.changed, self.sending = asyncio.Event(), asyncio.Lock()

    async def follow(self) -> None:
        while True:
            self.changed.clear()
            await self.send()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(COUNT_SECONDS if self.person.is_owner else HEARTBEAT_SECONDS):
                    await self.changed.wait()

    async def take_answers(self) -> None:
        while (message := await self.socket.receive())["type"] == "websocket.receive":
            try:
                round_name, typed = json.loads((message.get("text") or "")[:LONGEST_MESSAGE])
            except (ValueError, TypeError):
                continue
            problem = None
            try:
                if self.room.is_open and not self.person.is_owner:
                    self.room.answer(self.person.id, round_name, typed)
                    await asyncio.to_thread(self.room.save)
            except InputError as error:
                problem = error.message
            await self.send(problem, reply=True)

    async def send(self, problem: Message | None = None, *, reply: bool = False) -> None:
        from signal_or_noise.lesson import phone

        async with self.sending:
            await self.socket.send_json(
                phone.view(self.room, self.person, self.language, problem) | {"reply": reply}
            )


async def _socket(socket: WebSocket) -> None:
    if not (person := access.identify(socket.cookies)):
        await socket.close(1008)
        return
    follower = _Follower(socket, room := await asyncio.to_thread(_the_class), person)
    wake = partial(asyncio.get_running_loop().call_soon_threadsafe, follower.changed.set)
    await socket.accept()
    room.watchers[wake] = person
    jobs = [asyncio.create_task(job) for job in (follower.follow(), follower.take_answers())]
    try:
        with contextlib.suppress(WebSocketDisconnect):
            await next(asyncio.as_completed(jobs))
    finally:
        del room.watchers[wake]
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)


def _the_class() -> "Room":
    """The lesson loads the statistics, which the server must not wait for when it starts."""
    with loading:
        import_module("signal_or_noise.lesson.phone")
        from signal_or_noise.lesson.room import the_class
    return the_class()


@cache
def _page() -> str:
    parts = {name: (ASSETS / name).read_text("utf-8") for name in ("room.css", "room_socket.js", "room.js")}
    page = (ASSETS / "room.html").read_text("utf-8")
    for name, text in parts.items():
        page = page.replace(f"/* {name} */", text)
    return page


async def _join(_: Request) -> Response:
    return HTMLResponse(_page(), headers={"Cache-Control": "no-cache"})


ROUTES = [Route(f"/{PATH}", _join), WebSocketRoute(f"/{PATH}/socket", _socket)]

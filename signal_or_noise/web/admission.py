"""Turning an upload away before it takes memory that its sender does not have."""

import time

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from signal_or_noise.workspace import access

_WITHOUT_COOKIES = access.Person("unknown")


class Admission:
    """Streamlit holds every upload of a batch until the last has come, and only then tells the page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "PUT" and not await run_in_threadpool(
            _admit, request := Request(scope, receive)
        ):
            async for _ in request.stream():
                pass
            # An error status would show as a bare code, and the page would not be drawn to say why.
            await Response(status_code=204)(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def _admit(request: Request) -> bool:
    # Not at the top, so that the server answers before the statistics are loaded.
    from signal_or_noise.workspace import room, spaces
    from stats_core.messages import msg

    size = int(request.headers.get("content-length", 0))
    space = spaces.workspace_of(access.identify(request.cookies) or _WITHOUT_COOKIES)
    with room.deciding:
        if refusal := room.refusal(space, size):
            space.notify(
                msg("A file of {size:.1f} MB was not added. {reason}", size=size / 2**20, reason=refusal)
            )
            return False
        space.arriving.append((time.monotonic(), size))
    return True

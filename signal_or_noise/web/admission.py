"""Turning an upload away before it takes memory that its sender does not have."""

import time
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from signal_or_noise.workspace import access

_WITHOUT_COOKIES = access.Person("unknown")


class Admission:
    """Streamlit holds every upload of a batch until the last has come, and only then tells the page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "PUT":
            await self._upload(Request(scope, receive), send)
        else:
            await self.app(scope, receive, send)

    async def _upload(self, request: Request, send: Send) -> None:
        # Not at the top, so that the server answers before the statistics are loaded.
        from signal_or_noise.workspace import quota, spaces
        from stats_core.messages import msg

        size, statuses = int(request.headers.get("content-length", 0)), []
        space = spaces.workspace_of(access.identify(request.cookies) or _WITHOUT_COOKIES)
        if refusal := quota.refusal(space, size):
            space.notify(
                msg("A file of {size:.1f} MB was not added. {reason}", size=size / 2**20, reason=refusal)
            )
            async for _ in request.stream():
                pass
            # An error status would show as a bare code, and the page would not be drawn to say why.
            await Response(status_code=204)(request.scope, request.receive, send)
            return

        async def noting_status(message: Message) -> None:
            statuses.append(message.get("status"))
            await send(message)

        space.arriving.append(reserved := (time.monotonic(), size))
        try:
            await self.app(request.scope, request.receive, noting_status)
        finally:
            if 204 not in statuses:  # it was cancelled or refused, so Streamlit holds nothing
                with suppress(ValueError):
                    space.arriving.remove(reserved)

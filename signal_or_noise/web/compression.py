"""Streamlit's scripts, compressed once. It would send 9.5 MB of them to each phone as they are."""

import asyncio
import gzip
from functools import cache
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from signal_or_noise.web import internals

_TYPES = {".js": "text/javascript", ".css": "text/css"}
# Their names hold a digest of their content, so a browser may keep them for good.
_HEADERS = {
    "Content-Encoding": "gzip",
    "Vary": "Accept-Encoding",
    "Cache-Control": "public, immutable, max-age=31536000",
}


class CompressedScripts:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.bodies: dict[Path, asyncio.Task[bytes]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        file = _files().get(scope["path"].partition("/static/")[2]) if scope.get("method") == "GET" else None
        if not (file and "gzip" in Headers(scope=scope).get("accept-encoding", "")):
            await self.app(scope, receive, send)
            return
        if file not in self.bodies:  # a whole class asks at once, and waits for the same job
            self.bodies[file] = asyncio.create_task(asyncio.to_thread(_compressed, file))
        body = await asyncio.shield(self.bodies[file])
        await Response(body, headers=_HEADERS, media_type=_TYPES[file.suffix])(scope, receive, send)


@cache
def _files() -> dict[str, Path]:
    return {name: file for name, file in (internals.static_files() or {}).items() if file.suffix in _TYPES}


def _compressed(file: Path) -> bytes:
    return gzip.compress(file.read_bytes(), compresslevel=6)

"""The web server around the pages. Neither it nor the browser talks to any other host."""

from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from signal_or_noise.site_files import SITE
from signal_or_noise.web import internals
from signal_or_noise.web.admission import Admission
from signal_or_noise.web.compression import CompressedScripts
from signal_or_noise.web.cookies import Cookies
from signal_or_noise.web.lesson import routes as room

POLICY = (
    "default-src 'self' data: blob:; "
    "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; "
    "form-action 'self'; base-uri 'self'"
)
SERVER_ADDRESS = "<script>window.__streamlit = {BACKEND_BASE_URL: new URL('.', location).href}</script>"


class SameOriginOnly:
    """Keep the browser to this host, and refuse other sites' requests.

    Streamlit would refuse most of those too, but only after asking an outside service for its own address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        headers = Headers(raw=scope.get("headers", []))
        app = self.app
        if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
            app = WebSocketClose(1008) if scope["type"] == "websocket" else Response(status_code=403)
        await app(scope, receive, send_with_policy)


async def _deep_link(_: Request) -> Response:
    """Streamlit's own page, told where the server is. Left to guess, it first tries an address that fails."""
    page = (internals.index_page() or "").replace("<head>", f"<head>{SERVER_ADDRESS}")
    return HTMLResponse(
        page.replace(">Streamlit<", ">Signal or Noise<"), headers={"Cache-Control": "no-cache"}
    )


MIDDLEWARE = [
    Middleware(SameOriginOnly),
    Middleware(CompressedScripts),
    Middleware(Cookies),
    Middleware(Admission),
]
ROUTES = room.ROUTES + [
    Route(f"/{script.stem}", _deep_link) for script in (SITE / "pages").glob("*.py") if internals.index_page()
]
# The script's folder goes first on `sys.path`, so it has a folder to itself.
SCRIPT = Path(__file__).parent / "entry" / "main.py"

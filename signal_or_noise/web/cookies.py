"""Giving each browser the cookie that says whose it is."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from signal_or_noise.workspace import access, settings

_YEAR = 365 * 24 * 3600


class Cookies:
    """Swap the owner's secret for a cookie, and give any other browser a random one with its first page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope)
        if access.SECRET_PARAMETER in request.query_params:
            await _admit(request)(scope, receive, send)
            return

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                is_page = message["status"] == 304 or headers.get("content-type", "").startswith("text/html")
                if is_page and not access.identify(request.cookies):
                    # What is only in memory need not outlast the browser, which may be a shared one.
                    age = _YEAR if settings.visitors_on_disk() else None
                    headers.append(
                        "set-cookie", _cookie(request, access.VISITOR_COOKIE, access.new_token(), age)
                    )
            await send(message)

        await self.app(scope, receive, send_with_cookie)


def _admit(request: Request) -> Response:
    """Right or wrong, the secret leaves the address at once."""
    query = request.url.remove_query_params(access.SECRET_PARAMETER).query
    path = "/" + request.url.path.lstrip("/\\")
    response = RedirectResponse(f"{path}?{query}" if query else path, 303, {"Cache-Control": "no-store"})
    if access.is_secret(request.query_params[access.SECRET_PARAMETER]):
        response.headers.append("set-cookie", _cookie(request, *access.owner_cookie(), _YEAR))
    return response


def _cookie(request: Request, name: str, value: str, age: int | None) -> str:
    secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
    carrier = Response()
    carrier.set_cookie(name, value, max_age=age, secure=secure, httponly=True, samesite="lax")
    return carrier.headers["set-cookie"]

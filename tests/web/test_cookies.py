import asyncio
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie

from starlette.datastructures import Headers
from starlette.responses import HTMLResponse

from signal_or_noise.web.cookies import Cookies
from signal_or_noise.workspace import access


def get(query="", **headers):
    sent = []

    async def record(message):
        sent.append(message)

    raw = [
        (name.replace("_", "-").encode(), text.encode())
        for name, text in {"host": "localhost", **headers}.items()
    ]
    scope = {"type": "http", "path": "/ab", "query_string": query.encode(), "headers": raw}
    with ThreadPoolExecutor() as pool:  # Playwright may have an event loop running in this thread
        pool.submit(asyncio.run, Cookies(HTMLResponse("page"))(scope, None, record)).result()
    return Headers(raw=sent[0]["headers"])


def holder_of(headers):
    return access.identify(
        {name: each.value for name, each in SimpleCookie(headers.get("set-cookie", "")).items()}
    )


def test_the_secret_becomes_a_cookie_that_outlasts_it_and_leaves_the_address(home):
    answer = get(f"view=file&secret={access.secret()}", x_forwarded_proto="https")
    assert answer["location"] == "/ab?view=file"
    assert all(part in answer["set-cookie"] for part in ("HttpOnly", "Secure", "SameSite=lax"))
    assert access.secret() not in str(answer)
    access._owner_key.cache_clear()  # as after a restart
    assert holder_of(answer).is_owner


def test_an_outdated_secret_gives_nothing(home):
    answer = get("secret=c%C5%A9")
    assert (answer["location"], holder_of(answer)) == ("/ab", None)


def test_each_other_browser_is_a_visitor_of_its_own(home):
    one, other = get(), get()
    assert len({holder_of(one), holder_of(other), access.OWNER}) == 3
    assert "set-cookie" not in get(cookie=one["set-cookie"].split(";")[0])


def test_the_owner_of_one_data_folder_is_no_owner_of_another(home, monkeypatch):
    answer = get(f"secret={access.secret()}")
    monkeypatch.setenv("SIGNAL_OR_NOISE_HOME", str(home / "other"))
    assert holder_of(answer) is None

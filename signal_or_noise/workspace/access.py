"""Telling the owner, who started the app, from its visitors.

Behind a proxy every request comes from loopback, so only cookies count.
"""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from signal_or_noise.workspace import settings

SECRET_PARAMETER = "secret"
VISITOR_COOKIE = "signal_or_noise_visitor"


@dataclass(frozen=True)
class Person:
    """`id` is the same in all of a browser's tabs. It cannot be turned back into the cookie."""

    id: str

    @property
    def is_owner(self) -> bool:
        return self == OWNER


OWNER = Person("owner")


def identify(cookies: Mapping[str, str]) -> Person | None:
    """Whose browser sent these cookies, or `None` if it has none of ours."""
    name, key = owner_cookie()
    if _same(cookies.get(name, ""), key):
        return OWNER
    return Person(_digest(token)) if (token := cookies.get(VISITOR_COOKIE)) else None


def is_owner(cookies: Mapping[str, str]) -> bool:
    return identify(cookies) == OWNER


def new_token() -> str:
    return secrets.token_urlsafe(24)


@cache
def secret() -> str:
    """What makes a browser the owner's. It lasts until the server stops; the cookie lasts longer."""
    return os.environ.get(settings.SECRET_VARIABLE) or new_token()


def is_secret(text: str) -> bool:
    return _same(text, secret())


def owner_address(url: str) -> str:
    from urllib.parse import urlencode

    return f"{url}/?{urlencode({SECRET_PARAMETER: secret()})}"


def owner_cookie() -> tuple[str, str]:
    """Its name and value. All ports of a host share cookies, so each data folder has its own name."""
    key = _owner_key(settings.data_folder())
    return f"signal_or_noise_owner_{_digest(key)[:8]}", key


@cache
def _owner_key(folder: Path) -> str:
    path = folder / "owner-key"
    try:
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
                file.write(new_token())
            Path(file.name).replace(path)
        return path.read_text("ascii").strip() or new_token()
    except (OSError, ValueError):  # the owner is then known until the server stops
        return new_token()


def _same(given: str, right: str) -> bool:
    return secrets.compare_digest(_digest(given), _digest(right))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]

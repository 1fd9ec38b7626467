"""Each person's workspace, for as long as the server holds it."""

import os
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from signal_or_noise.workspace import settings
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.store import Store, StoreError
from stats_core.messages import Message, msg, sentences

# An upload that no page has taken by then was abandoned, and goes with its session.
_ARRIVAL_SECONDS = 300


@dataclass(eq=False)
class Workspace:
    """All of a person's tabs share it. `problem` says why it is in memory though it belongs on disk.

    Its methods are for what is kept unasked: if the disk fails, they carry on in memory and leave a notice.
    What the user asks to save goes straight to `store`, which raises.
    """

    person: Person
    store: Store
    problem: Message | None = None
    seen: float = field(default_factory=time.monotonic)
    notices: list[Message] = field(default_factory=list)
    arriving: list[tuple[float, int]] = field(default_factory=list)
    _unsaved: Store | None = None

    def get(self, section: str, key: str, default: Any = None) -> Any:
        held = self._unsaved.get(section, key) if self._unsaved else None
        return self.store.get(section, key, default) if held is None else held

    def items(self, section: str) -> dict[str, Any]:
        return self.store.items(section) | (self._unsaved.items(section) if self._unsaved else {})

    def content(self, section: str, key: str) -> bytes | None:
        held = self._unsaved.content(section, key) if self._unsaved else None
        return self.store.content(section, key) if held is None else held

    def put(self, section: str, key: str, value: Any, content: bytes | None = None) -> None:
        if self._unsaved and content is None:
            content = self._unsaved.content(section, key)
        try:
            self.store.put(section, key, value, content)
        except StoreError as error:
            self._unsaved = self._unsaved or Store()
            self._unsaved.put(section, key, value, content)
            problem = msg("Your latest work is not saved, and lasts until the app stops.")
            self.notify(sentences(problem, error.message))
        else:
            if self._unsaved:
                self._unsaved.delete(section, key)

    def delete_mentions(self, text: str) -> None:
        for store in filter(None, (self._unsaved, self.store)):
            store.delete_mentions(text)

    def notify(self, notice: Message) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    @property
    def on_own_disk(self) -> bool:
        """What the owner keeps on their own disk has no limit."""
        return self.person.is_owner and self.store.folder is not None

    @property
    def bytes_in_memory(self) -> int:
        """Of what cannot be computed again, with the uploads that are on their way."""
        on_the_way = sum(size for since, size in self.arriving if time.monotonic() - since < _ARRIVAL_SECONDS)
        return on_the_way + sum(each.bytes_in_memory for each in (self.store, self._unsaved) if each)


_open: dict[Person, Workspace] = {}
_lock = threading.Lock()


def workspace_of(person: Person) -> Workspace:
    with _lock:
        if person not in _open:
            _open[person] = _opened(person)
        _open[person].seen = time.monotonic()
        return _open[person]


def bytes_in_memory() -> dict[Person, int]:
    with _lock:
        return {person: each.bytes_in_memory for person, each in _open.items()}


def close_idle() -> None:
    """Let go of the visitors who have been away for hours."""
    since = time.monotonic() - settings.VISITOR_HOURS * 3600
    with _lock:
        for person in [person for person, each in _open.items() if each.seen < since and not person.is_owner]:
            del _open[person]


def delete_expired() -> None:
    """Delete from the disk the work of visitors who have been away for weeks. A folder's date tells."""
    since = time.time() - settings.VISITOR_DAYS_ON_DISK * 24 * 3600
    for folder in settings.visitors_folder().glob("*"):
        with _lock, suppress(OSError):
            if Person(folder.name) in _open:
                os.utime(folder)
            elif folder.stat().st_mtime < since:
                shutil.rmtree(folder)


def _opened(person: Person) -> Workspace:
    if not (person.is_owner or settings.visitors_on_disk()):
        return Workspace(person, Store())
    folder = (
        settings.data_folder() / "workspace" if person.is_owner else settings.visitors_folder() / person.id
    )
    try:
        return Workspace(person, Store(folder))
    except StoreError as error:
        return Workspace(person, Store(), error.message)

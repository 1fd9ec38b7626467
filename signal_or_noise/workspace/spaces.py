"""Each person's workspace, for as long as the server holds it."""

import threading
import time
from dataclasses import dataclass, field

from signal_or_noise.workspace import settings
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.store import Store, StoreError
from stats_core.messages import Message


@dataclass(eq=False)
class Workspace:
    """All of a person's tabs share it. `problem` says why it is in memory though it belongs on disk."""

    person: Person
    store: Store
    problem: Message | None = None
    seen: float = field(default_factory=time.monotonic)


_open: dict[Person, Workspace] = {}
_lock = threading.Lock()


def workspace_of(person: Person) -> Workspace:
    with _lock:
        if person not in _open:
            _open[person] = _opened(person)
        _open[person].seen = time.monotonic()
        return _open[person]


def _opened(person: Person) -> Workspace:
    if not (person.is_owner or settings.visitors_on_disk()):
        return Workspace(person, Store())
    name = "workspace" if person.is_owner else f"visitors/{person.id}"
    try:
        return Workspace(person, Store(settings.data_folder() / name))
    except StoreError as error:
        return Workspace(person, Store(), error.message)

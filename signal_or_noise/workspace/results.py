"""Everything that can be computed again, kept within the budgets by dropping the least recently used."""

import threading
import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from signal_or_noise.workspace import budget, spaces
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.footprint import footprint
from stats_core import Table
from stats_core.messages import Message

MOST_ENTRIES = 5000
# Most results from settings alone are quick to make again, so a class's memory stays level with this much.
SHARED_BYTES = 50 * 2**20
# What holds less than this has no large table, and cannot grow by much.
_GROWS_FROM = 2**20
_DEAR_SECONDS = 300
# Even where the budget is ample, a person's results stop at this plus a few times their largest table.
AMPLE_BYTES, AMPLE_TABLES = 500 * 2**20, 4


@dataclass(eq=False)
class Entry:
    """`person` is `None` for what everyone shares. It is not dropped while it has `users`.

    It keeps the objects that its key names by identity, so that no other object can take their place.
    """

    person: Person | None
    key: str
    held: list[object]
    outcome: Future[Any] = field(default_factory=Future)
    started: bool = False
    heavy: bool = False
    users: int = 0
    share_done: float | None = None
    querying: bool = False
    wanted_at: float = field(default_factory=time.monotonic)
    measured_at: float = 0.0
    buffers: dict[Hashable, int] = field(default_factory=dict)

    @property
    def result(self) -> Any:
        return self.outcome.result() if self.outcome.done() and not self.outcome.exception() else None

    @property
    def is_dear(self) -> bool:
        """What took seconds and was wanted lately is dropped last."""
        return self.heavy and time.monotonic() - self.wanted_at < _DEAR_SECONDS


def _parts(result: object) -> tuple[object, ...]:
    """The objects that a caller may pass on to the next computation."""
    return (result, *result) if isinstance(result, tuple) else (result,)


class _Tally:
    """The bytes of one person's entries. A buffer that several of them hold counts once."""

    def __init__(self) -> None:
        self.bytes = self.largest_table = 0
        self._holders: Counter[tuple[Hashable, int]] = Counter()

    def add(self, buffers: dict[Hashable, int]) -> None:
        self.bytes += sum(each[1] for each in buffers.items() if each not in self._holders)
        self._holders.update(buffers.items())

    def remove(self, buffers: dict[Hashable, int]) -> None:
        for each in buffers.items():
            self._holders[each] -= 1
            if not self._holders[each]:
                del self._holders[each]
                self.bytes -= each[1]


class Results:
    def __init__(self) -> None:
        self._entries: OrderedDict[tuple[Person | None, str], Entry] = OrderedDict()
        self._tallies: defaultdict[Person | None, _Tally] = defaultdict(_Tally)
        self._shared_keys: dict[int, str] = {}
        self._lock = threading.RLock()

    def use(self, person: Person | None, key: str, held: list[object]) -> Entry:
        """The entry for a key, new if need be. Follow it with `release`."""
        with self._lock:
            if (entry := self._entries.get((person, key))) is None:
                entry = self._entries[person, key] = Entry(person, key, held)
            entry.users, entry.wanted_at = entry.users + 1, time.monotonic()
            return entry

    def release(self, entries: list[Entry]) -> None:
        """The first ones end up as the most recent, since the later were computed from them."""
        with self._lock:
            for entry in reversed(entries):
                entry.users -= 1
                if (entry.person, entry.key) in self._entries:
                    self._entries.move_to_end((entry.person, entry.key))

    def claim(self, entry: Entry) -> bool:
        """True for the one caller who is to compute it."""
        with self._lock:
            first, entry.started = not entry.started, True
            return first

    def fill(self, entry: Entry, result: object) -> None:
        """Whoever waits for it can at once pass it on as a shared result."""
        with self._lock:
            if self._entries.get((None, entry.key)) is entry:
                for at, part in enumerate(_parts(result)):
                    self._shared_keys.setdefault(id(part), f"{entry.key}/{at}")
            entry.outcome.set_result(result)

    def measure(self, entry: Entry) -> None:
        entry.measured_at = time.monotonic()
        buffers = footprint((entry.result, entry.held), beyond=(spaces.Workspace, Message))
        with self._lock:
            if self._entries.get((entry.person, entry.key)) is entry:
                tally = self._tallies[entry.person]
                tally.remove(entry.buffers)
                tally.add(buffers)
                entry.buffers = buffers
                if isinstance(entry.result, Table):
                    tally.largest_table = max(tally.largest_table, sum(buffers.values()))

    def measure_again(self) -> None:
        """A result grows when it works out a part, such as a chart, on first use."""
        with self._lock:
            used = [each for each in self._entries.values() if 0 < each.measured_at < each.wanted_at + 30]
            large = [each for each in used if sum(each.buffers.values()) > _GROWS_FROM]
        for entry in large:
            self.measure(entry)
        self.trim()

    def shared_key(self, result: object) -> str | None:
        """The call from settings alone that gave this very object, if it is still held."""
        return self._shared_keys.get(id(result))

    def bytes_of(self, person: Person | None) -> int:
        with self._lock:
            return self._tallies[person].bytes if person in self._tallies else 0

    def drop(self, entry: Entry) -> None:
        with self._lock:
            if self._entries.get((entry.person, entry.key)) is entry:
                del self._entries[entry.person, entry.key]
                self._tallies[entry.person].remove(entry.buffers)
                for part in _parts(entry.result):
                    if self._shared_keys.get(id(part), "").startswith(entry.key):
                        del self._shared_keys[id(part)]

    def forget(self, person: Person | None) -> None:
        with self._lock:
            for entry in [each for each in self._entries.values() if each.person == person]:
                self.drop(entry)
            self._tallies.pop(person, None)

    def forget_absent(self, present: set[Person]) -> None:
        with self._lock:
            busy = {each.person for each in self._entries.values() if each.users}
            for person in self._tallies.keys() - present - busy - {None}:
                self.forget(person)

    def trim(self) -> None:
        files = spaces.bytes_in_memory()
        room = budget.in_all().memory - sum(files.values())
        with self._lock:
            rooms = {person: self._room(person, files) for person in self._tallies}
            over = {person for person, tally in self._tallies.items() if tally.bytes > rooms[person]}
            if not (over or self._crowded(room)):
                return
            entries = list(self._entries.values())
            for entry in chain((each for each in entries if not each.is_dear), entries):
                if not ((crowded := self._crowded(room)) or over):
                    return
                if not entry.users and entry.outcome.done() and (crowded or entry.person in over):
                    self.drop(entry)
                    if self._tallies[entry.person].bytes <= rooms.get(entry.person, 0):
                        over.discard(entry.person)

    def _crowded(self, room: int) -> bool:
        return len(self._entries) > MOST_ENTRIES or sum(each.bytes for each in self._tallies.values()) > room

    def _room(self, person: Person | None, files: dict[Person, int]) -> int:
        if person is None:
            return SHARED_BYTES
        ample = AMPLE_BYTES + AMPLE_TABLES * self._tallies[person].largest_table
        return min(budget.of(person).memory - files.get(person, 0), ample)


results = Results()

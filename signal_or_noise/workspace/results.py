"""Everything that can be computed again, kept within the budgets by dropping the least recently used."""

import threading
import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from signal_or_noise.workspace import budget, spaces
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.footprint import footprint
from stats_core import Table

MOST_ENTRIES = 5000
# Results from settings alone are quick to make again, so they get no more than this. Their number counts
# too, as each full garbage collection walks them all while a whole class waits.
SHARED_BYTES, SHARED_ENTRIES = 150 * 2**20, 400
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
    users: int = 0
    share_done: float | None = None
    querying: bool = False
    wanted_at: float = field(default_factory=time.monotonic)
    measured_at: float = 0.0
    buffers: dict[Hashable, int] = field(default_factory=dict)

    @property
    def result(self) -> Any:
        return self.outcome.result() if self.outcome.done() and not self.outcome.exception() else None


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

    def measure(self, entry: Entry) -> None:
        entry.measured_at = time.monotonic()
        buffers = footprint((entry.result, entry.held), beyond=(spaces.Workspace,))
        with self._lock:
            if self._entries.get((entry.person, entry.key)) is entry:
                tally = self._tallies[entry.person]
                tally.remove(entry.buffers)
                tally.add(buffers)
                entry.buffers = buffers
                if isinstance(entry.result, Table):
                    tally.largest_table = max(tally.largest_table, sum(buffers.values()))
                if entry.person is None:
                    self._shared_keys.setdefault(id(entry.result), entry.key)

    def measure_again(self) -> None:
        """A result grows when it works out a part, such as a chart, on first use. Shared ones stay small."""
        with self._lock:
            private = (each for each in self._entries.values() if each.person)
            used = [each for each in private if 0 < each.measured_at < each.wanted_at + 30]
        for entry in used:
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
                if self._shared_keys.get(id(entry.result)) == entry.key:
                    del self._shared_keys[id(entry.result)]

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
            shared = [each for each in self._entries.values() if each.person is None]
            for entry in shared[:-SHARED_ENTRIES]:
                if not entry.users and entry.outcome.done():
                    self.drop(entry)
            rooms = {person: self._room(person, files) for person in self._tallies}
            over = {person for person, tally in self._tallies.items() if tally.bytes > rooms[person]}
            for entry in list(self._entries.values()):
                crowded = len(self._entries) > MOST_ENTRIES
                crowded |= sum(tally.bytes for tally in self._tallies.values()) > room
                if not (crowded or over):
                    return
                if not entry.users and entry.outcome.done() and (crowded or entry.person in over):
                    self.drop(entry)
                    if self._tallies[entry.person].bytes <= rooms.get(entry.person, 0):
                        over.discard(entry.person)

    def _room(self, person: Person | None, files: dict[Person, int]) -> int:
        if person is None:
            return SHARED_BYTES
        ample = AMPLE_BYTES + AMPLE_TABLES * self._tallies[person].largest_table
        return min(budget.of(person).memory - files.get(person, 0), ample)


results = Results()

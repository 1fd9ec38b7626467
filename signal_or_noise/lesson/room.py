"""A class: the step that it is on, who is in it, and what each has answered.

A student alone has a room too, which is never saved. The teacher's page and the phones' sockets are on
different threads, so every change holds the lock.
"""

import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, astuple, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from signal_or_noise.lesson.step import Step
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.lesson.tasks import YES_OR_NO, Draw, Question, Split, checked
from signal_or_noise.workspace import access, settings
from signal_or_noise.workspace.spaces import workspace_of
from signal_or_noise.workspace.store import Store
from stats_core import Estimate
from stats_core.messages import InputError, Message, msg

MOST_STUDENTS = 2000
FULL = msg("This class is full: it has room for {n}.", n=MOST_STUDENTS)
# A class that its teacher forgot to end would hold the answers back from visitors for ever.
IDLE_SECONDS = 4 * 3600
_PLACE = ("lesson", "class")
# Only each step's latest round is in memory, so a long class grows no larger and saves no slower.
_EARLIER = "earlier rounds"


@dataclass
class Round:
    """One asking of a step's task. `answers` are by seat; a JSON key is text."""

    settings: dict[str, Any]
    number: int = 1
    revealed: bool = False
    answers: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Screen:
    """What the projector shows. `query` opens the same scene; `lines` state its point, by language."""

    step: str = "start"
    language: str = "en"
    query: str = ""
    lines: dict[str, list[str]] = field(default_factory=dict)


class Room:
    def __init__(self, store: Callable[[], Store] | None = None) -> None:
        saved = store().get(*_PLACE, {}) if store else {}
        self.led_at: float = saved.get("led_at", 0)
        self.salt: int = saved.get("salt") or secrets.randbits(48)
        self.screen = Screen(**saved.get("screen", {}))
        self.seats: dict[str, int] = saved.get("seats", {})
        self.rounds = {code: Round(**latest) for code, latest in saved.get("latest", {}).items()}
        self.watchers: dict[Callable[[], object], access.Person] = {}
        self._store, self._unsaved = store, False
        self._lock, self._saving = threading.RLock(), threading.Lock()

    @property
    def is_open(self) -> bool:
        return time.time() - self.led_at < IDLE_SECONDS

    @property
    def step(self) -> Step:
        return STEPS.get(self.screen.step, STEPS["start"])

    @property
    def phones(self) -> int:
        return len(set(self.watchers.copy().values()) - {access.OWNER})

    def round(self, step: Step) -> Round:
        """A copy of the step's latest round."""
        with self._lock:
            latest = self._latest(step)
            return replace(latest, answers=dict(latest.answers))

    def round_name(self, step: Step) -> str:
        """An answer names its round, so that a late one cannot count for the next question."""
        return f"{self.salt % 997}/{step.code}/{self._latest(step).number}"

    def history(self) -> dict[str, list[dict[str, Any]]]:
        """The answers of every round, by step."""
        with self._lock:
            earlier = self._store().items(_EARLIER) if self._store else {}
            return {
                code: [earlier.get(f"{self.salt}/{code}/{n}", {}) for n in range(1, latest.number)]
                + [dict(latest.answers)]
                for code, latest in self.rounds.items()
            }

    def open(self, *, afresh: bool = False) -> None:
        last_class = f"{self.salt}/"
        with self._leading():
            if afresh:
                self.salt, self.seats, self.rounds = secrets.randbits(48), {}, {}
            self.screen, self.led_at = replace(self.screen, lines={}), time.time()
        if afresh and self._store:
            self._store().delete_mentions(last_class)

    def close(self) -> None:
        with self._leading():
            self.led_at = 0

    def show(self, screen: Screen) -> None:
        if screen != self.screen:
            with self._leading():
                self.screen, self.led_at = screen, self.led_at and time.time()

    def ask(self, step: Step, scene: Mapping[str, Any]) -> None:
        """Ask about these settings. Answers to an earlier asking stay in a round of their own."""
        with self._leading():
            last = self._latest(step)
            if last.answers and self._store:
                self._store().put(_EARLIER, f"{self.salt}/{step.code}/{last.number}", last.answers)
            self.rounds[step.code] = Round(dict(scene), last.number + bool(last.answers or last.revealed))

    def reveal(self, step: Step) -> None:
        with self._leading():
            self._latest(step).revealed = True

    def has_seat_for(self, person: str) -> bool:
        return person in self.seats or len(self.seats) < MOST_STUDENTS

    def seat(self, person: str) -> int:
        with self._lock:
            if not self.has_seat_for(person):
                raise InputError(FULL)
            if person not in self.seats:
                self.seats[person], self._unsaved = len(self.seats), True
            return self.seats[person]

    def wording(self, task: Split, seat: int) -> str:
        """A coin decides which of each pair of seats reads which wording, so that the halves stay even."""
        coin = int(np.random.default_rng([self.salt, seat // 2]).integers(2))
        return list(task.wordings)[(seat + coin) % 2]

    def prompt(self, step: Step, seat: int | None = None) -> Message | None:
        """What a student is asked or, with no seat, what the projector shows."""
        if isinstance(step.task, Split) and seat is not None:
            return step.task.wordings[self.wording(step.task, seat)]
        values = step.defaults | self.round(step).settings
        return replace(step.task.text, values=values) if step.task else None

    def answer(self, person: str, round_name: str, typed: object) -> None:
        """Keep one answer for each student, until the reveal. Call `save` afterwards."""
        with self._lock:
            step = self.step
            if not step.task or round_name != self.round_name(step) or self._latest(step).revealed:
                raise InputError(msg("That question closed before your answer arrived."))
            self.record(step, person, typed)

    def record(self, step: Step, person: str, typed: object) -> None:
        with self._lock:
            seat = self.seat(person)
            value: object = None
            match step.task:
                case Question(answers=answers):
                    value = checked(answers, typed)
                case Split() as task:
                    value = [self.wording(task, seat), checked(YES_OR_NO, typed) == "yes"]
                case Draw(run=run):  # seeded, so that pressing again cannot fish for a better draw
                    seed = [self.salt, seat, *self.round_name(step).encode()]
                    value = list(astuple(run(rng=np.random.default_rng(seed))))
            self._latest(step).answers[str(seat)], self._unsaved = value, True

    def save(self) -> None:
        """Write what has changed. Answers that come together share one write."""
        with self._saving:
            with self._lock:
                if not (self._store and self._unsaved):
                    return
                latest = {code: vars(self.round(STEPS[code])) for code in self.rounds.keys() & STEPS.keys()}
                state = {"led_at": self.led_at, "salt": self.salt, "screen": asdict(self.screen)}
                state |= {"seats": dict(self.seats), "latest": latest}
                self._unsaved = False
            try:
                self._store().put(*_PLACE, state)
            except InputError:
                self._unsaved = True
                raise

    def _latest(self, step: Step) -> Round:
        with self._lock:
            return self.rounds.setdefault(step.code, Round(step.defaults))

    @contextmanager
    def _leading(self) -> Iterator[None]:
        """A change that every phone must hear of."""
        with self._lock:
            yield
            self._unsaved = True
        for wake in self.watchers.copy():
            wake()
        self.save()


def intervals(asked: Round) -> list[Estimate]:
    """The draws of a round, in the order in which they came."""
    return [Estimate(*each) for each in asked.answers.values()]


_opening = threading.Lock()


def the_class() -> Room:
    """The owner's class, which is kept in their workspace."""
    with _opening:
        return _class_in(settings.data_folder())


@cache
def _class_in(_: Path) -> Room:
    return Room(lambda: workspace_of(access.OWNER).store)

"""Running what is not cached yet: in turn, with progress, and only while somebody waits for it."""

import copy
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from signal_or_noise.web.visitor import label, person
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.results import Entry, results
from stats_core.engines.engine import EngineError, watched, watcher
from stats_core.messages import InputError, Message, msg

# A rerun that wants the same result is back within this time, and the job carries on for it.
PATIENCE_SECONDS = 2.0
_POLL_SECONDS = 0.15

Progress = Callable[[float], object]

_heavy_turn = threading.Lock()
# Each page that works on a large table holds it, and a few times as much again, until it is drawn.
_places_for_large = threading.Semaphore(2)
# A page whose job turns out to be long moves to one of these, so that others' uploads need not wait for it.
_places_for_long = threading.Semaphore(2)
_LONG_SECONDS = 1.0


@dataclass
class Run:
    """One drawing of a page, or work in its own thread. Only what is `on_page` may call Streamlit."""

    person: Person
    job: Entry | None = None
    on_page: bool = True
    used: list[Entry] = field(default_factory=list)
    place: threading.Semaphore | None = None
    computing: int = 0


current: ContextVar[Run | None] = ContextVar("run", default=None)


@contextmanager
def running(job: Entry | None = None, by: Person | None = None, *, on_page: bool = True) -> Iterator[Run]:
    """Nothing that is computed or reused inside it is dropped before it ends."""
    if run := current.get():
        yield run
        return
    token = current.set(run := Run(by or person(), job, on_page))
    try:
        yield run
    finally:
        current.reset(token)
        results.release(run.used)
        if run.place:
            run.place.release()
            results.trim()


def wait_for_place() -> None:
    """Call this before working on a large table. Work on small ones never waits."""
    run = current.get()
    if run is None or not run.on_page or run.place or _move(run, _places_for_large):
        return
    with st.spinner(label(msg("Waiting for other visitors’ work…"))):
        while not _move(run, _places_for_large, _POLL_SECONDS):
            _still_wanted(run)


def _move(run: Run, places: threading.Semaphore, seconds: float = 0) -> bool:
    """Take one of these places, if one is free in time, and give up any other."""
    if taken := places.acquire(timeout=seconds):
        if run.place:
            run.place.release()
        run.place = places
    return taken


def see_through(
    run: Run,
    entry: Entry,
    work: Callable[[Progress], Any],
    *,
    heavy: bool,
    reports: bool,
    show: Progress | None,
    doing: Message,
) -> None:
    """Return once the entry has its outcome, whether this caller computes it or another already does."""
    may_be_slow = heavy or entry.person is not None
    with st.spinner(label(doing)) if may_be_slow and run.on_page and not run.computing else nullcontext():
        if results.claim(entry):
            entry.heavy = heavy
            if not (run.on_page and (heavy or reports)):
                _fill(run, entry, work)
            else:
                threading.Thread(target=_job, args=(run.person, entry, work, heavy), daemon=True).start()
        bar, long_from = None, time.monotonic() + _LONG_SECONDS
        while not wait([entry.outcome], _POLL_SECONDS).done:
            entry.wanted_at = time.monotonic()
            _still_wanted(run)
            if run.place is _places_for_large and entry.wanted_at > long_from:
                _move(run, _places_for_long)
            if entry.querying and run.on_page and (watch := watcher.get()):
                watch(entry.share_done)
            elif entry.share_done is not None and run.on_page:
                bar = bar or st.empty()
                (show or bar.progress)(entry.share_done)
        if bar:
            bar.empty()


def _job(by: Person, entry: Entry, work: Callable[[Progress], Any], heavy: bool) -> None:
    def in_turn(progress: Progress) -> Any:
        while not _heavy_turn.acquire(timeout=_POLL_SECONDS):
            _still_wanted(run)
        try:
            return work(progress)
        finally:
            _heavy_turn.release()

    def querying(share: float | None) -> None:
        entry.querying, entry.share_done = True, share
        _still_wanted(run)

    with running(entry, by, on_page=False) as run, watched(querying):
        _fill(run, entry, in_turn if heavy else work)


def _fill(run: Run, entry: Entry, work: Callable[[Progress], Any]) -> None:
    def progress(share: float) -> None:
        entry.share_done = min(max(float(share), 0.0), 1.0)
        if run.job:
            _still_wanted(run)

    run.computing += 1
    try:
        results.fill(entry, work(progress))
    except InputError as error:
        if isinstance(error, EngineError):  # the next try may succeed
            results.drop(entry)
        entry.outcome.set_exception(copy.copy(error))  # without the frames of its traceback
    except BaseException as error:
        results.drop(entry)
        # Streamlit stops a run by an exception, which must not reach others who wait for this result.
        entry.outcome.set_exception(error if isinstance(error, Exception) else CancelledError())
        if entry is not run.job:
            raise
    finally:
        run.computing -= 1
    results.measure(entry)
    results.trim()


def _still_wanted(run: Run) -> None:
    if run.on_page:
        st.session_state.get("person")  # Streamlit stops an outdated run when it touches the session
    elif run.job and time.monotonic() - run.job.wanted_at > PATIENCE_SECONDS:
        raise CancelledError

"""Computing each thing once: for everyone when it comes from settings alone, else for its visitor only.

`st.cache_data` would hash only a sample of a large frame, and replay any progress bar drawn on the way.
"""

import copy
import dataclasses
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import date
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from signal_or_noise import classroom
from signal_or_noise.datasets import Dataset
from signal_or_noise.web.visitor import label
from stats_core.messages import InputError, msg

P = ParamSpec("P")
T = TypeVar("T")


@dataclasses.dataclass
class _Entry:
    """It keeps the objects that its key names by identity, so that no other object can take their place."""

    held: list[object]
    lock: threading.Lock = dataclasses.field(default_factory=threading.Lock)
    done: bool = False
    result: Any = None
    problem: InputError | None = None


class _Store:
    """The most recently used entries."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.entries: OrderedDict[str, _Entry] = OrderedDict()
        self.lock = threading.Lock()

    def entry(self, key: str, held: list[object]) -> _Entry:
        with self.lock:
            self.entries.setdefault(key, _Entry(held))
            self.entries.move_to_end(key)
            if len(self.entries) > self.size:
                self.entries.popitem(last=False)
            return self.entries[key]

    def key_of(self, result: object) -> str | None:
        """The call that gave this very object, if it is still held."""
        with self.lock:
            return next(
                (key for key, entry in reversed(self.entries.items()) if entry.result is result), None
            )


_for_everyone = _Store(300)
_heavy_work = threading.RLock()


def compute(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a pure, named function, or give what it gave before. Callers must not change the result.

    Settings count by value, a `Dataset` by its key, and arrays and frames by identity, so the result of
    one `compute` can be passed to the next. A keyword argument named `progress` does not count.
    """
    return _cached(function, args, kwargs, heavy=False)


def compute_heavy(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """`compute` for work of seconds. Such jobs run one at a time, so they cannot stall other visitors."""
    return _cached(function, args, kwargs, heavy=True)


def forget() -> None:
    """Drop all that was computed from this visitor's files."""
    st.session_state.pop("computed", None)


@contextmanager
def turn() -> Iterator[None]:
    """Wait for the other visitors' heavy jobs. A visitor who moves on meanwhile leaves the queue."""
    while not _heavy_work.acquire(timeout=0.2):
        st.session_state.get("computed")  # Streamlit stops an outdated run when it touches the session
    try:
        yield
    finally:
        _heavy_work.release()


def _cached(function: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any], *, heavy: bool) -> T:
    private: list[object] = []
    counted = {name: value for name, value in kwargs.items() if name != "progress"}
    key = hashlib.sha256(repr(_identity((function, args, counted), private)).encode()).hexdigest()
    store = st.session_state.setdefault("computed", _Store(32)) if private else _for_everyone
    entry = store.entry(key, private)
    if not entry.done:
        queued = heavy or (classroom.is_open() and any(isinstance(each, Dataset) for each in private))
        with st.spinner(label(msg("Working…"))), entry.lock:
            if not entry.done:
                with turn() if queued else nullcontext():
                    try:
                        entry.result = function(*args, **kwargs)
                    except InputError as error:
                        entry.problem = copy.copy(error)  # without the frames of its traceback
                entry.done = True
    if entry.problem:
        raise copy.copy(entry.problem)
    result: T = entry.result
    return result


def _identity(value: object, private: list[object]) -> object:
    if value is None or isinstance(value, str | int | float | date):
        return value
    if isinstance(value, Dataset):
        if not value.is_example:
            private.append(value)
        return ("dataset", value.key)
    if isinstance(value, list | tuple):
        return [_identity(item, private) for item in value]
    if isinstance(value, Mapping):
        return [(_identity(key, private), _identity(item, private)) for key, item in value.items()]
    if key := _for_everyone.key_of(value):
        return ("result", key)
    if dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        return (type(value).__qualname__, _identity(fields, private))
    if callable(value) and "<" not in (name := getattr(value, "__qualname__", "<")):
        return (value.__module__, name)
    private.append(value)
    return ("object", id(value))

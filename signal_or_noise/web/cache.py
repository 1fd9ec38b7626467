"""Computing each thing once: for everyone when it comes from settings alone, else for its person only.

`st.cache_data` would hash only a sample of a large frame, and replay any progress bar drawn on the way.
"""

import copy
import dataclasses
import hashlib
import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from datetime import date
from types import MethodType
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from signal_or_noise.datasets import Dataset
from signal_or_noise.web import jobs
from signal_or_noise.workspace.access import Person
from signal_or_noise.workspace.results import results
from stats_core.messages import InputError, Message, msg

P = ParamSpec("P")
T = TypeVar("T")

LARGE_CELLS, LARGE_COLUMNS = 200_000, 200


def is_large(frame: object) -> bool:
    """Work on a wide table is large however short it is, as it may be on every pair of columns."""
    return isinstance(frame, pd.DataFrame) and (frame.size > LARGE_CELLS or frame.shape[1] > LARGE_COLUMNS)


def compute(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a pure, named function, or give what it gave before. Callers must not change the result.

    Settings count by value, a `Dataset` by its key, and arrays and frames by identity, so the result of
    one `compute` can be passed to the next. A function that has a `progress` keyword is given one to call
    with the share done: that draws a bar, and stops the work once nobody waits for it.
    """
    return _cached(function, args, kwargs, heavy=False)


def compute_heavy(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """`compute` for work of seconds. Such jobs run one at a time, and lighter work does not wait for them."""
    return _cached(function, args, kwargs, heavy=True)


def load(key: str, make: Callable[[], T], *, person: Person | None, large: bool, doing: Message) -> T:
    """`compute` for a table, which has a key of its own. With no `person`, everyone shares it."""
    with jobs.running(by=person) as run:
        return _outcome(run, key, [key] if person else [], lambda _: make(), lambda: large, doing=doing)


def _cached(function: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any], *, heavy: bool) -> T:
    private: list[object] = []
    show = kwargs.pop("progress", None)
    key = hashlib.sha256(repr(_identity((function, args, kwargs), private)).encode()).hexdigest()
    reports = _takes_progress(function)

    def work(progress: jobs.Progress) -> T:
        return function(*args, **kwargs, **({"progress": progress} if reports else {}))

    def large() -> bool:
        return any(is_large(each.frame if isinstance(each, Dataset) else each) for each in private)

    with jobs.running() as run:
        return _outcome(run, key, private, work, large, heavy=heavy, reports=reports, show=show)


def _outcome(
    run: jobs.Run,
    key: str,
    private: list[object],
    work: Callable[[jobs.Progress], T],
    large: Callable[[], bool],
    *,
    heavy: bool = False,
    reports: bool = False,
    show: jobs.Progress | None = None,
    doing: Message | None = None,
) -> T:
    while True:
        entry = results.use(run.person if private else None, key, private)
        run.used.append(entry)
        if not entry.outcome.done():
            if large():
                jobs.wait_for_place()
            doing = doing or msg("Working…")
            jobs.see_through(run, entry, work, heavy=heavy, reports=reports, show=show, doing=doing)
        problem = entry.outcome.exception()
        if not isinstance(problem, CancelledError):  # else whoever was computing it has left
            if problem:
                raise copy.copy(problem) if isinstance(problem, InputError) else problem
            result: T = entry.result
            return result


def _takes_progress(function: Callable[..., object]) -> bool:
    with suppress(AttributeError):
        code = inspect.unwrap(function).__code__
        return "progress" in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return False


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
    if key := results.shared_key(value):
        return ("result", key)
    if isinstance(value, MethodType):
        return _identity((value.__func__, value.__self__), private)
    if callable(value) and "<" not in (name := getattr(value, "__qualname__", "<")):
        instance = getattr(value, "__self__", None)  # of a built-in method
        return (value.__module__, name, None if inspect.ismodule(instance) else _identity(instance, private))
    if dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        return (type(value).__module__, type(value).__qualname__, _identity(fields, private))
    private.append(value)
    return ("object", id(value))

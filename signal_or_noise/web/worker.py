"""A second process for a classroom's training runs, so that they do not slow the pages of the others."""

import os
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

from signal_or_noise import classroom

T = TypeVar("T")
IDLE_SECONDS = 3600


def call(function: Callable[..., T], /, *arguments: object) -> T:
    """Call a function of `stats_core`: in the worker when a classroom is open, else here."""
    if not classroom.is_open():
        return function(*arguments)
    result: T = _worker().submit(function, *arguments).result()
    return result


def warm_up(*, with_torch: bool) -> None:
    _worker().submit(_load_libraries, with_torch)


def stop() -> None:
    """A server that is stopped by a signal runs no exit handlers, and would leave the worker behind."""
    if classroom.is_open():
        _worker().shutdown(kill_workers=True)


def _worker() -> Any:
    # The standard library's pool would run Streamlit's script again in the new process.
    from joblib.externals.loky import get_reusable_executor

    return get_reusable_executor(max_workers=1, timeout=IDLE_SECONDS, initializer=_give_way)


def _give_way() -> None:
    """On a small machine, everyone's pages come before one person's training."""
    if hasattr(os, "nice"):
        os.nice(10)


def _load_libraries(with_torch: bool) -> None:
    for name in ("sklearn.datasets", "sklearn.ensemble", "stats_core.models", *["torch"] * with_torch):
        import_module(name)

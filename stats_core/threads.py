"""Work on long columns side by side. NumPy and Arrow let go of the interpreter, so threads gain."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")
_limiting = threading.Lock()


def on_threads(function: Callable[[T], R], items: Iterable[T], *, rows: int) -> list[R]:
    """Map over columns or pieces, on several cores when there are enough `rows` for that to pay."""
    if rows < 50_000:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(function, items))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For many small matrix products, where BLAS's threads only wait for each other if a core is busy.

    The limit holds for the process, so only the first of several threads sets and lifts it.
    """
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()


@cache
def _controller() -> Any:
    return ThreadpoolController()

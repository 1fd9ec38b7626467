"""Work on long columns side by side. NumPy and Arrow let go of the interpreter, so threads gain."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def on_threads(function: Callable[[T], R], items: Iterable[T], *, rows: int) -> list[R]:
    """Map over columns or pieces, on several cores when there are enough `rows` for that to pay."""
    if rows < 50_000:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(function, items))

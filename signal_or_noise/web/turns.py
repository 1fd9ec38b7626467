"""Pages that are drawn together fight over the interpreter and all end late, so they take turns.

A turn lapses by itself, and a slow page then carries on beside the others.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

TURN_SECONDS = 0.1

_free = threading.Condition()
_holder: threading.Thread | None = None
_lapses = 0.0


@contextmanager
def taken() -> Iterator[None]:
    global _holder, _lapses
    with _free:
        while (left := _lapses - time.monotonic()) > 0:
            _free.wait(left)
        _holder, _lapses = threading.current_thread(), time.monotonic() + TURN_SECONDS
    try:
        yield
    finally:
        give_up()


def give_up() -> None:
    """End this thread's turn, if it still has it."""
    global _holder, _lapses
    with _free:
        if _holder is threading.current_thread():
            _holder, _lapses = None, 0.0
            _free.notify()

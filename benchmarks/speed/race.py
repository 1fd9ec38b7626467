"""Our code and a peer's on the same input, in the same run."""

import ctypes
import gc
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

Work = Callable[[], object]


@dataclass(frozen=True)
class Race:
    """`prepare(size)` makes the input, untimed, and gives our work and the peer's (or `None`).

    The peer's time over ours must reach `target` at `size`. Ours alone also runs at each of `other_sizes`,
    to show how it grows.
    """

    name: str
    prepare: Callable[[int], tuple[Work, Work | None]]
    size: int
    peer: str = ""
    target: float | None = None
    other_sizes: tuple[int, ...] = ()


def seconds(work: Work, budget: float = 1.5) -> float:
    """The best of up to seven runs. Slow work runs once; quicker work always gets a second, warm run."""
    times: list[float] = []
    while len(times) < 7 and (sum(times) < budget or (len(times) < 2 and times[0] < 10)):
        gc.collect()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(work: Work, process: int | str = "self") -> int:
    """How far a process's resident memory rises during the work, by Linux's own high-water mark."""
    folder = Path("/proc", str(process))

    def mark() -> int:
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1])

    # Memory that was freed but kept would be used again unseen.
    gc.collect()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    (folder / "clear_refs").write_text("5")
    start = mark()
    work()
    return mark() - start


def duration(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"


def with_lead(ours: float, peer: float) -> str:
    return f"{duration(ours)}, {peer / ours:.2f}×"


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB" if count >= 1e6 else "under 1 MB"


def at_most(ratio: float, limit: float) -> str:
    return f"{ratio:.2f}×" + f" **missed {limit:g}×**" * bool(ratio > limit)

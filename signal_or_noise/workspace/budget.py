"""How many bytes of memory files and results may take, for each person and in all."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from signal_or_noise import classroom
from signal_or_noise.workspace.access import Person
from stats_core.tables import Limits
from stats_core.tables.limits import MB

CLASSROOM_MB, CLASSROOM_VISITOR_MB, CLASSROOM_FILES_MB, CLASSROOM_FILES = 1300, 300, 25, 3
VISITORS_DISK_MB = 5000
CLASSROOM_LIMITS = Limits(file_mb=classroom.UPLOAD_MB, unpacked_mb=60, columns=2000, cells=5_000_000)
# Where a container sees its own limit, in control groups of version 2 and 1.
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


@dataclass(frozen=True)
class Budget:
    """`files` is the part of `memory` for what cannot be recomputed. Results get what is left."""

    memory: int
    files: int


def in_all() -> Budget:
    half = machine_memory() // 2
    usual = min(CLASSROOM_MB * MB, half) if classroom.is_open() else half
    memory = _set_by("SIGNAL_OR_NOISE_MEMORY_MB") or usual
    return Budget(memory, memory * 8 // 10)


@cache
def machine_memory() -> int:
    """Or the container's limit, where that is less."""
    import psutil

    memory: int = psutil.virtual_memory().total
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            memory = min(memory, int(path.read_text("ascii")))
    return memory


def visitors_disk() -> int:
    """What all visitors together may keep on disk, where the host allows that."""
    return _set_by("SIGNAL_OR_NOISE_VISITOR_DISK_MB") or VISITORS_DISK_MB * MB


def of(person: Person) -> Budget:
    if person.is_owner:
        return in_all()
    memory = _set_by("SIGNAL_OR_NOISE_VISITOR_MB")
    if classroom.is_open() and not memory:
        return Budget(CLASSROOM_VISITOR_MB * MB, CLASSROOM_FILES_MB * MB)
    memory = memory or in_all().memory // 2
    return Budget(memory, memory // 2)


def reading_limits(person: Person) -> Limits:
    """They refuse a file before the memory for its table is taken."""
    if classroom.is_open() and not person.is_owner:
        return CLASSROOM_LIMITS
    memory, usual = of(person).memory, Limits()
    return Limits(unpacked_mb=min(usual.unpacked_mb, memory // MB // 2), cells=min(usual.cells, memory // 16))


def _set_by(variable: str) -> int:
    return int(float(os.environ.get(variable) or 0) * MB)

"""How one table of requests is read."""

from dataclasses import dataclass, field
from typing import Any

from stats_core.latency.formats import Format


@dataclass(frozen=True)
class LogLayout:
    """The value of each role in `latency.ROLES`, and the tool that wrote the table.

    `coded` is the `outcome` column whose values in `success` mean that a request succeeded.
    """

    column: str = ""
    start: str | None = None
    unit: str | None = None
    outcome: tuple[str, ...] = ()
    time: str | None = None
    group: str | None = None
    count: str | None = None
    metric: str | None = None
    success: tuple[Any, ...] = ()
    samples: str = "requests"
    untimed: str = "unknown"
    coded: str | None = field(default=None, repr=False)
    format: Format | None = field(default=None, repr=False)

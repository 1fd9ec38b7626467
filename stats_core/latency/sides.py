"""Which of several versions, phases or files is before and which is after, whatever the order of the rows."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stats_core.columns import has_words
from stats_core.inference import Floats
from stats_core.latency.layout import layout_of
from stats_core.latency.reading import moments, values_of
from stats_core.tables import Table

_BEFORE = (
    *("before", "baseline", "base", "old", "control", "main", "master", "stable", "previous", "prev", "pre"),
    *("original", "legacy", "off", "false", "trước", "cũ"),
)
_AFTER = (
    *(
        "after",
        "new",
        "candidate",
        "canary",
        "treatment",
        "next",
        "latest",
        "post",
        "on",
        "true",
        "sau",
        "mới",
    ),
)
_SERIAL = re.compile(r"\d+(?:[-._: ]\d+)*|\b[A-Z]\b")  # as in "v1.10", "2025-03-01" and "Variant B"
_SINCE_1970 = 1e9  # a clock that reads less counts from the start of its own run


class Order(NamedTuple):
    """`values` from before to after. Unless it is `known`, nothing in the data gives the direction."""

    values: list[Any]
    known: bool


def order_of(table: Table, column: str, **chosen: Any) -> Order:
    """The values of a column that splits a table into sides. `chosen` is as in `from_table`."""
    values = sorted(values_of(table, column), key=lambda value: (_version(value), str(value)))
    clock, cells = _clock(table, chosen), table.frame[column]
    own = (
        clock[(cells == value).to_numpy(bool, na_value=False)] if clock.size else clock for value in values
    )
    return _order(values, own)


def parts_of(table: Table, column: str) -> list[str | float]:
    """The values of a column that splits a table into sides, from before to after."""
    return order_of(table, column).values


def order_of_files(files: Sequence[tuple[str, Table]]) -> list[int]:
    """The places of named tables, from before to after. Where nothing says, they stay as they are."""
    names = [name for name, _ in files]
    clocks = (_clock(table, {}) for _, table in files)
    found = _order(names, (clock[clock > _SINCE_1970] for clock in clocks)).values
    return sorted(range(len(names)), key=lambda at: found.index(names[at]))


def _order(values: list[Any], clocks: Iterable[Floats]) -> Order:
    """Words such as "old" and "new" decide, then version numbers, then the time of the requests."""
    words = [has_words(value, *_AFTER) - has_words(value, *_BEFORE) for value in values]
    shapes = {_SERIAL.sub("#", str(value), count=1) for value in values}
    versions = [(_version(value), str(value).lower()) for value in values] if len(shapes) == 1 else []
    # A version that was read as a decimal has lost its zeros: 1.10 is 1.1.
    decimals = any(isinstance(value, float) and value % 1 for value in values)
    sequence: list[Any] = (_starts(clocks) or versions) if decimals else (versions or _starts(clocks))
    places = sorted(range(len(values)), key=lambda at: (words[at], sequence[at] if sequence else at))
    return Order([values[at] for at in places], bool(sequence) or len(set(words)) > 1)


def _version(value: object) -> tuple[float, ...]:
    if isinstance(value, int | float):
        return (value,)
    return tuple(map(float, re.findall(r"\d+", str(value))))


def _clock(table: Table, chosen: dict[str, Any]) -> Floats:
    clock, step = moments(table.frame, layout_of(table, **chosen))
    return np.empty(0) if clock is None else clock * (step or 1)


def _starts(clocks: Iterable[Floats]) -> list[float]:
    """When each side began, if they took turns: none began before the one ahead of it was half over."""
    spans = [
        (float(clock.min()), float(clock.mean())) if clock.size else (-math.inf, math.inf) for clock in clocks
    ]
    in_turn = all(middle < start for (_, middle), (start, _) in pairwise(sorted(spans)))
    return [start for start, _ in spans] if in_turn else []

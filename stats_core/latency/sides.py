"""Which of several versions, phases or files is before and which is after, whatever the order of the rows."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from stats_core.columns import has_words, name_words
from stats_core.inference import Floats
from stats_core.latency.layout import layout_of
from stats_core.latency.reading import moments, values_of
from stats_core.tables import Table

_BEFORE = name_words(
    "before baseline base old control main master stable previous prev pre original legacy off false trước cũ"
)
_AFTER = name_words("after new candidate canary treatment next latest post on true sau mới")
_SERIAL = re.compile(r"(\d+(?:[-._: ]\d+)*|\b[A-Z]\b)")  # as in "v1.10", "2025-03-01" and "Variant B"
_YEAR_LAST = re.compile(r"\d\d?\D\d\d?\D20\d\d(?!\d)")  # "01-02-2025" does not sort as a version does
_SINCE_1970 = 1e9  # a clock that reads less counts from the start of its own run


class Order(NamedTuple):
    """`values` from before to after. Unless it is `known`, nothing in the data gives the direction."""

    values: list[Any]
    known: bool


def order_of(table: Table, column: str, /, **chosen: Any) -> Order:
    """The values of a column that splits a table into sides. `chosen` is as in `from_table`."""
    values = sorted(values_of(table, column), key=lambda value: (_version(value), str(value)))
    clock, cells = _clock(table, chosen), table.frame[column]
    own = (
        clock[(cells == value).to_numpy(bool, na_value=False)] if clock.size else clock for value in values
    )
    places, known = _order(values, own)
    return Order([values[at] for at in places], known)


def order_of_files(files: Sequence[tuple[str, Table]]) -> list[int]:
    """The places of named tables, from before to after. Where nothing says, they stay as they are."""
    clocks = (_clock(table, {}) for _, table in files)
    return _order([name for name, _ in files], (clock[clock > _SINCE_1970] for clock in clocks))[0]


def _order(values: list[Any], clocks: Iterable[Floats]) -> tuple[list[int], bool]:
    """The places of the values, and whether anything gave their order.

    Words such as "old" and "new" decide, then version numbers, then the time of the requests.
    """
    words = [has_words(value, *_AFTER) - has_words(value, *_BEFORE) for value in values]
    versions = [(_version(value), str(value)) for value in values] if _in_series(values) else []
    # A version that was read as a decimal has lost its zeros: 1.10 is 1.1.
    decimals = any(isinstance(value, float) and value % 1 for value in values)
    sequence: list[Any] = (_starts(clocks) or versions) if decimals else (versions or _starts(clocks))
    places = sorted(range(len(values)), key=lambda at: (words[at], sequence[at] if sequence else at))
    return places, bool(sequence) or len(set(words)) > 1


def _in_series(values: list[Any]) -> bool:
    """Whether names differ in one number, date or capital letter, and in nothing else."""
    pieces = [_SERIAL.split(str(value)) for value in values]
    if len({tuple(each[::2]) for each in pieces}) > 1:
        return False
    differing = [serials for serials in zip(*pieces, strict=True) if len(set(serials)) > 1]
    return len(differing) == 1 and not any(map(_YEAR_LAST.match, differing[0]))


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

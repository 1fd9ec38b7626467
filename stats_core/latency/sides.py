"""Which files, or which versions in one file, are before and which are after."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from stats_core.columns import Kind, kind, require_columns
from stats_core.inference import Floats
from stats_core.latency import roles
from stats_core.latency.formats import recognise
from stats_core.latency.guessing import guess_time
from stats_core.latency.layout import LogLayout
from stats_core.latency.reading import moments
from stats_core.messages import InputError, msg
from stats_core.roles import Guess, Understanding, as_text, baseline, probe_of
from stats_core.tables import Table

MOST_PARTS = 50
_SINCE_1970 = 1e9
Clocks: TypeAlias = Mapping[Any, Floats]
_ENDING = re.compile(r"(\.[A-Za-z]\w{0,6}){1,2}$")
_NUMBER = re.compile(r"[-_ .]*(?:run|rep|trial|r|\()?[-_ ]?(\d+)\)?", re.IGNORECASE)


def settle_sides(
    found: Understanding, clocks: Clocks, column: str = ""
) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """Settle before and after among the keys of `clocks`, which hold the times of their requests."""
    labels = list(clocks)
    runs = {} if column else _numbered_runs(labels)
    runs = runs or {label: [label] for label in labels}
    pooled = {side: np.concatenate([clocks[each] for each in own]) for side, own in runs.items()}
    order = order_by(pooled, column)
    given = {as_text(each) for each in found.given.get("after", ())}
    free = [side for side in (order.value, *order.rivals) if given.isdisjoint(map(as_text, runs[side]))]
    sure = (order.settled and len(runs) == 2) or len(free) == 1
    # Of several that only their times put in order, the last two are the likeliest pair.
    likeliest = free[-2] if len(free) > 2 and not baseline(free).settled else (free or [order.value])[0]
    first: Guess[Any] = Guess(tuple(runs[likeliest]), "evidence" if sure else "open", why=order.why)
    before = found.settle(roles.BEFORE, first, labels)
    rest = [
        own for side in (order.value, *order.rivals) if (own := [x for x in runs[side] if x not in before])
    ]
    whole = [own for own in rest if own in runs.values()] or rest or [[]]
    left = [label for label in labels if label not in before]
    last: Guess[Any] = Guess(tuple(whole[-1]), "open" if len(whole) > 1 else "evidence", tuple(left))
    after = found.settle(roles.AFTER, last, labels)
    if not (before and after):
        raise InputError(msg("Choose at least one run for before and one for after."))
    if set(before) & set(after):
        raise InputError(
            msg("The same requests are chosen twice. Choose different ones for before and after.")
        )
    found.leave_out([as_text(each) for each in left if each not in after], msg("on neither side"))
    return before, after


def order_by(clocks: Clocks, column: str = "") -> Guess[Any]:
    timed = all(clock.size for clock in clocks.values())
    spans = (
        {side: (float(clock.min()), float(clock.mean())) for side, clock in clocks.items()} if timed else None
    )
    return baseline(list(clocks), column=column, spans=spans)


def clocks_by(table: Table, column: str, layout: LogLayout) -> Clocks:
    """The times of the requests with each value of a column."""
    values, clock, cells = values_of(table, column), _clock(table, layout), table.frame[column]
    return {
        each: clock[(cells == each).to_numpy(bool, na_value=False)] if clock.size else clock
        for each in values
    }


def clock_of_file(table: Table) -> Floats:
    """A clock that counts from the start of its own run cannot put files in order, and gives nothing."""
    probe = Table(probe_of(table.frame))
    tool = recognise(probe.frame)
    time = tool.time if tool and tool.time in probe.frame else guess_time(probe).value
    clock = _clock(probe, LogLayout(time=time))
    return clock[clock > _SINCE_1970]


def _clock(table: Table, layout: LogLayout) -> Floats:
    clock, step = moments(table.frame, layout)
    return np.empty(0) if clock is None else clock * (step or 1)


def values_of(table: Table, column: str) -> list[Any]:
    """The values that split a table into sides or runs, as first seen."""
    require_columns(table.frame, column)
    cells = table.frame[column].drop_duplicates().dropna()
    if not 0 < len(cells) <= MOST_PARTS:
        raise InputError(
            msg(
                "The column “{column}” must have 1 to {most} different values.",
                column=column,
                most=MOST_PARTS,
            )
        )
    return (cells.astype(str) if kind(cells) is Kind.TIME else cells).tolist()


def _numbered_runs(names: Sequence[str]) -> dict[str, list[str]]:
    """The two sides of files such as before_1 to before_3 and after_1 to after_3, or nothing."""
    for place in (-1, 0):
        sides: dict[str, dict[int, str]] = {}
        for name in names:
            stem = _ENDING.sub("", name)
            if numbers := list(_NUMBER.finditer(stem)):
                stem = stem[: numbers[place].start()] + stem[numbers[place].end() :]
            sides.setdefault(stem, {})[int(numbers[place][1]) if numbers else 0] = name
        counted = all(max(runs) <= 2 * len(runs) for runs in sides.values())
        if len(sides) == 2 < len(names) == sum(map(len, sides.values())) and counted:
            return {stem: [runs[at] for at in sorted(runs)] for stem, runs in sides.items()}
    return {}

"""From a table to its requests."""

import dataclasses
import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import Kind, as_floats, kind, require_columns
from stats_core.inference import generator
from stats_core.latency.clustering import FEWEST_TO_BATCH
from stats_core.latency.layout import Layout, layout_of
from stats_core.latency.outcomes import counts_errors, failures
from stats_core.latency.parts import Counts, Flags
from stats_core.latency.reported import is_summary
from stats_core.latency.requests import Requests
from stats_core.latency.sample import is_sorted
from stats_core.latency.units import NANOSECONDS, convert, epoch_unit, named_unit
from stats_core.messages import NO_VALUE, InputError, Message, msg, plural
from stats_core.tables import Table
from stats_core.threads import on_threads

MOST_REQUESTS = 10**12
ENDLESS = 1e306  # some tools write the largest float for "never finished"
MOST_PARTS = 50


def from_table(table: Table, **chosen: Any) -> Requests:
    """Find the requests in a table. `chosen` overrides fields of its `Layout`, such as `column` or `unit`."""
    if is_summary(table):
        raise InputError(
            msg("This file holds summaries, not single requests. Export one row for each request instead.")
        )
    layout = layout_of(table, **chosen)
    if layout.column is None:
        raise InputError(
            msg("No column looks like a duration. Choose the one that holds the response times.")
        )
    if layout.coded and layout.success is None:
        raise InputError(
            msg(
                "Nothing says which code in “{column}” means success: some programs write 0 and others 1. "
                "Set “success” to the right one.",
                column=layout.coded,
            )
        )
    frame, column = _rows(table.frame, layout), layout.column
    # Telling the endpoints apart takes as long as all the rest.
    jobs: list[Callable[[], Any]] = [
        lambda: _read(frame, layout, column),
        lambda: _labels(frame[layout.group]) if layout.group else (None, ()),
    ]
    (requests, rows), (labels, names) = on_threads(operator.call, jobs, rows=len(frame))
    ordered: Requests = dataclasses.replace(requests, labels=labels, names=names).take(rows)
    return dataclasses.replace(ordered, notes=(*ordered.notes, *_hidden_failures(ordered)))


def runs_from_table(table: Table, run: str, **chosen: Any) -> list[Requests]:
    """The requests of each run, for a table whose column `run` tells several runs apart."""
    chosen["success"] = layout_of(table, **chosen).success  # a run with no failures cannot show it
    return [from_table(table.where(run, one_of=[name]), **chosen) for name in values_of(table, run)]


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


def _read(frame: pd.DataFrame, layout: Layout, column: str) -> tuple[Requests, Counts | slice]:
    """Every row as the file has it, and the usable rows in order of arrival."""
    times = _durations(frame, column, layout.start, layout.unit)
    counts = _counts(frame[layout.count]) if layout.count else None
    bad = _failures(frame, layout)
    clock, step = moments(frame, layout)
    if clock is not None:
        clock = clock - clock.min()
        clock *= step or 1

    usable = (times >= 0) & (times < ENDLESS)
    usable = usable if bad is None else usable | bad
    notes = tuple(_notes(frame, layout, left_out=usable.size - int(np.count_nonzero(usable))))
    usable = usable if counts is None else usable & (counts > 0)
    if not usable.any():
        raise InputError(msg("The column “{column}” holds no durations of zero or more.", column=column))
    rows: Counts | slice = slice(None) if usable.all() else np.flatnonzero(usable)
    by_duration = is_sorted(times[rows])
    if clock is not None:
        if by_duration and np.count_nonzero(usable) >= FEWEST_TO_BATCH:
            # ApacheBench sorts by duration and counts whole seconds. Left so, each second would be a ramp.
            rows = generator(None).permutation(np.flatnonzero(usable))
        ticks = clock[rows].view(np.int64)  # in the same order, as none is negative, and quicker to sort
        if (ticks[1:] < ticks[:-1]).any():
            order = np.argsort(ticks, kind="stable")
            rows = order if isinstance(rows, slice) else rows[order]
    in_order = counts is None and (clock is not None or not by_duration)
    clock = clock if step else None
    return Requests(
        times, layout.unit, bad, counts, clock, in_order=in_order, layout=layout, notes=notes
    ), rows


def _labels(column: pd.Series) -> tuple[Counts, Any]:
    codes, cells = pd.factorize(column, use_na_sentinel=False)
    names = cells.astype(str)
    names = names.str.removesuffix(".0") if cells.dtype.kind == "f" else names
    merged, distinct = pd.factorize(names.where(cells.notna(), NO_VALUE))
    return merged.astype(np.min_scalar_type(len(distinct)))[codes], distinct.array


def _rows(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """In a long file, only the rows of one metric."""
    if not ((tool := layout.format) and tool.metric):
        return frame
    if layout.metric not in layout.metrics:
        raise InputError(msg("Choose which metric to read. This file has {metrics}.", metrics=layout.metrics))
    wanted = {tool.metric: layout.metric, **tool.only}
    keep = np.all([frame[name] == value for name, value in wanted.items()], axis=0)
    used = (layout.column, layout.start, layout.time, layout.group, layout.count, *layout.outcome)
    return frame.loc[keep, [name for name in dict.fromkeys(used) if name]]


def _durations(frame: pd.DataFrame, column: str, start: str | None, unit: str | None) -> NDArray[np.float64]:
    ends = frame[column]
    if start is None:
        if kind(ends) is Kind.TIME:
            raise InputError(msg("The column “{column}” holds moments. Choose a start too.", column=column))
        return as_floats(ends)
    starts = frame[start]
    if kind(starts) is not kind(ends) or kind(ends) not in (Kind.NUMBER, Kind.TIME):
        raise InputError(msg("The start and the end must both be times, or both be numbers."))
    if kind(ends) is Kind.TIME:
        gaps = pd.to_datetime(ends, utc=True) - pd.to_datetime(starts, utc=True)
        return as_floats(gaps / pd.Timedelta(int(NANOSECONDS[unit or "ms"])))
    return as_floats(ends - starts)  # before the cast, which would round nanoseconds since 1970


def _failures(frame: pd.DataFrame, layout: Layout) -> Flags | None:
    # In a file without a header, only its place says that a second outcome column holds error messages.
    second = layout.format.outcomes[0][1:] if layout.format and layout.format.outcomes else ()
    marks = [
        as_floats(frame[name]) != layout.success
        if name == layout.coded
        else failures(frame[name], names_errors=name in second)
        for name in layout.outcome
    ]
    return reduce(operator.or_, marks) if marks else None


def _counts(column: pd.Series) -> Counts:
    counts = np.nan_to_num(as_floats(column), nan=0, posinf=-1, neginf=-1)
    if ((counts < 0) | (counts > MOST_REQUESTS) | (counts % 1 != 0)).any() or counts.sum() > MOST_REQUESTS:
        raise InputError(
            msg(
                "The counts in “{column}” must be whole numbers, zero or more, and at most {most} in all.",
                column=str(column.name),
                most=MOST_REQUESTS,
            )
        )
    return counts.astype(np.int64)


def moments(frame: pd.DataFrame, layout: Layout) -> tuple[NDArray[np.float64] | None, float | None]:
    """When each request arrived, and the seconds in a step of that clock if it gives more than an order."""
    if layout.time is None:
        return None, None
    column = frame[layout.time]
    if kind(column) is Kind.TEXT:
        column = pd.to_numeric(column, errors="coerce")
    clock = as_floats(column)
    known = np.isfinite(clock)
    if not known.any():
        return None, None
    if not known.all():  # a request without a time stays beside its neighbour in the file
        clock = as_floats(pd.Series(clock).where(known).ffill().bfill())
    unit = "s" if kind(column) is Kind.TIME else epoch_unit(column) or named_unit(layout.time)
    if unit is None and (
        layout.time == layout.start or (layout.format and layout.time == layout.format.time)
    ):
        unit = layout.unit if layout.format is None else layout.format.unit
    return clock, convert(1, unit, "s") if unit else None


def _notes(frame: pd.DataFrame, layout: Layout, left_out: int) -> Iterator[Message]:
    if layout.coded:
        yield msg(
            "In “{column}”, {code} is taken as a success and every other code as a failure.",
            column=layout.coded,
            code=layout.success,
        )
    for name in () if layout.format else layout.outcome:
        if counts_errors(frame[name]):
            yield msg(
                "A request with “{column}” above zero is taken as failed, even if a retry saved it.",
                column=name,
            )
    if left_out:
        yield plural(
            "{n} row has a blank, negative or infinite duration and is left out.",
            "{n} rows have a blank, negative or infinite duration and are left out.",
            n=left_out,
        )
    if layout.format and layout.format.name == "hey":
        yield msg("hey writes no row for a request that got no answer, so the error rate may be too low.")


def _hidden_failures(requests: Requests) -> Iterator[Message]:
    """Look for heaps at a timeout and at zero that stand apart from the other requests."""
    times = requests.times
    if requests.bad is not None or requests.counts is not None or times.size < 20:
        return
    longest, positive = times.max(), times[times > 0]
    piled, near = (int(np.count_nonzero(times >= share * longest)) for share in (0.99, 0.8))
    if max(5, times.size / 200, 0.8 * near) <= piled < times.size / 2:
        yield msg(
            "{n} requests pile up at the longest time. They may be timeouts, but no column says so.", n=piled
        )
    # Whole-number durations that start at 0, 1, 2 are merely rounded.
    if 0 < positive.size < times.size and positive.min() != 1:
        yield plural(
            "{n} request took no time at all. It may be a failure, but no column says so.",
            "{n} requests took no time at all. They may be failures, but no column says so.",
            n=times.size - positive.size,
        )

"""From a table to its requests."""

import dataclasses
import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import Kind, as_floats, kind
from stats_core.inference import generator
from stats_core.latency.clustering import FEWEST_TO_BATCH
from stats_core.latency.formats import Format, other_rows
from stats_core.latency.layout import LogLayout
from stats_core.latency.outcomes import counts_errors, failures
from stats_core.latency.parts import Counts, Flags
from stats_core.latency.requests import Requests
from stats_core.latency.sample import is_sorted
from stats_core.latency.units import NANOSECONDS, convert, epoch_unit, named_unit
from stats_core.messages import NO_VALUE, InputError, Message, msg, plural
from stats_core.roles import as_text
from stats_core.tables import Table
from stats_core.threads import on_threads

MOST_REQUESTS = 10**12
ENDLESS = 1e306  # some tools write the largest float for "never finished"


def read_requests(table: Table, layout: LogLayout) -> Requests:
    """The one pass over the rows. All the statistics work on its result."""
    if counted_in_engine(table, layout):
        from stats_core.engines.latency import count_requests

        return count_requests(table, layout)
    frame, left_out = _rows(table.frame, layout)
    jobs: list[Callable[[], Any]] = [lambda: _read(frame, layout), lambda: _labels(frame, layout.group)]
    (requests, rows), (labels, names) = on_threads(operator.call, jobs, rows=len(frame))
    ordered: Requests = dataclasses.replace(requests, labels=labels, names=names).take(rows)
    return dataclasses.replace(ordered, notes=(*left_out, *ordered.notes, *_hidden_failures(ordered)))


def counted_in_engine(table: Table, layout: LogLayout) -> bool:
    """A tool's log with rows that are no requests, such as JMeter's sub-results, is read from its sample."""
    return table.is_sample and not (
        layout.format and layout.samples != "all" and other_rows(table.frame, layout.format)
    )


def metric_rows(frame: pd.DataFrame, tool: Format, metric: str) -> Flags:
    wanted = {str(tool.metric): metric, **tool.only}
    rows: Flags = np.all([frame[name] == value for name, value in wanted.items()], axis=0)
    return rows


def untimed_rows(times: NDArray[np.float64]) -> Flags:
    """Blank and negative durations, and zeros that stand apart. Times that run 0, 1, 2 are merely rounded."""
    untimed = ~(times > 0)
    if untimed.any() and (untimed.all() or times[~untimed].min() <= _step(times[~untimed])):
        return ~(times >= 0)
    return untimed


def _step(times: NDArray[np.float64]) -> float:
    return 2 * float(np.diff(np.unique(times[:1000])).min(initial=np.inf)) if times.size > 20 else np.inf


def _read(frame: pd.DataFrame, layout: LogLayout) -> tuple[Requests, Counts | slice]:
    """Every row as the file has it, and the usable rows in order of arrival."""
    times = _durations(frame, layout.column, layout.start, layout.unit)
    counts = _counts(frame[layout.count]) if layout.count else None
    bad = untimed_rows(times) if layout.untimed == "failed" else _failures(frame, layout)
    clock, step = moments(frame, layout)
    if clock is not None:
        clock = clock - clock.min()
        clock *= step or 1

    usable = (times >= 0) & (times < ENDLESS)
    usable = usable if bad is None else usable | bad
    notes = tuple(_notes(frame, layout, left_out=usable.size - int(np.count_nonzero(usable))))
    usable = usable if counts is None else usable & (counts > 0)
    if not usable.any():
        raise InputError(
            msg("The column “{column}” holds no durations of zero or more.", column=layout.column)
        )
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
    requests = Requests(times, layout.unit, bad, counts, clock, in_order=in_order, layout=layout, notes=notes)
    return requests, rows


def _labels(frame: pd.DataFrame, column: str | None) -> tuple[Counts | None, Any]:
    """Each row's number among the names of the groups. Cells that read the same are one group."""
    if column is None:
        return None, ()
    codes, distinct = frame[column].array.factorize(use_na_sentinel=False)
    cells = pd.Series(distinct)
    texts = cells.astype(str).str.removesuffix(".0") if cells.dtype.kind == "f" else cells.astype(str)
    merged, names = pd.factorize(texts.where(cells.notna(), NO_VALUE))
    return merged.astype(np.min_scalar_type(len(names))).take(codes), names.array


def _rows(frame: pd.DataFrame, layout: LogLayout) -> tuple[pd.DataFrame, list[Message]]:
    """The rows that are the tool's requests, and what was left out."""
    if not (tool := layout.format):
        return frame, []
    used = (layout.column, layout.start, layout.time, layout.group, layout.count, *layout.outcome)
    marks = (tool.phase, tool.message, *tool.groups)
    names = [name for name in dict.fromkeys((*used, *marks)) if name in frame.columns]
    frame = frame.loc[metric_rows(frame, tool, layout.metric), names] if layout.metric else frame[names]
    other = {} if layout.samples == "all" else other_rows(frame, tool)
    if layout.samples == "transactions" and "transactions" in other:
        return frame[other["transactions"]], [msg("Only the transaction rows are counted.")]
    keep = ~np.any(list(other.values()), axis=0)
    if not keep.any() or not other:
        return frame, []
    return frame[keep], [_left_out(name, int(rows.sum())) for name, rows in other.items()]


def _left_out(sort: str, n: int) -> Message:
    if sort == "setup":
        return plural(
            "{n} request of the test’s setup or teardown is left out.",
            "{n} requests of the test’s setup or teardown are left out.",
            n=n,
        )
    if sort == "transactions":
        return plural(
            "{n} transaction row is left out, as it adds up requests that are counted.",
            "{n} transaction rows are left out, as they add up requests that are counted.",
            n=n,
        )
    return plural(
        "{n} sub-result (a redirect or an embedded resource) is left out, as its parent’s time includes it.",
        "{n} sub-results (redirects and embedded resources) are left out, "
        "as their parents’ times include them.",
        n=n,
    )


def _durations(frame: pd.DataFrame, column: str, start: str | None, unit: str | None) -> NDArray[np.float64]:
    ends = frame[column]
    if start is None:
        if kind(ends) is Kind.TIME:
            raise InputError(
                msg(
                    "The column “{column}” holds timestamps, not durations. Choose a start time to subtract.",
                    column=column,
                )
            )
        return as_floats(ends)
    starts = frame[start]
    if kind(starts) is not kind(ends) or kind(ends) not in (Kind.NUMBER, Kind.TIME):
        raise InputError(msg("The start and the end must both be times, or both be numbers."))
    if kind(ends) is Kind.TIME:
        gaps = pd.to_datetime(ends, utc=True) - pd.to_datetime(starts, utc=True)
        return as_floats(gaps / pd.Timedelta(int(NANOSECONDS[unit or "ms"])))
    return as_floats(ends - starts)  # before the cast, which would round nanoseconds since 1970


def _failures(frame: pd.DataFrame, layout: LogLayout) -> Flags | None:
    marks = [failed_rows(frame[name], layout) for name in layout.outcome]
    return reduce(operator.or_, marks) if marks else None


def failed_rows(outcome: pd.Series, layout: LogLayout) -> Flags:
    if outcome.name == layout.coded:
        return ~_among(outcome, layout.success)
    # In a file without a header, only its place says that a second outcome column holds error messages.
    second = layout.format.outcomes[0][1:] if layout.format and layout.format.outcomes else ()
    return failures(outcome, names_errors=outcome.name in second)


def _among(column: pd.Series, values: tuple[Any, ...]) -> Flags:
    """A code may be a number in one file and text in another, beside words."""
    wanted = set(map(as_text, values))
    return column.isin(
        [cell for cell in column.dropna().unique().tolist() if as_text(cell) in wanted]
    ).to_numpy()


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


def moments(frame: pd.DataFrame, layout: LogLayout) -> tuple[NDArray[np.float64] | None, float | None]:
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


def left_out_note(rows: int) -> Message:
    return plural(
        "{n} row has a blank, negative or infinite duration and is left out.",
        "{n} rows have a blank, negative or infinite duration and are left out.",
        n=rows,
    )


def _notes(frame: pd.DataFrame, layout: LogLayout, left_out: int) -> Iterator[Message]:
    for name in () if layout.format else layout.outcome:
        if counts_errors(frame[name]):
            yield msg(
                "A request with “{column}” above zero is taken as failed, even if a retry saved it.",
                column=name,
            )
    if left_out:
        yield left_out_note(left_out)
    if layout.format and layout.format.name in ("hey", "oha"):
        yield msg(
            "{tool} writes no row for a request that got no answer, so the error rate may be too low.",
            tool=layout.format.name,
        )


def _hidden_failures(requests: Requests) -> Iterator[Message]:
    """Look for heaps at a timeout and at zero that stand apart from the other requests."""
    times = requests.times
    if requests.bad is not None or requests.counts is not None or times.size < 20:
        return
    longest = times.max()
    piled, near = (int(np.count_nonzero(times >= share * longest)) for share in (0.99, 0.8))
    if max(5, times.size / 200, 0.8 * near) <= piled < times.size / 2:
        yield msg(
            "{n} requests took about as long as the slowest. They may be timeouts, but no column says so.",
            n=piled,
        )
    if zeros := int(np.count_nonzero(untimed_rows(times))):
        yield plural(
            "{n} request has a response time of zero. It may be a failure, but no column says so.",
            "{n} requests have a response time of zero. They may be failures, but no column says so.",
            n=zeros,
        )

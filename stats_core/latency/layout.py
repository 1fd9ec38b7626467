"""Which columns of a table hold the durations, the outcomes, the clock and the endpoints."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import (
    Kind,
    as_floats,
    columns_of,
    find_column,
    has_words,
    is_identifier,
    kind,
    name_words,
    numeric_columns,
    require_columns,
)
from stats_core.latency.formats import K6_TIMINGS, Format, recognise
from stats_core.latency.outcomes import guess_outcome, guess_success, has_bare_codes
from stats_core.latency.units import check_unit, epoch_unit, is_rate, named_unit
from stats_core.tables import Table

LATENCY_WORDS = ("response time", "end to end", "e2e", "latency", "latencies", "rtt", "round trip")
_DURATIONS = (
    *("response time", "end to end", "e2e", "total time", "request time", "elapsed", "duration", "durations"),
    *("latency", "latencies", "responsetime", "took", "time taken", "rtt", "round trip", "ttfb", "ttft"),
    *(
        "first token",
        "processing time",
        "execution time",
        "load time",
        "runtime",
        "rt",
        "thời gian",
        "độ trễ",
    ),
)
_NOT_DURATIONS = (
    "tokens",
    "count",
    "number",
    "num",
    "bytes",
    "size",
    "throughput",
    "rate",
    "timestamp",
    "le",
)
_WHOLES = ("end to end", "e2e", "total", "overall", "tổng")
_PARTS = (
    *("dns", "namelookup", "connect", "tls", "queue", "db", "sql", "upstream", "ttfb", "ttft", "first token"),
    *("timeout", "limit", "request processing", "response processing"),
)
_NOT_UNLESS_NAMED = ("token", "start", "end", "offset", "timeout", "limit", "at", "ts", "length", "status")
_STARTS = ("start", "started", "begin", "began", "sent", "request", "created")
_ENDS = ("end", "ended", "finish", "finished", "stop", "completed", "received", "response")
_CLOCKS = ("start", "started", "timestamp", "time", "ts", "date", "datetime", "offset", "elapsed")
_GROUPS = ("endpoint", "route", "operation", "label", "transaction", "path", "api", "url", "uri", "name")
_OTHER_GROUPS = ("service", "model", "method", "region", "host", "version", "group")
_VERSIONS = ("version", "release", "build", "variant", "commit", "branch", "deployment", "side", "phase")
_RUNS = ("run", "run id", "run number", "test run", "trial", "repeat", "repetition", "replicate")
_COUNTS = (
    *("count", "cnt", "requests", "request count", "num requests", "n requests", "total requests", "n"),
    *("frequency", "freq", "hits", "calls", "occurrences", "samples", "count star", "row count"),
    *("request cnt", "total count", "number of requests", "số lượng", "số lần"),
)


@dataclass(frozen=True)
class Layout:
    """How a table is read. With a `start`, `column` is the end of each request, else its duration.

    `count` says how many requests each row stands for. `metric` is one of the `metrics` of a long file.
    `coded` is an `outcome` column of bare codes such as 0 and 1, among which `success` is the good one.
    `version` tells before from after, and `run` one run from another, where one file holds them all.
    """

    column: str | None = None
    start: str | None = None
    unit: str | None = None
    outcome: tuple[str, ...] = ()
    time: str | None = None
    group: str | None = None
    count: str | None = None
    metric: str | None = None
    success: int | None = None
    coded: str | None = field(default=None, repr=False)
    version: str | None = field(default=None, repr=False)
    run: str | None = field(default=None, repr=False)
    metrics: tuple[str, ...] = field(default=(), repr=False)
    format: Format | None = field(default=None, repr=False)


def layout_of(table: Table, **chosen: Any) -> Layout:
    """Guess the layout around the fields that are `chosen`. `None` chooses no such column, or no unit."""
    frame = table.frame
    if isinstance(chosen.get("outcome", ()), str | list | None):
        outcome = chosen["outcome"]
        chosen["outcome"] = (outcome,) if isinstance(outcome, str) else tuple(outcome or ())
    named = [chosen.get(role) for role in ("column", "start", "time", "group", "count")]
    require_columns(frame, *named, *chosen.get("outcome", ()))
    check_unit(chosen.get("unit"))
    tool = recognise(frame)
    guess = _from_format(frame, tool) if tool else _from_names(table)
    if chosen.get("column", guess.column) != guess.column:
        guess = dataclasses.replace(guess, start=None)
    layout = dataclasses.replace(guess, **_sides(frame) | chosen)
    if layout.count == layout.column:
        layout = dataclasses.replace(layout, count=None)
    found: dict[str, Any] = {"unit": _unit(table, layout)}
    if not tool and (coded := next((name for name in layout.outcome if has_bare_codes(frame[name])), None)):
        others = [frame[name] for name in layout.outcome if name != coded]
        found |= {"coded": coded, "success": guess_success(frame[coded], others)}
    return dataclasses.replace(layout, **{role: value for role, value in found.items() if role not in chosen})


def duration_column(table: Table) -> str | None:
    """The column whose name, or whose cells' unit, says that it holds durations."""
    frame = table.frame
    plausible = [name for name in numeric_columns(frame) if _could_be_duration(name)]
    named = [name for name in plausible if has_words(name, *_DURATIONS) and _measures(frame[name])]
    # Beside another duration, an "elapsed" that only rises is the time since the test began.
    named = [name for name in named if not (has_words(name, "elapsed") and _ticks(frame[name]))] or named
    timed = (
        name
        for name in plausible
        if (named_unit(name) or named_unit(table.units.get(name, "")) or has_words(name, "time"))
        and not has_words(name, *_NOT_UNLESS_NAMED)
        and _measures(frame[name])
        and (len(plausible) == 1 or not _ticks(frame[name]))
    )
    ranked = [*filter(None, [find_column(named, *_DURATIONS)]), *named, *timed]
    # A whole request comes before any one step of it.
    whole = [name for name in ranked if not has_words(name, *_PARTS)] or ranked
    plain = {*" ".join((*_WHOLES, *_DURATIONS)).split()}
    totals = [name for name in whole if all(word in plain or named_unit(word) for word in name_words(name))]
    return find_column(totals, *_WHOLES) or next(iter(whole), None)


def _from_format(frame: pd.DataFrame, tool: Format) -> Layout:
    def present(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name in frame.columns)

    metrics: tuple[str, ...] = ()
    if tool.metric:
        recorded = dict.fromkeys(map(str, frame[tool.metric].dropna().unique()))
        metrics = tuple(dict.fromkeys([*(name for name in K6_TIMINGS if name in recorded), *recorded]))
    return Layout(
        column=tool.durations[0],
        outcome=next(filter(None, map(present, tool.outcomes)), ()),
        time=tool.time if tool.time in frame.columns else None,
        group=next(iter(present(tool.groups)), None),
        metric=next((name for name in metrics if name in K6_TIMINGS), None),
        metrics=metrics,
        format=tool,
    )


def _from_names(table: Table) -> Layout:
    frame = table.frame
    times = columns_of(frame, Kind.TIME)
    numbers = numeric_columns(frame)
    counts = [name for name in numbers if find_column([name], *_COUNTS, exact=True) and _counts(frame[name])]
    if times:  # in a log of single requests, these count something else, such as the results of a search
        counts = [name for name in counts if not find_column([name], "n", "hits", "samples", exact=True)]
    elif not counts and (total := find_column(numbers, "total", exact=True)) and _tallies(frame, total):
        counts = [total]
    column, start = duration_column(table), None
    if column is None:
        moments = times + [name for name in numbers if _is_moment(name)]
        start, column = find_column(moments, *_STARTS), find_column(moments, *_ENDS)
        if not (start and column and start != column and kind(frame[start]) is kind(frame[column])):
            start, column = None, _only_numbers(frame, [name for name in numbers if name not in counts])
    clocks = times + [
        name
        for name in numbers
        if name != column and has_words(name, *_CLOCKS) and (epoch_unit(frame[name]) or _ticks(frame[name]))
    ]
    outcome = guess_outcome(frame, counted=bool(counts))
    labels = [name for name in columns_of(frame, Kind.TEXT) if name not in outcome and _repeats(frame[name])]
    return Layout(
        column=column,
        start=start,
        outcome=outcome,
        time=start or find_column(clocks, *_CLOCKS) or next(iter(clocks), None),
        group=find_column(labels, *_GROUPS, *_OTHER_GROUPS) or next(iter(labels), None),
        count=next(iter(counts), None),
    )


def _sides(frame: pd.DataFrame) -> dict[str, Any]:
    names = [name for name in frame.columns if not has_words(name, "tls", "http", "proto", "time", "ms", "s")]
    found = {"version": find_column(names, *_VERSIONS), "run": find_column(names, *_RUNS, exact=True)}
    return {role: name for role, name in found.items() if name and _repeats(frame[name])}


def _unit(table: Table, layout: Layout) -> str | None:
    if layout.column is None:
        return None
    column, tool = table.frame[layout.column], layout.format
    if kind(column) is Kind.TIME:
        return "ms"
    if tool and layout.column in tool.durations and layout.column not in table.units:
        return tool.unit if not tool.metric or layout.metric in K6_TIMINGS else None
    stated = named_unit(table.units.get(layout.column, layout.column))
    return stated or (epoch_unit(column) if layout.start else None)


def _could_be_duration(name: str) -> bool:
    return not (is_rate(name) or has_words(name, *_NOT_DURATIONS))


def _measures(column: pd.Series) -> bool:
    return not (is_identifier(column) or epoch_unit(column))


def _is_moment(name: str) -> bool:
    """Such as "start", "end_ms" or "sent_at", but not "end_balance" or "request_size"."""
    plain = {*_STARTS, *_ENDS, *_CLOCKS, "at", "unix", "nano", "epoch"}
    return all(word in plain or named_unit(word) for word in name_words(name))


def _only_numbers(frame: pd.DataFrame, numbers: list[str]) -> str | None:
    """A bare column, or the one column of a log that is just called "value"."""
    left = [
        name
        for name in numbers
        if _could_be_duration(name) and not has_words(name, *_NOT_UNLESS_NAMED)
        if frame.shape[1] == 1 or _measures(frame[name])
    ]
    others = [name for name in frame.columns if name not in left]
    bare = all(find_column([name], *_COUNTS, exact=True) or is_identifier(frame[name]) for name in others)
    if len(left) != 1:
        return None
    return left[0] if bare or (frame.shape[1] <= 3 and has_words(left[0], "value", "column")) else None


def _ticks(column: pd.Series) -> bool:
    """Whether a column only rises, as a clock does."""
    head = column.head(1000).dropna()
    return head.nunique() > 2 and head.is_monotonic_increasing


def _counts(column: pd.Series) -> bool:
    head = as_floats(column.head(1000))
    numbers_rows = head.size > 3 and np.array_equal(head, head[0] + np.arange(head.size))
    return not numbers_rows and bool((head >= 0).all() and (np.floor(head) == head).all())


def _tallies(frame: pd.DataFrame, total: str) -> bool:
    """Whether `total` counts the values beside it, each listed once and in order."""
    others = [name for name in numeric_columns(frame) if name != total]
    if len(others) != 1 or has_words(others[0], *_PARTS) or not _counts(frame[total]):
        return False
    values = frame[others[0]]
    return values.is_unique and (values.is_monotonic_increasing or frame[total].is_monotonic_decreasing)


def _repeats(column: pd.Series) -> bool:
    spread = column.iloc[:: max(len(column) // 2000, 1) | 1].dropna()
    return 1 < spread.nunique() <= len(spread) / 2

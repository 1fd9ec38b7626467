"""Files that hold summaries. They are shown as reported, and never averaged or taken as requests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stats_core.columns import (
    Kind,
    as_floats,
    columns_of,
    find_column,
    has_words,
    name_words,
    numeric_columns,
)
from stats_core.latency.formats import recognise
from stats_core.latency.guessing import LATENCY_WORDS, durations_named
from stats_core.latency.sample import PERCENTILES
from stats_core.latency.summaries import Reported, percentile_in, tool_summary
from stats_core.latency.units import epoch_unit, named_unit
from stats_core.messages import InputError, msg
from stats_core.roles import as_table, as_text, is_total
from stats_core.tables import Table

_AVERAGES = ("average", "avg", "mean")
_NAMES = ("name", "label", "endpoint", "route", "path", "request")
_SUMS = ("total", "sum", "min", "max", "std", "stddev")
# The tools whose summaries are in milliseconds, by a column that gives each away.
_TOOLS = {"Failures/s": "Locust", "# Samples": "JMeter", "#Samples": "JMeter", "Time in ms": "ApacheBench"}


def is_summary(table: Table | pd.DataFrame) -> bool:
    """Whether each row sums up many requests."""
    table = as_table(table)
    if recognise(table.frame):
        return False
    if tool_summary(table) or len(_percentile_columns(table.frame)) > 1 or _curve_columns(table.frame):
        return True
    named = durations_named(table)
    summed = [name for name in named if percentile_in(name) is not None or has_words(name, *_AVERAGES)]
    # "mean_itl_ms" beside "latency_ms" is a figure of one request.
    return bool(summed) and (
        named[0] in summed or all(has_words(n, *_SUMS) for n in named if n not in summed)
    )


def is_of_a_tool(frame: pd.DataFrame) -> bool:
    """Whether a known tool wrote a table in just the layout that it has."""
    return bool(recognise(frame) or tool_summary(Table(frame)))


def suits(frame: pd.DataFrame) -> bool:
    """Whether a table looks like a load test or a request log. It reads only the first rows."""
    table = Table(frame.head(1000))
    if is_of_a_tool(table.frame) or any(name in frame for name in (*_TOOLS, "1/(1-Percentile)")):
        return True
    return any(
        has_words(name, *LATENCY_WORDS) or named_unit(name) in ("ns", "us", "ms")
        for name in durations_named(table)[:1]
    )


def reported(table: Table | pd.DataFrame) -> Reported:
    """Read a tool's summary, or any table with a column for each percentile or one of averages."""
    table = as_table(table)
    frame = table.frame
    if not is_summary(table) or frame.empty:
        raise InputError(msg("This table holds no summaries."))
    tool = next((tool for name, tool in _TOOLS.items() if name in frame.columns), None)
    if curve := _curve_columns(frame):
        return _curve(frame, *curve, tool)
    return tool_summary(table) or _any_summary(table, tool)


def _any_summary(table: Table, tool: str | None) -> Reported:
    frame = table.frame if table.totals is None else pd.concat([table.frame, table.totals], ignore_index=True)
    numbers, percentiles = numeric_columns(frame), _percentile_columns(frame)
    # An average or a maximum may be of anything, so one that is named as a duration goes first.
    timings = [*durations_named(table), *(name for name in numbers if len(name_words(name)) == 1)]
    timings = [name for name in timings if name in numbers and not has_words(name, "total")]
    clocks = columns_of(frame, Kind.TIME) + [name for name in numbers if epoch_unit(frame[name]) == "s"]
    texts = columns_of(frame, Kind.TEXT)
    sources = {
        "time": next(iter(clocks), None),
        "name": find_column(texts, *_NAMES) or next(iter(texts), None),
        "requests": find_column(numbers, "request count", "samples", "total requests")
        or find_column(numbers, "requests", "count", exact=True),
        "failed": find_column(numbers, "failure count", "error count")
        or find_column(numbers, "errors", "failures", "failed", "failed requests", exact=True),
        "mean": find_column(timings, *_AVERAGES),
        **{f"p{p:g}": name for p, name in sorted(percentiles.items())},
        "max": find_column(timings, "max"),
    }
    rows = pd.DataFrame({role: frame[name] for role, name in sources.items() if name})
    counts = [name for name in numbers if "%" not in name + table.units.get(name, "")]
    fine = find_column(counts, "successful", "successful requests", "successes", "success count", exact=True)
    if fine and "requests" in rows:  # the failures may be split over columns, such as errors and timeouts
        rows = rows.assign(failed=rows["requests"] - frame[fine]).filter(list(sources))
    if not (tool or clocks or ("name" in rows and rows["name"].is_unique)):
        settings = [name for name in numbers if name not in (*sources.values(), *timings)]
        rows = pd.concat(
            [_row_names(frame, texts, settings), rows.drop(columns="name", errors="ignore")], axis=1
        )
    if "time" in rows and rows["time"].dtype.kind != "M":
        rows["time"] = pd.to_datetime(rows["time"], unit="s", errors="coerce")
    named = (
        named_unit(table.units.get(name, name)) for name in (*percentiles.values(), sources["mean"]) if name
    )
    totals = rows[rows["name"].map(is_total).astype(bool)] if "name" in rows else rows[:0]
    # A row called "combined" may be one more setup, so its count or its place must bear it out.
    is_sum = (
        2 * totals["requests"] == rows["requests"].sum()
        if "requests" in rows
        else totals.index == len(rows) - 1
    )
    whole = rows if len(rows) == 1 else totals[is_sum]
    if "time" in rows and len(rows) > 1:
        # Each row covers its own window. Only Locust's counts run on from the start.
        rows = totals if len(totals) else rows
        whole = rows.tail(1).filter(["requests", "failed"]) if tool == "Locust" else rows[:0]
    unit = "ms" if tool else next(filter(None, named), None)
    found = Reported.of(tool, unit, rows, whole.iloc[-1] if len(whole) else None)
    used = {role: name for role, name in sources.items() if name and (role == "mean" or percentile_in(role))}
    summed = [name for name in numbers if percentile_in(name) or has_words(name, *_AVERAGES)]
    unused = tuple(name for name in summed if name not in used.values())
    return found if tool else replace(found, columns=used, unused=unused)


def _row_names(frame: pd.DataFrame, texts: list[str], settings: list[str]) -> pd.DataFrame:
    """A benchmark's row is known by its labels, and by as many settings as tell the rows apart."""
    labels = [name for name in texts if frame[name].nunique() > 1]
    for name in settings:
        if (not labels or frame.duplicated(labels).any()) and frame[name].nunique() > 1:
            labels.append(name)
    cells = [[f"{name} " * (name in settings) + as_text(cell) for cell in frame[name]] for name in labels]
    return pd.DataFrame({"name": list(map(", ".join, zip(*cells, strict=True)))} if labels else {})


def _percentile_columns(frame: pd.DataFrame) -> dict[float, str]:
    """A column called "50%" wins over a median."""
    names = [name for name in numeric_columns(frame)[::-1] if percentile_in(name)]
    # Of several measures, each with its percentiles, the first that is best named as a duration.
    order = durations_named(Table(frame[names[::-1]]))[::-1] if len(names) > 1 else []
    names.sort(key=lambda name: order.index(name) if name in order else -1)
    names.sort(key=lambda name: not has_words(name, "median"))
    return {p: name for name in names if (p := percentile_in(name)) is not None}


def _curve_columns(frame: pd.DataFrame) -> tuple[str, str] | None:
    numbers = numeric_columns(frame)
    share = find_column(numbers, "percentile", "quantile", "percentage served", exact=True)
    value = find_column(numbers, "value", "time", "latency", "duration", "ms")
    return (share, value) if share and value and frame[share].dropna().is_monotonic_increasing else None


def _curve(frame: pd.DataFrame, share: str, value: str, tool: str | None) -> Reported:
    shares, values = as_floats(frame[share]), as_floats(frame[value])
    known = np.isfinite(shares) & np.isfinite(values)
    if not known.any():
        raise InputError(msg("This table holds no summaries."))
    shares, values = shares[known], values[known]
    shares = np.round(shares * 100, 9) if shares.max() <= 1 else shares
    counted = "TotalCount" in numeric_columns(frame) and 0 <= frame["TotalCount"].max() < 1e15
    return Reported(
        "HdrHistogram" if counted else tool,
        named_unit(value),
        pd.DataFrame({"percentile": shares, "value": values}),
        {p: float(values[np.searchsorted(shares, p)]) for p in PERCENTILES if p <= shares.max()},
        int(frame["TotalCount"].max()) if counted else None,
    )

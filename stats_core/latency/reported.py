"""Files that hold summaries. They are shown as reported, and never averaged or taken as requests."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, columns_of, find_column, has_words, numeric_columns
from stats_core.latency.clustering import Share
from stats_core.latency.formats import recognise
from stats_core.latency.layout import LATENCY_WORDS, duration_column
from stats_core.latency.sample import PERCENTILES
from stats_core.latency.units import epoch_unit, named_unit
from stats_core.messages import InputError, msg
from stats_core.results import Estimate
from stats_core.tables import Table

_PERCENTILE = re.compile(
    r"^([\d.]+) ?%(?: line)?$|(?<![a-z])p\(?(\d+(?:[._]\d+)?)|([\d.]+)th[ _]?(?:pct|percentile)",
    re.IGNORECASE,
)
_USUAL = {50, 66, 75, 80, 90, 95, 98, 99, 99.5, 99.9, 99.99, 100}
_AVERAGES = ("average", "avg", "mean")
# The tools whose summaries are in milliseconds, by a column that gives each away.
_TOOLS = {"Failures/s": "Locust", "# Samples": "JMeter", "#Samples": "JMeter", "Time in ms": "ApacheBench"}


@dataclass(frozen=True, eq=False)
class Reported:
    """`rows` has any of `name`, `time`, `requests`, `failed`, `mean` and `max`, and a column like `p95` for
    each percentile. A table of percentiles has `percentile` and `value` instead.

    `percentiles`, `mean` and `max` are for the whole run, and are there only if the file reports them.
    """

    tool: str | None
    unit: str | None
    rows: pd.DataFrame = field(repr=False)
    percentiles: dict[float, float] = field(default_factory=dict)
    n: int | None = None
    failed: int | None = None
    error_rate: Estimate | None = None
    mean: float | None = None
    max: float | None = None


def is_summary(table: Table) -> bool:
    if recognise(table.frame):
        return False
    if len(_percentile_columns(table.frame)) > 1 or _curve_columns(table.frame):
        return True
    column = duration_column(table)
    return column is not None and (_percentile(column) is not None or has_words(column, *_AVERAGES))


def suits(frame: pd.DataFrame) -> bool:
    """Whether a table looks like a load test or a request log. It reads only the first rows."""
    table = Table(frame.head(1000))
    if recognise(table.frame) or any(name in frame.columns for name in (*_TOOLS, "1/(1-Percentile)")):
        return True
    column = duration_column(table)
    return column is not None and (
        has_words(column, *LATENCY_WORDS) or named_unit(column) in ("ns", "us", "ms")
    )


def reported(table: Table) -> Reported:
    """Read a summary by Locust, HdrHistogram or JMeter, or any table with a column for each percentile."""
    frame = table.frame
    if not is_summary(table) or frame.empty:
        raise InputError(msg("This table holds no summaries."))
    tool = next((tool for name, tool in _TOOLS.items() if name in frame.columns), None)
    if curve := _curve_columns(frame):
        return _curve(frame, *curve, tool)
    numbers, percentiles = numeric_columns(frame), _percentile_columns(frame)
    timings = [name for name in numbers if not has_words(name, "size", "bytes", "total")]
    clocks = columns_of(frame, Kind.TIME) + [name for name in numbers if epoch_unit(frame[name]) == "s"]
    texts = columns_of(frame, Kind.TEXT)
    sources = {
        "time": next(iter(clocks), None),
        "name": find_column(texts, "name", "label", "endpoint", "route", "path") or next(iter(texts), None),
        "requests": find_column(numbers, "request count", "samples")
        or find_column(numbers, "requests", "count", exact=True),
        "failed": find_column(numbers, "failure count", "error count"),
        "mean": find_column(timings, *_AVERAGES),
        **{f"p{p:g}": name for p, name in sorted(percentiles.items())},
        "max": find_column(timings, "max"),
    }
    rows = pd.DataFrame({role: frame[name] for role, name in sources.items() if name})
    if "time" in rows and rows["time"].dtype.kind != "M":
        rows["time"] = pd.to_datetime(rows["time"], unit="s", errors="coerce")
    named = (
        named_unit(table.units.get(name, name)) for name in (*percentiles.values(), sources["mean"]) if name
    )
    unit = "ms" if tool else next(filter(None, named), None)
    totals = rows[rows["name"].str.lower().isin(["aggregated", "total"])] if "name" in rows else rows[:0]
    whole = rows if len(rows) == 1 else totals
    if "time" in rows:
        # Each row covers its own window. Only Locust's counts run on from the start.
        rows = totals if len(totals) else rows
        whole = rows.tail(1).filter(["requests", "failed"]) if tool == "Locust" else rows[:0]
    last = whole.iloc[-1].dropna() if len(whole) else pd.Series()
    n, failed = (
        int(last[name]) if 0 <= last.get(name, -1) < 1e15 else None for name in ("requests", "failed")
    )
    return Reported(
        tool,
        unit,
        rows.reset_index(drop=True),
        {p: float(last[f"p{p:g}"]) for p in sorted(percentiles) if f"p{p:g}" in last},
        n,
        failed,
        Share(np.array([failed]), np.array([n])).estimates()[0]
        if n and failed is not None and failed <= n
        else None,
        *(float(last[name]) if name in last else None for name in ("mean", "max")),
    )


def _percentile(name: str) -> float | None:
    match = _PERCENTILE.search(name)
    if not match:
        return 50 if has_words(name, "median") else None
    digits = next(filter(None, match.groups())).replace("_", ".")
    return next((p for p in _USUAL if digits in (f"{p:g}", f"{p:g}".replace(".", ""))), None)


def _percentile_columns(frame: pd.DataFrame) -> dict[float, str]:
    """A column called "50%" wins over a median."""
    names = sorted(numeric_columns(frame), key=lambda name: not has_words(name, "median"))
    return {p: name for name in names if (p := _percentile(name)) is not None}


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

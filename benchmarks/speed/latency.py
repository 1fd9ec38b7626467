"""Latency statistics beside pandas, which computes the same percentiles with no intervals."""

import numpy as np
import pandas as pd

from benchmarks.speed.race import Race
from signal_or_noise.datasets import Dataset
from signal_or_noise.figures.style import Style
from signal_or_noise.reports.blocks import Chart, unfolded
from signal_or_noise.reports.latency.describe import describe
from signal_or_noise.reports.latency.groups import groups
from signal_or_noise.reports.latency.source import Log, Options
from signal_or_noise.reports.latency.timeline import timeline
from stats_core import Table, latency
from stats_core.latency.sample import PERCENTILES

SHARES = [p / 100 for p in PERCENTILES]
MOST_CHART_BYTES = 1_000_000


def durations(size, seed=0):
    return np.random.default_rng(seed).lognormal(3, 0.5, size)


def request_log(size, endpoints=200, seed=0):
    rng = np.random.default_rng(seed)
    names = pd.Series([f"/api/v1/resource/{at}" for at in range(endpoints)]).array
    return pd.DataFrame(
        {
            "timestamp": np.datetime64("2025-01-01", "us")
            + np.arange(size) * 500
            + rng.integers(2000, size=size),
            "endpoint": names.take(rng.integers(endpoints, size=size)),
            "latency_ms": durations(size, seed),
            "status": np.where(rng.random(size) < 0.01, 503, 200),
        }
    )


def summary(make):
    def prepare(size):
        values = make(size)
        series = pd.Series(values)
        return lambda: latency.summarize(values), lambda: series.describe(percentiles=SHARES)

    return prepare


def comparison(size):
    before, after = pd.Series(durations(size)), pd.Series(durations(size, 1))
    return lambda: latency.compare(before, after), lambda: after.quantile(SHARES) - before.quantile(SHARES)


def target(size):
    values = durations(size)
    return lambda: latency.check_target(values, 60), None


def pandas_groups(frame):
    return frame[frame["status"] < 400].groupby("endpoint")["latency_ms"].quantile(SHARES)


def by_endpoint(endpoints):
    def prepare(size):
        frame = request_log(size, endpoints)
        return lambda: latency.by_group(
            latency.from_table(Table(frame), group="endpoint")
        ), lambda: pandas_groups(frame)

    return prepare


def endpoint_comparison(size):
    frames = request_log(size), request_log(size, seed=1)
    return (
        lambda: latency.compare(*(latency.from_table(Table(frame)) for frame in frames)),
        lambda: pandas_groups(frames[1]) - pandas_groups(frames[0]),
    )


def over_time(size):
    frame = request_log(size)
    return (
        lambda: latency.over_time(latency.from_table(Table(frame), group=None)),
        lambda: frame.resample(f"{size // 160}ms", on="timestamp")["latency_ms"].quantile(SHARES),
    )


def counted(size):
    frame = pd.DataFrame(
        {"latency_ms": durations(size), "count": np.random.default_rng(0).integers(1, 10**5, size)}
    )
    return lambda: latency.summarize(latency.from_table(Table(frame))), None


def wide(size):
    frame = (
        pd.DataFrame(durations(1000 * size).reshape(1000, size))
        .add_prefix("field ")
        .assign(latency_ms=durations(1000))
    )
    return lambda: latency.summarize(latency.from_table(Table(frame))), None


def three_views(size):
    data = Dataset("log.csv", Table(request_log(size)), "read_table('log.csv')", "log")

    def draw():
        views = {"describe": describe, "groups": groups, "time": timeline}
        reports = [report(Log.of(data, view=view), Options()) for view, report in views.items()]
        blocks = [block for report in reports for block in unfolded(report.blocks)]
        sent = sum(len(block.figure(Style()).to_json()) for block in blocks if isinstance(block, Chart))
        if sent > MOST_CHART_BYTES:
            raise RuntimeError(f"The charts hold {sent:,} bytes.")

    return draw, None


DESCRIBE, GROUPBY = "pandas describe, no intervals", "pandas groupby, no intervals"
MILLION = 1_000_000
RACES = [
    Race("Summarise with intervals", summary(durations), MILLION, DESCRIBE, 2, (1000, 10 * MILLION)),
    Race(
        "Summarise whole milliseconds (many ties)",
        summary(lambda size: durations(size).round()),
        MILLION,
        DESCRIBE,
    ),
    Race("Summarise a queue (correlated)", summary(latency.queue), MILLION, DESCRIBE),
    Race("Summarise rows of value and count", counted, 100_000, other_sizes=(1000, MILLION)),
    Race("Find the durations among many columns", wide, 2000, other_sizes=(200,)),
    Race("Check a target", target, MILLION, other_sizes=(1000, 10 * MILLION)),
    Race(
        "Compare two runs",
        comparison,
        MILLION,
        "pandas quantile, no intervals",
        other_sizes=(1000, 10 * MILLION),
    ),
    Race("Table to 200 endpoints", by_endpoint(200), MILLION, GROUPBY, 2, (10_000, 10 * MILLION)),
    Race("Table to the busiest 300 of 100,000 endpoints", by_endpoint(100_000), MILLION, GROUPBY),
    Race(
        "Two tables to a verdict on 200 endpoints",
        endpoint_comparison,
        MILLION,
        GROUPBY,
        2,
        (100_000,),
    ),
    Race("Table to percentiles over time", over_time, MILLION, "pandas resample", other_sizes=(100_000,)),
    Race(
        "Three views of 200 endpoints, charts under 1 MB", three_views, 10 * MILLION, other_sizes=(MILLION,)
    ),
]

"""The summary files of load-testing tools, each brought into one shape."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import Kind, has_words, kind, numeric_columns
from stats_core.latency.clustering import Proportion
from stats_core.latency.formats import K6_REQUESTS, K6_TIMINGS, LISTED
from stats_core.latency.sample import PERCENTILES
from stats_core.latency.units import named_unit
from stats_core.messages import InputError, msg
from stats_core.results import Estimate
from stats_core.tables import Table

_PERCENTILE = re.compile(
    r"(?<![a-z])p\(?(\d+(?:[._]\d+)?)|(?<!\d)(\d+(?:\.\d+)?) ?(?:%|th(?!r))", re.IGNORECASE
)
_USUAL = {50, 66, 75, 80, 90, 95, 98, 99, 99.5, 99.9, 99.99, 100}
_K6_FIGURE = re.compile(r"(?:values\.)?(avg|med|max|count|passes|fails|p\([\d.]+\))")
_K6_NAMES = {"avg": "mean", "med": "p50", "count": "requests"}
# JMeter's and Gatling's dashboards do not name their percentiles, so these are the defaults.
_BY_NAME = (
    (
        "JMeter",
        "ms",
        {"transaction": "name", "sampleCount": "requests", "errorCount": "failed", "meanResTime": "mean"}
        | {"medianResTime": "p50", "pct1ResTime": "p90", "pct2ResTime": "p95", "pct3ResTime": "p99"},
    ),
    (
        "vegeta",
        "ns",
        {"requests": "requests", "success": "success", "latencies.mean": "mean"}
        | {f"latencies.{p}th": f"p{p}" for p in (50, 90, 95, 99)},
    ),
    (
        "Gatling",
        "ms",
        {
            "numberOfRequests.total": "requests",
            "numberOfRequests.ko": "failed",
            "meanResponseTime.total": "mean",
        }
        | {f"percentiles{at}.total": f"p{p}" for at, p in enumerate((50, 75, 95, 99), 1)},
    ),
    (
        "pytest-benchmark",
        "s",
        {"name": "name", "stats.rounds": "requests", "stats.mean": "mean", "stats.median": "p50"},
    ),
    ("hyperfine", "s", {"command": "name", "mean": "mean", "median": "p50", "user": "user", "max": "max"}),
)


@dataclass(frozen=True, eq=False)
class Reported:
    """`rows` has any of `name`, `time`, `requests`, `failed`, `mean` and `max`, and a column like `p95` for
    each percentile. A table of percentiles has `percentile` and `value` instead.

    `percentiles`, `mean` and `max` are for the whole run, and are there only if the file reports them.
    Where no known tool wrote it, `columns` says which of the file's each figure is, and `unused` are the
    other columns of summaries.
    """

    tool: str | None
    unit: str | None
    rows: pd.DataFrame
    percentiles: dict[float, float] = field(default_factory=dict)
    n: int | None = None
    failed: int | None = None
    error_rate: Estimate | None = None
    mean: float | None = None
    max: float | None = None
    columns: dict[str, str] = field(default_factory=dict)
    unused: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, tool: str | None, unit: str | None, rows: pd.DataFrame, whole: pd.Series | None
    ) -> "Reported":
        """`whole` is the row for the whole run, if there is one."""
        if "requests" in rows and rows["requests"].eq(0).all():
            raise InputError(msg("This report holds no requests."))
        known: dict[Any, Any] = {} if whole is None else whole.dropna().to_dict()
        n, failed = (
            int(known[name]) if 0 <= known.get(name, -1) < 1e15 else None for name in ("requests", "failed")
        )
        counted = n and failed is not None and failed <= n
        rate = Proportion(np.array([failed]), np.array([n])).estimates()[0] if counted else None
        percentiles = {p: float(value) for name, value in known.items() if (p := percentile_in(name))}
        mean, most = (float(known[name]) if name in known else None for name in ("mean", "max"))
        return cls(tool, unit, rows.reset_index(drop=True), percentiles, n, failed, rate, mean, most)


def tool_summary(table: Table) -> Reported | None:
    if table.frame.empty:
        return None
    return _jmeter(table) or _k6(table.frame) or _locust(table.frame) or _renamed(table) or _jmh(table.frame)


def percentile_in(name: str) -> float | None:
    match = _PERCENTILE.search(name)
    if not match:
        return 50 if has_words(name, "median") else None
    digits = next(filter(None, match.groups())).replace("_", ".")
    return next((p for p in _USUAL if digits in (f"{p:g}", f"{p:g}".replace(".", ""))), None)


def _jmeter(table: Table) -> Reported | None:
    """The Aggregate and Summary Reports. Their headings are translated, but their order is fixed."""
    names = table.frame.columns.tolist()
    if not 10 <= len(names) <= 14 or numeric_columns(table.frame)[:2] != names[1:3]:
        return None
    rates = [n for n in names[6:10] if table.units.get(n) == "%" or ("%" in n and not re.search(r"\d", n))]
    places = {
        6: ["min", "max", "std"],
        7: ["p50", "p90", "min", "max"],
        9: ["p50", "p90", "p95", "p99", "min", "max"],
    }
    if (
        not rates
        or (at := names.index(rates[0])) not in places
        or kind(table.frame[rates[0]]) is not Kind.NUMBER
    ):
        return None
    # The three percentiles are settings, and a heading says which.
    figures = [
        f"p{match[1]}" if role[:2] == "p9" and (match := re.search(r"(\d[\d.]*) ?%", name)) else role
        for role, name in zip(places[at], names[3:at], strict=True)
    ]
    frame = pd.concat([table.frame, table.totals], ignore_index=True)
    cells = frame.iloc[:, 1 : at + 1].apply(pd.to_numeric, errors="coerce")
    rows = pd.concat([frame[names[0]], cells], axis=1).set_axis(
        ["name", "requests", "mean", *figures, "failed"], axis=1
    )
    rows = rows[rows["requests"] != 0]  # JMeter fills such a row with zeros
    if rows.empty and len(frame) == 1:
        raise InputError(msg("This report holds no requests."))
    if rows.empty or not rows["mean"].between(rows["min"] - 1, rows["max"] + 1).all():
        return None
    rows["failed"] = (rows["failed"] * rows["requests"] / (100 if rates[0] in table.units else 1)).round()
    rows = rows.filter(["name", "requests", "failed", "mean", *(n for n in figures if n[0] == "p"), "max"])
    total = (
        table.totals is not None or len(rows) == 1 or rows["requests"].iloc[-1] == rows["requests"][:-1].sum()
    )
    return Reported.of("JMeter", "ms", rows, rows.iloc[-1] if total else rows[["requests", "failed"]].sum())


def _k6(frame: pd.DataFrame) -> Reported | None:
    """`--summary-export`, or the data that `handleSummary` is given."""
    if "key" not in frame.columns or not frame["key"].isin(K6_TIMINGS).any() or not frame["key"].is_unique:
        return None
    found = filter(None, map(_K6_FIGURE.fullmatch, numeric_columns(frame)))
    figures = {match[0]: _K6_NAMES.get(match[1]) or re.sub("[()]", "", match[1]) for match in found}
    table = frame.set_index("key")[list(figures)].rename(columns=figures)
    metrics = {str(name): row.dropna() for name, row in table.iterrows()}
    timings = [name for known in K6_TIMINGS for name in sorted(metrics) if name.partition("{")[0] == known]
    rows = pd.DataFrame([{"name": name, **metrics[name].to_dict()} for name in timings])
    ps = sorted((name for name in rows.columns if name[0] == "p"), key=lambda name: float(name[1:]))
    rows = rows.filter(["name", "requests", "mean", *ps, "max"])
    whole = rows.iloc[0].copy() if timings[0] in K6_REQUESTS else pd.Series()
    if timings[0] == K6_REQUESTS[0] and {"passes", "fails"} <= set(
        (failed := metrics.get("http_req_failed", pd.Series())).index
    ):
        # The metric is true for a request that failed, so its "passes" are the failures.
        whole["requests"], whole["failed"] = failed["passes"] + failed["fails"], failed["passes"]
    return Reported.of("k6", "ms", rows, whole)


def _renamed(table: Table) -> Reported | None:
    for tool, unit, names in _BY_NAME:
        if set(names) <= set(table.frame.columns) and set(LISTED).isdisjoint(table.frame.columns):
            frame = pd.concat([table.frame, table.totals], ignore_index=True)
            rows = frame[list(names)].rename(columns=names).drop(columns="user", errors="ignore")
            if "success" in rows:
                rows.insert(1, "failed", ((1 - rows.pop("success")) * rows["requests"]).round())
            whole = rows[rows["name"] == "Total"] if "name" in rows and len(rows) > 1 else rows
            return Reported.of(tool, unit, rows, whole.iloc[0] if len(whole) == 1 else None)
    return None


def _locust(frame: pd.DataFrame) -> Reported | None:
    """`--json`, which counts each endpoint's requests by their rounded response time."""
    if not {"name", "num_requests", "num_failures", "total_response_time"} <= set(frame.columns):
        return None
    found = (re.fullmatch(r"response_times\.(\d+(?:\.\d+)?)", name) for name in numeric_columns(frame))
    buckets = dict(sorted((float(match[1]), match[0]) for match in found if match))
    if not buckets:
        return None
    sums = frame[["num_requests", "num_failures", "total_response_time", *buckets.values()]].fillna(0)
    sums = pd.concat([sums, sums.sum().to_frame().T], ignore_index=True)
    below = sums[list(buckets.values())].to_numpy(float).cumsum(axis=1)
    timed = np.where(below[:, -1] > 0, below[:, -1], np.nan)
    rows = pd.DataFrame(
        {
            "name": [*frame["name"], "Aggregated"],
            "requests": sums["num_requests"],
            "failed": sums["num_failures"],
            "mean": sums["total_response_time"] / timed,
        }
    )
    for p in PERCENTILES:
        reached = (below > np.floor(timed * p / 100)[:, None]).argmax(axis=1)
        rows[f"p{p:g}"] = np.where(timed > 0, np.array(list(buckets))[reached], np.nan)
    return Reported.of("Locust", "ms", rows, rows.iloc[-1])


def _jmh(frame: pd.DataFrame) -> Reported | None:
    """JMH's JSON or CSV. Its warm-up and measurement times are settings, and the score is the result."""
    for name, score, unit in (
        ("benchmark", "primaryMetric.score", "primaryMetric.scoreUnit"),
        ("Benchmark", "Score", "Unit"),
    ):
        if {name, score, unit} <= set(frame.columns) and kind(frame[score]) is Kind.NUMBER:
            units = frame[unit].astype(str).unique().tolist()
            found = named_unit(units[0].removesuffix("/op")) if len(units) == 1 else None
            if found is None:
                raise InputError(
                    msg(
                        "JMH’s scores must all be times in one unit, and these are in {units}. "
                        "Run it with -bm avgt.",
                        units=units,
                    )
                )
            params = [each for each in frame.columns if each.startswith(("params.", "Param: "))]
            labels = frame[[name, *params]].apply(lambda row: " ".join(map(str, row.dropna())), axis=1)
            rows = pd.DataFrame({"name": labels, "mean": frame[score]})
            return Reported.of("JMH", found, rows, rows.iloc[0] if len(rows) == 1 else None)
    return None

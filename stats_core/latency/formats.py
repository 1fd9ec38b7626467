"""The raw files of load-testing tools, described as data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stats_core.columns import Kind, kind
from stats_core.latency.parts import Flags
from stats_core.latency.units import epoch_unit

# What JMeter's TransactionController writes as the message of a row that sums other rows.
_TRANSACTION = r"^Number of samples in transaction : (\d+)"
_SUB_RESULT = re.compile(r"(.+)-\d+")


@dataclass(frozen=True, kw_only=True)
class Format:
    """A file is in this format when it has the first of `durations` and all of `marks`.

    `durations` are in `unit`. The first of `groups`, and the first set of `outcomes`, that the file has are
    used. In a long file, `metric` is the column that says what each row measures, and `only` keeps the
    rows with these cells. The column `phase` marks the rows of the set-up and the tear-down, `message` those
    of transactions, and `sides` tells apart the things that the tool was run to compare.
    """

    name: str
    marks: tuple[str, ...]
    durations: tuple[str, ...]
    unit: str
    time: str | None = None
    groups: tuple[str, ...] = ()
    outcomes: tuple[tuple[str, ...], ...] = ()
    metric: str | None = None
    only: Mapping[str, str] = field(default_factory=dict)
    phase: str | None = None
    message: str | None = None
    sides: str | None = None


# Benchmarks list each one's times in a cell, beside their summary. They count once each has its own row.
LISTED = ("times", "stats.data")
K6_REQUESTS = ("http_req_duration", "grpc_req_duration")
K6_TIMINGS = (
    *K6_REQUESTS,
    "ws_session_duration",
    "http_req_waiting",
    "http_req_blocked",
    "http_req_connecting",
    "http_req_tls_handshaking",
    "http_req_sending",
    "http_req_receiving",
    "group_duration",
    "iteration_duration",
)

FORMATS = (
    Format(
        name="JMeter",
        marks=("timeStamp",),
        durations=("elapsed", "Latency", "Connect", "IdleTime"),
        unit="ms",
        time="timeStamp",
        groups=("label",),
        outcomes=(("success",), ("responseCode",)),
        phase="threadName",
        message="responseMessage",
    ),
    Format(
        name="JMeter",
        marks=("ts", "lb"),
        durations=("t", "lt", "ct", "it"),
        unit="ms",
        time="ts",
        groups=("lb",),
        outcomes=(("s",), ("rc",)),
        phase="tn",
        message="rm",
    ),
    Format(
        name="k6",
        marks=("metric_name", "timestamp"),
        durations=("metric_value",),
        unit="ms",
        time="timestamp",
        groups=("name", "url"),
        outcomes=(("expected_response",), ("status",)),
        metric="metric_name",
        phase="group",
    ),
    Format(
        name="k6",
        marks=("metric", "type"),
        durations=("data.value",),
        unit="ms",
        time="data.time",
        groups=("data.tags.name", "data.tags.url"),
        outcomes=(("data.tags.expected_response",), ("data.tags.status",)),
        metric="metric",
        only={"type": "Point"},
        phase="data.tags.group",
    ),
    Format(
        name="hey",
        marks=("DNS+dialup", "status-code"),
        durations=("response-time", "DNS+dialup", "DNS", "Request-write", "Response-delay", "Response-read"),
        unit="s",
        time="offset",
        outcomes=(("status-code",),),
    ),
    Format(
        name="oha",
        marks=("request-start", "DNS+dialup"),
        durations=("request-duration", "DNS", "DNS+dialup", "Response-delay"),
        unit="s",
        time="request-start",
        outcomes=(("status",),),
    ),
    Format(
        name="hyperfine",
        marks=("command",),
        durations=("times",),
        unit="s",
        outcomes=(("exit_codes",),),
        sides="command",
    ),
    Format(name="pytest-benchmark", marks=("name",), durations=("stats.data",), unit="s", groups=("name",)),
    Format(
        name="vegeta",
        marks=("seq", "code", "bytes_out", "bytes_in"),
        durations=("latency",),
        unit="ns",
        time="timestamp",
        groups=("url",),
        outcomes=(("code", "error"),),
    ),
    Format(
        name="ApacheBench",
        marks=("seconds", "ctime", "dtime"),
        durations=("ttime", "ctime", "dtime", "wait"),
        unit="ms",
        time="seconds",
    ),
    Format(
        name="LLMPerf",
        marks=("ttft_s", "inter_token_latency_s"),
        durations=("end_to_end_latency_s", "ttft_s", "inter_token_latency_s"),
        unit="s",
        outcomes=(("error_code",),),
    ),
)

_JMETER_UNNAMED = Format(
    name="JMeter",
    marks=("Column 1", "Column 3", "Column 4", "Column 8"),
    durations=("Column 2",),
    unit="ms",
    time="Column 1",
    groups=("Column 3",),
    outcomes=(("Column 8",),),
    phase="Column 6",
    message="Column 5",
)
_VEGETA_UNNAMED = Format(
    name="vegeta",
    marks=("Column 1", "Column 2", "Column 4", "Column 5"),
    durations=("Column 3",),
    unit="ns",
    time="Column 1",
    groups=("Column 11",),
    outcomes=(("Column 2", "Column 6"),),
)


def recognise(frame: pd.DataFrame) -> Format | None:
    """The tool that wrote a table, if its columns give it away."""

    def fits(candidate: Format) -> bool:
        column = candidate.durations[0]
        named = all(name in frame.columns for name in (column, *candidate.marks))
        return named and not (column in LISTED and kind(frame[column]) is Kind.TEXT)

    # Without a header the names say nothing, so the cells must.
    if fits(_JMETER_UNNAMED) and _clock_unit(frame["Column 1"]) and kind(frame["Column 8"]) is Kind.YES_NO:
        return _JMETER_UNNAMED
    if fits(_VEGETA_UNNAMED) and frame.shape[1] <= 12 and _clock_unit(frame["Column 1"]) == "ns":
        codes = pd.to_numeric(frame["Column 2"].head(100), errors="coerce")
        sizes = {kind(frame[f"Column {at}"]) for at in (3, 4, 5)}
        if (codes.between(100, 599) | codes.eq(0)).all() and sizes == {Kind.NUMBER}:
            return _VEGETA_UNNAMED
    return next(filter(fits, FORMATS), None)


def other_rows(frame: pd.DataFrame, tool: Format) -> dict[str, Flags]:
    """The rows that are not requests of the load, by kind: "setup", "parts" and "transactions"."""
    found = {}
    if tool.phase in frame.columns and kind(frame[tool.phase]) is Kind.TEXT:
        found["setup"] = _matching(
            frame[tool.phase], r"::(?:setup|teardown)(?:$|::)|(?:setUp|tearDown) Thread"
        )
    if tool.name == "JMeter" and tool.groups[0] in frame.columns:
        labels = frame[tool.groups[0]]
        names = set(map(str, labels.unique()))
        # JMeter calls the redirects and embedded resources of "Home" "Home-0", "Home-1" and so on.
        parents = {name: match[1] for name in names if (match := _SUB_RESULT.fullmatch(name))}
        parts = [name for name, parent in parents.items() if {parent, f"{parent}-0"} <= names]
        found["parts"] = labels.isin(parts).to_numpy() if parts else np.zeros(len(frame), bool)
        if tool.message in frame.columns:
            found["transactions"] = _transactions(frame[tool.message], labels, found["parts"])
    return {name: rows for name, rows in found.items() if rows.any() and not rows.all()}


def _matching(column: pd.Series, pattern: str) -> Flags:
    matches = [cell for cell in column.dropna().unique() if re.match(pattern, str(cell))]
    return column.isin(matches).to_numpy() if matches else np.zeros(len(column), bool)


def _transactions(messages: pd.Series, labels: pd.Series, parts: Flags) -> Flags:
    """None, where the requests that they sum were not saved: the transactions then stand for them."""
    rows = _matching(messages, _TRANSACTION) & ~parts
    if not rows.any():
        return rows
    summed = messages[rows].str.extract(_TRANSACTION, expand=False).astype(float).groupby(labels[rows]).sum()
    return rows & bool(np.count_nonzero(~rows & ~parts) >= 0.9 * summed.max())


def _clock_unit(column: pd.Series) -> str | None:
    if kind(column) is Kind.TIME:
        return str(column.dt.unit)
    return epoch_unit(pd.to_numeric(column.head(100), errors="coerce"))

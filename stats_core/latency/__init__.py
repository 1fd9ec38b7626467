"""From a load test or a request log to "did it get slower?"."""

from stats_core.latency.analysis import Order, analyze, from_table, layout_of, order_of, runs_from_table
from stats_core.latency.change import Change, Verdict
from stats_core.latency.comparison import BeforeAfter, Changes, compare
from stats_core.latency.examples import (
    cold_start_example,
    lesson_example,
    load_test_example,
    outlier_pull,
    queue,
    release_example,
)
from stats_core.latency.groups import Breakdown, by_group
from stats_core.latency.layout import LogLayout
from stats_core.latency.outages import Outage, find_outages
from stats_core.latency.reported import is_summary, reported, suits
from stats_core.latency.requests import Requests
from stats_core.latency.roles import ROLES
from stats_core.latency.shapes import Histogram, histogram
from stats_core.latency.summaries import Reported
from stats_core.latency.summary import Skew, Summary, summarize
from stats_core.latency.target import TargetCheck, TargetVerdict, check_target
from stats_core.latency.timeline import Timeline, Warmup, find_warmup, over_time
from stats_core.latency.understanding import LatencyUnderstanding, understand

__all__ = [
    "ROLES",
    "BeforeAfter",
    "Breakdown",
    "Change",
    "Changes",
    "Histogram",
    "LatencyUnderstanding",
    "LogLayout",
    "Order",
    "Outage",
    "Reported",
    "Requests",
    "Skew",
    "Summary",
    "TargetCheck",
    "TargetVerdict",
    "Timeline",
    "Verdict",
    "Warmup",
    "analyze",
    "by_group",
    "check_target",
    "cold_start_example",
    "compare",
    "find_outages",
    "find_warmup",
    "from_table",
    "histogram",
    "is_summary",
    "layout_of",
    "lesson_example",
    "load_test_example",
    "order_of",
    "outlier_pull",
    "over_time",
    "queue",
    "release_example",
    "reported",
    "runs_from_table",
    "suits",
    "summarize",
    "understand",
]

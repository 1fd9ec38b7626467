"""From a load test or a request log to "did it get slower?"."""

from stats_core.latency.change import Change, Verdict
from stats_core.latency.comparison import Changes, Comparison, compare, in_one_unit
from stats_core.latency.examples import (
    cold_start_example,
    lesson_example,
    load_test_example,
    outlier_pull,
    queue,
    release_example,
)
from stats_core.latency.groups import Breakdown, by_group, group_intervals
from stats_core.latency.layout import Layout, layout_of
from stats_core.latency.reading import from_table, runs_from_table
from stats_core.latency.reported import Reported, is_summary, reported, suits
from stats_core.latency.requests import Requests
from stats_core.latency.sample import KEY_PERCENTILES, PERCENTILES, RULES, requests_needed
from stats_core.latency.shapes import Histogram, histogram, tail_curve
from stats_core.latency.sides import Order, order_of, order_of_files
from stats_core.latency.summary import Skew, Summary, summarize
from stats_core.latency.target import Standing, TargetCheck, check_target
from stats_core.latency.timeline import Timeline, Warmup, find_warmup, over_time

__all__ = [
    "KEY_PERCENTILES",
    "PERCENTILES",
    "RULES",
    "Breakdown",
    "Change",
    "Changes",
    "Comparison",
    "Histogram",
    "Layout",
    "Order",
    "Reported",
    "Requests",
    "Skew",
    "Standing",
    "Summary",
    "TargetCheck",
    "Timeline",
    "Verdict",
    "Warmup",
    "by_group",
    "check_target",
    "cold_start_example",
    "compare",
    "find_warmup",
    "from_table",
    "group_intervals",
    "histogram",
    "in_one_unit",
    "is_summary",
    "layout_of",
    "lesson_example",
    "load_test_example",
    "order_of",
    "order_of_files",
    "outlier_pull",
    "over_time",
    "queue",
    "release_example",
    "reported",
    "requests_needed",
    "runs_from_table",
    "suits",
    "summarize",
    "tail_curve",
]

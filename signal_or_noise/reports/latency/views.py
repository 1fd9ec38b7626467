"""The report for the view that a log was understood for."""

from collections.abc import Callable
from typing import Any

from signal_or_noise.reports.blocks import Report
from signal_or_noise.reports.latency.compare import compare
from signal_or_noise.reports.latency.describe import describe
from signal_or_noise.reports.latency.groups import groups
from signal_or_noise.reports.latency.outliers import with_outliers
from signal_or_noise.reports.latency.reported import reported
from signal_or_noise.reports.latency.source import Log, Options
from signal_or_noise.reports.latency.target import target
from signal_or_noise.reports.latency.timeline import timeline

_REPORTS: dict[str, Callable[..., Report]] = {
    "describe": describe,
    "time": timeline,
    "groups": groups,
    "target": target,
    "compare": compare,
}


def report(source: Log, options: Options, **settings: Any) -> Report:
    """`settings` are those of the view's own report."""
    if not source.found.sides:
        return reported(source, log=settings.get("log", False))
    return (with_outliers if "outliers" in settings else _REPORTS[source.found.view])(
        source, options, **settings
    )

"""The views on the visitor's own table."""

from collections.abc import Mapping
from typing import Any

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.blocks import Report
from signal_or_noise.reports.overfitting import degrees, log
from signal_or_noise.web import controls, roles, uploads
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core import overfitting
from stats_core.messages import msg


def curve(page: Page) -> Report:
    with page.controls:
        data = uploads.pick(degrees.EXAMPLES)
        usable, x, y = compute(_curve_columns, data)
        x = controls.choice("x", msg("Predict from (x)"), usable, x, about=data)
        y = controls.choice("y", msg("Predict (y)"), usable, y, about=data)
    with page.more:
        highest = controls.number("highest", msg("Highest degree"), 15, 1, 30)
        shown: dict[int | None, object] = {None: msg("The one in the answer"), **{n: n for n in range(31)}}
        start = controls.choice("start", msg("Degree in the chart"), shown)
    return compute(degrees.own_data, data, x, y, highest, start)


def training_log(page: Page) -> Report:
    with page.controls:
        data = uploads.pick(log.EXAMPLES, name="log")
    found = roles.read(
        page, overfitting.understand, data, places=dict.fromkeys(("validation", "run"), page.controls)
    )
    return compute(_log_report, data, found.arguments)


def _log_report(data: Dataset, arguments: Mapping[str, Any]) -> Report:
    return log.training_log(data, overfitting.understand(data.table, **arguments))


def suited_view(data: Dataset) -> str:
    return "log" if overfitting.suits(data.frame) else "data"


def _curve_columns(data: Dataset) -> tuple[list[str], str, str]:
    return overfitting.curve_columns(data.frame)

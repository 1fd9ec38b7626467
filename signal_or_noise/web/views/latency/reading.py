"""The controls that say how a file is read and what is left out of it."""

from collections.abc import Sequence
from typing import Any

from signal_or_noise.datasets import Dataset
from signal_or_noise.reports.latency.source import Log, Options, guess
from signal_or_noise.reports.latency.wording import RULES, UNITS
from signal_or_noise.web import controls
from signal_or_noise.web.cache import compute
from signal_or_noise.web.page import Page
from stats_core.columns import Kind, columns_of
from stats_core.messages import msg


def layout_controls(data: Dataset, suffix: str = "", *, group: bool = True) -> dict[str, Any]:
    """Draw the guess for editing, and give the fields that the visitor changed."""
    names = list(data.frame.columns)
    measured = compute(_measured, data)
    chosen: dict[str, Any] = {}

    def keep(role: str, value: object, guessed: object) -> None:
        if value != guessed:
            chosen[role] = value

    def column(role: str, title: Any, among: Sequence[str]) -> None:
        guessed = getattr(compute(guess, data, **chosen), role)
        keep(role, controls.optional_column(role + suffix, title, among, guessed, about=data), guessed)

    first = compute(guess, data)
    if first.metrics:
        metric = controls.optional_column(
            "metric" + suffix, msg("Metric"), first.metrics, first.metric, about=data
        )
        keep("metric", metric, first.metric)
    else:
        column("column", msg("Duration, or end time"), measured)
    if not first.format:
        column("start", msg("Start time to subtract"), measured)
    layout = compute(guess, data, **chosen)
    if layout.column is None:
        return chosen
    units: dict[str | None, object] = dict([(None, msg("Not given")), *UNITS.items()])
    keep("unit", controls.choice("unit" + suffix, msg("Unit"), units, layout.unit, about=data), layout.unit)
    outcome = controls.choices(
        "outcome" + suffix, msg("Failures marked by"), names, layout.outcome, about=data
    )
    keep("outcome", outcome, layout.outcome)
    if (status := compute(guess, data, **chosen)).coded:
        codes: dict[int | None, object] = {None: msg("Not given")} if status.success is None else {}
        title = msg("Success in “{column}”", column=status.coded)
        success = controls.choice("success" + suffix, title, codes | {0: 0, 1: 1}, status.success, about=data)
        keep("success", success, status.success)
    column("time", msg("Time of each request"), list(dict.fromkeys(filter(None, [*measured, layout.time]))))
    if group:
        column("group", msg("Group by"), names)
    if not first.format:
        column("count", msg("Requests in each row"), measured)
    return chosen


def unsure(data: Dataset) -> bool:
    """Whether the visitor must settle something before the file can be read."""
    layout = compute(guess, data)
    return layout.column is None or (layout.coded is not None and layout.success is None)


def group_control(data: Dataset) -> dict[str, Any]:
    """The same control as in `layout_controls`, for the view that shows it beside the chart."""
    guessed = compute(guess, data).group
    group = controls.optional_column("group", msg("Group by"), list(data.frame.columns), guessed, about=data)
    return {} if group == guessed else {"group": group}


def options_controls(page: Page, logs: Sequence[Log], *, over_time: bool = False) -> Options:
    """The warm-up's box is in sight whenever the page suggests leaving one out."""
    with page.controls if over_time or any(log.starts_slowly for log in logs) else page.more:
        trim = _warmup_control(logs)
    with page.more:
        return Options(controls.choice("rule", msg("Percentile rule"), RULES), **trim)


def log_control() -> bool:
    return controls.toggle("log", msg("Log scale"))


def _measured(data: Dataset) -> list[str]:
    return columns_of(data.frame, Kind.NUMBER, Kind.TIME)


def _warmup_control(logs: Sequence[Log]) -> dict[str, Any]:
    runs = [run for log in logs for run in log.whole]
    if all(run.clock is not None for run in runs):
        return {
            "warmup": controls.number("warmup", msg("Leave out the first seconds"), 0.0, 0.0, 1e7, step=5.0)
        }
    if all(run.in_order for run in runs):
        return {"skip": controls.number("skip", msg("Leave out the first requests"), 0, 0, 10**9, step=10)}
    return {}

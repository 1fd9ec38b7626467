"""The phrases that every latency report uses."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from signal_or_noise.reports.numbers import percent, rounded, with_interval
from stats_core import Estimate
from stats_core.latency.roles import UNITS
from stats_core.messages import Message, Number, msg

TITLE = msg("Latency distribution")
RULES = {"k6": msg("k6 (linear)"), "jmeter": msg("JMeter (n + 1)"), "nearest": msg("Nearest rank")}

PERCENTILE_METHOD = msg(
    "Percentiles are exact and count successful requests only. Each 95% confidence interval "
    "runs between two of the sorted durations (order statistics). It is widened when slow "
    "requests come in bursts, which is measured on 20 batches of the run (batch means)."
)
SHARE_METHOD = msg(
    "A share of requests, such as the error rate, has a Clopper–Pearson interval on the "
    "effective sample size."
)


class ClockScale(NamedTuple):
    """A unit of so many `seconds`, for times from `start` on."""

    start: float
    seconds: float
    length: Message
    axis: Message


_CLOCK_SCALES = (
    ClockScale(3 * 86_400, 86_400, msg("{value} days"), msg("Days since the start")),
    ClockScale(3 * 3600, 3600, msg("{value} hours"), msg("Hours since the start")),
    ClockScale(600, 60, msg("{value} min"), msg("Minutes since the start")),
    ClockScale(0, 1, msg("{value} s"), msg("Seconds since the start")),
)


def timed(value: object, unit: str | None) -> object:
    """A duration with its unit, if it has one."""
    return msg("{value} {unit}", value=value, unit=UNITS[unit]) if unit and value is not None else value


def titled(label: Message, unit: str | None) -> Message:
    return msg("{label} ({unit})", label=label, unit=UNITS[unit]) if unit else label


def time_axis(unit: str | None) -> Message:
    return titled(msg("Response time"), unit) if unit else msg("Response time (no unit given)")


def percentile_name(p: float) -> Message:
    return msg("p{p}", p=Number(p, "g"))


def timed_interval(estimate: Estimate, unit: str | None) -> Message:
    """Such as "232 ms (208 to 274)"."""
    return with_interval(estimate, unit=lambda value: timed(value, unit))


def supported(values: Iterable[float], intervals: Iterable[Estimate]) -> list[Any]:
    """A table's column, with each cell rounded to what its own interval supports."""
    return [
        Number(value, rounded(interval).value.spec) if math.isfinite(value) else None
        for value, interval in zip(values, intervals, strict=True)
    ]


def exact(value: float | None) -> Number | None:
    """Enough digits to match a tool's own output."""
    return None if value is None else Number(value, ",.0f" if abs(value) >= 1e5 else ",.6g")


def rate(share: float) -> Message:
    return percent(share, 3)


def roughly(count: int) -> int:
    """Rounded up to two digits, for a count that is itself an estimate."""
    step: int = 10 ** max(len(str(count)) - 2, 0)
    return -(-count // step) * step


def clock_scale(seconds: float) -> ClockScale:
    """The unit in which so long a time reads well."""
    return next(each for each in _CLOCK_SCALES if seconds >= each.start)


def length(seconds: float) -> Message:
    scale = clock_scale(seconds)
    value = seconds / scale.seconds
    return replace(scale.length, values={"value": Number(value, ",.0f" if value >= 10 else ".2g")})

"""Numbers rounded to what their intervals support, and the phrases that go around them."""

import math
from collections.abc import Callable
from typing import NamedTuple

from stats_core import Estimate
from stats_core.messages import Message, Number, msg

MOST_DECIMALS = 8


class Rounded(NamedTuple):
    value: Number
    low: Number
    high: Number


def rounded(estimate: Estimate, *, percent: bool = False, signed: bool = False) -> Rounded:
    """Round all three numbers to two significant digits of the interval's width."""
    ends = (estimate.value, estimate.low, estimate.high)
    finite = [end for end in ends if math.isfinite(end)] or [0.0]
    scale = 100 if percent else 1
    width = scale * (max(finite) - min(finite) or abs(finite[0]) / 10)
    decimals = max(0, 1 - math.floor(math.log10(width))) if 0 < width < math.inf else 0
    # A bound just short of zero must not read as zero, or the verdict would seem to contradict it.
    nearest = min([1, *(abs(end) * scale for end in ends[1:] if end and math.isfinite(end))])
    decimals = max(decimals, min(decimals + 2, -math.floor(math.log10(nearest * 2))))
    digits = ".3g" if decimals > MOST_DECIMALS and not percent else f",.{min(decimals, MOST_DECIMALS)}"
    spec = "+" * signed + digits + ("" if digits.endswith("g") else "%" if percent else "f")
    return Rounded(*(Number(end, spec) for end in ends))


def between(estimate: Estimate, *, percent: bool = False, signed: bool = False) -> Message:
    """An interval in words, including one that is open at an end."""
    _, low, high = rounded(estimate, percent=percent, signed=signed)
    if math.isfinite(estimate.low) and math.isfinite(estimate.high):
        return msg("{low} to {high}", low=low, high=high)
    if math.isfinite(estimate.low):
        return msg("{low} or more", low=low)
    if math.isfinite(estimate.high):
        return msg("{high} or less", high=high)
    return msg("too little data for a range")


def with_interval(
    estimate: Estimate,
    *,
    percent: bool = False,
    signed: bool = False,
    unit: Callable[[Number], object] | None = None,
) -> Message:
    """Such as "0.87 (0.84 to 0.89)", or "232 ms (208 to 274)" where `unit` words the value."""
    value = rounded(estimate, percent=percent, signed=signed).value
    interval = between(estimate, percent=percent, signed=signed)
    return msg("{value} ({interval})", value=unit(value) if unit else value, interval=interval)


def percent(share: float, digits: int = 8) -> Message:
    """A share such as 5% or 99.9%, with no trailing zeros and at most so many significant `digits`."""
    shown = float(f"{100 * share:.{digits}g}")
    return msg("{value}%", value=Number(shown, ",.12g" if abs(shown) >= 1e-4 or not shown else ".6f"))


def p_heading(adjusted: bool) -> Message:
    return msg("Adjusted p-value") if adjusted else msg("p-value")


def p_value(p: float | None) -> Message | Number | None:
    if p is None:
        return None
    return (
        msg("below {limit}", limit=Number(0.0001, ".4f"))
        if p < 0.0001
        else Number(p, ".4f" if p < 0.1 else ".2f")
    )

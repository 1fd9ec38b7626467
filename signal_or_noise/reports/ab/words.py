"""Wording that the plan and the readout share."""

import math
from collections.abc import Mapping
from dataclasses import fields

from signal_or_noise.datasets import Source, call
from signal_or_noise.reports.numbers import between, percent, rounded, with_interval
from stats_core import Estimate, ab
from stats_core.messages import Message, Number, msg, plural
from stats_core.roles import GOAL

SPENDING = {"obrien_fleming": msg("O’Brien–Fleming (usual)"), "pocock": msg("Pocock (stops sooner)")}
SIDES = {2: msg("Two-sided"), 1: msg("One-sided")}


def chance(share: float) -> Message:
    """A probability, never rounded to a certainty."""
    if 0.001 <= share <= 0.999:
        return percent(round(share, 3))
    return msg("under {limit:.1%}", limit=0.001) if share < 0.5 else msg("over {limit:.1%}", limit=0.999)


def level(value: float, is_rate: bool) -> Number:
    """A rate or an average, with enough digits to tell small ones apart."""
    return Number(value, f".{min(max(2, -math.floor(math.log10(value or 1))), 10)}%" if is_rate else "")


def both_ways(baseline: float, change: float, is_rate: bool) -> Message:
    """Such as "5.0% → 5.5% (+0.5 points, +10% relative)"."""
    scale = 100 if is_rate else 1
    most = min(max(1 - math.floor(math.log10(abs(change * scale))), 0) + 1, 12)
    exact = (
        d
        for d in range(most)
        if all(abs(round(v * scale, d) - v * scale) < abs(change) * 1e-6 for v in (baseline, change))
    )
    decimals = next(exact, max(most - 1, 0))
    ends = f",.{max(decimals, 1)}%" if is_rate else f",.{decimals}f"
    share = abs(change / baseline) * 100 if baseline else 0
    values = {
        "start": Number(baseline, ends),
        "end": Number(baseline + change, ends),
        "change": Number(change * scale, f"+,.{decimals}f"),
        "relative": Number(math.copysign(share, change), "+.3g" if share < 100 else "+,.0f"),
    }
    if is_rate:
        return msg("{start} → {end} ({change} points, {relative}% relative)", **values)
    if baseline:
        return msg("{start} → {end} ({change}, {relative}% relative)", **values)
    return msg("{start} → {end}", **values)


def change(difference: Estimate, is_rate: bool) -> Message:
    """A difference and its interval, in points for a rate."""
    estimate = difference.scaled(100 if is_rate else 1)
    value, low, high = rounded(estimate, signed=True)
    width = estimate.high - estimate.low
    if not math.isfinite(width):
        interval = between(estimate, signed=True)
    else:
        if width < 3 and value.spec.endswith(".1f"):
            value, low, high = (Number(each.value, "+,.2f") for each in (value, low, high))
        interval = msg("{low} to {high}", low=low, high=high)
    amount = msg("{value} points", value=value) if is_rate else value
    return msg("{value} ({interval})", value=amount, interval=interval)


def relative(comparison: ab.Lift) -> Message | None:
    known = math.isfinite(comparison.relative.value) and comparison.control.mean
    return with_interval(comparison.relative, percent=True, signed=True) if known else None


def weeks(count: int) -> Message:
    return plural("{n} week", "{n} weeks", n=count)


def changed(settings: ab.Design) -> Mapping[str, object]:
    """The fields that a call must give, as they differ from the defaults."""
    return {f.name: value for f in fields(settings) if (value := getattr(settings, f.name)) != f.default}


def design_code(design: ab.Design) -> Source:
    return call("ab.Design", **changed(design))


def design_settings(design: ab.Design) -> list[tuple[Message, object]]:
    settings: list[tuple[Message, object]] = [
        (msg("Goal"), GOAL.choices["higher" if design.higher_is_better else "lower"]),
        (msg("Significance level"), percent(design.alpha, 4)),
        (msg("Test"), SIDES[design.sides]),
        (
            msg("Planned split"),
            [percent(s, 4) for s in design.shares(len(design.split))] if design.split else msg("Even"),
        ),
    ]
    if design.looks > 1:
        settings += [
            (msg("Interim checks"), design.looks - 1),
            (msg("Early-stopping rule"), SPENDING[design.spending]),
        ]
    return settings

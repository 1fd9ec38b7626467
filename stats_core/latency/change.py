"""How far one figure moved between two sets of runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from stats_core.inference import critical_value
from stats_core.results import Comparison, Conclusion, Estimate, conclude

FEWEST_RUNS = 6  # on both sides together, to measure how much runs differ


class Verdict(StrEnum):
    """For an error rate, `SLOWER` is higher. `FAILING` is only ever the verdict on a whole comparison."""

    SLOWER = "slower"
    FASTER = "faster"
    SAME = "same"
    UNCLEAR = "unclear"
    FAILING = "failing"


_VERDICTS = {
    Conclusion.WORSE: Verdict.SLOWER,
    Conclusion.BETTER: Verdict.FASTER,
    Conclusion.SAME: Verdict.SAME,
    Conclusion.UNCLEAR: Verdict.UNCLEAR,
}


@dataclass(frozen=True, kw_only=True)
class Change(Comparison):
    """`difference` is after − before, and `relative` is that over before, if before is positive."""

    before: float
    after: float
    verdict: Verdict


def change(
    before: Sequence[Estimate],
    after: Sequence[Estimate],
    confidence: float,
    margin: float,
    *,
    rates: bool = False,
) -> Change:
    """Compare one estimate from each run, by recovering variances from their bounds (Zou and Donner).

    The two intervals solve the same equation, so they always agree on whether there was a change.
    Error `rates` are too often zero to have a spread from run to run.
    """
    measurable = len(before) + len(after) >= FEWEST_RUNS and not rates
    if measurable and all(run.value > 0 for run in (*before, *after)):
        old, new = _across_runs(before, after, confidence)
    elif len(before) == len(after) == 1:
        (old,), (new,) = before, after
    else:
        old, new = _spanning(before, after), _spanning(after, before)
    gap = new.value - old.value
    difference = Estimate(
        gap,
        gap - math.hypot(new.value - new.low, old.high - old.value),
        gap + math.hypot(new.high - new.value, old.value - old.low),
    )
    relative = None
    if old.value > 0 and new.value >= 0:
        inverse, point = _lowest_ratio(old, new), gap / old.value
        low, high = _lowest_ratio(new, old) - 1, 1 / inverse - 1 if inverse else math.inf
        low = low if math.isfinite(difference.low) else -math.inf
        relative = Estimate(point, min(low, point), max(high, point))
    gap_of, allowed = (relative, margin) if relative else (difference, 0)
    verdict = _VERDICTS[conclude(gap_of, higher_is_better=False, margin=allowed, beyond_margin=True)]
    return Change(
        difference, None, "MOVER", relative=relative, before=old.value, after=new.value, verdict=verdict
    )


def _lowest_ratio(top: Estimate, bottom: Estimate) -> float:
    """The ratio r at which the interval for top − r × bottom just reaches zero (Donner and Zou)."""
    if top.low <= 0 or math.isinf(bottom.high):
        return 0.0
    if bottom.value <= 0:
        return (
            math.sqrt(top.low) * math.sqrt(2 * top.value - top.low) / bottom.high
            if bottom.high > 0
            else math.inf
        )
    down, up = 1 - top.low / top.value, bottom.high / bottom.value - 1
    room = 1 - down * down
    return top.value / bottom.value * room / (1 + math.hypot(down, up * math.sqrt(room)))


def _spanning(runs: Sequence[Estimate], others: Sequence[Estimate]) -> Estimate:
    """The mean of a few runs, in an interval that spans their own. One run varies as the `others` do."""
    low, high = min(run.low for run in runs), max(run.high for run in runs)
    values = [run.value for run in others]
    if len(runs) == 1 and min(values) > 0 and low > 0:
        factor = math.sqrt(max(values) / min(values))
        low, high = low / factor, high * factor
    return Estimate(min(max(math.fsum(run.value / len(runs) for run in runs), low), high), low, high)


def _across_runs(before: Sequence[Estimate], after: Sequence[Estimate], confidence: float) -> list[Estimate]:
    """Each side's mean over its runs, with Student's interval on the logarithms, which stays above zero.

    It is never narrower than the runs' own intervals allow.
    """
    sides, df = (before, after), len(before) + len(after) - 2
    squares = sum(float(np.log([run.value for run in side]).var()) * len(side) for side in sides)
    means = []
    for side in sides:
        mean = math.fsum(run.value / len(side) for run in side)
        factor = math.exp(min(critical_value(confidence, df) * math.sqrt(squares / df / len(side)), 700))
        down = math.hypot(*(run.value - run.low for run in side)) / len(side)
        up = math.hypot(*(run.high - run.value for run in side)) / len(side)
        means.append(Estimate(mean, min(mean / factor, mean - down), max(mean * factor, mean + up)))
    return means

"""The shapes that results of every topic share."""

import math
from dataclasses import dataclass
from enum import StrEnum

from stats_core.messages import InputError, msg


@dataclass(frozen=True)
class Estimate:
    """A value and its confidence interval. A bound that the data cannot give is infinite."""

    value: float
    low: float
    high: float

    def __contains__(self, candidate: float) -> bool:
        return self.low <= candidate <= self.high

    def scaled(self, factor: float) -> "Estimate":
        """The same estimate in another unit or, with a negative factor, seen from the other side."""
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high)


@dataclass(frozen=True)
class Comparison:
    """One thing minus another. A topic that has more to say extends it, with keyword-only fields.

    `p_value` is two-sided and not adjusted, and `None` where no test is possible. `p_adjusted` is set where
    the comparison is one of a family. `relative` is the difference over the baseline, so 0.1 is +10%.
    """

    difference: Estimate
    p_value: float | None
    method: str
    p_adjusted: float | None = None
    relative: Estimate | None = None

    @property
    def deciding_p_value(self) -> float | None:
        return self.p_value if self.p_adjusted is None else self.p_adjusted


class Conclusion(StrEnum):
    """What an interval shows. Each topic words it as its own verdict."""

    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    UNCLEAR = "unclear"


def conclude(
    gap: Estimate, *, higher_is_better: bool = True, margin: float = 0.0, beyond_margin: bool = False
) -> Conclusion:
    """The same if the whole interval is within ±`margin`, even where it excludes zero; else its side of zero.

    `margin` is the largest gap that does not matter, in the units of `gap`. With `beyond_margin`, better and
    worse also need an estimate past the margin and an interval past half of it. That suits a gate on many
    noisy figures: asking the whole interval to clear the margin would miss most real regressions, and
    asking nothing of it would turn harmless changes into alarms.
    """
    if not 0 <= margin < math.inf:
        raise InputError(msg("The margin must be zero or more."))
    if -margin <= gap.low and gap.high <= margin:
        return Conclusion.SAME
    nearest = max(gap.low, -gap.high)
    if not nearest > 0 or (beyond_margin and (abs(gap.value) < margin or nearest < margin / 2)):
        return Conclusion.UNCLEAR
    return Conclusion.BETTER if (gap.low > 0) == higher_is_better else Conclusion.WORSE

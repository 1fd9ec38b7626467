"""What every comparison of two groups takes and gives."""

from dataclasses import dataclass
from enum import StrEnum

from stats_core.results import Comparison, Estimate


class Method(StrEnum):
    SCORE = "score"
    EXACT = "exact"
    WELCH = "welch"
    PERMUTATION = "permutation"
    ASSUMED_SKEW = "assumed_skew"
    DAY_BY_DAY = "day_by_day"
    NONE = "none"


@dataclass(frozen=True)
class Sample:
    """One metric in one group. `events` counts the conversions when the metric is a rate."""

    users: int
    mean: float
    variance: float
    events: int | None = None


@dataclass(frozen=True, kw_only=True)
class Lift(Comparison):
    """Treatment minus control, with the two groups. `relative` is infinite when the control is at zero."""

    method: Method
    relative: Estimate
    control: Sample
    treatment: Sample

"""What every comparison of two groups takes and gives."""

from dataclasses import dataclass
from enum import StrEnum

from stats_core.results import Estimate


class Method(StrEnum):
    SCORE = "score"
    EXACT = "exact"
    WELCH = "welch"
    PERMUTATION = "permutation"
    ASSUMED_SKEW = "assumed_skew"
    NONE = "none"


@dataclass(frozen=True)
class Sample:
    """One metric in one group. `events` counts the conversions when the metric is a rate."""

    users: int
    mean: float
    variance: float
    events: int | None = None


@dataclass(frozen=True)
class Comparison:
    """Treatment minus control. In `relative`, 0.1 is +10%; it is infinite when the control is at zero."""

    control: Sample
    treatment: Sample
    difference: Estimate
    relative: Estimate
    p_value: float | None
    method: Method
    p_adjusted: float | None = None

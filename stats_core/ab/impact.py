"""What a lift is worth in a year, and what shipping it could cost."""

import math
from dataclasses import dataclass

from scipy import special

from stats_core.results import Estimate


@dataclass(frozen=True)
class Impact:
    """`worth` is the gain in a year with `users` users, in the unit of the design's `value`.

    `loss_if_wrong` is the average loss in a year, given that the variant is in truth the worse one.
    `expected_loss` weighs that by its chance. Both take the estimate as normal, under a flat prior.
    """

    users: float
    worth: Estimate
    loss_if_wrong: float
    expected_loss: float


def yearly_impact(gain: Estimate, z: float, users: float, value: float) -> Impact | None:
    """`gain` is for each user, positive when good, with an interval `z` standard errors wide."""
    worth = gain.scaled(users * value)
    if not 0 < (error := (worth.high - worth.low) / 2 / z) < math.inf:
        return None
    score = worth.value / error
    # The inverse Mills ratio, in a form that holds far into the tail.
    if_wrong = error * (math.sqrt(2 / math.pi) / float(special.erfcx(score / math.sqrt(2))) - score)
    return Impact(users, worth, if_wrong, if_wrong * float(special.ndtr(-score)))

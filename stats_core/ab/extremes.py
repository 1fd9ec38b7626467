"""A few users whose values are so large that they decide how noisy a metric is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stats_core.ab.counted import Ranked, joined, some
from stats_core.ab.means import Moments
from stats_core.inference import Floats

FEWEST_USERS = 20
MOST_DOMINANT = 50
CAP_PERCENTILE = 99


@dataclass(frozen=True)
class Extremes:
    """`users` of them make `share` of the variance. Capping holds values between `floor` and `cap`."""

    users: int
    share: float
    largest: float
    floor: float
    cap: float


def find_extremes(arms: Sequence[Floats], moments: Sequence[Moments]) -> Extremes | None:
    """Look for one user in 500, and at most 50, who make half of the variance within the groups."""
    count, counts = sum(each.sample.users for each in moments), joined([each.counts for each in moments])
    most = min(max(count // 500, 1), MOST_DOMINANT)
    total = sum((each.sample.users - 1) * each.sample.variance for each in moments)
    # If so few squares made half the total, the fourth powers would be at least this large.
    if count < FEWEST_USERS or not total or sum(each.fourths for each in moments) < total**2 / 4 / most:
        return None
    squares = np.concatenate([(arm - each.sample.mean) ** 2 for arm, each in zip(arms, moments, strict=True)])
    shares = np.cumsum(Ranked(squares, counts).at(count - 1 - np.arange(most))) / total
    if shares[-1] < 0.5:
        return None
    users, values = int(np.argmax(shares >= 0.5)) + 1, np.concatenate(arms)
    # Zeros are left out, or the 99th percentile of revenue would often be zero itself.
    amounts = Ranked(values[values != 0], some(counts, values != 0))
    rank = (amounts.size - 1) * CAP_PERCENTILE // 100
    cap, floor = max(float(amounts.at(rank)), 0), min(float(amounts.at(amounts.size - 1 - rank)), 0)
    largest = float(values[squares.argmax()])
    # Where many share the largest value, such as a top price, it is no extreme and a cap changes nothing.
    return None if floor <= largest <= cap else Extremes(users, float(shares[users - 1]), largest, floor, cap)

"""Totals that do not show how users vary. The groups are then compared day by day."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from stats_core.ab.comparison import Lift, Method, Sample
from stats_core.ab.means import moments
from stats_core.ab.metrics import Measured, MetricKind
from stats_core.ab.units import Rows
from stats_core.inference import Floats
from stats_core.results import Estimate

FEWEST_DAYS = 4


@dataclass(frozen=True)
class DailyContrast:
    """`covariance` is that of the two groups' means, which share each day's ups and downs."""

    control: Sample
    treatment: Sample
    covariance: float
    days: int

    def at(self, z: float) -> Lift:
        a, b = self.control, self.treatment
        gap, of_a, of_b = b.mean - a.mean, a.variance / a.users, b.variance / b.users
        share = gap / abs(a.mean) if a.mean else math.copysign(math.inf, gap) if gap else 0.0
        relative, variance = Estimate(share, -math.inf, math.inf), of_a + of_b - 2 * self.covariance
        if variance <= 1e-12 * (of_a + of_b) + (1e-12 * a.mean) ** 2:
            unknown = Estimate(gap, -math.inf, math.inf)
            return Lift(unknown, None, method=Method.NONE, relative=relative, control=a, treatment=b)
        error, t = math.sqrt(variance), -float(special.stdtrit(self.days - 1, special.ndtr(-z)))
        # Fieller's interval: the ratios r for which b − r × a could be zero.
        square, middle = a.mean**2 - t * t * of_a, a.mean * b.mean - t * t * self.covariance
        if square > 0:
            reach = math.sqrt(max(middle**2 - square * (b.mean**2 - t * t * of_b), 0))
            ends = (((middle + side * reach) / square - 1) * math.copysign(1, a.mean) for side in (-1, 1))
            relative = Estimate(share, *sorted(ends))
        p = 2 * float(special.stdtr(self.days - 1, -abs(gap) / error))
        difference = Estimate(gap, gap - t * error, gap + t * error)
        return Lift(difference, p, method=Method.DAY_BY_DAY, relative=relative, control=a, treatment=b)


class DailyMetric:
    """A total over users for each row, with the row's day. Only days that every group has are used."""

    def __init__(self, name: str, users: Floats, totals: Floats, days: Rows) -> None:
        moments(totals)  # refuses totals whose squares would overflow
        self.name, self.users, self.totals, self.days = name, users, totals, days

    def measure(self, groups: Sequence[Rows], *, thorough: bool = False) -> Measured:
        size = int(self.days.max(initial=0)) + 2
        users, totals = (
            np.array([np.bincount(self.days[rows] + 1, column[rows], size)[1:] for rows in groups], float)
            for column in (self.users, self.totals)
        )
        shared = (users > 0).all(axis=0)
        users, totals, days = users[:, shared], totals[:, shared], int(shared.sum())
        counts = np.maximum(users.sum(axis=1).round(), 1)
        means = totals.sum(axis=1) / counts
        # The delta method, with each day as a cluster.
        residuals = (totals - means[:, None] * users) / counts[:, None]
        covariances = residuals @ residuals.T * days / max(days - 1, 1)
        samples = tuple(
            Sample(int(n) * bool(days), float(mean), float(variance * n))
            for n, mean, variance in zip(counts, means, np.diag(covariances), strict=True)
        )
        contrasts = tuple(
            DailyContrast(samples[0], each, float(covariance), days) if days >= FEWEST_DAYS else None
            for each, covariance in zip(samples[1:], covariances[0, 1:], strict=True)
        )
        return Measured(self.name, MetricKind.AVERAGE, samples, contrasts)

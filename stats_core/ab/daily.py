"""Totals that do not show how users vary. The groups are then compared day by day."""

from collections.abc import Sequence

import numpy as np

from stats_core.ab.comparison import Method, Sample
from stats_core.ab.means import MeanContrast, Paired, moments
from stats_core.ab.metrics import Measured, MetricKind
from stats_core.ab.units import Rows
from stats_core.inference import Floats

FEWEST_DAYS = 4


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
            MeanContrast(samples[0], each, Method.DAY_BY_DAY, paired=Paired(float(covariance), days))
            if days >= FEWEST_DAYS
            else None
            for each, covariance in zip(samples[1:], covariances[0, 1:], strict=True)
        )
        return Measured(self.name, MetricKind.AVERAGE, samples, contrasts)

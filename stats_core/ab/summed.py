"""Metrics from rows that each sum many users."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stats_core.ab.comparison import Method, Sample
from stats_core.ab.design import Design, parse_split
from stats_core.ab.layout import ExperimentLayout
from stats_core.ab.means import MeanContrast, Paired, moments
from stats_core.ab.metrics import Measured, Metric, MetricKind, from_samples
from stats_core.ab.rates import MOST_USERS, rate_sample
from stats_core.ab.running import Timeline, running_timeline
from stats_core.ab.summaries import Summary, Sums, is_average, without_totals
from stats_core.ab.units import Rows, Units, to_units
from stats_core.columns import as_floats
from stats_core.inference import Floats, Rng
from stats_core.messages import InputError, msg
from stats_core.tables import Table

FEWEST_DAYS = 4
# The share of a rate's variance that rounding may add before the test allows for it.
_MOST_ROUNDING = 0.05


class SummedMetric:
    """With a `timeline`, the rows are running totals."""

    def __init__(self, name: str, sums: Sums, squares: Floats, timeline: Timeline | None, rng: Rng) -> None:
        self.name, self.rng, self.rounding = name, rng, sums.rounding
        known = np.isfinite(sums.totals) & (check_counts(sums.users) > 0)
        n, x = sums.users[known], sums.totals[known]
        counts = bool(((x % 1 == 0) & (x >= 0) & (x <= n)).all())
        if squares is sums.totals and not counts:
            raise InputError(msg("“{metric}” cannot be a count or a share of each row’s users.", metric=name))
        self.is_rate = counts and bool((squares[known] == x).all())
        moments(x)  # refuses sums whose squares would overflow
        if not (np.isfinite(squares[known]) & (squares[known] * 1.0001 >= x**2 / n)).all():
            raise InputError(
                msg(
                    "A sum of squares of “{metric}” is blank or too small for its sum. "
                    "Square each user’s value, then add.",
                    metric=name,
                )
            )
        self.columns = [_new(each, known, timeline) for each in (sums.users, sums.totals, squares)]
        self.running = timeline is not None

    def measure(self, groups: Sequence[Rows], *, thorough: bool = False) -> Measured:
        measured = from_samples(self.name, [self._sample(rows) for rows in groups], self.rng)
        plain = measured.samples
        widened = [
            Sample(each.users, each.mean, each.variance + self._rounding_variance(rows))
            for each, rows in zip(plain, groups, strict=True)
        ]
        if all(a.variance <= (1 + _MOST_ROUNDING) * b.variance for a, b in zip(widened, plain, strict=True)):
            return measured
        control, *variants = widened
        tests = [MeanContrast(control, each) if control.users and each.users else None for each in variants]
        return replace(measured, samples=tuple(widened), contrasts=tuple(tests))

    def _sample(self, rows: Rows) -> Sample:
        users, total, squares = (float(column[rows].sum()) for column in self.columns)
        # Part of a running total can hold conversions of users who came earlier, or take users away.
        count = max(int(users), 0)
        if self.is_rate:
            return rate_sample(min(max(total, 0), count), count)
        mean = total / max(count, 1)
        return Sample(count, mean, max(squares - total * mean, 0) / max(count - 1, 1))

    def _rounding_variance(self, rows: Rows) -> float:
        """For each user: "5%" of a million users may be any count from 45,000 to 55,000."""
        users = self.columns[0][rows]
        steps = (users.sum(keepdims=True) if self.running else users) * self.rounding
        # Twice the variance of an even error, so that a gap of one step is never a finding by itself.
        return float((steps[steps > 1] ** 2).sum() / 6 / max(users.sum(), 1))


class DailyMetric:
    """Totals do not show how users vary, so they are compared over the days that every group has."""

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


def summed_metrics(table: Table, layout: ExperimentLayout, rng: Rng) -> tuple[Units, Sequence[Metric]]:
    """The rows, weighted by the users that each adds, and their metrics."""
    rows, table = len(table.frame), without_totals(table, layout.arm)
    units, timeline = to_units(table.frame, layout, []), None
    if layout.users:
        summary = Summary(table, layout.users, layout.keys)
        counts = check_counts(as_floats(summary.frame[layout.users]))
        sums = {name: summary.sums(name, layout) for name, _ in layout.metrics}
        timeline = running_timeline(summary, layout)
    else:
        counts, sums = _by_day(table.frame, layout, units)

    def metric(name: str, own: Sums) -> Metric:
        if own.squares is not None:
            return SummedMetric(name, own, own.squares, timeline, rng)
        if units.day is None or len(units.day.labels) < FEWEST_DAYS:
            raise InputError(
                msg(
                    "“{metric}” is a total or an average, which does not show how much users vary. Export "
                    "one row for each user, or a row for each group and day over {days} days or more, or add "
                    "its standard deviation or sum of squares.",
                    metric=name,
                    days=FEWEST_DAYS,
                )
            )
        known = np.isfinite(own.totals) & (own.users > 0)
        return DailyMetric(
            name, _new(own.users, known, timeline), _new(own.totals, known, timeline), units.day.codes
        )

    metrics = [metric(name, own) for name, own in sums.items()]
    tidying = replace(units.tidying, totals=rows - len(table.frame))
    return replace(units, weights=_new(counts, counts > 0, timeline), tidying=tidying), metrics


def _by_day(frame: pd.DataFrame, layout: ExperimentLayout, units: Units) -> tuple[Floats, dict[str, Sums]]:
    """With no users to count, a group's day weighs one, however many rows it has.

    Totals are scaled to what an even split would have given.
    """
    shares = np.array(Design(split=parse_split(layout.split)).shares(len(units.groups)))
    traffic = (shares * shares.size)[units.arms]
    rows = frame.groupby([layout.arm, *filter(None, [layout.day])], dropna=False).transform("size")
    weights, sums = np.asarray(1 / rows, float), {}
    for name, _ in layout.metrics:
        values = layout.filled(as_floats(frame[name]))
        is_total = layout.summed_as == "amount" if name == layout.metric else not is_average(name)
        sums[name] = Sums(weights, values / traffic if is_total else values * weights, None)
    return weights, sums


def check_counts(users: Floats) -> Floats:
    users = np.nan_to_num(users, posinf=-1)
    if not ((users >= 0) & (users % 1 == 0)).all() or users.max(initial=0) > MOST_USERS:
        raise InputError(msg("The number of users in each row must be a whole count."))
    return users


def _new(values: Floats, known: np.ndarray, timeline: Timeline | None) -> Floats:
    """What each row adds to the test."""
    values = np.where(known, values, np.nan)
    return np.nan_to_num(timeline.added(values) if timeline else values)

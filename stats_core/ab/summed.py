"""Metrics from rows that each sum many users."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.ab.comparison import Sample
from stats_core.ab.layout import Layout
from stats_core.ab.means import moments
from stats_core.ab.metrics import Measured, from_samples
from stats_core.ab.rates import MOST_USERS, rate_sample
from stats_core.ab.running import Timeline, running_timeline
from stats_core.ab.tallies import companions, tallied, with_all_users, without_totals
from stats_core.ab.units import Rows, Units, filled, to_units
from stats_core.inference import Floats, Rng
from stats_core.messages import InputError, msg


class SummedMetric:
    """Without `squares`, the sums count conversions. With a `timeline`, the rows are running totals."""

    def __init__(
        self,
        name: str,
        users: Floats,
        sums: Floats,
        squares: Floats | None,
        timeline: Timeline | None,
        rng: Rng,
    ) -> None:
        self.name, self.rng = name, rng
        known = np.isfinite(sums) & (check_counts(users) > 0)
        n, x = users[known], sums[known]
        counts = ((x % 1 == 0) & (x >= 0) & (x <= n)).all()
        if squares is None and not counts:
            raise InputError(
                msg(
                    "“{metric}” is not a count of users who converted. For an amount such as revenue, "
                    "the rows also need its sum of squares.",
                    metric=name,
                )
            )
        self.is_rate = squares is None or bool(counts and (squares[known] == x).all())
        squares = sums if squares is None else squares
        moments(x)  # refuses sums whose squares would overflow
        if not (np.isfinite(squares[known]) & (squares[known] * 1.0001 >= x**2 / n)).all():
            raise InputError(
                msg(
                    "A sum of squares of “{metric}” is blank or too small for its sum. "
                    "Square each user’s value, then add.",
                    metric=name,
                )
            )
        self.columns = [_new(each, known, timeline) for each in (users, sums, squares)]

    def measure(self, groups: Sequence[Rows], *, thorough: bool = False) -> Measured:
        return from_samples(self.name, [self._sample(rows) for rows in groups], self.rng)

    def _sample(self, rows: Rows) -> Sample:
        users, total, squares = (float(column[rows].sum()) for column in self.columns)
        # Part of a running total can hold conversions of users who came earlier, or take users away.
        count = max(int(users), 0)
        if self.is_rate:
            return rate_sample(min(max(total, 0), count), count)
        mean = total / max(count, 1)
        return Sample(count, mean, max(squares - total * mean, 0) / max(count - 1, 1))


def summed_metrics(
    frame: pd.DataFrame, layout: Layout, users: str, rng: Rng
) -> tuple[Units, list[SummedMetric]]:
    """The rows, weighted by the users that each adds, and their metrics."""
    rows, frame = len(frame), without_totals(frame, layout.arm, users)
    found = companions(frame, users)
    partners = {name: found.get(name, (users, None)) for name, _ in layout.metrics}
    if layout.squares:
        partners[layout.metric] = partners[layout.metric][0], layout.squares
    columns = [users, *partners, *(name for pair in partners.values() for name in pair if name)]
    units = to_units(with_all_users(frame, users), layout, columns)
    counts = check_counts(units.values[users])
    timeline = running_timeline(frame, layout, users)
    outcomes = tallied(frame, users, [layout.arm, *filter(None, [layout.day]), *layout.segments])

    def metric(name: str, count: str, squares: str | None) -> SummedMetric:
        values = filled(units.values[name], layout)
        if name in outcomes:
            return SummedMetric(name, counts, counts * values, counts * values**2, timeline, rng)
        own = counts if layout.blanks_as_zero else units.values[count]
        squared = filled(units.values[squares], layout) if squares else None
        return SummedMetric(name, own, values, squared, timeline, rng)

    metrics = [metric(name, *pair) for name, pair in partners.items()]
    weights, tidying = _new(counts, counts > 0, timeline), replace(units.tidying, totals=rows - len(frame))
    return replace(units, weights=weights, tidying=tidying, running=timeline is not None), metrics


def check_counts(users: Floats) -> Floats:
    users = np.nan_to_num(users, posinf=-1)
    if not ((users >= 0) & (users % 1 == 0)).all() or users.max(initial=0) > MOST_USERS:
        raise InputError(msg("The number of users in each row must be a whole count."))
    return users


def _new(values: Floats, known: NDArray[np.bool_], timeline: Timeline | None) -> Floats:
    """What each row adds to the test."""
    values = np.where(known, values, np.nan)
    return np.nan_to_num(timeline.added(values) if timeline else values)

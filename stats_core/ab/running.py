"""Summary rows that are running totals. Adding them up would count each user again on every later day."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from stats_core.ab.layout import ExperimentLayout
from stats_core.ab.summaries import RUNNING, SEGMENTS, Summary, is_average, period_column, without_totals
from stats_core.ab.units import Rows, periods_of
from stats_core.columns import Kind, as_floats, columns_of, has_words, kind, name_words
from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.roles import as_table
from stats_core.tables import Table

# A running total dips a little, or seldom, when users are taken out. Daily numbers fall as much as they rise.
_MOST_FALLS = 0.25
_DIP = 0.02
_FEWEST_RISES_ALONE = 10
_ODDS_FOR = {True: 100, False: 1000}


class Timeline(NamedTuple):
    """`series` numbers each row's group and segment, `steps` its period; `order` runs through each series.

    `clock` is the column of the periods. It is `doubtful` if it could as well hold segments.
    """

    series: Rows
    steps: Rows
    order: Rows
    clock: str | None
    doubtful: bool

    def added(self, totals: Floats) -> Floats:
        """What each row adds to the one before it. Blank rows are passed over."""
        later, earlier = self._neighbours(totals)
        added = totals.copy()
        added[later] -= totals[earlier]
        return added

    def changes(self, values: Floats) -> Floats:
        later, earlier = self._neighbours(values)
        return values[later] - values[earlier]

    def falls(self, values: Floats) -> bool:
        """Whether the values fall too far or too often to be a running total."""
        later, earlier = (values[rows] for rows in self._neighbours(values))
        far = (earlier - later).clip(0).sum() > _MOST_FALLS * (later - earlier).clip(0).sum()
        drops = np.count_nonzero(later < (1 - _DIP) * earlier)
        return bool(far or drops >= max(_MOST_FALLS * later.size, 1))

    def _neighbours(self, values: Floats) -> tuple[Rows, Rows]:
        rows = self.order[np.isfinite(values[self.order])]
        follows = self.series[rows[1:]] == self.series[rows[:-1]]
        return rows[1:][follows], rows[:-1][follows]


def are_running_totals(frame: Table | pd.DataFrame, layout: ExperimentLayout) -> bool | None:
    """Whether the values show summary rows to be running totals. None where they could be read either way."""
    if not layout.users:
        return False
    table = as_table(frame)
    table = without_totals(replace(table, frame=layout.rows(table.frame)), layout.arm)
    summary = Summary(table, layout.users, layout.keys)
    return _decide(summary.frame, layout, *_timeline(summary, layout))


def running_timeline(summary: Summary, layout: ExperimentLayout) -> Timeline | None:
    """The order of the rows, if they are running totals."""
    if layout.running_totals is False:
        return None
    timeline, counts = _timeline(summary, layout)
    running = layout.running_totals or _decide(summary.frame, layout, timeline, counts)
    if running is None:
        raise InputError(msg("These may be running totals. Say whether they are, with “running_totals”."))
    if running and (falling := [name for name, values in counts.items() if timeline.falls(values)]):
        raise InputError(
            msg(
                "“{column}” falls from row to row, so it cannot be a running total. Give running totals in "
                "every column, or in none.",
                column=falling[0],
            )
        )
    return timeline if running else None


def _timeline(summary: Summary, layout: ExperimentLayout) -> tuple[Timeline, dict[str, Floats]]:
    """The rows in order of time, and the columns that could only rise in a running total, users first."""
    frame, everyone = summary.frame, as_floats(summary.frame[summary.users])
    clocks, doubtful = _period_columns(frame, layout)
    rows, timelines = np.arange(len(frame)), []
    for clock in clocks or (None,):
        series, steps = _series(frame, clock, [layout.arm, *layout.segments, *summary.outcomes])
        orders: list[np.ndarray] = [steps]
        if not clock or kind(frame[clock]) is Kind.TEXT:
            # Text may not sort, so the file's order is tried both ways and, for sure periods, that of size.
            sizes = pd.Series(everyone).groupby(steps).transform("sum").to_numpy()
            orders = [rows, steps, -rows, *([sizes] if clock and not doubtful else [])]
        timelines += [Timeline(series, steps, np.lexsort((key, series)), clock, doubtful) for key in orders]
    counts: dict[str, Floats] = {summary.users: everyone}
    for name, _ in layout.metrics:
        sums = summary.sums(name, layout)
        # Counts that were worked out from rounded figures may dip, so only the file's own are followed.
        if not (name in summary.outcomes or sums.rounding or is_average(name)):
            counts[name] = sums.totals if sums.squares is None else sums.squares
    counts = {name: np.where(everyone > 0, each, np.nan) for name, each in counts.items()}
    return min(timelines, key=lambda each: (each.changes(counts[summary.users]) < 0).sum()), counts


def _period_columns(frame: pd.DataFrame, layout: ExperimentLayout) -> tuple[list[str], bool]:
    """The columns that could hold the periods, likeliest first, and whether they could hold segments too."""

    def changing(names: Iterable[str | None]) -> list[str]:
        others = [name for name in dict.fromkeys(names) if name and name != layout.arm]
        return [name for name in others if frame[name].groupby(frame[layout.arm]).nunique().max() > 1]

    def likeness(name: str) -> tuple[bool, int]:
        """Periods start alike, as "Week 1" and "Week 2" do, and are often many."""
        labels = frame[name].dropna().unique()
        return len({name_words(label)[:1] for label in labels}) == 1, len(labels)

    if sure := changing([layout.day, period_column(frame), *columns_of(frame, Kind.TIME)]):
        return sure[:1], False
    texts = changing(name for name in columns_of(frame, Kind.TEXT) if not has_words(name, *SEGMENTS))
    unclaimed = [name for name in texts if name not in layout.segments]
    candidates = unclaimed or (texts if layout.running_totals else [])
    return sorted(candidates, key=likeness, reverse=True), bool(texts)


def _series(frame: pd.DataFrame, clock: str | None, keys: Sequence[str]) -> tuple[Rows, Rows]:
    """A number for each row's series and period. Only columns that tell a period's rows apart make series."""

    def joined(first: Rows, second: Rows) -> Rows:
        return pd.factorize((first + 1) * (len(frame) + 1) + second + 1)[0]

    def repeats(codes: Rows) -> Rows:
        return pd.Series(codes).groupby(codes).cumcount().to_numpy()

    series: Rows = np.zeros(len(frame), dtype=np.int64)
    steps = periods_of(frame[clock]).codes % (len(frame) + 1) if clock else series  # blanks come last
    for name in dict.fromkeys([*keys, *columns_of(frame, Kind.TEXT, Kind.YES_NO)]):
        finer = joined(series, pd.factorize(frame[name])[0])
        if name == keys[0] or joined(finer, steps).max(initial=0) > joined(series, steps).max(initial=0):
            series = finer
    return (joined(series, repeats(joined(series, steps))), steps) if clock else (series, repeats(series))


def _decide(
    frame: pd.DataFrame, layout: ExperimentLayout, timeline: Timeline, counts: dict[str, Floats]
) -> bool | None:
    users, *metrics = counts.values()
    named = has_words(layout.users, *RUNNING) and not timeline.doubtful
    changes = [timeline.changes(each) for each in counts.values()]
    if timeline.falls(users):
        # The users are each day's, but a metric beside them may still be a running total.
        alone = any((each > 0).sum() >= _FEWEST_RISES_ALONE and each.min() >= 0 for each in changes)
        return None if named or alone else False
    if not any(each.any() for each in changes):
        return named
    arms = pd.factorize(frame[layout.arm])[0]
    checked = layout.day is not None and timeline.clock == layout.day
    running = named or _likelier_by_split(timeline, users, arms, checked=checked)
    if any(map(timeline.falls, metrics)):
        return None if running else False
    return None if running and timeline.doubtful else running


def _likelier_by_split(timeline: Timeline, users: Floats, arms: Rows, *, checked: bool) -> bool | None:
    """Tell running totals from growing traffic by which of them makes the groups' sizes likelier.

    Chance splits each day's users afresh, whereas a running total carries yesterday's imbalance forward.
    """
    rows = np.flatnonzero((arms >= 0) & np.isfinite(users))
    if not arms[rows].any():
        return None
    support, p = {}, {}
    for running, new in ((False, users), (True, timeline.added(users))):
        table = pd.Series(new[rows]).groupby([timeline.steps[rows], arms[rows]]).sum().unstack(fill_value=0)
        seen = table.to_numpy()
        totals, shares = np.maximum(seen.sum(axis=1, keepdims=True), 1), seen.sum(axis=0) / seen.sum()
        chi_square = ((seen - totals * shares) ** 2 / (totals * shares)).sum()
        support[running] = -(chi_square + (shares.size - 1) * np.log(totals).sum()) / 2
        p[running] = special.chdtrc((totals.size - 1) * (shares.size - 1), chi_square)
    best = max(support, key=support.__getitem__)
    # Groups that are too even or too uneven were not split by chance, and so are no evidence. Days that are
    # far out may still be added up, as the check of the split by day then fails and names one.
    trusted = 0.001 < p[best] < 0.999 or (checked and not best and p[best] < 1e-9)
    return best if trusted and support[best] - support[not best] > math.log(_ODDS_FOR[best]) else None

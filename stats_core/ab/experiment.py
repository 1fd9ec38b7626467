"""Everything that a readout needs from the rows, gathered once. Judging it afterwards reads no row."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.ab.comparison import Sample
from stats_core.ab.design import MOST_VARIANTS, too_many_variants
from stats_core.ab.layout import MOST_LEVELS, ExperimentLayout
from stats_core.ab.metrics import Contrast, Measured, Metric, UserMetric, from_samples
from stats_core.ab.rates import rate_sample
from stats_core.ab.summed import check_counts, summed_metrics
from stats_core.ab.units import Levels, Rows, Tidying, Units, to_units
from stats_core.engines.summary_rows import settings_of
from stats_core.inference import Floats, Rng
from stats_core.messages import InputError, msg
from stats_core.roles import as_table
from stats_core.tables import Table

_MOST_TREND_POINTS = 14


@dataclass(frozen=True)
class Part:
    """The primary metric among some of the users: those up to a day, or those of one segment."""

    column: str
    label: Hashable
    contrasts: tuple[Contrast | None, ...]


@dataclass(frozen=True, eq=False)
class Experiment:
    """Groups start with the control, and metrics with the primary one.

    `splits` counts the users of each group for each day and segment, by column. `day` names the days' one.
    With `counts_days` the table has no users, and `users` holds each group's days.
    """

    groups: tuple[Hashable, ...]
    users: tuple[int, ...]
    metrics: tuple[Measured, ...]
    summed: bool = False
    counts_days: bool = False
    identified: bool = False
    tidying: Tidying = field(default_factory=Tidying)
    day: str | None = None
    splits: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    trend: tuple[Part, ...] = ()
    segments: tuple[Part, ...] = ()


def nobody_left() -> InputError:
    return InputError(msg("Every user is in several groups or in none, so there is nothing to compare."))


def from_counts(groups: Mapping[str, Sequence[float]], rng: Rng = None) -> Experiment:
    """Groups, control first, each as `(conversions, users)` or `(mean, standard deviation, users)`."""
    if not 2 <= len(groups) <= MOST_VARIANTS + 1:
        raise too_many_variants()
    shapes = set(map(len, groups.values()))
    if shapes not in ({2}, {3}):
        raise InputError(
            msg("Give each group as conversions and users, or as mean, standard deviation and users.")
        )
    samples = [(rate_sample if shapes == {2} else _typed_average)(*each) for each in groups.values()]
    users = tuple(each.users for each in samples)
    return Experiment(tuple(groups), users, (from_samples("", samples, rng),), summed=shapes == {3})


def gather(frame: Table | pd.DataFrame, layout: ExperimentLayout, rng: Rng = None) -> Experiment:
    """Reduce a table of users, or of sums over users, to its contrasts and counts."""
    table = as_table(frame)
    if table.is_sample or settings_of(table.whole.frame):
        from stats_core.engines.ab import from_cells, gather_remote

        if table.is_sample:
            return gather_remote(table, layout, rng)
        return from_cells(table, layout.control, rng)
    table = replace(table, frame=layout.rows(table.frame))
    units, metrics = (summed_metrics if layout.is_summary else _per_user)(table, layout, rng)
    weights = units.weights
    groups = [np.flatnonzero(units.arms == at) for at in range(len(units.groups))]
    dated = {layout.day: units.day} if layout.day and units.day and len(units.day.labels) else {}
    splits, trend, segments = {}, list[Part](), list[Part]()
    for name, days in dated.items():
        splits[name], trend = broken_down(name, days, groups, weights, metrics[0], so_far=True)
    for name, levels in units.segments.items():
        splits[name], parts = broken_down(name, levels, groups, weights, metrics[0], so_far=False)
        segments += parts
    return Experiment(
        groups=units.groups,
        users=tuple(rows.size if weights is None else round(weights[rows].sum()) for rows in groups),
        metrics=tuple(metric.measure(groups, thorough=True) for metric in metrics),
        summed=weights is not None,
        counts_days=layout.is_summary and not layout.users,
        identified=weights is None and layout.unit is not None,
        tidying=units.tidying,
        day=layout.day if trend else None,
        splits=splits,
        trend=tuple(trend),
        segments=tuple(segments),
    )


def broken_down(
    name: str,
    levels: Levels,
    groups: Sequence[Rows],
    weights: NDArray[Any] | None,
    metric: Metric,
    *,
    so_far: bool,
) -> tuple[pd.DataFrame, list[Part]]:
    """The users at each level of a column, and the metric within the largest levels or else up to some."""
    split = _count(levels, groups, weights)
    largest = np.sort(np.argsort(-split.to_numpy().sum(axis=1), kind="stable")[:MOST_LEVELS])
    within = ((levels.labels[at], [rows[levels.codes[rows] == at] for rows in groups]) for at in largest)
    chosen = _up_to_each(levels, groups) if so_far else within
    return split, [Part(name, label, metric.measure(rows).contrasts) for label, rows in chosen]


def _per_user(table: Table, layout: ExperimentLayout, rng: Rng) -> tuple[Units, Sequence[Metric]]:
    measures = list(dict.fromkeys(name for pair in layout.metrics for name in pair if name))
    units = to_units(table.frame, layout, [*measures, *filter(None, [layout.before])])
    if not units.arms.size:
        raise nobody_left()
    values = {name: layout.filled(units.values[name]) for name in measures}
    before = units.values[layout.before] if layout.before else None
    metrics = [
        UserMetric(
            f"{name} / {per}" if per else name,
            values[name],
            values[per] if per else units.rows.get(name),
            None if at else before,
            rng,
        )
        for at, (name, per) in enumerate(layout.metrics)
    ]
    return units, metrics


def _up_to_each(days: Levels, groups: Sequence[Rows]) -> Iterator[tuple[Hashable, list[Rows]]]:
    """Evenly spaced days, with the rows of each group up to that day."""
    count = len(days.labels)
    narrow = days.codes.astype(np.min_scalar_type(-count - 1))  # small integers sort by counting
    codes = [narrow[rows] for rows in groups]
    # In order of day, with the undated first, the users up to any day are one slice.
    ordered = [rows[np.argsort(own, kind="stable")] for rows, own in zip(groups, codes, strict=True)]
    ends = [np.cumsum(np.bincount(own + 1, minlength=count + 1)) for own in codes]
    for last in np.unique(np.linspace(count - 1, 0, _MOST_TREND_POINTS).round().astype(int)):
        yield (
            days.labels[last],
            [rows[end[0] : end[last + 1]] for rows, end in zip(ordered, ends, strict=True)],
        )


def _count(levels: Levels, groups: Sequence[Rows], weights: Floats | None) -> pd.DataFrame:
    counts = [
        np.bincount(
            levels.codes[rows] + 1, None if weights is None else weights[rows], len(levels.labels) + 1
        )
        for rows in groups
    ]
    return pd.DataFrame(np.array(counts).round().astype(np.int64).T[1:].clip(0), index=levels.labels)


def _typed_average(mean: float, spread: float, users: float) -> Sample:
    if not (math.isfinite(mean) and abs(mean) < 1e70 and 0 <= spread < 1e70):
        raise InputError(msg("Each group needs a mean, and a standard deviation of zero or more."))
    return Sample(int(check_counts(np.array([users], dtype=float))[0]), float(mean), float(spread) ** 2)

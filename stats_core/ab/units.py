"""From the rows of a file to the units that were randomised: one for each user, in exactly one group."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.ab.layout import ExperimentLayout, checked_labels, plain_label, respellings
from stats_core.columns import Kind, as_floats, kind
from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.roles import natural_order

Rows: TypeAlias = NDArray[np.integer[Any]]


class Levels(NamedTuple):
    """A column as positions in `labels`, with −1 for a blank."""

    codes: Rows
    labels: pd.Index


@dataclass(frozen=True)
class Tidying:
    """Rows without a group or ID, copies and totals; users in two groups or with several rows."""

    unassigned: int = 0
    copies: int = 0
    merged: int = 0
    crossed: int = 0
    totals: int = 0
    averaged: int = 0


@dataclass(frozen=True, eq=False)
class Units:
    """`arms` indexes `groups`, whose first is the control; it is −1 for a unit that is left out.

    `rows` counts each unit's values of a column, where they are to be averaged.
    A summary row is a unit too, and `weights` has the users that it adds.
    """

    groups: tuple[Hashable, ...]
    arms: Rows
    values: Mapping[str, Floats]
    day: Levels | None
    segments: Mapping[str, Levels]
    tidying: Tidying
    rows: Mapping[str, Floats] = field(default_factory=dict)
    weights: Floats | None = None


def to_units(frame: pd.DataFrame, layout: ExperimentLayout, columns: list[str]) -> Units:
    """`columns` are those whose values are needed."""
    groups, arms = arms_of(frame[layout.arm], layout)
    values = {name: as_floats(frame[name]) for name in columns}
    day = days_of(frame[layout.day]) if layout.day is not None else None
    segments = {name: levels_of(frame[name]) for name in layout.segments}
    ids = user_codes(frame[layout.unit]) if layout.unit is not None and not layout.is_summary else None
    if ids is None:
        return Units(groups, arms, values, day, segments, Tidying(int(np.count_nonzero(arms < 0))))
    users = Users(frame.drop(columns=[layout.arm, layout.unit]), ids, arms)
    averaged = [name for name, per in layout.metrics if layout.repeats == "average" and not per]
    ratios = {*averaged, *(name for pair in layout.metrics if pair[1] for name in pair)}
    ways = dict.fromkeys(ratios, "sum") | {layout.before: "sum" if layout.before in ratios else "mean"}
    return Units(
        groups,
        arms[users.first],
        {name: users.combined(column, ways.get(name, "any")) for name, column in values.items()},
        day and users.earliest(day),
        {name: users.earliest(each) for name, each in segments.items()},
        replace(users.tidying, merged=0, averaged=users.tidying.merged) if averaged else users.tidying,
        {name: users.combined(np.isfinite(layout.filled(values[name])) * 1.0, "sum") for name in averaged},
    )


class Users:
    """Each user's `first` row, and the `later` rows with their `owners`, which index `first`.

    Users in two groups are left out, and so are copies of a row. `frame` has the other columns.
    """

    def __init__(self, frame: pd.DataFrame, ids: Rows, arms: Rows) -> None:
        counted = (arms >= 0) & (ids >= 0)
        rows = np.flatnonzero(counted).astype(np.min_scalar_type(-len(frame) - 1))
        first_rows = np.full(ids.max(initial=0) + 1, len(frame), rows.dtype)
        own_ids = ids if rows.size == ids.size else ids[rows]
        np.minimum.at(first_rows, own_ids, rows)
        heads = first_rows[own_ids]
        repeated = heads != rows
        later, heads = rows[repeated], heads[repeated]
        crossed = np.unique(heads[arms[later] != arms[heads]])
        counted[later] = counted[crossed] = False
        if crossed.size:
            later, heads = later[counted[heads]], heads[counted[heads]]
        real = ~_copies(frame, later, heads)
        self.first, self.later = np.flatnonzero(counted), later[real]
        self.owners = np.cumsum(counted, dtype=rows.dtype)[heads[real]] - 1
        merged = _distinct(self.owners)
        self.tidying = Tidying(len(frame) - rows.size, later.size - self.later.size, merged, crossed.size)

    def combined(self, values: Floats, how: str = "any") -> Floats:
        """Each user's "sum" or "mean". "any" is the sum too, but a yes/no stays one: yes if it ever was."""
        first, later = values[self.first], values[self.later]
        known, more = np.isfinite(first), np.isfinite(later)
        first[~known], later[~more] = 0, 0
        yes_no = how == "any" and is_binary(first) and is_binary(later)
        (np.maximum if yes_no else np.add).at(first, self.owners, later)
        if how == "mean":
            first /= np.maximum(known + np.bincount(self.owners[more], minlength=first.size), 1)
        known[self.owners[more]] = True
        first[~known] = np.nan
        return first

    def earliest(self, levels: Levels) -> Levels:
        """Each user's lowest code. Without its sign, a blank's is the highest."""
        lowest = levels.codes[self.first].astype(np.uint32)
        np.minimum.at(lowest, self.owners, levels.codes[self.later].astype(np.uint32))
        return Levels(lowest.view(np.int32), levels.labels)


def user_codes(column: pd.Series) -> Rows | None:
    """A number for each user, or None when each row is a different user."""
    if column.dtype.kind in "iu" and not column.hasnans:
        # Sorting is quicker than hashing. IDs that differ in their low 32 bits differ.
        low = column.to_numpy().astype(np.uint32)
        low.sort()
        if (low[1:] != low[:-1]).all():
            return None
    codes, distinct = pd.factorize(column)
    return None if len(distinct) == len(column) else codes


def _copies(frame: pd.DataFrame, later: Rows, heads: Rows) -> NDArray[np.bool_]:
    """Which later rows repeat an earlier one in every column. `heads` are their users' first rows.

    If most users with several rows have differing ones, the file lists events, and equal ones are both real.
    """
    copy = np.ones(later.size, dtype=bool)
    for _, column in frame.items():
        at = slice(None) if copy.all() else np.flatnonzero(copy)
        a, b = (pd.Series(column.array.take(rows[at]), copy=False) for rows in (later, heads))
        copy[at] = ((a == b) | (a.isna() & b.isna())).to_numpy(dtype=bool, na_value=False)
    if 2 * _distinct(heads[~copy]) > _distinct(heads):
        return np.zeros_like(copy)
    differing = [pd.DataFrame(heads[~copy]), frame.iloc[later[~copy]].reset_index(drop=True)]
    copy[~copy] = pd.concat(differing, axis=1, ignore_index=True).duplicated().to_numpy()
    return copy


def _distinct(rows: Rows) -> int:
    seen = np.zeros(rows.max(initial=0) + 1, dtype=bool)
    seen[rows] = True
    return int(np.count_nonzero(seen))


def is_binary(values: Floats) -> bool:
    return all(((part == 0) | (part == 1)).all() for part in (values[:1000], values))


def days_of(column: pd.Series) -> Levels:
    if kind(column) is not Kind.TIME:
        return periods_of(column)
    codes, days = levels_of(pd.Series(column.dt.tz_localize(None).to_numpy().astype("datetime64[D]")))
    return Levels(codes, pd.Index(pd.DatetimeIndex(days).date))


def periods_of(column: pd.Series) -> Levels:
    """The values in order, with "Week 9" before "Week 10"."""
    codes, labels = levels_of(column)
    if kind(column) is not Kind.TEXT or getattr(column.dtype, "ordered", False):
        return Levels(codes, labels)
    order = np.argsort([natural_order(label) for label in labels])
    return Levels(np.append(np.argsort(order), -1)[codes], labels[order])


def levels_of(column: pd.Series) -> Levels:
    codes, labels = pd.factorize(column, sort=True)
    return Levels(codes, pd.Index(labels))


def arms_of(column: pd.Series, layout: ExperimentLayout) -> tuple[tuple[Hashable, ...], Rows]:
    codes, distinct = pd.factorize(column)
    spellings = respellings(distinct)
    spelled = pd.Index([spellings.get(label, label) for label in distinct.tolist()])
    labels = checked_labels(spelled.unique(), layout.arm)
    controls = [
        label
        for label in labels
        if label == layout.control or plain_label(label) == plain_label(layout.control)
    ]
    if not controls:
        raise InputError(
            msg(
                "No group is called “{control}”. The groups are {groups}.",
                control=str(layout.control),
                groups=[str(label) for label in labels],
            )
        )
    labels.sort(key=lambda label: label != controls[0])
    return tuple(labels), np.array([*map(labels.index, spelled.tolist()), -1], np.int8).take(codes)

"""Groups and days of an engine's table, as a small table whose rows each stand for many."""

from collections.abc import Hashable, Sequence
from typing import Any

import ibis
import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, has_words, is_postcode, kind
from stats_core.correlation.arrays import Integers
from stats_core.engines.engine import Relation, Value
from stats_core.engines.expressions import Scale, among, label, linear_bin, number, place, stand_ins, sums
from stats_core.explore.group_reading import GroupsReading
from stats_core.explore.summaries import Shared, Summaries, Summary, summarize
from stats_core.explore.variables import MOST_VALUES_AS_GROUPS, Variable, range_cuts, range_names
from stats_core.tables import Table

_MEDIAN_BINS = 500


def counted_rows(
    table: Table, value: str | None, by: str | None, time: str | None = None
) -> tuple[Table, Integers]:
    """One scan. It keeps each group's, or day's, count, mean and variance, and its labels, however rare."""
    assert table.remote
    rows, sample = table.remote.relation, table.frame
    measured = value is not None and _has_more_values(sample[value], 2)
    values = number(rows[value]) if measured else ibis.literal(0.0)
    scale = Scale.of(as_floats(sample[str(value)])) if measured else Scale()
    keys = {name: label(rows[name]) for name in (value, by) if name and not (measured and name == value)}
    spans = {}
    if by and (cuts := _cuts(sample[by])) is not None:
        keys[by], spans[by] = _range(rows[by], cuts), number(rows[by])
    if time:
        keys |= _calendar(rows, sample, time)
        spans[time] = rows[time]
    groups = {f"key{at}": key for at, key in enumerate(keys.values())}
    if measured:
        groups["bin"] = values.isnull() if time else scale.bin(values)
    totals = {"n": rows.count(), **(sums([scale.centred(values)]) if measured else {})}
    for at, column in enumerate(spans.values()):
        totals |= {f"first{at}": column.min(), f"last{at}": column.max()}
    cells = table.remote.session.summary(rows.group_by(**groups).aggregate(**totals))

    known = cells if measured else cells.assign(sum_x=0.0, sum_xx=0.0)
    own, counts, numbers = stand_ins(known, cells["n"].to_numpy(), [scale.centre])
    cells = cells.take(own).reset_index(drop=True)
    frame = pd.DataFrame({name: cells[f"key{at}"] for at, name in enumerate(keys)})
    for at, name in enumerate(spans):
        first, last = cells[f"first{at}"], cells[f"last{at}"]
        is_first = ~pd.Series(own).duplicated()
        frame[name] = first.where(is_first, last) if name == time else _named_ranges(frame[name], first, last)
    frame = frame.assign(**{str(value): numbers[:, 0]}) if measured else frame
    # What a column is, is decided on the sample together with what only the summary has seen.
    plain = [name for name in frame if name == time or name not in spans]
    whole = pd.concat([frame.take([]), sample[plain], frame], ignore_index=True)
    return Table(frame, filtered_from=Table(whole)), counts


def group_summaries(found: GroupsReading, rough: Summaries) -> Summaries:
    """Another scan: by person, where there is a `unit`, or else finer around the medians of `rough`."""
    table, outcome, by = found.table, found.outcome, found.rows.by
    measure, counted, unit = found["measure"], found.get("counted", ()), found["unit"]
    assert table.remote
    rows, session = table.remote.relation, table.remote.session
    cuts = _cuts(table.frame[by.name])
    if cuts is None:
        code = ibis.cases(*((among(rows[by.name], [each]), at) for at, each in enumerate(by.labels)))
    else:
        code = _range(rows[by.name], cuts)
    named = {"unit": label(rows[unit])} if unit else {}
    rows = rows.select(code=code, value=_outcome(rows[outcome.name], outcome, measure, counted), **named)
    rows = rows.filter(rows["code"].notnull(), rows["value"].notnull())
    scale = Scale.of(as_floats(table.frame[outcome.name])) if measure in ("mean", "median") else Scale()
    shared, finer = {}, {}
    if unit:
        people = (
            rows.filter(rows["unit"].notnull()).group_by("unit", "code").aggregate(value=rows["value"].mean())
        )
        shared = _shared(session.summary(_pairs(people.mutate(value=scale.centred(people["value"])))))
        rows = people.select("code", "value").union(
            rows.filter(rows["unit"].isnull()).select("code", "value")
        )
    else:
        windows = {at: _around_median(each) for at, each in rough.groups.items() if len(each.values) > 1}
        cases = [
            (rows["code"] == at, linear_bin(rows["value"], *ends, _MEDIAN_BINS))
            for at, ends in windows.items()
        ]
        finer = {"finer": ibis.cases(*cases)} if cases else {}
    grouped = rows.group_by("code", bin=scale.bin(rows["value"]), **finer)
    cells = session.summary(grouped.aggregate(n=rows.count(), **sums([scale.centred(rows["value"])])))
    own, counts, values = stand_ins(cells, cells["n"].to_numpy(), [scale.centre])
    return Summaries(summarize(values[:, 0], cells["code"].to_numpy()[own], counts=counts).groups, shared)


def _outcome(column: Value, outcome: Variable, measure: str, counted: Sequence[Hashable]) -> Value:
    if measure == "blanks":
        return number(label(column).isnull())
    if measure == "rate":
        return among(column, outcome.labels).ifelse(number(among(column, counted)), None)
    return number(number(column) == 0) if measure == "zeros" else number(column)


def _pairs(people: Relation) -> Relation:
    other = people.select(same=people["unit"], other=people["code"], theirs=people["value"])
    both = people.join(other, [people["unit"] == other["same"], people["code"] < other["other"]])
    return both.group_by("code", "other").aggregate(n=both.count(), **sums([both["value"], both["theirs"]]))


def _shared(pairs: pd.DataFrame) -> dict[tuple[int, int], Shared]:
    return {
        (each["code"], each["other"]): Shared(
            n, (each["sum_xy"] - each["sum_x"] * each["sum_y"] / n) / (n - 1)
        )
        for each in pairs.to_dict("records")
        if (n := each["n"]) >= 2
    }


def _around_median(group: Summary) -> tuple[float, float]:
    """The values between which a median's interval lies, with a few bins to spare."""
    ranks = group.n / 2 + np.array([-2, 2]) * np.sqrt(group.n)
    places = np.searchsorted(group.counts.cumsum(), ranks) + np.array([-3, 3])
    low, high = group.values[places.clip(0, len(group.values) - 1)]
    return float(low), float(high)


def _has_more_values(column: pd.Series, most: int) -> bool:
    return kind(column) is Kind.NUMBER and not is_postcode(column.name) and column.nunique() > most


def _cuts(column: pd.Series) -> list[float] | None:
    if not _has_more_values(column, MOST_VALUES_AS_GROUPS):
        return None
    numbers = as_floats(column)
    return list(range_cuts(numbers[np.isfinite(numbers)]).tolist())


def _range(column: Value, cuts: Sequence[float]) -> Value:
    return number(column).notnull().ifelse(place(column, cuts), None)


def _named_ranges(places: pd.Series, lowest: pd.Series, highest: pd.Series) -> Any:
    names = range_names(np.column_stack([lowest.groupby(places).min(), highest.groupby(places).max()]))
    return pd.Categorical.from_codes(pd.factorize(places, sort=True)[0], pd.Index(names))


def _calendar(rows: Relation, sample: pd.DataFrame, time: str) -> dict[str, Value]:
    """What tells the days apart. A year may have its month and its day in other columns."""
    if kind(sample[time]) is Kind.TIME:
        return {time: rows[time].date() if rows[time].type().is_timestamp() else rows[time]}
    if kind(sample[time]) is Kind.TEXT:
        return {time: rows[time].left(len("2025-03-31"))}
    words = ("month", "quarter", "day", "date", "tháng", "quý", "ngày")
    parts = [name for name in sample.columns if has_words(name, *words) and sample[name].nunique() <= 31]
    return {name: label(rows[name]) for name in parts} | {time: number(rows[time]).floor()}

"""A series over time, from a table."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import Kind, columns_of, has_words, name_words, numeric_columns
from stats_core.explore import guesses, roles
from stats_core.explore.guesses import settled
from stats_core.explore.over_time import How, Trend, judge_days
from stats_core.explore.periods import DAYS, Calendar, Clock, resolution, summarize_days, usual_period
from stats_core.explore.variables import Variable, variable, variables
from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.roles import Guess, Understanding, is_period, settle_missing, time_column
from stats_core.tables import Table

MOST_SEGMENTS = 30
_AMOUNTS = name_words("revenue sales amount count quantity total spend lượt")
_NO_SUM = name_words("rate mean average avg price score percent pct share per ms seconds minutes days years")


class TrendReading(Understanding):
    """With the rows reduced to days."""

    daily: pd.DataFrame
    segment: Variable | None
    dated: bool
    is_rate: bool

    @property
    def starts(self) -> list[date | int]:
        """The start of each period that has rows."""
        days = np.unique(self.daily["day"].to_numpy())
        calendar = Calendar.of(self["every"], days)
        return calendar.starts(np.unique(calendar.period(days)))


def trend(
    frame: Table | pd.DataFrame,
    *,
    time: str,
    value: str | None = None,
    how: str = "mean",
    every: str | None = None,
    since: object = None,
    segment: str | None = None,
    confidence: float = 0.95,
    today: date | None = None,
    **given: Any,
) -> Trend:
    """Follow the column `value` along the column `time`. Without a value, the rows are counted.

    `how` is "mean" (a rate, for a yes/no), "sum" or "count". `every` is "day", "week", "month", "quarter" or
    "year", and is chosen from the dates if left out. `since` is a date from which to test a step, and
    `segment` a column of groups by which to split the change. The period that holds `today` is unfinished.
    `counted` lists the answers that a rate counts, and `missing` the codes that mean a blank.
    """
    given |= {"how": "count" if value is None else how} | ({} if every is None else {"every": every})
    found = understand_trend(frame, time=time, value=value, segment=segment, **given)
    return trend_result(found, since, confidence, today)


def trend_result(
    found: Understanding, since: object = None, confidence: float = 0.95, today: date | None = None
) -> Trend:
    assert isinstance(found, TrendReading)
    found.require()
    result = judge_days(
        found.daily,
        (found["time"], found["value"]),
        found.get("how", "count"),
        found["every"],
        since=None if since is None else _day(since, dated=found.dated),
        segments=found.segment.labels if found.segment else (),
        is_rate=found.is_rate,
        confidence=confidence,
        today=today,
    )
    return replace(result, counted=found.get("counted", ()), segment=found["segment"])


def understand_trend(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """Settle the inputs of `trend`."""
    found = TrendReading(roles.TREND_ROLES, data, given)
    table, names = found.table, found.table.frame.columns.tolist()
    time = found.settle(roles.TIME, lambda: _time_guess(table))
    clock = sampled = Clock.of(table.frame, time)
    days = clock.distinct_days
    if not len(days):
        raise InputError(msg("The column “{column}” holds no dates.", column=time))
    usable = {} if given.keys() >= {"value", "segment"} else variables(table)[0]
    usable = {name: each for name, each in usable.items() if name != time and not is_period(name)}
    others = [name for name in names if name != time]
    report = clock.is_report
    measured = any(each.type != "category" for each in usable.values())
    counting = given.get("how") == "count" or not ((report and measured) or "how" in given)
    name = found.settle(
        roles.VALUE, lambda: settled(None if counting else guesses.first_outcome(table, usable)), others
    )
    segment = found.settle(roles.SEGMENT, lambda: settled(_first_segment(usable, name, len(days))), others)
    settle_missing(found, [found["value"]])
    table, counts, found.reads_all_rows = found.table, None, True
    if table.is_sample:
        from stats_core.engines.explore import counted_rows

        table, counts = counted_rows(table, found["value"], found["segment"], time)
        clock = Clock.of(table.frame, time)
        days = clock.distinct_days
    value = None if name is None else variable(table, found["value"])
    values = _settle_how(found, value, len(clock.days), usual_how(value, sampled))
    shortest = resolution(days, dated=clock.dated)
    periods = [every for every in DAYS if DAYS[every] >= DAYS[shortest]] if clock.dated else ["step"]
    found.settle(roles.EVERY, settled(usual_period(days, found.table.rows, dated=clock.dated)), periods)
    found.segment = (
        None if segment is None else variable(table, found["segment"], most_labels=MOST_SEGMENTS).grouped()
    )
    if not guesses.complete(
        found, [Variable(time, "number", clock.days), *([value] if value else [])], counts
    ).any():
        raise InputError(msg("No row has both a date and a value."))
    found.daily = summarize_days(clock.days, values, found.segment.codes if found.segment else None, counts)
    found.dated = clock.dated
    return found


def _time_guess(table: Table) -> Guess[str]:
    guess = time_column(table)
    if guess.value is not None:
        return Guess(guess.value, guess.basis, tuple(filter(None, guess.rivals)), guess.why)
    frame = table.frame
    dates = columns_of(frame, Kind.TIME) or [name for name in numeric_columns(frame) if is_period(name)]
    if not dates:
        raise InputError(msg("No column of dates was found. If there is one, set its type on the Data page."))
    return Guess(dates[0], "evidence" if len(dates) == 1 else "open", tuple(dates[1:]))


def _first_segment(usable: Mapping[str, Variable], value: object, days: int) -> str | None:
    groups = [each for name, each in usable.items() if name != value and 2 <= len(each.labels) <= 12]
    groups = [each for each in groups if len(each.values) > 1.5 * days]
    return min(groups, key=lambda each: each.type != "category").name if groups else None


def usual_how(value: Variable | None, clock: Clock) -> How:
    """Amounts are summed where a report has several rows for each date. All else is averaged.

    A plural is a count if a few segments make up the whole. Over many places it may as well be a rate.
    """
    if value is None:
        return "count"
    segments = len(clock.days) / len(clock.distinct_days) if clock.is_report else 1
    if segments <= 1 or not value.is_number or has_words(value.name, *_NO_SUM):
        return "mean"
    numbers = value.values[value.present]
    counts = value.name.lower().endswith("s") and (numbers >= 0).all() and (numbers % 1 == 0).all()
    return "sum" if (counts and segments <= 12) or has_words(value.name, *_AMOUNTS) else "mean"


def _settle_how(found: TrendReading, value: Variable | None, rows: int, usual: How) -> Floats:
    """The number that each row adds to its period."""
    found.is_rate = False
    if value is None:
        if found.given.get("how") == "sum":
            raise InputError(msg("Choose the column to add up."))
        return np.ones(rows)
    how = found.settle(roles.HOW, settled(usual))
    if how == "count":
        return np.where(value.present, 1.0, np.nan)
    found.is_rate = how == "mean" and not value.is_number
    return value.outcome(guesses.settle_counted(found, value))


def _day(since: Any, *, dated: bool) -> float:
    try:
        if not dated:
            return float(since)
        moment = pd.Timestamp(
            since if isinstance(since, date | np.datetime64) else pd.to_datetime(str(since), format="ISO8601")
        )
        return float(moment.tz_localize(None).normalize().timestamp() / 86_400)
    except (ValueError, TypeError) as error:
        raise InputError(msg("“{text}” is not a date. Write it like 2025-03-31.", text=str(since))) from error

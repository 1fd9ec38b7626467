"""The numbers that a plan needs, from a file of past users or of daily traffic."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stats_core.ab.extremes import Extremes, find_extremes
from stats_core.ab.guesses.metrics import guess_metric
from stats_core.ab.guesses.rows import guess_day
from stats_core.ab.means import moments
from stats_core.ab.metrics import no_values
from stats_core.ab.units import Users, days_of, is_binary, user_codes
from stats_core.columns import as_floats, find_column, has_words, measure_columns, require_columns
from stats_core.inference import Floats
from stats_core.messages import InputError, msg
from stats_core.roles import as_table, probe_of, user_column
from stats_core.tables import Table

RECENT_DAYS = 28
_FEWEST_RISING_DAYS = 10


@dataclass(frozen=True)
class History:
    """A file of users gives `baseline`, with `spread` unless it is a rate. Daily traffic gives `daily_users`.

    Where a few users drive the spread, `capped_size` is the share of the users that a capped metric needs.
    """

    column: str
    count: int
    blanks: int
    baseline: float | None = None
    spread: float | None = None
    daily_users: float | None = None
    extremes: Extremes | None = None
    capped_size: float | None = None


def history_column(table: Table) -> str:
    """The likeliest column to plan from. New users beat users, as a returning one joins a test only once."""
    frame, probe = table.frame, probe_of(table.frame)
    day = guess_day(table, probe, (), summary=False)
    numbers = [
        name for name in measure_columns(frame, yes_no=True) if name != day and probe[name].notna().any()
    ]
    traffic = find_column(numbers, "new users", "new visitors", "users", "visitors", exact=True)
    return traffic if traffic and day else guess_metric(probe, numbers, None, summary=False).value


def history(frame: Table | pd.DataFrame, column: str | None = None) -> History:
    """Summarise a `column` of past values, or else the likeliest one.

    A count of users in a table of days is read as daily traffic.
    """
    table = as_table(frame)
    frame, column = table.frame, column or history_column(table)
    require_columns(frame, column)
    values: Floats = as_floats(frame[column])
    day, unit = guess_day(table, probe_of(frame), (), summary=False), user_column(table)
    if day and not unit and has_words(column, "users", "visitors"):
        days = days_of(frame[day]).codes
        dated = np.isfinite(values) & (days >= 0)
        recent = pd.Series(values[dated]).groupby(days[dated]).sum().to_numpy()[-RECENT_DAYS:]
        if not (recent.size and recent.mean() >= 1):
            raise no_values(column)
        if recent.size >= _FEWEST_RISING_DAYS and (np.diff(recent) > 0).all():
            raise InputError(
                msg(
                    "“{column}” rises every day, like a running total. Give each day’s new users.",
                    column=column,
                )
            )
        scale = table.rows / len(frame)  # the frame may be a sample
        return History(column, recent.size, 0, daily_users=float(round(scale * np.median(recent)) or 1))
    if unit and (ids := user_codes(frame[unit])) is not None:
        values = Users(frame.drop(columns=unit), ids, np.zeros(len(frame), dtype=np.int8)).combined(values)
    known = values[np.isfinite(values)]
    shape = moments(known)
    mean, variance, blanks = shape.sample.mean, shape.sample.variance, values.size - known.size
    if not variance:
        raise InputError(msg("“{column}” needs at least two different values to plan from.", column=column))
    if is_binary(known):
        return History(column, known.size, blanks, mean)
    capped_size = None
    if extremes := find_extremes([known], [shape]):
        capped_size = moments(known.clip(extremes.floor, extremes.cap)).sample.variance / variance
    return History(column, known.size, blanks, mean, math.sqrt(variance), None, extremes, capped_size)

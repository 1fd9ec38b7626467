"""From rows to days, and from days to the periods of a series. Only `summarize_days` passes over the rows."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, find_column, kind, name_words, numeric_columns
from stats_core.correlation.arrays import Integers
from stats_core.explore.series import Season
from stats_core.explore.variables import MONTHS
from stats_core.inference import Floats
from stats_core.messages import InputError, msg

Every: TypeAlias = Literal["day", "week", "month", "quarter", "year", "step"]

DAYS: dict[Every, float] = {"day": 1, "week": 7, "month": 30.4375, "quarter": 91.3125, "year": 365.25}
MOST_PERIODS = 40_000
_MONTHS: dict[Every, int] = {"month": 1, "quarter": 3, "year": 12}
_NUMBERS = MONTHS | {f"q{n}": n for n in range(1, 5)}
_MONDAY = 4  # days from 1 January 1970


@dataclass(frozen=True, eq=False)
class Clock:
    """Each row's time in days since 1970, or where the column only numbers the periods, that number."""

    days: Floats
    dated: bool = True

    @cached_property
    def _rows_each_day(self) -> pd.Series:
        return pd.Series(np.floor(self.days)).value_counts().sort_index()

    @property
    def distinct_days(self) -> Floats:
        return self._rows_each_day.index.to_numpy()

    @cached_property
    def is_report(self) -> bool:
        """Whether the rows are figures for set dates, one or a few each, and not a log of events."""
        steps = np.diff(self.distinct_days)
        even = len(steps) < 2 or np.mean(steps <= 1.15 * np.quantile(steps, 0.2)) >= 0.7
        return bool(even) and is_regular(self._rows_each_day)

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> "Clock":
        column = frame[name]
        if kind(column) is Kind.NUMBER:
            return cls._numbered(frame, as_floats(column))
        if kind(column) is not Kind.TIME:
            text = column.astype("string")
            column = pd.to_datetime(text, errors="coerce", format="ISO8601", utc=True)
            if column.count() < max(text.count(), 1):
                raise InputError(msg("The column “{column}” holds no dates.", column=name))
        return cls(as_floats(column.dt.tz_localize(None)) / 86_400)

    @classmethod
    def _numbered(cls, frame: pd.DataFrame, numbers: Floats) -> "Clock":
        """Years become dates, with the months and days where other columns have them."""
        known = np.isfinite(numbers)
        if not ((numbers[known] >= 1500) & (numbers[known] <= 2200) & (numbers[known] % 1 == 0)).all():
            return cls(np.where(known, np.floor(numbers), np.nan), dated=False)
        months = (numbers - 1970) * 12 + _month_of_year(frame)
        days = np.nan_to_num(months, posinf=0, neginf=0).astype("datetime64[M]").astype("datetime64[D]")
        return cls(np.where(np.isfinite(months), days.astype(float), np.nan) + _day_of_month(frame))


def _month_of_year(frame: pd.DataFrame) -> Floats | float:
    for unit, names in ((1, ("month", "tháng")), (3, ("quarter", "quý"))):
        if name := find_column(frame.columns, *names, exact=True):
            column = frame[name]
            numbers = (
                column if kind(column) is Kind.NUMBER else column.astype("string").str.lower().map(_NUMBERS)
            )
            if numbers.dropna().between(1, 12 / unit).all() and numbers.count() == column.count():
                return (as_floats(numbers.astype(float)) - 1) * unit
    return 0


def _day_of_month(frame: pd.DataFrame) -> Floats | float:
    for name in numeric_columns(frame) if np.ndim(_month_of_year(frame)) else ():
        words = set(name_words(name))
        if words & {"day", "date", "ngày"} and words <= {"day", "date", "of", "month", "ngày"}:
            days = as_floats(frame[name])
            if days.min() >= 1 and 7 < days.max() <= 31:
                return days - 1
    return 0


def summarize_days(
    days: Floats, values: Floats, segments: Integers | None = None, counts: Integers | None = None
) -> pd.DataFrame:
    """For each `day` (and `segment`): `n`, `mean`, `squares` about it, and its `first` and `last` time.

    Each row stands for one, or for so many `counts`.
    """
    rows = pd.DataFrame({"day": np.floor(days), "time": days, "value": values}, copy=False)
    rows = rows.assign(
        segment=0 if segments is None else segments, n=1 if counts is None else counts
    ).dropna()
    grouped = rows.groupby(["day", "segment"])
    cells, n, x = grouped.ngroup().to_numpy(), rows["n"].to_numpy(), rows["value"].to_numpy()
    daily = grouped.agg(n=("n", "sum"), first=("time", "min"), last=("time", "max"))
    means = np.bincount(cells, n * x) / daily["n"].to_numpy()
    return daily.assign(mean=means, squares=np.bincount(cells, n * (x - means[cells]) ** 2)).reset_index()


def resolution(days: Floats, *, dated: bool = True) -> Every:
    """The shortest period that the distinct, rising `days` can fill."""
    if not dated:
        return "step"
    usual = float(np.quantile(np.diff(days), 0.1)) if len(days) > 1 else 1
    fitting: list[Every] = [every for every, length in DAYS.items() if usual >= 0.9 * length]
    return fitting[-1]


def usual_period(days: Floats, rows: int, *, dated: bool = True) -> Every:
    """The table's own period if it has one, or else one that gives a readable number of filled periods."""
    shortest = resolution(days, dated=dated)
    if shortest != "day":
        return shortest
    span = days[-1] - days[0] + 1
    filled = len(days) >= 0.6 * span
    if span <= 40 or (filled and span <= (1100 if rows == len(days) else 200)):
        return "day"
    if span <= 240 or (span <= 730 and rows >= 0.4 * span):
        return "week"
    return "month" if span < 20_000 else "year"


@dataclass(frozen=True)
class Calendar:
    """Numbers the periods. Weeks start on the weekday of the day `anchor`."""

    every: Every
    anchor: int = _MONDAY

    @classmethod
    def of(cls, every: Every, days: Floats) -> "Calendar":
        weekly = every == "week" and resolution(days) == "week"
        return cls(every, int(days[-1]) % 7 if weekly else _MONDAY)

    def period(self, days: Floats) -> Integers:
        whole = np.floor(days).astype(np.int64)
        if self.every in _MONTHS:
            return whole.astype("M8[D]").astype("M8[M]").astype(np.int64) // _MONTHS[self.every]
        return (whole - self.anchor) // 7 if self.every == "week" else whole

    def first_day(self, periods: Integers) -> Integers:
        if self.every in _MONTHS:
            return (periods * _MONTHS[self.every]).astype("M8[M]").astype("M8[D]").astype(np.int64)
        return periods * 7 + self.anchor if self.every == "week" else periods

    def starts(self, periods: Integers) -> list[date | int]:
        days = self.first_day(periods)
        starts: list[date | int] = (days if self.every == "step" else days.astype("datetime64[D]")).tolist()
        return starts

    def seasons(self, periods: Floats) -> dict[Every, Season]:
        """The cycles that the history is long enough to show, by their length."""
        span = np.ptp(periods) * DAYS.get(self.every, 0)
        found: dict[Every, Season] = {}
        if self.every == "day" and span >= 9:
            found["week"] = Season.of(periods, 7, 3)
        if self.every != "year" and span >= (730 if self.every == "day" else 400):
            length = DAYS["year"] / DAYS[self.every]
            found["year"] = Season.of(periods, length, 4 if self.every == "day" else int(length / 2))
        return found


def summarize_periods(daily: pd.DataFrame, calendar: Calendar) -> pd.DataFrame:
    """For each period with rows: `n`, `total`, `squares` within days, `days`, `first` and `last`."""
    periods = calendar.period(daily["day"].to_numpy())
    if np.ptp(periods) > MOST_PERIODS:
        raise InputError(
            msg("That makes over {n} periods. Choose longer ones, or filter the dates.", n=MOST_PERIODS)
        )
    grouped = daily.assign(total=daily["n"] * daily["mean"]).groupby(periods)
    found = grouped[["n", "total"]].sum()
    between = daily["n"] * (daily["mean"] - (found["total"] / found["n"]).reindex(periods).to_numpy()) ** 2
    return found.assign(
        squares=(daily["squares"] + between).groupby(periods).sum(),
        days=grouped["day"].nunique(),
        first=grouped["first"].min(),
        last=grouped["last"].max(),
    )


def is_regular(counts: pd.Series) -> bool:
    """Whether nearly every period has the same number of rows, as in a report and unlike a log of events."""
    return bool((counts == counts.median()).mean() >= 0.8)


def unfinished_ends(
    periods: pd.DataFrame, days: Floats, calendar: Calendar, today: date
) -> tuple[bool, bool]:
    """Whether the first and the last period are only partly covered.

    An end is cut short if its rows stop further from its edge than those of nearly all other periods do.
    """
    numbers = periods.index.to_numpy()
    if calendar.every == "step" or len(numbers) < 2:
        return False, False
    opens, closes = calendar.first_day(numbers), calendar.first_day(numbers + 1)
    running = bool(opens[-1] <= (today - date(1970, 1, 1)).days < closes[-1])
    if is_regular(periods["n"]) and resolution(days) == calendar.every != "day":
        return False, running or bool(periods["n"].iloc[-1] < periods["n"].median())
    late, early = periods["first"].to_numpy() - opens, closes - periods["last"].to_numpy()
    slack = 1e-6 + 0.01 * DAYS[calendar.every]
    first = late[0] > np.quantile(late[1:], 0.95) + slack
    last = early[-1] > np.quantile(early[:-1], 0.95) + slack
    short = (
        calendar.every == "day" and is_regular(periods["n"]) and periods["n"].iloc[-1] < periods["n"].median()
    )
    return bool(first), bool(last or short or running)

"""Dates and times as people and programs write them. Times with a zone are given in UTC."""

import calendar
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from stats_core.columns import name_words
from stats_core.messages import Message, msg
from stats_core.tables.cells import Cells, mask, matches, sample, strict_cast, text_cells, whole

_MONTH_NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTHS = {name[:length]: at for at, name in enumerate(_MONTH_NAMES, 1) for length in (3, 4, 9)}
_MONTH = f"(?P<month>{'|'.join(MONTHS)})[.]?"
_DAY, _YEAR = "(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", "(?P<year>[0-9]{4}|[0-9]{2})"
_CLOCK = (
    "(?:[ t,:_]+(?:at )?(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})"
    "(?:[:.](?P<second>[0-9]{2})(?:[.,](?P<fraction>[0-9]{1,6})[0-9]*)?)? ?(?P<half>[ap][.]?m[.]?|sa|ch)?"
    " ?(?P<zone>z|utc|gmt|(?:utc|gmt)?[-+][01]?[0-9](?::?[0-9]{2})?)?(?: utc)?)?"
)
_EITHER_ORDER = f"(?P<day>[0-9]{{1,2}})[-/.] ?(?P<month>[0-9]{{1,2}})[-/.] ?{_YEAR}{_CLOCK}"
_FORMS = [
    rf"(?i)^\[?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{form}\]?$"
    for form in (
        _EITHER_ORDER,
        f"(?P<year>[0-9]{{4}})[-/.](?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}}){_CLOCK}",
        f"{_DAY}[-/. ]*{_MONTH}[-/, ]*{_YEAR}{_CLOCK}",
        f"{_MONTH}[- ]+{_DAY}[-, ]+{_YEAR}{_CLOCK}",
        f"{_MONTH} +{_DAY}{_CLOCK} (?P<year>[0-9]{{4}})",
        f"(?:ngày )?{_DAY} (?:tháng|thg) (?P<month>[0-9]{{1,2}})(?:,| năm)? {_YEAR}{_CLOCK}",
    )
]
# Each is read as its first day. A part that is missing counts as the first of its kind.
_PERIODS = [
    (r"(?P<year>(?:1[89]|20)\d\d)(?:[-/]| ?m)(?P<month>0?[1-9]|1[0-2])", "M"),
    (r"(?:tháng |t)?(?P<month>0?[1-9]|1[0-2])[-/](?P<year>(?:19|20)\d\d)", "M"),
    (rf"{_MONTH}[-, /]*(?P<year>\d{{4}})", "M"),
    (rf"(?P<year>\d{{4}})[- /]{_MONTH}", "M"),
    (r"(?P<year>\d{4})[- /]?q(?P<quarter>[1-4])", "Q"),
    (r"(?:q|quý )(?P<quarter>[1-4])[- /]+(?P<year>\d{4})", "Q"),
    (r"(?P<year>\d{4})[- ]?w(?P<week>\d\d?)", "W"),
]
_VERSION = re.compile(r"\d\.\d+\.\d\d|\d+\.\d\.\d\d")
_MICROSECONDS = "datetime64[us]"
_MOST_PERIODS = 20_000
_DAY_SECONDS = 86_400
_EPOCH_RANGE = (calendar.timegm((1990, 1, 1, 0, 0, 0)), calendar.timegm((2060, 1, 1, 0, 0, 0)))
_SPREADSHEET_EPOCH = 25_569  # 1 January 1970, as spreadsheets count days
_MOMENT_WORDS = {"timestamp", "stamp", "ts", "date", "datetime", "at", "created", "updated", "ngày", "ngay"}
_DAY_WORDS = {"date", "datetime", "day", "when", "ngày", "ngay"}
_CLOCK_WORDS = {"time", "day", "when", "dt", "unix", "epoch", "starttime", "endtime"}
_QUALIFIERS = {"start", "end", "event", "data", "wall", "log", "utc", "s", "ms", "us", "ns", "millis", "key"}


@dataclass(frozen=True)
class Times:
    """A column read as times, with NaT where a cell is blank or is no time.

    `day_first` is set where the order was the writer's choice, and `unsure` where both orders fit.
    """

    values: NDArray[np.datetime64]
    day_first: bool | None = None
    unsure: bool = False
    zoned: bool = False


def period(cell: str) -> pd.Period | None:
    """The month, quarter or ISO week that a cell such as "2025-03", "Q1 2025" or "2025-W09" names."""
    for form, length in _PERIODS:
        if found := re.fullmatch(form, cell, re.IGNORECASE):
            part, year = found.groupdict(), int(found["year"])
            with suppress(ValueError):
                if "week" in part:
                    return pd.Period(date.fromisocalendar(year, int(part["week"]), 1), length)
                month = part.get("month") or str(3 * int(part["quarter"]) - 2)
                return pd.Period(date(year, MONTHS.get(month.lower()) or int(month), 1), length)
    return None


def time_span(text: str, day_first: bool | None) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and the last moment of a year, quarter, month, week or day, or one moment twice."""
    named = pd.Period(text, "Y") if re.fullmatch(r"\d{4}", text) else period(text)
    if named is None:
        moment = pd.Timestamp(read_times(text_cells([text.upper()]), bool(day_first)).values[0])
        if pd.isna(moment):
            raise ValueError(text)
        if ":" in text:
            return moment, moment
        named = moment.to_period("D")
    return named.start_time, named.end_time.floor("us")


def looks_like_time(cell: str) -> bool:
    if not (6 <= len(cell) <= 60 and re.search(r"\d\d", cell)):  # which spares compiling the patterns
        return False
    return period(cell) is not None or (
        any(re.match(form, cell) for form in _FORMS) and not _VERSION.fullmatch(cell)
    )


def proven_order(cells: Sequence[str]) -> bool | None:
    """Whether the day comes first, if a date such as 31/01/2025 shows it."""
    dates = [found for cell in cells if len(cell) <= 60 and (found := re.match(_FORMS[0], cell))]
    days = sum(int(each["day"]) > 12 >= int(each["month"]) > 0 for each in dates)
    months = sum(int(each["month"]) > 12 >= int(each["day"]) > 0 for each in dates)
    return None if days == months else days > months


def read_times(cells: Cells, likely: bool | None, *, forced: bool = False) -> Times:
    """Read a column in the order of day and month that its cells prove, or else in the `likely` one."""
    for unit, zone in (("us", None), ("us", "UTC"), ("ns", None), ("ns", "UTC")):
        with suppress(pa.ArrowInvalid):
            return Times(strict_cast(cells, pa.timestamp(unit, zone), _MICROSECONDS), zoned=bool(zone))
    if not all(re.match(r"[-/.0-9]{6,10} [0-9]+:", cell) for cell in sample(cells)):
        return _read_forms(cells, likely, forced)
    # Days and times of day each repeat far more than the two together, and each spelling is read once.
    halves = pc.list_slice(pc.split_pattern(cells, " ", max_splits=1), 0, 2, return_fixed_size_list=True)
    days = _read_forms(pc.list_element(halves, 0), likely, forced)
    clocks = whole(pc.list_element(halves, 1).fill_null("0:00").dictionary_encode())
    dated = pc.binary_join_element_wise(*text_cells(["1970-01-01"]), clocks.dictionary, *text_cells([" "]))
    clock = _read_forms(dated, likely, forced)
    since = (clock.values - np.datetime64(0, "us"))[clocks.indices.to_numpy()]
    return replace(days, values=days.values + since, zoned=clock.zoned)


def _read_forms(cells: Cells, likely: bool | None, forced: bool) -> Times:
    coded = whole(cells.dictionary_encode())
    values = np.full(len(coded.dictionary) + 1, "NaT", _MICROSECONDS)
    left, day_first, unsure, zoned = np.arange(len(coded.dictionary)), None, False, False
    for form in _FORMS:
        found = pc.extract_regex(coded.dictionary.take(left), form)
        fits = mask(found.is_valid())
        if not fits.any():
            continue
        part = dict(zip((field.name for field in found.type), found.filter(fits).flatten(), strict=True))
        year, month, day = (_integers(part[name]) for name in ("year", "month", "day"))
        year = np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))
        dates = _dates(year, month, day)
        if form is _FORMS[0]:
            swapped = _dates(year, day, month)
            day_first, unsure = (bool(likely), False) if forced else _order(dates, swapped, likely)
            dates = dates if day_first else swapped
        values[left[fits]] = dates + _time_of_day(part)
        zoned |= bool(mask(pc.not_equal(part["zone"], "")).any())
        left = left[~fits]
    for at, cell in zip(
        left[:_MOST_PERIODS], coded.dictionary.take(left[:_MOST_PERIODS]).to_pylist(), strict=True
    ):
        if (named := period(cell)) is not None:
            values[at] = named.start_time
    return Times(values[coded.indices.fill_null(len(values) - 1).to_numpy()], day_first, unsure, zoned)


def _integers(cells: Cells) -> NDArray[np.int64]:
    coded = cells.dictionary_encode()
    known = [MONTHS.get(text.lower()) or int(text or 0) for text in coded.dictionary.to_pylist()]
    return np.asarray(np.array(known, np.int64)[coded.indices.to_numpy()])


def _dates(year: Any, month: Any, day: Any) -> Any:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    real = (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
    return np.where(real, dates, np.datetime64("NaT", "D"))


def _order(by_day: Any, by_month: Any, likely: bool | None) -> tuple[bool, bool]:
    """Whether the day comes first, and whether that is a guess."""
    days, months = by_day[~np.isnat(by_day)], by_month[~np.isnat(by_month)]
    if len(days) != len(months) or not len(days):
        return len(days) >= len(months), False
    # A run of days read the wrong way round spreads over the whole year.
    guess = bool(np.ptp(days) <= np.ptp(months)) if likely is None else likely
    return guess, not np.array_equal(days, months)


def _time_of_day(part: dict[str, Cells]) -> Any:
    hour, minute, second = (_integers(part[name]) for name in ("hour", "minute", "second"))
    real = (hour <= 24) & (minute < 60) & (second <= 60)
    halves, zones = part["half"].dictionary_encode(), part["zone"].dictionary_encode()
    half = np.array([text[:1].lower() for text in halves.dictionary.to_pylist()])[halves.indices.to_numpy()]
    hour = np.where(half == "", hour, hour % 12 + 12 * np.isin(half, ["p", "c"]))
    offset = np.array([_offset(zone) for zone in zones.dictionary.to_pylist()])[zones.indices.to_numpy()]
    fraction = pc.cast(pc.ascii_rpad(part["fraction"], 6, "0"), pa.int64()).to_numpy()
    since = (((hour * 60 + minute - offset) * 60 + second) * 10**6 + fraction).astype("timedelta64[us]")
    return np.where(real, since, np.timedelta64("NaT", "us"))


def _offset(zone: str) -> int:
    found = re.search(r"([-+])(\d\d?):?(\d\d)?$", zone)
    return int(f"{found[1]}1") * (int(found[2]) * 60 + int(found[3] or 0)) if found else 0


def names_a_moment(name: str) -> bool:
    """Whether a name says when, and not how long or how many: "start_time", but not "response_time"."""
    words = [word for word in name_words(name) if word not in _QUALIFIERS]
    if "to" in words or "per" in words:
        return False
    return bool(words) and (words[-1] in _MOMENT_WORDS or words[0] == "date" or set(words) <= _CLOCK_WORDS)


def times_from_numbers(
    values: NDArray[Any], name: str | None
) -> tuple[NDArray[np.datetime64], Message] | None:
    """The times that numbers stand for, and how they count, if all fall in living memory one way.

    The column's `name` must bear that out. With no name, the user has said so.
    """
    if name is not None and not names_a_moment(name):
        return None
    words = set(name_words("date" if name is None else name))
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if low >= 19_000_101 and high <= 21_001_231:
        known, times = ~np.isnan(values), np.full(len(values), "NaT", _MICROSECONDS)
        digits = values[known].astype(np.int64)
        times[known] = _dates(digits // 10_000, digits // 100 % 100, digits % 100)
        return None if np.isnat(times[known]).any() else (times, msg("year, month and day run together"))
    for per_second, start, way in (
        (1, 0, msg("seconds since 1970, in UTC")),
        (10**3, 0, msg("milliseconds since 1970, in UTC")),
        (10**6, 0, msg("microseconds since 1970, in UTC")),
        (10**9, 0, msg("nanoseconds since 1970, in UTC")),
        (1 / _DAY_SECONDS, _SPREADSHEET_EPOCH, msg("a spreadsheet’s count of days")),
    ):
        # A column called just "time" may hold durations, which spread far more widely than moments do.
        named = words & _DAY_WORDS if start else words & _MOMENT_WORDS or high < 1.2 * low
        earliest, latest = (low - start) / per_second, (high - start) / per_second
        if named and _EPOCH_RANGE[0] <= earliest and latest <= _EPOCH_RANGE[1]:
            # A count of days is only exact to the millisecond.
            ticks = np.subtract(values, start, dtype=float)
            ticks *= 10**6 / per_second
            return ticks.round(-3 if start else 0, out=ticks).astype(_MICROSECONDS), way
    return None


STOPWATCH = "[0-9]{1,4}:[0-5][0-9]:[0-5][0-9](?:[.][0-9]+)?"


def stopwatch_seconds(cells: Cells) -> NDArray[np.float64]:
    """Durations such as "0:01:46" in seconds."""
    sound = matches(cells, STOPWATCH)
    parts = pc.list_flatten(pc.split_pattern(cells.filter(sound), ":"))
    seconds = np.full(len(cells), np.nan)
    seconds[sound] = pc.cast(parts, pa.float64()).to_numpy().reshape(-1, 3) @ [3600, 60, 1]
    return seconds

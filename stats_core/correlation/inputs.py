"""Which columns of a table take part, and as what."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import (
    Kind,
    as_floats,
    columns_of,
    find_column,
    has_words,
    is_identifier,
    is_postcode,
    is_row_number,
    kind,
    require_columns,
)
from stats_core.correlation.arrays import FEWEST_ROWS, Extremes, Integers, apart, extremes, sort, varies
from stats_core.correlation.placeholders import Placeholder, find_placeholders
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, msg
from stats_core.threads import on_threads

MOST_COLUMNS = 2500
MOST_LEVELS = 60
_PROBE_ROWS = 5000
_FEWEST_TIMES = 10
_TIME_NAMES = ("date", "time", "timestamp", "day", "week", "month", "quarter", "year", "ngày", "tháng", "năm")
_PERSONAL_DATES = (
    *("birth", "birthday", "birthdate", "born", "dob", "ngày sinh"),
    *("hire", "hired", "join", "joined", "joining", "signup", "sign up", "signed up", "registration"),
)


class Timeline(NamedTuple):
    """The `rows` that have a time, earliest first. Where series are stacked, `series` numbers each row's."""

    rows: Integers
    series: Integers | None = None

    @classmethod
    def of(cls, times: Floats) -> "Timeline":
        """If most times have the same few rows, as one for each shop, the n-th of each make a series."""
        rows = sort(times)[0][: np.count_nonzero(~np.isnan(times))]
        ordered = times[rows]
        repeats = ordered[1:] == ordered[:-1]
        if 3 * np.count_nonzero(repeats) <= len(rows):
            return cls(rows)
        starts = np.flatnonzero(np.r_[True, ~repeats])
        sizes = np.diff(starts, append=len(rows))
        usual = int(np.median(sizes))
        if usual < 2 or len(sizes) < _FEWEST_TIMES or np.mean(sizes == usual) < 0.7:
            return cls(rows)
        return cls(rows, np.minimum(np.arange(len(rows)) - np.repeat(starts, sizes), usual - 1))

    def among(self, kept: NDArray[np.bool_]) -> "Timeline":
        """The timeline of a table that has only the `kept` rows."""
        stays = kept[self.rows]
        return Timeline(
            (kept.cumsum() - 1)[self.rows[stays]], None if self.series is None else self.series[stays]
        )


@dataclass(frozen=True, eq=False)
class Category:
    """`codes` index `labels` in order of first appearance, and are −1 for a blank."""

    codes: Integers
    labels: list[object]

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.codes + 1)[1:]

    @property
    def positive(self) -> object:
        """Of two labels, the one that counts as 1: the later in the alphabet, so "yes" and `True`."""
        return max(self.labels, key=lambda label: str(label).lower()) if len(self.labels) == 2 else None


@dataclass(frozen=True, eq=False)
class Columns:
    """A table made ready. `numbers` are NaN where a cell is blank, infinite or a placeholder."""

    frame: pd.DataFrame
    numbers: Mapping[str, Floats]
    labelled: tuple[str, ...]
    unusable: Mapping[str, Message]
    placeholders: tuple[Placeholder, ...]
    infinite: int
    time: str | None

    @cached_property
    def _coded(self) -> dict[str, Category | Message]:
        coded = on_threads(categorize, [self.frame[name] for name in self.labelled], rows=len(self.frame))
        return dict(zip(self.labelled, coded, strict=True))

    @cached_property
    def categories(self) -> dict[str, Category]:
        return {name: each for name, each in self._coded.items() if isinstance(each, Category)}

    @cached_property
    def timeline(self) -> Timeline | None:
        return None if self.time is None else Timeline.of(as_floats(self.frame[self.time]))

    @cached_property
    def usable(self) -> list[str]:
        return [
            name for name in self.frame.columns.tolist() if name in self.numbers or name in self.categories
        ]

    def as_number(self, name: str) -> Floats | None:
        """A column of numbers, or a category of two labels as 0 and 1."""
        groups = self.categories.get(name)
        if groups is None or groups.positive is None:
            return self.numbers.get(name)
        return np.array([*(label == groups.positive for label in groups.labels), np.nan])[groups.codes]

    def with_number(self, name: str) -> "Columns":
        """The same table with a category of two labels taken as 0 and 1."""
        if (values := self.as_number(name)) is None:
            return self
        labelled = tuple(each for each in self.labelled if each != name)
        return replace(self, numbers={**self.numbers, name: values}, labelled=labelled)

    def part(self, names: list[str], rows: Integers) -> "Columns":
        """Some columns on some rows, understood as they are in the whole table."""
        numbers = {name: self.numbers[name][rows] for name in names if name in self.numbers}
        varying = {name: values for name, values in numbers.items() if varies(values)}
        labelled = tuple(name for name in names if name not in numbers)
        others = [name for name in self.frame.columns.tolist() if name in labelled or name == self.time]
        frame = pd.DataFrame({name: self.frame[name].array[rows] for name in others}, range(len(rows)))
        return replace(self, frame=frame, numbers=varying, labelled=labelled)

    def excluded(self, *, with_categories: bool) -> dict[str, Message]:
        """The columns that take no part, each with its reason."""
        reasons = dict(self.unusable)
        if with_categories:
            reasons |= {name: each for name, each in self._coded.items() if isinstance(each, Message)}
        else:
            reasons |= dict.fromkeys(self.labelled, msg("categories, not numbers"))
        return {name: reasons[name] for name in self.frame.columns.tolist() if name in reasons}

    def require(self, *names: str) -> None:
        require_columns(self.frame, *names)
        for name in names:
            if name not in self.numbers and name not in self.categories:
                reason = self.excluded(with_categories=True)[name]
                raise InputError(
                    msg("The column “{column}” cannot be used: {reason}.", column=name, reason=reason)
                )


Data: TypeAlias = pd.DataFrame | Columns


def prepare(
    frame: pd.DataFrame,
    *,
    skip: Collection[str] = (),
    categories: Collection[str] = (),
    keep_ids: bool = False,
    keep_placeholders: bool = False,
    time: str | bool = True,
) -> Columns:
    """Sort a table's columns into numbers, categories and those to leave out.

    `categories` names columns of numbers that are codes. `time` names the column that orders the rows in
    time; `True` guesses it and `False` takes the rows as independent.
    """
    if not frame.columns.is_unique:
        raise InputError(msg("Two columns have the same name. Rename one of them."))
    require_columns(frame, *skip, *categories, *([time] if isinstance(time, str) else []))
    if len(frame) < FEWEST_ROWS:
        raise InputError(msg("There are too few rows: a correlation needs at least {n}.", n=FEWEST_ROWS))
    if frame.shape[1] - len(skip) > MOST_COLUMNS:
        raise InputError(msg("At most {n} columns can be compared at once.", n=MOST_COLUMNS))
    numbers: dict[str, Floats] = {}
    unusable: dict[str, Message] = {}
    ends: dict[str, Extremes] = {}
    labelled, infinite = [], 0
    for name in frame.columns:
        column = frame[name]
        if name in skip:
            unusable[name] = msg("left out by you")
        elif kind(column) is Kind.TIME:
            unusable[name] = msg("dates or times")
        elif not keep_ids and name not in categories and is_identifier(column):
            unusable[name] = msg("a row number") if is_row_number(column) else msg("an ID")
        elif kind(column) is not Kind.NUMBER or name in categories or is_postcode(name):
            labelled.append(name)
        else:
            values = as_floats(column)
            low, high = ends[name] = extremes(values)
            if low == -np.inf or high == np.inf:
                infinite += int(np.isinf(values).sum())
                values = np.where(np.isinf(values), np.nan, values)
                ends[name] = extremes(values)
            numbers[name] = values
    placeholders = find_placeholders(numbers, ends)
    for each in [] if keep_placeholders else placeholders:
        numbers[each.column] = np.where(numbers[each.column] == each.code, np.nan, numbers[each.column])
        ends[each.column] = extremes(numbers[each.column])
    for name in list(numbers):
        if not apart(*ends[name]):
            unusable[name] = _flat(blank=bool(np.isnan(numbers.pop(name)).all()))
    clock = time if isinstance(time, str) else guess_time(frame) if time else None
    return Columns(frame, numbers, tuple(labelled), unusable, tuple(placeholders), infinite, clock)


def prepared(data: Data) -> Columns:
    return data if isinstance(data, Columns) else prepare(pd.DataFrame(data).infer_objects())


def guess_time(frame: pd.DataFrame) -> str | None:
    """The first column of times, or else numbers with a name like "year" that only rise down the table."""
    named = find_column(frame.columns, *_TIME_NAMES, exact=True)
    rising = named is not None and kind(frame[named]) is Kind.NUMBER and frame[named].is_monotonic_increasing
    candidates = columns_of(frame, Kind.TIME) + ([named] if named and rising else [])
    spaced = slice(None, None, len(frame) // _PROBE_ROWS + 1)
    return next((name for name in candidates if _orders_rows(frame[name].iloc[spaced])), None)


def _orders_rows(times: pd.Series) -> bool:
    """A handful of dates, such as that of the export, does not. Nor does each person's date of birth."""
    distinct = times.nunique()
    if distinct < _FEWEST_TIMES:
        return False
    # Sign-ups counted day by day are a series, whatever the column is called.
    in_order = times.is_monotonic_increasing or times.is_monotonic_decreasing
    return (in_order and distinct == len(times)) or not has_words(times.name, *_PERSONAL_DATES)


def categorize(column: pd.Series) -> Category | Message:
    """A column's groups, or why it has none to speak of."""
    too_many = msg("too many different values to be categories")
    if len(column) > _PROBE_ROWS and column.iloc[:_PROBE_ROWS].nunique() > MOST_LEVELS:
        return too_many
    codes, labels = pd.factorize(column)
    if len(labels) < 2:
        return _flat(blank=not len(labels))
    if len(labels) > min(MOST_LEVELS, 0.8 * np.count_nonzero(codes >= 0)):
        return too_many
    return Category(codes.astype(np.int8), labels.tolist())


def too_few_columns(columns: Columns, *, with_categories: bool) -> InputError:
    reasons = [
        msg("“{column}” ({reason})", column=str(name), reason=reason)
        for name, reason in columns.excluded(with_categories=with_categories).items()
    ]
    if not reasons:
        return InputError(msg("A correlation needs two columns, and this table has fewer."))
    return InputError(
        msg("Correlation is undefined without two columns that vary. Left out: {columns}.", columns=reasons)
    )


def _flat(*, blank: bool) -> Message:
    return msg("all blank") if blank else msg("constant")

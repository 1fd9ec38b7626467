"""Which columns of a table take part, and as what."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_core.columns import Kind, as_floats, columns_of, numeric_columns, require_columns
from stats_core.correlation.arrays import Integers, apart, extremes, varies
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, msg
from stats_core.tables.codes import MissingCode
from stats_core.threads import on_threads

if TYPE_CHECKING:
    from stats_core.engines.remote import Remote

MOST_COLUMNS = 2500
MOST_LEVELS = 60
_PROBE_ROWS = 5000
FEWEST_TIMES = 10
TOO_MANY_LABELS = msg("too many different values to be categories")


class Timeline(NamedTuple):
    """The `rows` that have a time, earliest first. Where series are stacked, `series` numbers each row's."""

    rows: Integers
    series: Integers | None = None

    @classmethod
    def of(cls, times: Floats) -> "Timeline":
        """If most times have the same few rows, as one for each shop, the n-th of each make a series."""
        rows = np.argsort(times)[: np.count_nonzero(~np.isnan(times))]
        ordered = times[rows]
        repeats = ordered[1:] == ordered[:-1]
        # Ties go back into the table's order. Two quick sorts take a third of the time of a stable one.
        firsts = np.r_[0, np.cumsum(~repeats)][: len(rows)] * len(times)
        rows = np.sort(firsts + rows) - firsts
        if 3 * np.count_nonzero(repeats) <= len(rows):
            return cls(rows)
        starts = np.flatnonzero(np.r_[True, ~repeats])
        sizes = np.diff(starts, append=len(rows))
        usual = int(np.median(sizes))
        if usual < 2 or len(sizes) < FEWEST_TIMES or np.mean(sizes == usual) < 0.7:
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
    """A table made ready. `numbers` are NaN where a cell is blank, infinite or a placeholder.

    `remote` leads to all the rows, where these are only a sample.
    """

    frame: pd.DataFrame
    numbers: Mapping[str, Floats]
    labelled: tuple[str, ...]
    unusable: Mapping[str, Message]
    placeholders: tuple[MissingCode, ...]
    infinite: int
    time: str | None
    remote: "Remote | None" = None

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

    @cached_property
    def signed(self) -> "Columns":
        """The same table with its yes/no columns also as 1 and 0, so that their correlations have a sign."""
        flags = {name for name in columns_of(self.frame, Kind.YES_NO) if name in self.categories}
        if not flags - self.numbers.keys():
            return self
        both = {**self.numbers, **{name: as_floats(self.frame[name]) for name in flags}}
        return replace(self, numbers={name: both[name] for name in self.usable if name in both})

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
        return replace(self, frame=frame, numbers=varying, labelled=labelled, remote=None)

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
                raise cannot_use(name, self.excluded(with_categories=True)[name])


def sort_columns(
    frame: pd.DataFrame,
    unusable: Mapping[str, Message],
    categories: Collection[str],
    placeholders: Sequence[MissingCode],
    time: str | None,
) -> Columns:
    """Sort the usable columns into numbers, labels and those that do not vary."""
    numbers: dict[str, Floats] = {}
    unusable, labelled, infinite = dict(unusable), [], 0
    numeric = set(numeric_columns(frame)) - set(categories)
    for name in frame.columns.tolist():
        if name in unusable:
            continue
        if name not in numeric:
            labelled.append(name)
            continue
        values = as_floats(frame[name])
        low, high = extremes(values)
        if low == -np.inf or high == np.inf:
            infinite += int(np.isinf(values).sum())
            values = np.where(np.isinf(values), np.nan, values)
            low, high = extremes(values)
        if apart(low, high):
            numbers[name] = values
        else:
            unusable[name] = msg("all blank") if low > high else msg("constant")
    return Columns(frame, numbers, tuple(labelled), unusable, tuple(placeholders), infinite, time)


def categorize(column: pd.Series) -> Category | Message:
    """A column's groups, or why it has none to speak of."""
    if len(column) > _PROBE_ROWS and column.iloc[:_PROBE_ROWS].nunique() > MOST_LEVELS:
        return TOO_MANY_LABELS
    codes, labels = pd.factorize(column)
    if len(labels) < 2:
        return msg("constant") if len(labels) else msg("all blank")
    if len(labels) > min(MOST_LEVELS, 0.8 * np.count_nonzero(codes >= 0)):
        return TOO_MANY_LABELS
    return Category(codes.astype(np.int8), labels.tolist())


def cannot_use(column: str, reason: Message) -> InputError:
    return InputError(msg("The column “{column}” cannot be used: {reason}.", column=column, reason=reason))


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

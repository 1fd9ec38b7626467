"""Which columns the search for findings looks at, and as what."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import has_words
from stats_core.correlation.arrays import pearson, shared
from stats_core.correlation.inputs import TOO_MANY_LABELS, Timeline
from stats_core.correlation.roles import leave_out_each
from stats_core.explore import guesses, layout, roles
from stats_core.explore.codes import likely_codes
from stats_core.explore.groups import SMALL_GROUP
from stats_core.explore.guesses import settled
from stats_core.explore.over_time import FEWEST_PERIODS
from stats_core.explore.periods import Clock
from stats_core.explore.variables import (
    MOST_GROUPS,
    MOST_LABELS,
    MOST_LABELS_TO_GROUP,
    Variable,
    variable,
    variables,
)
from stats_core.messages import InputError, Message, msg
from stats_core.roles import Guess, Understanding, is_period, settle_missing
from stats_core.tables import Table

MOST_COLUMNS = 100
_UNIT_WORDS = ("currency", "unit", "units", "uom", "indicator", "measure", "metric", "variable", "parameter")


class FindingsReading(Understanding):
    """`person` is the unit where that is sure. A doubtful one only widens tests and slopes.

    Of the `usable` columns, the `partial` ones have only their largest groups.
    """

    usable: dict[str, Variable]
    person: str | None
    partial: set[str]

    @cached_property
    def clock(self) -> Clock | None:
        return None if self["time"] is None else Clock.of(self.table.frame, self["time"])

    @cached_property
    def timeline(self) -> Timeline | None:
        return Timeline.of(self.clock.days) if self.clock else None


def understand_findings(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """Settle the inputs of `findings`."""
    found = FindingsReading(roles.FINDINGS_ROLES, data, given)
    usable, unusable = variables(table := found.table)
    focus = found.settle(roles.FOCUS, settled(None), list(usable))
    time = found.settle(roles.ORDER, lambda: settled(layout.likeliest_time(table, [focus])))
    guess = layout.unit_guess(table, time=time)
    if guess.value is None and (described := layout.described_unit(table, [time, focus])):
        guess = Guess(described, "open")
    unit = found.settle(roles.UNIT, settled(guess.value))
    found.person = unit if guess.settled or unit != guess.value else None
    # A few periods are groups to compare, and many are a series.
    is_series = found.clock and len(found.clock.distinct_days) >= FEWEST_PERIODS
    names = sorted((name for name in usable if name != time or not is_series), key=lambda name: name != focus)
    found.leave_out(names[MOST_COLUMNS:], msg("only the first {n} columns are searched", n=MOST_COLUMNS))
    settle_missing(found, names := names[:MOST_COLUMNS])
    usable = usable if found.table is table else variables(found.table)[0]
    usable = {name: each for name, each in usable.items() if name in names}

    numbers = [name for name, each in usable.items() if each.is_number]
    unfit = {
        name: why for name in numbers if name != focus and (why := _not_to_average(usable[name], usable))
    }
    doubtful = set(numbers) - {focus, guesses.named_outcome(usable), time, unit, *unfit}
    labels = found.settle(roles.CATEGORIES, lambda: settled(likely_codes(usable, doubtful)), numbers)
    for name in numbers:
        if name in (*labels, unit) and len(usable[name].as_labels().labels) > MOST_LABELS:
            unusable[name] = TOO_MANY_LABELS
        elif name in unfit and name not in labels:
            unusable[name] = unfit[name]
    partial = dict(_largest_groups(found.table, unusable))
    found.usable = {name: each for name, each in usable.items() if name not in unusable} | partial
    found.partial = set(partial)
    leave_out_each(found, unusable, time, unit, *partial)
    return found


def _not_to_average(number: Variable, usable: Mapping[str, Variable]) -> Message | None:
    name, sizes = number.name, pd.Series(number.values)
    # Without a latitude beside it, "long" is as in "long jump".
    long = ("long",) if any(has_words(each, "lat", "latitude") for each in usable) else ()
    in_degrees = (
        has_words(name, "lat", "latitude", "lon", "lng", "longitude", *long) and sizes.abs().max() <= 360
    )
    if (in_degrees and (sizes % 1).any()) or has_words(name, "coordinate", "coord", "easting", "northing"):
        return msg("a coordinate")
    if _only_counts_rows(number, usable):
        return msg("a row number")
    for by in usable.values():
        if by.labels and (has_words(by.name, *_UNIT_WORDS) or _are_periods(by.labels)):
            usual = sizes.abs().groupby(by.values).median()
            if usual.max() > 20 * usual[usual > 0].min():
                return msg("its unit differs by “{column}”: filter to one", column=by.name)
    return None


def _only_counts_rows(number: Variable, usable: Mapping[str, Variable]) -> bool:
    """Whether it runs 1, 2, 3 down the table. A dose may too, but then another number follows it."""
    if not all(np.mean(np.diff(part) == 1) > 0.95 for part in (number.values[:100], number.values)):
        return False
    others = (each for each in usable.values() if each.is_number and each is not number)
    return not any(abs(pearson(*shared(number.values, each.values))) > 0.5 for each in others)


def _are_periods(labels: Sequence[Hashable]) -> bool:
    """Such as "hour" and "year", or "hourly" and "yearly", beside an amount of pay."""
    return all(is_period(str(label).removesuffix("ly")) for label in labels)


def _largest_groups(table: Table, unusable: Mapping[str, Message]) -> Iterator[tuple[str, Variable]]:
    """Of columns with too many labels, the largest groups, where those hold most of the rows."""
    spaced = table.frame.iloc[:: len(table.frame) // 5000 + 1]
    for name in (name for name, why in unusable.items() if why == TOO_MANY_LABELS):
        sizes = spaced[name].value_counts().iloc[:MOST_GROUPS]
        if sizes.sum() >= len(spaced) / 2 and sizes.min() >= SMALL_GROUP:
            with suppress(InputError):
                yield name, variable(table, name, most_labels=MOST_LABELS_TO_GROUP).as_labels().largest()

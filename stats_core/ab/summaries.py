"""What the columns of summary rows hold: users, counts, totals, rates, averages and their spreads."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from stats_core.ab.layout import ExperimentLayout, respelled, respellings
from stats_core.columns import (
    SPREAD_WORDS,
    Kind,
    as_floats,
    columns_of,
    find_column,
    has_words,
    name_words,
    numeric_columns,
)
from stats_core.inference import Floats
from stats_core.roles import Guess, direction, is_period, total_rows
from stats_core.tables import Table

_NEGATIONS = frozenset(name_words("not non no did didnt không chưa"))
_OPPOSITES = {"failures": "successes", "failure": "success", "no": "yes", "unconverted": "converted"}
_SQUARES = frozenset(name_words("sq square squares squared sumsq ss sum2"))
_SPREADS = frozenset({*SPREAD_WORDS, *name_words("var se standard deviation dev")})
_MEANS = (*name_words("mean avg average per arpu aov"), "trung bình")
# Companions are matched word by word, and these terms have several.
_ONE_WORD = {"bình phương": "squares", "độ lệch chuẩn": "sd", "trung bình": "mean", "tổng": "sum"}
_STATISTICS = frozenset({"sum", "total", "of", *_MEANS})
_PERCENT = name_words("percent percentage pct")
_RATES = (*_PERCENT, *name_words("rate ratio share ctr cvr cr"), "tỷ lệ")
_PEOPLE = name_words("user users visitors customers buyers yes numerator")
_DURATIONS = name_words("time minutes seconds")
MONEY = (
    *name_words("revenue sales spend spent amount value cost costs profit gmv price income usd eur gbp vnd"),
    *("doanh thu", "chi phí"),
)
RUNNING = ("cumulative", "cum", "running", "to date", "so far", "lũy kế")
SEGMENTS = (
    *name_words("country region device platform browser os channel source segment gender kênh"),
    *("quốc gia", "khu vực", "thiết bị"),
)


class Sums(NamedTuple):
    """One metric in each row. `squares` is `None` where the rows do not show how users vary.

    `rounding` is the step to which a rate was rounded, if the counts were worked out from one.
    """

    users: Floats
    totals: Floats
    squares: Floats | None
    rounding: float = 0.0


class Companions(NamedTuple):
    """The columns that go with a metric: its own count of users, its sum of squares, its spread."""

    users: str
    squares: str | None
    sd: str | None


class Summary:
    """Rows that each sum up the users who are counted in `users`. `keys` name their group, day and segment.

    In `frame` that column counts everyone, even where the table has only those who did not convert.
    """

    def __init__(self, table: Table, users: str, keys: Iterable[str | None]) -> None:
        self.frame, self.users, self.units = table.frame, users, table.units
        if converted := opposite(users, numeric_columns(self.frame)):
            self.frame = self.frame.assign(**{users: as_floats(self.frame[users]) + self.frame[converted]})
        self.outcomes = tallied(self.frame, users, list(filter(None, keys)))
        self.companions = _companions(self.frame, users)

    def holds(self, name: str, partners: Companions | None = None) -> Guess[str]:
        """What a column holds. Whole numbers under the row's users may count some of them, or be money."""
        own, squares, sd = partners or self.companions[name]
        if squares or sd:
            return Guess("amount" if squares or has_words(name, "sum", "total") else "mean", "evidence")
        both = np.array([as_floats(self.frame[each]) for each in (name, own)])
        values, users = both[:, np.isfinite(both).all(axis=0)]
        low, high, whole = values.min(initial=0), values.max(initial=0), (values % 1 == 0).all()
        in_percent = self.units.get(name) == "%"
        says_percent = "%" in name or has_words(name, *_PERCENT)
        if (in_percent or says_percent or has_words(name, *_RATES)) and low >= 0 and high <= 100:
            if in_percent or high > 1:
                return Guess("percent", "evidence")
            return Guess("percent", "open") if says_percent else Guess("rate", "evidence")
        if has_words(name, *_MEANS):
            return Guess("mean", "evidence")
        if not whole and high < users.min(initial=np.inf) / 10:
            is_share = low >= 0 and high <= 1
            exact = is_share and _are_whole(values * users)
            return Guess("rate" if is_share else "mean", "evidence" if exact else "open")
        if has_words(name, *MONEY, *_DURATIONS) or not whole or low < 0 or (values > users).any():
            return Guess("amount", "evidence")
        counts = direction(name).settled or has_words(name, *_PEOPLE)
        return Guess("count", "evidence" if counts else "open", ("amount", "percent", "mean"))

    def sums(self, name: str, layout: ExperimentLayout) -> Sums:
        """A metric as users, a total and a sum of squares, in whichever way the rows give it."""

        def column(name: str) -> Floats:
            return layout.filled(as_floats(self.frame[name]))

        values, everyone, held = column(name), as_floats(self.frame[self.users]), self.holds(name).value
        if name in self.outcomes:
            return Sums(everyone, everyone * values, everyone * values**2)
        own, squares, sd = self.companions[name]
        if name == layout.metric:
            held, squares, sd = layout.summed_as or held, layout.squares or squares, layout.sd or sd
        users = everyone if layout.blanks_as_zero else column(own)
        if held in ("rate", "percent"):
            return _of_rates(users, values / (100 if held == "percent" else 1))
        totals = values * users if held == "mean" else values
        if squares:
            return Sums(users, totals, column(squares))
        if sd:
            variance = column(sd) if has_words(sd, "var", "variance") else column(sd) ** 2
            variance = variance * (users if has_words(sd, "se", "sem", "stderr", "error") else 1)
            return Sums(users, totals, (users - 1) * variance + totals**2 / np.maximum(users, 1))
        return Sums(users, totals, totals if held == "count" else None)


def without_totals(table: Table, arm: str) -> Table:
    """Summary rows with one spelling for each group, and without those that sum up a group's other rows."""
    frame = respelled(table.frame, arm, respellings(pd.Index(table.frame[arm].unique())))
    return replace(table, frame=frame[~total_rows(frame, within=[arm])])


def _are_whole(values: Floats) -> bool:
    return np.allclose(values, np.round(values), rtol=0, atol=1e-6)


def _of_rates(users: Floats, rates: Floats) -> Sums:
    known = rates[np.isfinite(rates)]
    steps = (10.0**-digits for digits in range(2, 9))
    step = next((step for step in steps if _are_whole(known / step)), 0.0)
    counts = np.round(users * rates)
    return Sums(users, counts, counts, step)


def is_average(name: str) -> bool:
    return has_words(name, *_MEANS, *_RATES)


def restates(frame: pd.DataFrame, rate: str, total: str, users: str) -> bool:
    """Whether one column is another divided by the users, as a share or in percent."""
    share = as_floats(frame[total]) / np.maximum(as_floats(frame[users]), 1)
    stated = as_floats(frame[rate])
    return any(np.allclose(stated, share * scale, rtol=0.02, equal_nan=True) for scale in (1, 100))


def period_column(frame: pd.DataFrame) -> str | None:
    return next(filter(is_period, frame.columns.tolist()), None)


def _companions(frame: pd.DataFrame, users: str) -> dict[str, Companions]:
    """For each column of numbers, those that go with it by their names."""
    words = {name: _terms(name) for name in reversed(numeric_columns(frame, yes_no=True))}
    numbers = {name for name in numeric_columns(frame) if not is_period(name)}
    named = {own: name for name, own in words.items() if name in numbers}
    squares, spreads = (
        {own - marks - _STATISTICS: name for own, name in named.items() if own & marks}
        for marks in (_SQUARES, _SPREADS)
    )

    def partner(among: dict[frozenset[str], str], name: str) -> str | None:
        # Beside the users and one sum, a companion needs no matching name.
        lone = next(iter(among.values()), None) if len(numbers) - len(among) <= 2 else None
        return None if name in among.values() else among.get(words[name] - _STATISTICS, lone)

    found = {}
    for name, own in words.items():
        count = named.get(stem | {"users"}, users) if (stem := own - _STATISTICS) else users
        found[name] = Companions(
            users if count == name else count, partner(squares, name), partner(spreads, name)
        )
    return found


def _terms(name: str) -> frozenset[str]:
    spaced = " ".join(name_words(name))
    for term, word in _ONE_WORD.items():
        spaced = spaced.replace(term, word)
    return frozenset(spaced.split())


def opposite(name: str, names: Iterable[str]) -> str | None:
    """The column that `name` is the rest of: "converted" for "not_converted", "successes" for "failures"."""
    words = name_words(name)
    stem = [_OPPOSITES.get(word, word) for word in words if word not in _NEGATIONS or len(words) == 1]
    if not stem or tuple(stem) == words:
        return None
    return find_column(names, " ".join(stem), exact=True)


def tallied(frame: pd.DataFrame, users: str, keys: Sequence[str]) -> list[str]:
    """The outcomes of a frequency table, where a row counts the users of one group with one outcome.

    They are the yes/no columns, or the only other column, without which rows would repeat.
    """
    names = [name for name in numeric_columns(frame, yes_no=True) if name not in (users, *keys)]
    period = period_column(frame[names])
    keys = list({*keys, *filter(None, [period]), *columns_of(frame, Kind.TEXT, Kind.TIME)})
    names = [name for name in names if name != period]
    if not frame.duplicated(keys).any():
        return []
    most = frame.groupby(keys, dropna=False).size().max() if len(names) == 1 else 0
    names = [
        name
        for name in names
        if frame[name].nunique() <= most or set(frame[name].dropna().unique()) <= {0, 1}
    ]
    return [] if frame.duplicated([*keys, *names]).any() else names

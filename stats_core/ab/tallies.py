"""How the columns of summary rows go together: users, outcomes, sums and sums of squares."""

from collections.abc import Iterable, Sequence

import pandas as pd

from stats_core.columns import Kind, as_floats, columns_of, find_column, kind, name_words, numeric_columns

_NEGATIONS = frozenset({"not", "non", "no", "did", "didnt", "không", "chưa"})
_OPPOSITES = {"failures": "successes", "failure": "success", "no": "yes", "unconverted": "converted"}
_PERIODS = frozenset(
    {"day", "days", "date", "week", "weeks", "month", "hour", "period", "snapshot", "sprint"}
    | {"ngày", "tuần", "tháng"}
)
_ORDINALS = frozenset({"number", "no", "index", "of", "test", "experiment", "since", "start", "report"})
_WHOLES = frozenset({"all", "total", "totals", "subtotal", "overall", "tổng", "tất"})
_SUMS = frozenset({"sum", "total", "of"})
SQUARES = frozenset({"sq", "square", "squares", "squared", "sumsq", "ss", "sum2"})
RUNNING = ("cumulative", "cum", "running", "to date", "so far", "lũy kế")
SEGMENTS = (
    "country",
    "region",
    "device",
    "platform",
    "browser",
    "os",
    "channel",
    "source",
    "segment",
    "gender",
)


def period_column(frame: pd.DataFrame) -> str | None:
    """A column that says which period a row is of, such as "week" or "day_of_test"."""
    words = {name: set(name_words(name)) - _ORDINALS for name in frame.columns.tolist()}
    return next((name for name, own in words.items() if own and own <= _PERIODS), None)


def companions(frame: pd.DataFrame, users: str) -> dict[str, tuple[str, str | None]]:
    """For each column of numbers, its own count of users and its sum of squares, found by their names."""
    words = {name: frozenset(name_words(name)) for name in reversed(numeric_columns(frame, yes_no=True))}
    numbers = set(numeric_columns(frame))
    named = {own: name for name, own in words.items() if name in numbers}
    squares = {own - SQUARES - _SUMS: name for own, name in named.items() if own & SQUARES}
    # Beside the users and one sum, a sum of squares needs no matching name.
    lone = next(iter(squares.values()), None) if len(numbers) - len(squares) <= 2 else None
    found = {}
    for name, own in words.items():
        count = named.get(stem | {"users"}, users) if (stem := own - _SUMS) else users
        found[name] = users if count == name else count, None if own & SQUARES else squares.get(stem, lone)
    return found


def opposite(name: str, names: Iterable[str]) -> str | None:
    """The column that `name` is the rest of: "converted" for "not_converted", "successes" for "failures"."""
    words = name_words(name)
    stem = [_OPPOSITES.get(word, word) for word in words if word not in _NEGATIONS or len(words) == 1]
    if not stem or tuple(stem) == words:
        return None
    return find_column(names, " ".join(stem), exact=True)


def with_all_users(frame: pd.DataFrame, users: str) -> pd.DataFrame:
    """Where `users` counts only those who did not convert, add those who did."""
    others = opposite(users, numeric_columns(frame))
    return frame.assign(**{users: as_floats(frame[users]) + frame[others]}) if others else frame


def without_totals(frame: pd.DataFrame, arm: str, users: str) -> pd.DataFrame:
    """Leave out rows whose day or segment is blank or "All", if they add up their group's other rows."""
    for name in columns_of(frame, Kind.TEXT, Kind.TIME):
        column = frame[name]
        labels = column.dropna().unique() if kind(column) is Kind.TEXT else []
        marked = column.isna() | column.isin([each for each in labels if _WHOLES & set(name_words(each))])
        if name != arm and 0 < 2 * marked.sum() < len(frame):
            counts = pd.Series(as_floats(frame[users]), frame.index)
            totals, rest = (counts.where(rows).groupby(frame[arm]).sum() for rows in (marked, ~marked))
            # Subtotals and a grand total together count each user twice.
            if totals.any() and (totals / rest).isin([0, 1, 2]).all():
                frame = frame[~marked]
    return frame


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

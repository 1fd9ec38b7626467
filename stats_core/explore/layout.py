"""How the rows hang together: the column that orders them in time, and the one that says whose they are."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from stats_core.columns import (
    Kind,
    as_floats,
    columns_of,
    find_column,
    has_words,
    is_unnamed,
    kind,
    name_words,
)
from stats_core.correlation.arrays import Integers
from stats_core.correlation.inputs import FEWEST_TIMES, Timeline
from stats_core.explore.periods import Clock
from stats_core.explore.roles import ORDER
from stats_core.explore.variables import MOST_GROUPS, MOST_LABELS, Variable, id_columns, is_bare_id, is_code
from stats_core.messages import InputError, msg
from stats_core.roles import Guess, Understanding, is_period, names_user, time_column
from stats_core.tables import Table

FEWEST_UNITS = 8
# These run in order too, but go round or say how old something is.
_NOT_WHEN = ("hour", "month", "quarter", "age", "birth", "born", "built", "item", "question")
_HEAD_ROWS, _FRONT_COLUMNS = 20_000, 20
_WHY_UNIT = msg("Repeated rows of one person are less evidence than as many different people.")
_ISO_DATE = re.compile(r"\d{4}-\d\d")


class Panel(NamedTuple):
    """Each of the `size` labels in `series` has a row in period after period. If `exact`, hardly ever two."""

    series: str
    size: int
    exact: bool


def likeliest_time(table: Table, besides: Collection[object] = ()) -> str | None:
    """Dates, or else whole numbers that count periods. A panel needs only a few different times."""
    frame, named = table.whole.frame, [str(name) for name in besides]
    head, spaced = frame.iloc[:_HEAD_ROWS], frame.iloc[:: len(frame) // 5000 + 1]
    dates = [time_column(table, besides=named).value]
    if dates[0] and spaced[dates[0]].nunique() < FEWEST_TIMES:
        dates.append(time_column(table, fewest=FEWEST_TIMES, besides=named).value)
    # pandas leaves dates as text unless it is told otherwise.
    dates += [
        name for name in columns_of(head, Kind.TEXT) if len(head) and _ISO_DATE.match(str(head[name].iloc[0]))
    ]
    claims = {name: (True, True) for name in dates if name}
    if dates[0] and _distinct_times(spaced, dates[0]) >= FEWEST_TIMES:
        return dates[0]
    claims |= {
        name: _counts_periods(head[name]) for name in columns_of(head, Kind.NUMBER) if name not in claims
    }
    if find_column(head.columns, "month", exact=True):  # its days start again with each month
        claims = {
            name: claim for name, claim in claims.items() if name in dates or not has_words(name, "day")
        }
    for name, (by_name, in_order) in sorted(claims.items(), key=lambda each: not each[1][0]):
        if name not in besides and (by_name or in_order):
            times = _distinct_times(spaced, name)
            long = in_order and times >= FEWEST_TIMES
            if by_name and long:
                return name
            panel = panel_of(table, name) if times > 1 and (by_name or long) else None
            # Two plain numbers that cross each other are a grid of settings, and neither is the time.
            if panel and (by_name or kind(head[panel.series]) is Kind.TEXT or is_code(head[panel.series])):
                return name
    return None


def _counts_periods(column: pd.Series) -> tuple[bool, bool]:
    """Whether whole numbers are periods by name or as years, and whether they count up down the table."""
    if has_words(column.name, *_NOT_WHEN) or names_user(str(column.name)) or len(column) < 2:
        return False, False
    values = as_floats(column)
    if not np.isfinite(values).all() or (values != np.floor(values)).any():
        return False, False
    steps, periods = np.diff(values), np.unique(values)
    if not 1 < len(periods) <= len(values) / (1 if is_period(column.name) else 2):
        return False, False
    gaps = np.diff(periods)
    runs = min(np.mean(steps > 0), np.mean(steps < 0)) < 0.002 or np.mean(np.abs(steps) == gaps.min()) >= 0.6
    by_name = is_period(column.name) or (periods[0] >= 1800 and periods[-1] <= 2100)
    restarts = is_period(column.name) and np.mean(steps > 0) >= 0.8
    return bool(by_name), bool(restarts or (runs and np.mean(gaps == gaps.min()) >= 0.8))


def _distinct_times(frame: pd.DataFrame, name: str) -> int:
    try:
        return len(pd.unique(Clock.of(frame, name).days))
    except InputError:
        return 0


def panel_of(table: Table, time: str | None) -> Panel | None:
    """The labels that come back in the very next period, and seldom have two rows in one."""
    if time is None:
        return None
    head = table.whole.frame.iloc[:_HEAD_ROWS]
    times, periods = pd.factorize(Clock.of(head, time).days, sort=True)
    if not 1 < len(periods) <= len(head) / 2:
        return None
    found: list[tuple[float, bool, int, Panel]] = []
    for name in _labelling(head):
        codes, labels = pd.factorize(head[name])
        known = (codes >= 0) & (times >= 0)
        is_when = name == time or any(map(is_period, name_words(name)))
        if is_when or not 1 < len(labels) <= known.sum() / 1.7 or known.mean() < 0.9:
            continue
        cells = pd.unique((codes * (len(periods) + 1) + times)[known])
        doubles = 1 - len(cells) / known.sum()
        meet = np.prod([((np.bincount(each[known]) / known.sum()) ** 2).sum() for each in (codes, times)])
        by_chance = known.sum() / 2 * meet
        exact, numbered = doubles < 0.1 * by_chance, kind(head[name]) is Kind.NUMBER
        # Players who change teams have two rows in a season. Numbers need more proof.
        sparse = doubles < 0.15 and (exact or (len(labels) > MOST_LABELS and not numbered))
        if sparse and by_chance * known.sum() >= 8 and np.isin(cells + 1, cells).mean() >= 0.4:
            found.append((round(doubles, 2), numbered, len(found), Panel(name, len(labels), exact)))
    return min(found)[-1] if found else None


def settle_order(found: Understanding, besides: Collection[object]) -> Timeline | None:
    """The order of the rows only widens intervals, so the likeliest date serves without a question."""
    others = [name for name in found.table.frame.columns.tolist() if name not in besides]
    time = found.settle(ORDER, lambda: Guess(likeliest_time(found.table, besides), "evidence"), others)
    return None if time is None else Timeline.of(Clock.of(found.table.frame, time).days)


def unit_guess(
    table: Table, besides: Collection[object] = (), by: Variable | None = None, time: str | None = None
) -> Guess[str | None]:
    """The column of people who have several rows. An ID of something else that repeats is asked about."""
    frame = table.whole.frame
    ids = [name for name in id_columns(table) if name not in besides and not is_unnamed(name)]
    repeating = [name for name in ids if _repeats(frame[name])]
    if people := list(filter(names_user, repeating)) or list(filter(is_bare_id, repeating)):
        return Guess(people[0], "evidence" if len(people) == 1 else "open", (*people[1:], None))
    panel = panel_of(table, time or likeliest_time(table))
    if panel and panel.size >= FEWEST_UNITS and panel.series not in besides:
        return Guess(panel.series, "evidence" if panel.exact else "open", (None,), _WHY_UNIT)
    if by is not None:
        layouts = {name: _layout(table.frame[name], by) for name in _labelling(frame) if name not in besides}
        if paired := [name for name, layout in layouts.items() if layout == "paired"]:
            return Guess(paired[0], "evidence")
        repeating += [name for name, layout in layouts.items() if layout == "nested"]
    if not repeating:
        return Guess(None, "evidence")
    return Guess(repeating[0], "open", (*repeating[1:], None), _WHY_UNIT)


def described_unit(table: Table, besides: Collection[object]) -> str | None:
    """Many labels that each repeat with several details of their own, as a teacher's age and sex do."""
    head = table.whole.frame.iloc[:2000, :_FRONT_COLUMNS]
    codes = {name: pd.factorize(head[name])[0] + 1 for name in head.columns}
    varying = [each for each in codes.values() if len(each) and np.bincount(each).max() < 0.95 * len(each)]
    details = {}
    for name in _labelling(head):
        _, first, places = np.unique(codes[name], return_index=True, return_inverse=True)
        if name not in besides and MOST_GROUPS < len(first) <= len(head) / 2 and codes[name].all():
            details[name] = sum(np.array_equal(each[first][places], each) for each in varying) - 1
    return max((name for name in details if details[name] >= 3), key=details.__getitem__, default=None)


def unit_codes(frame: pd.DataFrame, unit: str | None) -> Integers | None:
    """A number for each person. A row that names nobody is a person of its own."""
    if unit is None:
        return None
    codes, labels = pd.factorize(frame[unit])
    return np.where(codes < 0, len(labels) + np.cumsum(codes < 0) - 1, codes)


def _repeats(column: pd.Series) -> bool:
    if kind(column) is Kind.NUMBER and (column.diff().iloc[1:] > 0).all():  # quicker than counting
        return False
    return 2 <= column.nunique() <= 0.95 * column.count()


def _labelling(frame: pd.DataFrame) -> list[str]:
    """Columns of text, dates or whole numbers. Of very wide tables, those at the front, where IDs stand."""
    front = frame.iloc[:200, :_FRONT_COLUMNS]
    return [
        name
        for name in columns_of(front, Kind.TEXT, Kind.TIME, Kind.NUMBER)
        if kind(front[name]) is not Kind.NUMBER or (front[name].dropna() % 1 == 0).all()
    ]


def _layout(column: pd.Series, by: Variable) -> str | None:
    """Whether each label has one row in every group, or several rows in a single group."""
    if column.iloc[:2000].nunique() < FEWEST_UNITS and len(column) <= 2000:
        return None
    codes, labels = pd.factorize(column)
    kept, groups = (codes >= 0) & by.present, len(by.labels)
    if not FEWEST_UNITS <= len(labels) <= kept.sum() / 1.7 or len(labels) * groups > 10**7:
        return None
    cells = np.bincount(codes[kept] * groups + by.codes[kept], minlength=len(labels) * groups).reshape(
        -1, groups
    )
    rows = cells.sum(axis=1)
    if cells.max() == 1 and cells.mean() >= 0.85:
        return "paired"
    # People have about as many rows each, unlike places or products, which also lie within groups.
    even = np.mean(rows == np.median(rows)) >= 0.7 or (
        kind(column) is Kind.TEXT and rows.std() < 0.7 * rows.mean()
    )
    return "nested" if even and np.array_equal(cells.max(axis=1), rows) else None

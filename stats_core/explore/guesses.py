"""The guesses that the four views share, and their account of what is left out."""

import re
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, columns_of, find_column, has_words, kind, name_words
from stats_core.correlation.arrays import Integers
from stats_core.correlation.inputs import FEWEST_TIMES, Timeline
from stats_core.explore.periods import Clock
from stats_core.explore.roles import COUNTED, ORDER
from stats_core.explore.variables import MOST_LABELS, Variable, id_columns, is_bare_id, is_code
from stats_core.inference import Floats
from stats_core.messages import InputError, Message, msg, plural
from stats_core.roles import Guess, Understanding, is_period, names_user, positive_class, time_column
from stats_core.tables import Table

# These only choose what is shown first. No result depends on them.
_OUTCOME_NAMES = (
    *("target", "outcome", "survived", "churn", "churned", "converted", "attrition", "default", "admitted"),
    *(
        "revenue",
        "sales",
        "price",
        "charges",
        "salary",
        "wage",
        "tip",
        "quality",
        "satisfaction",
        "recommend",
    ),
    *("score", "rating", "profit", "amount", "doanh thu", "tiền boa", "giá"),
)
# These run in order too, but go round or say how old something is.
_NOT_WHEN = ("hour", "month", "quarter", "age", "birth", "born", "built", "item", "question")
_FEWEST_UNITS = 8
_PANEL_ROWS = 20_000
_WHY_UNIT = msg("Repeated rows of one person are less evidence than as many different people.")
_ISO_DATE = re.compile(r"\d{4}-\d\d")


def settled(value: object) -> Guess[object]:
    """A starting point for a choice that is the user's own question, and so is never asked about."""
    return Guess(value, "evidence")


def named_outcome(usable: Mapping[str, Variable]) -> str | None:
    names = [name for name, each in usable.items() if each.type != "category" and len(name_words(name)) <= 4]
    return find_column(names, *_OUTCOME_NAMES)


def first_outcome(table: Table, usable: Mapping[str, Variable], besides: Collection[object] = ()) -> str:
    """A column named like an outcome, else a survey answer, the last number, or a yes/no."""
    rest = {name: each for name, each in usable.items() if name not in besides}
    if not rest:
        raise InputError(msg("The table has no column of numbers or answers that varies."))
    scales = [name for name, each in rest.items() if each.type == "scale"]
    numbers = [name for name, each in rest.items() if each.is_number]
    flags = [name for name, each in rest.items() if is_event(table, each)]
    return named_outcome(rest) or [*scales, *numbers[-1:], *flags, *rest][0]


def is_event(table: Table, variable: Variable) -> bool:
    """Whether it is a plain yes or no, unlike "male" and "female"."""
    return variable.type == "yes_no" and positive_class(table.whole.frame[variable.name]).settled


def settle_counted(found: Understanding, outcome: Variable) -> tuple[Hashable, ...]:
    """A yes/no and a scale have answers to count. A category does not, and is asked about."""
    if outcome.is_number:
        return ()
    if not found.given.get(COUNTED.name):  # answers that were chosen for another column leave none
        found.given = {name: value for name, value in found.given.items() if name != COUNTED.name}
    commonest = [
        outcome.labels[at] for at in np.argsort(-np.bincount(outcome.codes[outcome.present]), kind="stable")
    ]
    guess = (
        Guess(outcome.counted, "evidence")
        if outcome.counted
        else Guess(tuple(commonest[:1]), "open", tuple(commonest[1:]))
    )
    counted: tuple[Hashable, ...] = found.settle(COUNTED, guess, outcome.labels)
    if not 0 < len(counted) < len(outcome.labels):
        raise InputError(
            msg("Count some of the answers of “{column}”, but not all of them.", column=outcome.name)
        )
    if outcome.no_answers:
        found.left_out.append(
            msg(
                "In “{column}”, these count as blank: {labels}.",
                column=outcome.name,
                labels=outcome.no_answers,
            )
        )
    return counted


def unit_guess(
    table: Table, besides: Collection[object] = (), by: Variable | None = None
) -> Guess[str | None]:
    """The column of people who have several rows. An ID of something else that repeats is asked about."""
    frame = table.whole.frame
    repeating = [name for name in id_columns(table) if name not in besides and _repeats(frame[name])]
    if people := [name for name in repeating if names_user(name)] or [
        name for name in repeating if is_bare_id(name)
    ]:
        return Guess(people[0], "evidence" if len(people) == 1 else "open", (*people[1:], None))
    if panel := _panel(table, besides):
        return panel
    if by is not None:
        layouts = {name: _layout(table.frame[name], by) for name in _labelling(frame) if name not in besides}
        if paired := [name for name, layout in layouts.items() if layout == "paired"]:
            return Guess(paired[0], "evidence")
        repeating += [name for name, layout in layouts.items() if layout == "nested"]
    if not repeating:
        return Guess(None, "evidence")
    return Guess(repeating[0], "open", (*repeating[1:], None), _WHY_UNIT)


def _panel(table: Table, besides: Collection[object]) -> Guess[str | None] | None:
    """Labels, too many to be groups, that come back period after period: countries, players or shops."""
    head, time = table.whole.frame.iloc[:_PANEL_ROWS, :20], likeliest_time(table, ()).value
    if time is None or time not in head or head[time].nunique() > len(head) / 20:
        return None
    names = [
        name
        for name in columns_of(head, Kind.TEXT, Kind.NUMBER)
        if name not in besides
        and (kind(head[name]) is Kind.TEXT or is_code(head[name]))
        and MOST_LABELS < head[name].nunique() <= head[name].count() / 3
    ]
    doubles = {name: float(head.duplicated([name, time]).mean()) for name in names}
    name = min(names, key=doubles.__getitem__, default=None)
    if name is None or doubles[name] > 0.15:
        return None
    # Labels drawn at random would meet in a period this often. A panel's never do.
    shares = [head[each].value_counts(normalize=True) for each in (name, time)]
    by_chance = len(head) / 2 * (shares[0] ** 2).sum() * (shares[1] ** 2).sum()
    if by_chance * len(head) >= 30 and doubles[name] < 0.1 * by_chance:
        return Guess(name, "evidence")
    return Guess(name, "open", (None,), _WHY_UNIT)


def _repeats(column: pd.Series) -> bool:
    if kind(column) is Kind.NUMBER and (column.diff().iloc[1:] > 0).all():  # quicker than counting
        return False
    return 2 <= column.nunique() <= 0.95 * column.count()


def _labelling(frame: pd.DataFrame) -> list[str]:
    """Columns of text, dates or whole numbers. Of very wide tables, those at the front, where IDs stand."""
    front = frame.iloc[:200, :20]
    return [
        name
        for name in columns_of(front, Kind.TEXT, Kind.TIME, Kind.NUMBER)
        if kind(front[name]) is not Kind.NUMBER or (front[name].dropna() % 1 == 0).all()
    ]


def _layout(column: pd.Series, by: Variable) -> str | None:
    """Whether each label has one row in every group, or several rows in a single group."""
    if column.iloc[:2000].nunique() < _FEWEST_UNITS and len(column) <= 2000:
        return None
    codes, labels = pd.factorize(column)
    kept, groups = (codes >= 0) & by.present, len(by.labels)
    if not _FEWEST_UNITS <= len(labels) <= kept.sum() / 1.7 or len(labels) * groups > 10**7:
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


def likeliest_time(table: Table, besides: Collection[str]) -> Guess[str | None]:
    """The column that orders the rows, if it has enough different times, with any months beside it."""
    time = time_column(table, besides=besides).value
    spaced = table.whole.frame.iloc[:: len(table.whole.frame) // 5000 + 1]
    if time is not None and not _is_clock(spaced, time):
        time = time_column(table, fewest=FEWEST_TIMES, besides=besides).value
    time = time or _stacked_time(table.whole.frame, besides) or _counted_time(table.whole.frame, besides)
    texts = [name for name in columns_of(spaced, Kind.TEXT) if name not in besides and time is None]
    # pandas leaves dates as text unless it is told otherwise.
    dates = (name for name in texts if _ISO_DATE.match(str(spaced[name].iloc[0])) and _is_clock(spaced, name))
    return Guess(next(dates, time) if len(spaced) else time, "evidence")


def _stacked_time(frame: pd.DataFrame, besides: Collection[str]) -> str | None:
    """A period's number that starts again for each of several series, as the year does for each country."""
    head = frame.iloc[:_PANEL_ROWS]
    for name in columns_of(head, Kind.NUMBER):
        counts = is_period(name) and not has_words(name, "hour", "month", "quarter")  # those go round
        if counts and name not in besides and (head[name].diff() > 0).mean() >= 0.8 and _is_clock(head, name):
            return name
    return None


def _counted_time(frame: pd.DataFrame, besides: Collection[str]) -> str | None:
    """Whole numbers that are periods by their values, whatever they are called."""
    head = frame.iloc[:_PANEL_ROWS, :20]
    for name in columns_of(head, Kind.NUMBER):
        if name in besides or has_words(name, *_NOT_WHEN) or names_user(name):
            continue
        values = as_floats(head[name])
        steps = np.diff(values)
        if not steps.size:
            continue
        forward, back = np.mean(steps > 0), np.mean(steps < 0)
        in_order, stacked = min(forward, back) < 0.002, np.mean(steps == 1) >= 0.6
        if not (in_order or stacked) or (values % 1 != 0).any():
            continue
        periods = np.unique(values)
        if not FEWEST_TIMES <= len(periods) <= len(values) / 2 or np.mean(np.diff(periods) <= 1) < 0.8:
            continue
        if (periods[0] >= 1800 and periods[-1] <= 2100) or _returns_each_period(head, values):
            return name
    return None


def _returns_each_period(frame: pd.DataFrame, periods: Floats) -> bool:
    """Whether some label comes back in the very next period, and far less often than chance within one."""
    times = pd.factorize(periods, sort=True)[0]
    for name in columns_of(frame, Kind.TEXT) + [name for name in frame if is_code(frame[name])]:
        codes, labels = pd.factorize(frame[name])
        cells = np.unique(codes * (times.max() + 2) + times)
        doubles = 1 - len(cells) / len(codes)
        by_chance = (
            len(codes) / 2 * np.prod([((np.bincount(x + 1) / len(x)) ** 2).sum() for x in (codes, times)])
        )
        if len(labels) > 1 and doubles < min(0.15, by_chance / 4) and np.isin(cells + 1, cells).mean() >= 0.6:
            return True
    return False


def series_label(usable: Mapping[str, Variable], days: Floats) -> str | None:
    """The groups that have one row in each period, as a few countries or shops do."""
    times = pd.factorize(days[:_PANEL_ROWS])[0] + 1
    for name, each in usable.items():
        if each.type == "category" and 1 < times.max() <= len(times) / 2:
            cells = times * (len(each.labels) + 1) + each.codes[:_PANEL_ROWS]
            if len(np.unique(cells)) >= 0.98 * len(cells):
                return name
    return None


def _is_clock(frame: pd.DataFrame, name: str) -> bool:
    try:
        return len(np.unique(Clock.of(frame, name).days)) >= FEWEST_TIMES
    except InputError:
        return False


def settle_order(found: Understanding, besides: Collection[str]) -> Timeline | None:
    """The order of the rows only widens intervals, so the likeliest date serves without a question."""
    others = [name for name in found.table.frame.columns.tolist() if name not in besides]
    time = found.settle(ORDER, lambda: likeliest_time(found.table, besides), others)
    return None if time is None else Timeline.of(Clock.of(found.table.frame, time).days)


def unit_codes(frame: pd.DataFrame, unit: str | None) -> Integers | None:
    """A number for each person. A row that names nobody is a person of its own."""
    if unit is None:
        return None
    codes, labels = pd.factorize(frame[unit])
    return np.where(codes < 0, len(labels) + np.cumsum(codes < 0) - 1, codes)


def complete(found: Understanding, used: Sequence[Variable], counts: Integers | None = None) -> np.ndarray:
    """The rows that have all the columns used. The others are accounted for."""
    kept: np.ndarray = np.logical_and.reduce([each.present for each in used])
    if lost := len(kept) - int(kept.sum()) if counts is None else int(counts[~kept].sum()):
        found.left_out.append(
            plural(
                "{n} row with a blank in {columns} is left out.",
                "{n} rows with a blank in {columns} are left out.",
                n=lost,
                columns=[msg("“{name}”", name=each.name) for each in used if not each.present.all()],
            )
        )
    return kept


def leave_out_each(found: Understanding, reasons: Mapping[str, Message]) -> None:
    for reason in dict.fromkeys(reasons.values()):
        found.leave_out([name for name in reasons if reasons[name] == reason], reason)


def present(**given: object) -> dict[str, object]:
    """The keywords that a caller gave. `None` asks for the guess, and "" for none."""
    return {name: value for name, value in given.items() if value is not None}

"""Recognising assignments and events, and choosing the metrics that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from stats_core.columns import Kind, columns_of, has_words, kind, name_words
from stats_core.messages import msg
from stats_core.prepare import roles, signs
from stats_core.prepare.applying import apply
from stats_core.prepare.combining import Join, Stack
from stats_core.prepare.events import NO_WINDOW, EventMetrics, Metric
from stats_core.prepare.roles import Preparation
from stats_core.prepare.shapes import Fit
from stats_core.prepare.step import Step, unused_name
from stats_core.roles import (
    Guess,
    Role,
    UnfitAnswer,
    as_text,
    group_columns,
    id_columns,
    names_user,
    probe_of,
    weigh,
)
from stats_core.roles.groups import names_experiments
from stats_core.tables import Table

MOST_KINDS = 20
_PROBE_ROWS = 20_000
_WINDOWS = (1, 2, 3, 7, 14, 21, 28, 30, 60, 90)
_EVENTS = frozenset(
    name_words("event events action activity step stage interaction behavior behaviour sự kiện")
)
_ASSIGNED = name_words("assigned assign assignment exposed exposure bucketed allocated randomized randomised")
_ENTERED = (*_ASSIGNED, "experiment viewed", "experiment started", "feature flag called")
_WHEN = frozenset({*signs.WHEN, *name_words("created event occurred")})
_FILE_WORDS = frozenset(name_words("ab test data export table log sheet final raw all user users dim fact"))


def log_fit(frame: pd.DataFrame) -> Fit | None:
    """Whether a table is an event log: IDs repeat, with a column that names what happened each time."""
    user = next(iter(_repeating_ids(frame)), None)
    if user is None:
        return None
    kinds = _varying_labels(frame, user)
    numbers = signs.measures(frame)
    marked = any(frame[name].head(_PROBE_ROWS).dropna().isin([0, 1]).all() for name in numbers)
    if any(map(_names_events, kinds)) and not marked:
        return Fit.CERTAIN
    return Fit.LIKELY if kinds and not numbers else Fit.POSSIBLE


def from_log(found: Preparation) -> EventMetrics:
    frame = found.table.whole.frame
    ids = _repeating_ids(frame) or list(frame.columns)
    user = found.settle(roles.ID, weigh([name for name in ids if names_user(name)] or ids, ids))
    groups = _groups(found, frame, user)
    varying = [name for name in _varying_labels(frame, user) if name not in groups]
    column = _kind(found, frame, weigh([name for name in varying if _names_events(name)], [*varying, None]))
    kinds = _kinds(found, frame, column)
    time = _time(found, roles.EVENT_TIME, frame, "event")
    starts = [each for each in kinds if has_words(each, *_ENTERED)]
    guess = weigh(starts or [None], [None])
    start = found.settle(roles.START_EVENT, guess, kinds) if column else None
    probe = frame.head(_PROBE_ROWS)
    steady = [
        name for name in frame.columns if name not in (user, time, column) and _is_steady(probe, user, name)
    ]
    sums = _sums(found, frame, [user, *groups, *steady])
    assigning = frame[list(groups)].notna().all(axis=1)
    if start is not None:
        assigning &= frame[column] == start
    events = _Events(
        probe, user, "event", column, [each for each in kinds if each != start], sums, is_log=True
    )
    keep = tuple(name for name in steady if name not in (*groups, *sums))
    earlier = time and frame[time].min() < frame[time][assigning].min()
    metrics = events.metrics([user, *groups, *keep], earlier=bool(earlier))
    step = EventMetrics(user, metrics, groups=groups, keep=keep, kind=column, start_event=start)
    return _timed(found, step, time, time)


def from_table(
    found: Preparation, names: Sequence[str], user: str, other_user: str, through: tuple[str, ...] = ()
) -> EventMetrics:
    """The table so far holds the assignments, and the tables with these `names` the events."""
    name, people = names[0], found.table.whole.frame
    tables = {each: found.tables[each].whole for each in names}
    steps: list[Step] = [Stack(tuple(names[1:]))] if names[1:] else []
    if through:
        tables[through[0]] = Table(found.tables[through[0]].whole.frame[[through[1], other_user]])
        steps.append(Join(through[0], through[1]))
    frame = apply(tables, steps).frame
    groups = _groups(found, people, user) if group_columns(people) or not people[user].is_unique else ()
    labels = [each for each in signs.label_columns(frame, 200) if each != other_user and each not in people]
    # Numbers under "total_events" count events, and those under "event_type" name them.
    naming = [each for each in labels if kind(frame[each]) is Kind.TEXT or has_words(each, "type")]
    named = list(filter(_names_events, naming))
    statuses = [each for each in labels if has_words(each, "status", "trạng thái")]
    why = msg("Without it every row counts, even one that failed or was cancelled.")
    asked = Guess(statuses[0], "open", (*statuses[1:], None), why) if statuses and not named else None
    column = _kind(found, frame, asked or weigh(named or [None], labels))
    noun = event_noun(name, frame, other_user)
    assigned_at = _time(found, roles.ASSIGNED_AT, people, *_ASSIGNED, "entered", "enrolled", "experiment")
    time = _time(found, roles.EVENT_TIME, frame, noun, f"{noun}ed", f"{noun}d") if assigned_at else None
    sums = _sums(found, frame, [other_user, *people.columns])
    found.leave_out([each for each in statuses if each != column], msg("every row counts, whatever it says"))
    kinds = _kinds(found, frame, column)
    events = _Events(frame.head(_PROBE_ROWS), other_user, noun, column, kinds, sums, column in statuses)
    earlier = assigned_at and time and _earliest(frame[time]) < _earliest(people[assigned_at])
    step = EventMetrics(
        user,
        events.metrics(list(people.columns), earlier=bool(earlier)),
        name,
        None if other_user == user else other_user,
        tuple(names[1:]),
        groups=groups,
        kind=column,
        distinct=_repeats_rows(frame, other_user),
        through=through,
    )
    times = probe_of(frame)[time].dropna() if time else None
    whole_days = times is not None and bool((times == times.dt.normalize()).all())
    return _timed(found, replace(step, whole_days=whole_days), assigned_at, time)


def event_noun(file: str, frame: pd.DataFrame, user: str) -> str:
    """What one row is, from a column such as "order_id" or else from the file's name."""
    own = [_what_it_identifies(name) for name in _row_ids(frame, user)]
    words = [word for word in name_words(signs.stem(file)) if word.isalpha() and word not in _FILE_WORDS]
    nouns = [*(each for each in own if each not in ("", "session")), " ".join(words[-2:]) or "event"]
    noun = next((each for each in (*nouns, *words[-1:]) if signs.is_outcome(each)), nouns[0])
    return noun.removesuffix("es" if noun.endswith(("shes", "ches")) else "" if noun.endswith("ss") else "s")


def _what_it_identifies(name: str) -> str:
    """The "order" of "order_id" and of "id_order"."""
    words = name_words(name)
    return " ".join(words[1:] if words[:1] in (("id",), ("mã",)) else words[:-1])


@dataclass(frozen=True)
class _Events:
    """`probe` is the first of the rows, which is enough to see which metrics would say nothing."""

    probe: pd.DataFrame
    user: str
    noun: str
    column: str | None
    kinds: Sequence[Any]
    sums: Sequence[str]
    by_status: bool = False
    is_log: bool = False

    def metrics(self, taken: list[str], *, earlier: bool) -> tuple[Metric, ...]:
        wanted = [metric for event in self.kinds or [None] for metric in self._of(event)]
        metrics = []
        for metric in wanted or [Metric(f"{self.noun} count", "count")]:
            metrics.append(replace(metric, name=unused_name(metric.name, taken)))
            taken = [*taken, metrics[-1].name]
        before = [
            replace(each, name=unused_name(f"{each.name} before", taken), before=True) for each in metrics
        ]
        return (*metrics, *(before if earlier else ()))

    def _of(self, event: Any) -> Iterator[Metric]:
        noun = self.noun if event is None else as_text(event) + f" {self.noun}" * self.by_status
        rows = self.probe if event is None else self.probe[self.probe[self.column] == event]
        marks = [
            name for name in self.sums if kind(rows[name]) is Kind.YES_NO or signs.is_yes_no(self.probe[name])
        ]
        users = rows[self.user]
        if not (self.is_log and users.nunique() == self.probe[self.user].nunique()):
            yield Metric(f"has {noun}", "any", event)
        if not users.is_unique or len(self.probe) == _PROBE_ROWS:
            yield Metric(f"{noun} count", "count", event)
        for name in self.sums:
            if event is None or rows.empty or rows[name].fillna(0).any():
                plain = noun == "event" or (event is None and (name in marks or signs.is_outcome(name)))
                title = name if plain or has_words(name, noun) else f"{noun} {name}"
                yield Metric(title, "any" if name in marks else "sum", event, name)


def _groups(found: Preparation, frame: pd.DataFrame, user: str) -> tuple[str, ...]:
    """The variant, and the experiment where a user can be in several."""
    probe, named = frame.head(_PROBE_ROWS), group_columns(frame)
    labels = [name for name in signs.label_columns(frame) if name != user and not _names_events(name)]
    experiments = [name for name in named[1:] if names_experiments(name)]
    steady = [
        name for name in labels if _is_steady(probe, [user, *experiments], name) and name not in experiments
    ]
    supported = [name for name in steady if name in found.named] or named[:1]
    likeliest = [*(supported or steady or labels)[:1], *experiments]
    guess = Guess(tuple(likeliest), "evidence" if len(supported) == 1 or not labels else "open", ())
    among = list(dict.fromkeys([*named, *steady, *labels, *frame.columns.drop(user)]))
    return found.settle(roles.GROUP_COLUMNS, guess, among)


def _kind(found: Preparation, frame: pd.DataFrame, guess: Guess[str | None]) -> str | None:
    return found.settle(roles.EVENT_COLUMN, guess, list(frame.columns), sample=partial(signs.cells, frame))


def _kinds(found: Preparation, frame: pd.DataFrame, column: str | None) -> list[Any]:
    """The commonest events, and any that is named like an outcome."""
    if column is None:
        return []
    counts = frame[column].value_counts()
    every = sorted(counts.index.tolist(), key=lambda each: (-counts[each], as_text(each)))
    wanted = sorted(every, key=lambda each: not (signs.is_outcome(each) or has_words(each, *_ENTERED)))
    rare = set(wanted[MOST_KINDS:])
    found.leave_out([as_text(each) for each in every if each in rare], msg("rare events; filter to use them"))
    return [each for each in every if each not in rare]


def _time(found: Preparation, role: Role, frame: pd.DataFrame, *words: str) -> str | None:
    """A time that is named for its part, or only as a time. A date of birth or of delivery is neither."""
    times = columns_of(frame, Kind.TIME)
    if not times and role.name not in found.given:
        return None
    rows = probe_of(frame)
    supported = [name for name in times if has_words(name, *words)] or [
        name
        for name in times
        if set(name_words(name)) <= _WHEN or (role is roles.EVENT_TIME and len(times) == 1)
    ]
    # Of a date and a timestamp, the timestamp says more.
    exact = [name for name in supported if (rows[name] > rows[name].dt.normalize()).any()]
    guess: Guess[str | None] = weigh(exact or supported, [*times, None])
    return found.settle(role, guess, times, sample=partial(signs.cells, frame))


def _sums(found: Preparation, frame: pd.DataFrame, besides: Sequence[str]) -> tuple[str, ...]:
    among = signs.measures(frame)
    guess = Guess(tuple(name for name in among if name not in besides), "evidence")
    return found.settle(roles.SUMS, guess, among) if among or roles.SUMS.name in found.given else ()


def _timed(found: Preparation, step: EventMetrics, assigned_at: str | None, time: str | None) -> EventMetrics:
    """The step with its times and its window. Any number of days may be given, not only the usual ones."""
    given = as_text(found.given.get(roles.WITHIN.name))
    if time is None and given:
        raise UnfitAnswer(NO_WINDOW, "within")
    if time is None:
        return step
    days = pd.to_numeric(given, errors="coerce")
    among = sorted({*_WINDOWS, *([float(days)] if days > 0 else [])})
    within = found.settle(roles.WITHIN, Guess(None, "evidence"), among)
    return replace(step, assigned_at=assigned_at, time=time, within=within)


def _earliest(times: pd.Series) -> pd.Timestamp:
    first: pd.Timestamp = times.min()
    return first.tz_convert(None) if first.tz else first


def _repeating_ids(frame: pd.DataFrame) -> list[str]:
    ids = id_columns(frame)
    # One user on a single row among many says that the rest is no log of theirs.
    ids = [name for name in ids if names_user(name)] or ids
    return [name for name in ids if not frame[name].head(5 * _PROBE_ROWS).dropna().is_unique]


def _row_ids(frame: pd.DataFrame, user: str) -> list[str]:
    """The IDs of the events themselves, which few rows share."""
    probe = frame.head(_PROBE_ROWS)
    ids = [name for name in id_columns(frame) if name != user and not names_user(name)]
    return [name for name in ids if probe[name].nunique() >= 0.8 * len(probe)]


def _repeats_rows(frame: pd.DataFrame, user: str) -> bool:
    """Whether an event was exported twice. Without an ID of their own, equal rows are different events."""
    ids = [name for name in _row_ids(frame, user) if not has_words(name, "session", "product", "item")]
    repeated = ids and not any(pd.Index(frame[name]).is_unique for name in ids)
    return bool(repeated and frame.duplicated().any())


def _varying_labels(frame: pd.DataFrame, user: str) -> list[str]:
    probe, groups = frame.head(_PROBE_ROWS), group_columns(frame)
    labels = [name for name in columns_of(frame, Kind.TEXT) if name != user and name not in groups]
    few = [name for name in labels if 2 <= probe[name].nunique() <= min(200, len(probe) // 2)]
    return [name for name in few if not _is_steady(probe, user, name)]


def _is_steady(probe: pd.DataFrame, user: str | list[str], name: str) -> bool:
    """Whether a column says something about the user, not about each event. A blank amount is no amount."""
    rows = probe.groupby(user)[name]
    several = rows.size() > 1
    differing = rows.nunique(dropna=kind(probe[name]) is Kind.TEXT)[several] > 1
    sparse = kind(probe[name]) is not Kind.TEXT
    return not differing.any() if sparse else not differing.mean() > 0.1


def _names_events(name: str) -> bool:
    """Whether a name is like "event", "action_type" or "Process step"."""
    words = [word for word in name_words(name) if word not in ("type", "name")]
    return words[-1] in _EVENTS if words else name_words(name) == ("type",)

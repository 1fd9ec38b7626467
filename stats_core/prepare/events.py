"""Metrics for each user from events or orders, counted from the user's assignment."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from stats_core.columns import require_columns
from stats_core.messages import InputError, Message, msg, sentences
from stats_core.prepare.combining import KEY, Join, Stack, first_rows, keyed, no_match
from stats_core.prepare.defining import as_time, equals
from stats_core.prepare.step import (
    HIDDEN,
    KEEP,
    ROW,
    Engine,
    Others,
    Record,
    Relation,
    Step,
    Value,
    as_float,
    count_rows,
    require_new,
    require_numbers,
    visible,
)

_START, _TIME, _KIND, _USER, _FIRST = (f"{HIDDEN}{n}" for n in ("start", "time", "kind", "user", "first"))
_TALLIES = _COUNTED, _EARLY, _LATE, _MATCHED = [f"{HIDDEN}{n}" for n in ("total0", "early", "late", "all")]
_OWNER, _KNOWN = f"{HIDDEN}owner", f"{HIDDEN}known"
NO_WINDOW = msg("A window needs a number of days above zero, and times for assignments and events.")


@dataclass(frozen=True, repr=False)
class Metric(Record):
    """A column `name` that says whether a user had "any" event, their "count", or the "sum" of a `column`.

    With "any", a `column` must add up to more than zero. `event` takes only the events of one kind.
    `before` takes those before assignment, for CUPED.
    """

    name: str
    how: Literal["any", "count", "sum"] = "any"
    event: Any = None
    column: str | None = None
    before: bool = False


@dataclass(frozen=True, repr=False)
class EventMetrics(Step):
    """Give each `user` one row, with `metrics` from their events. A user with no event counts as zero.

    The events are the rows of another `table` and of any `more_tables` like it, whose ID is `other_user`
    (default: `user`). Without a `table`, this one is a log: a user is assigned by their first row that has a
    group, or their first `start_event`, and only the columns to `keep` stay. `kind` names each event.

    A user has a row for each value of the `groups` columns, so that one who saw two variants can be found.

    Events count from `assigned_at` on, by their `time`, and for `within` days if given. Users who were
    assigned too late to be followed for that long are left out. `whole_days` is for events that have a
    date but no time of day. With `distinct`, rows of events that are equal in every column count once.

    Events that name only a session, say, find their user `through` a table and the column that it shares.
    """

    user: str
    metrics: tuple[Metric, ...] = ()
    table: str | None = None
    other_user: str | None = None
    more_tables: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    kind: str | None = None
    start_event: Any = None
    assigned_at: str | None = None
    time: str | None = None
    within: float | None = None
    whole_days: bool = False
    distinct: bool = False
    through: tuple[str, ...] = ()
    _unique: ClassVar[bool] = False

    @property
    def others(self) -> tuple[str, ...]:
        return (self.table, *self.more_tables, *self.through[:1]) if self.table else ()

    @property
    def _timed(self) -> bool:
        return bool(self.assigned_at and self.time)

    @property
    def _days(self) -> Message:
        return msg("1 day") if self.within == 1 else msg("{n} days", n=self.within)

    def describe(self) -> Message:
        names = [metric.name for metric in self.metrics if not metric.before]
        source = self.others or msg("the event log")
        if not self._timed:
            window = msg("Without times for both assignments and events, every event counts.")
        elif self.within:
            window = msg("Events count for {window} from assignment.", window=self._days)
        else:
            window = msg("Only events after a user’s assignment count.")
        return sentences(
            msg(
                "Metrics for each “{user}”, from {source}: {names}.",
                names=names,
                user=self.user,
                source=source,
            ),
            window,
            msg("An event on the day of assignment counts as after it.") if self.whole_days else None,
        )

    def sources(self, column: str) -> tuple[str, ...] | None:
        return () if any(metric.name == column for metric in self.metrics) else None

    def fit(self, engine: Engine, table: Relation, others: Others) -> Step:
        require_columns(table.columns, self.user)
        return _OneRowEach(**self.settings()) if self.table and engine.is_unique(table, self.user) else self

    def build(self, table: Relation, others: Others) -> Relation:
        joined, events = self._parts(table, others)
        require_new((metric.name for metric in self.metrics), joined.columns)
        if _MATCHED not in table.columns:
            shares = self._shares(joined, events)
            sums = {name: shares[name].sum() for name in shares.columns if name != _OWNER}
            # A sum of whole numbers takes 16 bytes in DuckDB, which makes the join below twice as slow.
            sums |= {name: each.cast("int32") for name, each in sums.items() if each.type().is_integer()}
            totals = shares.group_by(_OWNER).aggregate(**sums)
            joined = joined.left_join(totals, joined[_USER] == totals[_OWNER]).drop(_OWNER)
        filled = {name: joined[name].fill_null(0) for name in _TALLIES if name in joined.columns}
        for metric in self.metrics:
            total = joined[self._total_name(metric)].fill_null(0)
            amount = total if metric.column else total.cast("int64")
            filled[metric.name] = total > 0 if metric.how == "any" else amount
        keep = known = joined[KEY].notnull() & (joined[_START].notnull() if self._timed else True)
        if self.within:
            # A user who changed variant keeps both rows or neither, or the change would go unseen.
            switching = len(self.groups) == 1 and not self._unique
            start = joined[_START].min().over(group_by=KEY) if switching else joined[_START]
            keep &= start + self._window <= events[_TIME].max().as_scalar()
        used = [name for name in joined.columns if name.startswith(HIDDEN) and name not in (ROW, _FIRST)]
        filled |= {_KNOWN: known, KEEP: keep.fill_null(False)}
        return joined.mutate(**filled).drop(*(name for name in used if name not in filled))

    def account(self, engine: Engine, table: Relation, others: Others, built: Relation) -> list[Message]:
        table, events = self._keyed(table, others)
        first = built[_FIRST] if _FIRST in built.columns else None
        sums = {name: built[name].sum(where=first) for name in _TALLIES if name in built.columns}
        found = engine.count(
            built, rows=built.count(), known=built[_KNOWN].sum(), kept=built[KEEP].sum(), **sums
        )
        n = {name: int(found.get(name) or 0) for name in (*found, *_TALLIES)}
        rows = count_rows(engine, events)
        different = count_rows(engine, events.select(*visible(events)).distinct()) if self.distinct else rows
        if self.table and not n[_MATCHED]:
            raise no_match(self.user, self.table)
        if not n["kept"]:
            raise InputError(
                msg("No user has been followed for {window} yet. Choose a shorter window.", window=self._days)
                if self.within
                else msg("No row has both a user and a group.")
            )
        repeats = count_rows(engine, table) - n["rows"] if self.table else 0
        unused = [
            (n[_EARLY], msg("{n} before assignment")),
            (n[_LATE], msg("{n} after the window")),
            (different - n[_MATCHED], msg("{n} from users who are not among the assignments")),
            (n[_MATCHED] - n[_COUNTED] - n[_EARLY] - n[_LATE], msg("{n} with no time")),
            (rows - different, msg("{n} that repeat another row")),
        ]
        gone = [
            (n["known"] - n["kept"], msg("{n} users whose window is still open")),
            (n["rows"] - n["known"], msg("{n} with no ID or time")),
            (repeats, msg("{n} that repeat an earlier one")),
        ]
        return [
            msg("Users with no event count as zero."),
            *_listed(msg("Events not counted: {reasons}."), unused),
            *_listed(msg("Assignments left out: {reasons}."), gone),
            *self._zones(table, events),
        ]

    def _keyed(self, table: Relation, others: Others) -> tuple[Relation, Relation]:
        if self.within is not None and not (self._timed and 0 < self.within <= 36_500):
            raise InputError(NO_WINDOW)
        for metric in self.metrics:
            if metric.event is not None and not self.kind:
                raise InputError(msg("Choose the column that names each event."))
            if metric.how == "sum" and not metric.column:
                raise InputError(msg("Choose the column to add up for “{name}”.", name=metric.name))
        events = others[self.table] if self.table else table
        events = Stack(self.more_tables).build(events, others) if self.more_tables else events
        if self.through:
            name, shared = self.through
            owners = others[name].select(shared, self.other_user or self.user)
            events = Join(name, shared).build(events, {name: owners})
        require_columns(table.columns, *self.groups, *self.keep)
        require_columns(events.columns, self.kind, *(metric.column for metric in self.metrics))
        return keyed(table, self.user, events, self.other_user or self.user)

    def _parts(self, table: Relation, others: Others) -> tuple[Relation, Relation]:
        table, events = self._keyed(table, others)
        events = events.select(*visible(events), KEY).distinct() if self.distinct else events
        return self._users(table), self._events(events)

    def _users(self, table: Relation) -> Relation:
        """A row for each user and group, with when it began. _USER tells the rows apart."""
        import ibis

        if self._timed:
            start = as_time(table, str(self.assigned_at))
            table = table.mutate(**{_START: start.truncate("D") if self.whole_days else start})
        if not self.table:
            assigning = [table[name].notnull() for name in (KEY, *self.groups)]
            if self.kind and self.start_event is not None:
                assigning.append(equals(table[self.kind], self.start_event))
            wanted = {self.user, self.assigned_at, *self.groups, *self.keep}
            table = table.filter(*assigning).drop(*(name for name in visible(table) if name not in wanted))
        order = [name for name in (_START, ROW) if name in table.columns]
        if not self._unique:
            table = first_rows(table, [KEY, *self.groups], [table[name] for name in order])
        if self._unique or not self.groups:
            return table.mutate(**{_USER: table[ROW if ROW in table.columns else KEY]})
        place = ibis.row_number().over(group_by=KEY, order_by=[*order, *self.groups])
        table = table.mutate(**{_FIRST: place})
        both = table[KEY].cast("string") + "/" + table[_FIRST].cast("string")
        return table.mutate(
            **{_FIRST: table[_FIRST] == 0, _USER: table[ROW] if ROW in table.columns else both}
        )

    def _events(self, events: Relation) -> Relation:
        summed = [metric.column for metric in self.metrics if metric.column]
        require_numbers(events, *summed)
        columns = {name: as_float(events[name]) for name in summed}
        columns |= {_TIME: as_time(events, str(self.time))} if self._timed else {}
        columns |= {_KIND: events[self.kind]} if self.kind else {}
        return events.select(KEY, **columns)

    def _shares(self, users: Relation, events: Relation) -> Relation:
        """What each event adds to each total of its user, who is in _OWNER."""
        import ibis

        pairs = users.select(*(name for name in (KEY, _USER, _START) if name in users.columns))
        pairs = pairs.inner_join(events, KEY)
        counted = ibis.literal(True)
        shares = {_MATCHED: counted}
        if self._timed:
            shares[_EARLY], counted = pairs[_TIME] < pairs[_START], pairs[_TIME] >= pairs[_START]
        if self.within:
            shares[_LATE] = pairs[_TIME] >= pairs[_START] + self._window
            counted &= ~shares[_LATE]
        shares = {name: rows.ifelse(1, 0) for name, rows in shares.items()}
        for metric in (Metric("", "count"), *self.metrics):
            rows = shares.get(_EARLY, ibis.literal(0)) == 1 if metric.before else counted
            rows = rows if metric.event is None else rows & equals(pairs[_KIND], metric.event)
            shares[self._total_name(metric)] = rows.ifelse(pairs[metric.column] if metric.column else 1, 0)
        return pairs.select(**shares, **{_OWNER: pairs[_USER]})

    def _total_name(self, metric: Metric) -> str:
        """Whether a user had an event and how many they had come from one total."""
        totals = [(each.event, each.column, each.before) for each in (Metric(""), *self.metrics)]
        return f"{HIDDEN}total{totals.index((metric.event, metric.column, metric.before))}"

    @property
    def _window(self) -> Value:
        import ibis

        return ibis.interval(seconds=round((self.within or 0) * 86_400))

    def _zones(self, table: Relation, events: Relation) -> list[Message]:
        times = ((table, self.assigned_at), (events, self.time)) if self._timed else ()
        bare = [name for each, name in times if not getattr(each[name].type(), "timezone", None)]
        said = msg("“{column}” has no time zone, and was taken to be in UTC.", column=bare)
        return [said] if len(bare) == 1 else []


class _OneRowEach(EventMetrics):
    """Where no user is assigned twice, there is no first row to look for."""

    _unique = True

    def addends(self, table: Relation, others: Others) -> Relation:
        return self._shares(*self._parts(table, others)).rename({ROW: _OWNER})


def _listed(sentence: Message, reasons: list[tuple[int, Message]]) -> list[Message]:
    found = [Message(reason.template, {"n": n}) for n, reason in reasons if n]
    return [Message(sentence.template, {"reasons": found})] if found else []

"""Recognising how several files or sheets go together."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import pandas as pd

from stats_core.columns import Kind, columns_of, has_words, may_identify
from stats_core.messages import InputError, msg
from stats_core.prepare import event_roles, roles, signs
from stats_core.prepare.combining import Join, Stack, spelling
from stats_core.prepare.events import EventMetrics
from stats_core.prepare.matching import (
    id_pairs,
    is_unique,
    key_columns,
    overlap,
    session_key,
    share_among,
    user_keys,
)
from stats_core.prepare.roles import Preparation, Topic
from stats_core.prepare.step import unused_name
from stats_core.roles import Guess, as_text, group_columns, id_columns, names_user, probe_of, weigh
from stats_core.roles.groups import are_groups, is_variant
from stats_core.tables import Table

MOST_SHEETS = 12
_HAPPENINGS = ("event", "transaction", "payment", "activity", "session", "visit", "view", "lead")


def combine(found: Preparation) -> None:
    """Add the steps that make one table of the files, or of the sheets of a file that needs them."""
    first, table = next(iter(found.tables.items()))
    of_sheets = len(found.tables) == 1
    if of_sheets:
        if table.read_sheet is None or found.topic != "ab":
            return
        if found.given.get("combine", "none" if stands_alone(table) else "") == "none":
            found.settle(roles.COMBINE, Guess("none", "evidence"))
            return
        found.tables, first = _sheets(table), str(table.reading.sheet)
    relation = Relations(found.tables, found.topic)
    guess = relation.guess(of_sheets=of_sheets)
    ways = [way for way in roles.COMBINE.choices if way != "events" or found.topic == "ab"]
    guess = replace(guess, rivals=tuple(way for way in guess.rivals if way in ways))
    if found.settle(roles.COMBINE, guess, ways) == "none" or found.questions:
        found.leave_out([] if of_sheets else list(found.tables)[1:], msg("the tables were not combined"))
        return
    how = found["combine"]
    main = relation.main.value
    if how != "stack":
        main = found.settle(roles.MAIN_TABLE, relation.main, list(found.tables))
    found.table, found.start = found.tables[main], None if main == first else main
    alike = relation.alike(main) if guess.value == how else []
    stacked = alike or [name for name in found.tables if name != main and how == "stack"]
    if stacked:
        found.steps.append(_stack(found, [main, *stacked], of_sheets))
    rest = [name for name in found.tables if name != main and name not in stacked]
    if how == "stack":
        found.leave_out(rest, msg("other columns"))
    elif not found.questions:
        _add_tables(found, rest, how)


def stands_alone(table: Table) -> bool:
    """Whether a table has an experiment's groups, and something to compare them on."""
    frame = table.whole.frame
    has_outcome = any(map(signs.is_outcome, signs.measures(frame)))
    return bool(group_columns(frame)) and (has_outcome or not id_columns(frame))


def may_go_together(own: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two tables are worth reading to find out, by the names of their columns alone."""
    has_ids = all(any(names_user(name) or may_identify(name) for name in each) for each in (own, theirs))
    return has_ids or not set(map(spelling, own)).isdisjoint(map(spelling, theirs))


def companions(tables: Mapping[str, Table], topic: Topic) -> Guess[tuple[str, ...]]:
    """The tables that go with the first. It is settled only if neither side is of use without the other."""
    first, frames = next(iter(tables)), {name: table.whole.frame for name, table in tables.items()}
    # Events that name only a session go where their table of sessions goes.
    ungrouped = [name for name in frames if topic == "ab" and not group_columns(frames[name])]
    sessions = {a: b for a in ungrouped for b in frames if session_key(frames[a], frames[b])}
    hub = sessions.get(first, first)
    guess = _direct_companions({name: tables[name] for name in (hub, *tables) if name not in sessions}, topic)
    if not guess.settled:
        return guess if hub == first else Guess((hub,), "open")
    names = [hub, *guess.value]
    names += [name for name in sessions if sessions[name] in names]
    return Guess(tuple(name for name in names if name != first), "evidence")


def _direct_companions(tables: Mapping[str, Table], topic: Topic) -> Guess[tuple[str, ...]]:
    first, *others = tables
    related, needed = [], []
    for name in others:
        pair = Relations({first: tables[first], name: tables[name]}, topic)
        guess = pair.guess()
        if guess.value == "none":
            continue
        related.append(name)
        frames = [table.whole.frame for table in pair.tables.values()]
        if guess.value == "stack":
            incomplete = not any(map(group_columns, frames)) and _reads_as_groups(pair.tables, list(tables))
        else:
            incomplete = pair.main.settled and not any(map(stands_alone, pair.tables.values()))
        needed += [name] * (topic == "ab" and guess.settled and incomplete)
    # Two files of another kind, such as last month's assignments and this month's, are a choice to make.
    kinds = Relations({name: tables[name] for name in (first, *needed)}, topic).kinds
    rivals = any(len(each) > 1 for each in kinds[1:])
    return Guess(tuple(needed), "evidence") if needed and not rivals else Guess(tuple(related), "open")


@dataclass(frozen=True, eq=False)
class Relations:
    tables: Mapping[str, Table]
    topic: Topic

    def frame(self, name: str) -> pd.DataFrame:
        return self.tables[name].whole.frame

    def alike(self, main: str) -> list[str]:
        """The other tables that have nearly the same columns."""
        own = set(map(spelling, self.frame(main).columns))
        theirs = {name: set(map(spelling, self.frame(name).columns)) for name in self.tables if name != main}
        return [name for name, each in theirs.items() if len(own & each) >= 0.75 * max(len(own), len(each))]

    @cached_property
    def kinds(self) -> list[list[str]]:
        """The tables, with those that have the same columns together."""
        kinds: list[list[str]] = []
        for name in self.tables:
            if not any(name in each for each in kinds):
                kinds.append([name, *self.alike(name)])
        return kinds

    @cached_property
    def main(self) -> Guess[str]:
        """For an experiment, the list of assignments. Otherwise the table whose IDs repeat, or the first."""
        kinds = [first for first, *_ in self.kinds]
        if self.topic != "ab" or len(kinds) == 1:
            repeating = [
                a
                for a in kinds
                if any(self._repeats(b, a) and not self._repeats(a, b) for b in kinds if b != a)
            ]
            return Guess((repeating or kinds)[0], "evidence")
        grouped = [name for name in kinds if group_columns(self.frame(name)) or self._split_by_group(name)]
        grouped = list(filter(self._assigns_all, grouped)) or grouped
        everyone = [name for name in grouped or kinds if self._lists_everyone(name, kinds)]
        return weigh(everyone[:1] if grouped and everyone else grouped or everyone, kinds)

    def guess(self, *, of_sheets: bool = False) -> Guess[str]:
        main = self.main.value
        alike = self.alike(main)
        others = {name: each for name, each in self.tables.items() if name not in (main, *alike)}
        if linked := _linked(self.frame(main), others):
            return link(self.frame(main), linked[0], self.frame(linked[0]), self.topic)
        if not alike:
            why = msg("They have different columns, and no ID in common was found.")
            return Guess("none", "evidence" if of_sheets else "open", ("stack", "join", "events"), why)
        if any(overlap(self.frame(main), self.frame(name)) for name in alike):
            return Guess("stack", "open", ("none",), msg("Some rows are in both, and would count twice."))
        sure = not of_sheets or _reads_as_groups({name: self.tables[name] for name in (main, *alike)})
        return Guess("stack", "evidence" if sure else "open", ("none",))

    def _assigns_all(self, name: str) -> bool:
        """A table of all users may carry the variant too, and leave it blank for those outside the test."""
        rows = probe_of(self.frame(name))
        return bool(rows[group_columns(rows)[:1]].notna().all(axis=None))

    def _split_by_group(self, name: str) -> bool:
        return bool(self.alike(name)) and _reads_as_groups(
            {n: self.tables[n] for n in (name, *self.alike(name))}
        )

    def _pair(self, main: str, other: str) -> tuple[str, str] | None:
        return next(iter(id_pairs(self.frame(main), self.frame(other))), None)

    def _repeats(self, main: str, other: str) -> bool:
        pair = self._pair(main, other)
        return pair is not None and not is_unique(self.frame(other)[pair[1]])

    def _lists_everyone(self, main: str, kinds: Sequence[str]) -> bool:
        """Whether a table has the users of all others that have any. A table of regions has none."""
        pairs = {other: pair for other in kinds if other != main and (pair := self._pair(main, other))}
        if any(user_keys(key_columns(self.frame(name))) for name in kinds):
            pairs = {other: pair for other, pair in pairs.items() if user_keys(pair)}
        columns = [(self.frame(main)[on], self.frame(other)[theirs]) for other, (on, theirs) in pairs.items()]
        return bool(columns) and all(
            (share_among(theirs, own), is_unique(own)) >= (share_among(own, theirs), is_unique(theirs))
            for own, theirs in columns
        )


def _linked(main: pd.DataFrame, others: Mapping[str, Table]) -> list[str]:
    """The tables that share an ID with the main one. Outcomes, such as orders, come first."""
    frames = {name: table.whole.frame for name, table in others.items() if id_pairs(main, table.whole.frame)}
    return sorted(
        frames, key=lambda name: not signs.is_outcome(event_roles.event_noun(name, frames[name], ""))
    )


def link(main: pd.DataFrame, name: str, other: pd.DataFrame, topic: Topic) -> Guess[str]:
    """Whether the rows of a table with shared IDs describe those users, or are things that they did."""
    on, other_on = min(id_pairs(main, other), key=lambda pair: spelling(pair[0]) != spelling(pair[1]))
    if topic != "ab":
        return Guess("join", "evidence", ("events", "none"))
    if not is_unique(other[other_on]):
        return Guess("events", "evidence", ("join", "none"))
    is_lookup = not (user_keys([on]) or is_unique(main[on]))  # each user's store or region
    if is_lookup or share_among(main[on], other[other_on]) >= 0.99:
        return Guess("join", "evidence", ("events", "none"))
    noun = event_roles.event_noun(name, other, other_on)
    has_noes = any(signs.is_yes_no(other[each]) for each in signs.measures(other))
    sure = (signs.is_outcome(noun) or has_words(noun, *_HAPPENINGS)) and not has_noes
    why = msg("Not every user has a row in “{table}”.", table=name)
    return Guess("events", "evidence" if sure else "open", ("join", "none"), why)


def _add_tables(found: Preparation, names: Sequence[str], how: str) -> None:
    """The answers are about the first table that shares an ID. Any further one must settle itself."""
    frame = found.catch_up().whole.frame
    linked = _linked(frame, {name: found.tables[name] for name in names}) or names[:1]
    first, *further = Relations({name: found.tables[name] for name in linked}, found.topic).kinds
    _add_table(found, first, how)
    for parts in further:
        if found.questions:
            return
        alone = _unasked(found)
        guess = link(alone.table.whole.frame, parts[0], found.tables[parts[0]].whole.frame, found.topic)
        if guess.settled:
            _add_table(alone, parts, guess.value)
        if alone.questions or not alone.steps:
            raise _unclear(parts[0])
        found.take(alone)
    rest = [name for name in names if name not in linked and not _add_through(found, name)]
    found.leave_out(rest, msg("no ID in common"))


def _unasked(found: Preparation) -> Preparation:
    """The table so far, with only the answers that hold for all events."""
    shared = {key: found.given[key] for key in ("within", "assigned_at") if key in found.given}
    return Preparation({"": found.catch_up(), **found.tables}, found.topic, found.named, shared)


def _add_through(found: Preparation, name: str) -> bool:
    """Count events that name no user, but only a session of a table that was counted already."""
    counted = [each for each in found.steps if isinstance(each, EventMetrics) and not found.questions]
    for step in (each for each in counted if len(each.others) == 1):
        if key := session_key(*(found.tables[each].whole.frame for each in (name, *step.others))):
            alone, user = _unasked(found), step.other_user or step.user
            alone.steps.append(event_roles.from_table(alone, [name], step.user, user, (*step.others, key)))
            if not alone.questions:
                found.take(alone)
                return True
    return False


def _unclear(name: str) -> InputError:
    return InputError(
        msg(
            "It is not clear how “{table}” goes with the others. Leave it out, or add it as a step of "
            "its own under Prepare on the Data page.",
            table=name,
        )
    )


def _add_table(found: Preparation, parts: Sequence[str], how: str) -> None:
    """`parts` are tables with the same columns, such as each month's orders."""
    main, other = found.table.whole.frame, found.tables[parts[0]].whole.frame
    pairs = id_pairs(main, other)
    agreed = [pair for pair in pairs if pairs[pair]]
    agreed = [(a, b) for a, b in agreed if spelling(a) == spelling(b)] or agreed
    plausible = [*(a for a, _ in pairs), *key_columns(main), *main.columns]
    on = found.settle(roles.ID, weigh([a for a, _ in agreed], plausible))
    same = [b for b in other.columns if spelling(b) == spelling(on)]
    supported = [b for a, b in agreed if a == on] or same or [b for a, b in pairs if a == on]
    guess = weigh(supported, [*key_columns(other), *other.columns])
    other_on = found.settle(roles.OTHER_ID, guess, list(other.columns), sample=partial(signs.cells, other))
    if how == "events":
        found.steps.append(event_roles.from_table(found, parts, on, other_on))
    elif parts[1:]:
        raise _unclear(parts[1])
    else:
        found.steps.append(Join(parts[0], on, None if other_on == on else other_on))


def _stack(found: Preparation, names: Sequence[str], of_sheets: bool) -> Stack:
    tables = {name: found.tables[name] for name in names}
    if _own_labels(tables):
        return Stack(tuple(names[1:]))
    frames = [table.whole.frame for table in tables.values()]
    are_groups = found.topic == "ab" and not any(map(group_columns, frames))
    title = "group" if are_groups else "sheet" if of_sheets else "file"
    labels = names if of_sheets else signs.short_names(names)
    taken = [column for frame in frames for column in frame.columns]
    return Stack(tuple(names[1:]), tuple(labels), unused_name(title, taken))


def _own_labels(tables: Mapping[str, Table]) -> list[str]:
    """Each table's value in a column that is the same all down it and differs between them."""
    frames = [probe_of(table.whole.frame) for table in tables.values()]
    for name in columns_of(frames[0], Kind.TEXT):
        values: list[list[object]] = [
            frame[name].unique().tolist() if name in frame else [] for frame in frames
        ]
        if all(len(each) == 1 for each in values) and len({each[0] for each in values}) == len(frames):
            return [as_text(each[0]) for each in values]
    return []


def _reads_as_groups(tables: Mapping[str, Table], among: Sequence[str] = ()) -> bool:
    """Whether the tables are named like an experiment's groups. The control may be `among` others."""
    labels = signs.short_names(list(tables))
    variants = all(map(is_variant, labels)) and bool(among) and are_groups(signs.short_names(among))
    return are_groups(labels) or are_groups(_own_labels(tables)) or variants


def _sheets(table: Table) -> dict[str, Table]:
    sheets = {str(table.reading.sheet): table}
    for name in table.reading.sheets if len(table.reading.sheets) <= MOST_SHEETS else ():
        if name not in sheets and table.read_sheet:
            with suppress(InputError):  # a sheet of charts or notes
                sheets[name] = table.read_sheet(sheet=name)
    return sheets

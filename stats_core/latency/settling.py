"""Settling the roles of one table of requests: by its tool's format, or else by guesses and questions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stats_core.columns import Kind, as_floats, columns_of, kind
from stats_core.latency import guessing, outcomes, roles
from stats_core.latency.formats import K6_REQUESTS, K6_TIMINGS, Format, other_rows, recognise
from stats_core.latency.layout import LogLayout
from stats_core.latency.reading import metric_rows, untimed_rows
from stats_core.latency.units import epoch_unit, named_unit
from stats_core.messages import InputError, Message, labelled, msg, plural, sentences
from stats_core.roles import Guess, Role, Understanding, weigh
from stats_core.tables import Table

NOTABLE_SHARE = 0.001


class LayoutResolver:
    """Settles the layout that some tables share into `found`. The first one's columns decide.

    Only what the `view` rests on is asked. `after` names a file on the after side whose columns are unlike
    those before, and so takes the roles of `OF_AFTER`.
    """

    def __init__(
        self, found: Understanding, tables: Sequence[Table], *, view: str, after: str | None = None
    ) -> None:
        self.found, self.tables, self.view, self.after = found, [each.whole for each in tables], view, after
        self.table = self.tables[0]
        self.frame, self.tool = self.table.frame, recognise(self.table.frame)

    def layout(self) -> LogLayout:
        """All but the unit, which depends on what the durations are compared with."""
        layout = self._of_tool(self.tool) if self.tool else self._of_guesses()
        coded = layout.coded or next((n for n in layout.outcome if self._is_coded(n)), None)
        layout = replace(layout, coded=coded, success=self._success(layout, coded) if coded else ())
        return replace(layout, untimed=self._untimed(layout))

    def _settle(
        self, role: Role, guess: Any, among: Sequence[Any] | None = None, *, question: Message | None = None
    ) -> Any:
        among = among or (list(role.choices) or self.frame.columns.tolist())
        if self.after is None:
            return self.found.settle(role, guess, among, question=question)
        guess = guess() if callable(guess) else guess
        # What was given for the other side holds here too, where it can.
        mine = self.found.get(role.name) if role.name in self.found.given else ...
        if mine is None or set(mine if isinstance(mine, tuple) else [mine]) <= set(among):
            guess = Guess(mine, "given")
        asked = labelled(self.after, question or role.question or role.label)
        sample = self._cells if role.names_column else None
        return self.found.settle(roles.OF_AFTER[role.name], guess, among, question=asked, sample=sample)

    def _cells(self, name: str) -> list[object]:
        return list(self.frame[name].dropna().head(4))

    def _of_tool(self, tool: Format) -> LogLayout:
        def fixed(role: Role, value: Any) -> Any:
            return self._settle(role, Guess(value, "format"))

        metric = self._metric(tool.metric) if tool.metric else None
        samples = "requests"
        if tool.phase and (other := other_rows(self.frame, tool) or "samples" in self.found.given):
            summed = other is True or "transactions" in other
            among = [each for each in roles.SAMPLES.choices if summed or each != "transactions"]
            samples = self._settle(roles.SAMPLES, Guess(samples, "format"), among)
        rows = np.flatnonzero(metric_rows(self.frame, tool, metric))[:1000] if metric else slice(1000)
        head = self.frame.iloc[rows]
        marks = [tuple(name for name in each if name in head.columns) for each in tool.outcomes]
        marks = [each for each in marks if each and not (metric and head[each[0]].isna().all())]
        outcome = fixed(roles.OUTCOME, next(iter(marks), ()))
        grpc = metric == "grpc_req_duration" and outcome == tool.outcomes[1]
        return LogLayout(
            column=fixed(roles.COLUMN, tool.durations[0]),
            outcome=outcome,
            time=fixed(roles.TIME, tool.time if tool.time in head.columns else None),
            group=fixed(roles.GROUP, next((name for name in tool.groups if name in head.columns), None)),
            metric=metric,
            samples=samples,
            coded=outcome[0] if grpc else None,
            format=tool,
        )

    def _metric(self, column: str) -> str:
        recorded = list(map(str, self.frame[column].dropna().unique()))
        if not recorded:
            raise InputError(msg("The column “{column}” is empty.", column=column))
        timings = [name for name in K6_TIMINGS if name in recorded]
        among = list(dict.fromkeys([*timings, *recorded]))
        metric: str = self._settle(
            roles.METRIC, weigh([n for n in timings if n in K6_REQUESTS], among), among
        )
        return metric

    def _of_guesses(self) -> LogLayout:
        table, frame, named = self.table, self.frame, guessing.durations_named(self.table)
        unnamed = msg("No column looks like a duration. Which one holds the response times?")
        usable = columns_of(frame, Kind.NUMBER, Kind.TIME) if "column" not in self.found.given else None
        column = self._settle(
            roles.COLUMN, lambda: guessing.guess_duration(table), usable, question=None if named else unnamed
        )
        start = self._settle(roles.START, lambda: guessing.guess_start(table, column))
        count = self._settle(roles.COUNT, lambda: guessing.guess_count(frame, column))
        time = self._settle(
            roles.TIME, lambda: Guess(start, "evidence") if start else guessing.guess_time(table, column)
        )
        taken = {column, start, count, time, *named, *columns_of(frame, Kind.TIME)}
        others = [name for name in frame.columns.tolist() if name not in taken]
        outcome = self._settle(
            roles.OUTCOME,
            lambda: outcomes.guess_outcome(
                self._pooled(others), others, counted=bool(count), unnamed=not (named or start)
            ),
        )
        if not outcome and "outcome" not in self.found.given:
            self.found.leave_out(
                list(filter(outcomes.names_status, others)), msg("its values are no known statuses")
            )
        sides = (
            self.found.given.get("by"),
            guessing.version_column(others) if self.view == "compare" else None,
        )
        if self.view not in ("compare", "groups") and (
            mixed := guessing.mixed_versions(self.found.table.frame, others)
        ):
            self.found.left_out.append(
                msg(
                    "These figures mix every “{column}”. Compare before and after to see them apart.",
                    column=mixed,
                )
            )
        group = guessing.guess_group(frame, [name for name in others if name not in (*outcome, *sides)])
        # Elsewhere the groups only add detail to the verdict.
        group = group if self.view == "groups" else replace(group, basis="evidence")
        self.found.leave_out(
            [name for name in named if name not in (column, start, time)], msg("other durations")
        )
        return LogLayout(column, start, None, outcome, time, self._settle(roles.GROUP, group), count)

    def _pooled(self, names: Sequence[str]) -> pd.DataFrame:
        """A run with no failures cannot show how they are marked, so all the runs are looked at."""
        frames = [each.frame[list(names)] for each in self.tables]
        return pd.concat(frames, ignore_index=True) if len(frames) > 1 else frames[0]

    def _is_coded(self, name: str) -> bool:
        of_tool = self.tool and any(name in each for each in self.tool.outcomes)
        return not of_tool and outcomes.is_coded(self._pooled([name])[name])

    def _success(self, layout: LogLayout, coded: str) -> tuple[Any, ...]:
        marks = self._pooled(layout.outcome)
        seen = marks[coded].dropna().unique().tolist()
        guess = (
            Guess((0,), "format")
            if layout.coded
            else outcomes.guess_success(marks[coded], [marks[name] for name in marks if name != coded])
        )
        among = list(dict.fromkeys([*seen, *([0, 1] if kind(marks[coded]) is Kind.NUMBER else [])]))
        question = msg("Which values of “{column}” mean success?", column=coded)
        return tuple(self._settle(roles.SUCCESS, guess, among, question=question))

    def _untimed(self, layout: LogLayout) -> str:
        """Where no column marks failures, a ping that got no answer is often saved as blank, −1 or 0."""
        if (
            layout.outcome
            or layout.start
            or layout.format
            or kind(self.frame[layout.column]) is not Kind.NUMBER
        ):
            return layout.untimed
        marked = [untimed_rows(as_floats(each.frame[layout.column])) for each in self.tables]
        if not (n := sum(map(np.count_nonzero, marked))):
            return layout.untimed
        judged = self.view in ("target", "compare") and n > NOTABLE_SHARE * sum(map(len, marked))
        question = sentences(
            plural(
                "{n} row has a blank, negative or zero response time.",
                "{n} rows have a blank, negative or zero response time.",
                n=int(n),
            ),
            msg("Did those requests fail?"),
        )
        guess = Guess("failed", "open") if judged else Guess(layout.untimed, "evidence")
        return str(self._settle(roles.UNTIMED, guess, question=question))


def stated_unit(table: Table, layout: LogLayout) -> str | None:
    """The unit that the tool, the column's name or its cells give."""
    column, tool = table.frame[layout.column], layout.format
    if kind(column) is Kind.TIME:
        return "ms"
    if tool and layout.column in tool.durations and layout.column not in table.units:
        return tool.unit if not tool.metric or layout.metric in K6_TIMINGS else None
    if guessing.only_unit(table.whole, layout.column):
        return None
    stated = named_unit(table.units.get(layout.column, layout.column))
    return stated or (epoch_unit(column) if layout.start else None)


def likely_unit(table: Table, layout: LogLayout) -> Guess[str | None]:
    """An open guess: the unit that puts the typical request nearest to a tenth of a second."""
    head = table.frame[layout.column].head(1000)
    typical = head.median() if kind(head) is Kind.NUMBER and head.count() and not layout.start else 100
    unit = "s" if typical < 3 else "ms" if typical < 3e4 else "us" if typical < 3e6 else "ns"
    why = msg(
        "“{column}” gives no unit, and its typical value is {value}.", column=layout.column, value=typical
    )
    return Guess(unit, "open", why=None if layout.start else why)

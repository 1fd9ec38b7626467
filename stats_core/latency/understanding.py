"""From one table or several to their runs: one, or those before and those after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from stats_core.columns import Kind, kind
from stats_core.latency import guessing, roles
from stats_core.latency.formats import recognise
from stats_core.latency.layout import LogLayout
from stats_core.latency.reading import counted_in_engine, read_requests
from stats_core.latency.reported import is_summary, reported
from stats_core.latency.requests import Requests
from stats_core.latency.settling import LayoutResolver, likely_unit, stated_unit
from stats_core.latency.sides import clock_of_file, clocks_by, settle_sides, values_of
from stats_core.latency.summaries import Reported
from stats_core.messages import InputError, Message, labelled, msg, sentences
from stats_core.roles import Guess, Role, Understanding, as_table, as_text, settle_missing
from stats_core.roles.missing import missing_codes
from stats_core.tables import Table

Data: TypeAlias = Table | pd.DataFrame
VIEWS = ("describe", "time", "groups", "target", "compare")
ONLY_SUMMARIES = msg(
    "This file holds summaries, not single requests. Export one row for each request instead."
)


@dataclass(frozen=True, eq=False)
class Run:
    """The rows of one run, under the name of their file or version. They are read once, when needed."""

    name: str
    table: Table
    layout: LogLayout

    @cached_property
    def requests(self) -> Requests:
        """Nanoseconds are too long to read, so they become milliseconds."""
        requests = read_requests(self.table, self.layout)
        return requests.in_unit("ms") if requests.unit == "ns" else requests

    @property
    def reading(self) -> Message:
        """Such as "Read as k6: http_req_duration in ms"."""
        layout = self.layout
        column: object = layout.metric or layout.column
        if layout.start:
            column = msg("{end} minus {start}", end=layout.column, start=layout.start)
        return _reading(column, layout.unit, layout.format.name if layout.format else None)


def _reading(column: object, unit: str | None, tool: str | None) -> Message:
    what = msg("{column} with no unit given", column=column)
    if unit:
        what = msg("{column} in {unit}", column=column, unit=roles.UNITS[unit])
    if tool:
        return msg("Read as {tool}: {what}.", tool=tool, what=what)
    return msg("Response time: {what}.", what=what)


class LatencyUnderstanding(Understanding):
    """`sides` holds one run, or the runs before and those after. It is empty for a table of summaries."""

    view: str
    sides: tuple[list[Run], ...] = ()

    @cached_property
    def summaries(self) -> Reported:
        return reported(self.table)

    @property
    def read_as(self) -> Message:
        if not self.sides:
            return _reading(msg("summaries"), self.summaries.unit, self.summaries.tool)
        lines = {str(line := run.reading): line for side in self.sides for run in side}
        return sentences(*lines.values(), super().read_as)


def understand(
    data: Data | Mapping[str, Data], *, view: str | None = None, **given: Any
) -> LatencyUnderstanding:
    """Settle how the data is read, and list what is open in `.questions`.

    `data` is a table, or several by name to compare them. `view` is "describe", "time", "groups", "target"
    or "compare", and only what it rests on is asked. `given` answers any of the `ROLES`.
    """
    if view not in (None, *VIEWS):
        raise InputError(msg("The view must be one of {views}.", views=list(VIEWS)))
    for name in given.keys() & {"success", "after_success", "before", "after"}:
        given[name] = [given[name]] if np.isscalar(given[name]) else given[name] or ()
    tables = (
        {name: as_table(each) for name, each in data.items()}
        if isinstance(data, Mapping)
        else {"": as_table(data)}
    )
    if not tables:
        raise InputError(msg("There are no durations to describe."))
    if view == "time":
        tables = {name: each.in_memory for name, each in tables.items()}
    name, table = next(iter(tables.items()))
    found, tool = LatencyUnderstanding(roles.ROLES, table, given), recognise(table.whole.frame)
    versions = "by" in given or (tool and tool.sides and table.frame[tool.sides].nunique() > 1)
    found.view = "compare" if len(tables) > 1 else view or ("compare" if versions else "describe")
    if len(tables) > 1:
        found.sides = _of_files(found, tables)
    elif found.view in ("target", "compare") or not is_summary(table.whole):
        found.sides = _of_table(found, name)
    runs = [run for side in found.sides for run in side]
    found.reads_all_rows = (
        view != "time"
        and bool(runs)
        and all(counted_in_engine(run.table, run.layout) == run.table.is_sample for run in runs)
    )
    return found


def _of_table(found: LatencyUnderstanding, name: str) -> tuple[list[Run], ...]:
    if is_summary(found.table.whole):
        raise InputError(ONLY_SUMMARIES)
    layout = LayoutResolver(found, [found.table], view=found.view).layout()
    _settle_codes(found, layout)
    unit = stated_unit(found.table, layout)
    guess = Guess(unit, "evidence") if unit or found.view != "target" else likely_unit(found.table, layout)
    layout = replace(layout, unit=found.settle(roles.UNIT, guess))
    return _of_versions(found, layout) if found.view == "compare" else ([Run(name, found.table, layout)],)


def _settle_codes(found: Understanding, layout: LogLayout) -> None:
    """A negative duration needs no question, and a tool's own 9999 ms is a slow request."""
    whole = found.table.whole
    if layout.format or kind(whole.frame[layout.column]) is not Kind.NUMBER:
        return
    codes = missing_codes(replace(whole, frame=whole.frame[[layout.column]]))
    if "missing" in found.given or any(
        each.column == layout.column and each.code > 0 and each.cells > 1 for each in codes
    ):
        settle_missing(found, [layout.column])


def _of_versions(found: Understanding, layout: LogLayout) -> tuple[list[Run], ...]:
    table, frame = found.table, found.table.whole.frame
    taken = {layout.column, layout.start, layout.time, layout.count, *layout.outcome}
    others = [name for name in frame.columns.tolist() if name not in taken]
    fixed = layout.format and layout.format.sides
    by = found.settle(
        roles.BY, lambda: Guess(fixed, "format") if fixed else guessing.guess_sides(frame, others)
    )
    sides = settle_sides(found, clocks_by(table, by, layout), by)
    run = found.settle(
        roles.RUN, Guess(guessing.guess_run(frame, [n for n in others if n != by]), "evidence")
    )
    layout = replace(layout, group=None) if layout.group == by else layout

    def runs(label: Any) -> list[Run]:
        rows = table.where(by, one_of=[label])
        parts = [rows.where(run, one_of=[each]) for each in values_of(rows, run)] if run else [rows]
        return [Run(as_text(label), part, layout) for part in parts]

    return tuple([each for label in side for each in runs(label)] for side in sides)


def _of_files(found: Understanding, tables: dict[str, Table]) -> tuple[list[Run], ...]:
    sides = settle_sides(found, {name: clock_of_file(table) for name, table in tables.items()})
    tables = _filtered_alike(found, {name: tables[name] for side in sides for name in side})
    if any(is_summary(table.whole) for table in tables.values()):
        raise InputError(ONLY_SUMMARIES)
    found.table = tables[sides[0][0]]
    layouts: dict[str, LogLayout] = {}
    for name in dict.fromkeys((sides[0][0], sides[1][0], *tables)):
        if name not in layouts:
            alike = [each for each in tables if set(tables[each].frame) == set(tables[name].frame)]
            layout = _layout_of_file(found, name, [tables[each] for each in alike], sides)
            layouts |= dict.fromkeys(alike, layout)
    stated = {name: stated_unit(tables[name], layouts[name]) for name in tables}

    def run(name: str, unit: str | None) -> Run:
        return Run(name, tables[name], replace(layouts[name], unit=unit))

    # A side's unit holds for its files, except one that states another than the side's first does.
    units = _units(found, *(run(side[0], stated[side[0]]) for side in sides))
    return tuple(
        [run(name, unit if stated[name] in (None, stated[side[0]]) else stated[name]) for name in side]
        for side, unit in zip(sides, units, strict=True)
    )


def _layout_of_file(
    found: Understanding, name: str, alike: list[Table], sides: Sequence[Sequence[str]]
) -> LogLayout:
    if name in (sides[0][0], sides[1][0]):
        return LayoutResolver(
            found, alike, view="compare", after=None if name == sides[0][0] else name
        ).layout()
    own = Understanding(roles.ROLES, alike[0], {})
    layout = LayoutResolver(own, alike, view="compare").layout()
    if own.questions:
        raise InputError(msg("“{name}” has other columns than the first run of its side.", name=name))
    return layout


def _units(found: Understanding, before: Run, after: Run) -> tuple[str | None, str | None]:
    """A unit is asked for only where the other side has one."""
    old, new = before.layout.unit, after.layout.unit
    if old and not new and "unit" in found.given and "after_unit" not in found.given:
        found.given = {
            ("after_unit" if name == "unit" else name): value for name, value in found.given.items()
        }

    def settle(role: Role, run: Run, known: str | None, needed: object) -> str | None:
        guess = likely_unit(run.table, run.layout) if needed and not known else Guess(known, "evidence")
        question = labelled(run.name, roles.UNIT.question)
        return found.settle(role, guess, question=question)

    unit = settle(roles.UNIT, before, old, new or found.given.get("after_unit"))
    return unit, settle(roles.OF_AFTER["unit"], after, unit if new == old else new, unit)


def _filtered_alike(found: Understanding, tables: dict[str, Table]) -> dict[str, Table]:
    def conditions(table: Table) -> list[str]:
        lists: list[Any] = [line.values.get("conditions", [line]) for line in table.filters]
        return sorted(str(each) for listed in lists for each in listed)

    if len({tuple(conditions(table)) for table in tables.values()}) == 1:
        return tables
    lines = [labelled(name, line) for name, table in tables.items() for line in table.filters]
    if found.settle(roles.FILTERS, Guess("ignore", "open", why=sentences(*lines))) == "ignore":
        found.left_out.append(msg("The row filters are not applied, because they differ between the files."))
        return {name: table.whole for name, table in tables.items()}
    found.left_out += [msg("The files are not filtered alike."), *lines]
    return tables

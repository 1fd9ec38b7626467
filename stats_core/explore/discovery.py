"""The few things in a table that are both real and large, allowing for all that was tried."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from stats_core.columns import has_words, name_words
from stats_core.correlation.arrays import Integers, pearson, shared, standardized
from stats_core.correlation.inputs import Timeline
from stats_core.correlation.patterns import within_groups
from stats_core.explore import candidates, guesses, layout, roles
from stats_core.explore.candidates import SMALLEST, Candidate, FindingKind
from stats_core.explore.codes import likely_codes
from stats_core.explore.construction import Formula, formulas, is_clock
from stats_core.explore.group_reading import compare_groups
from stats_core.explore.groups import SMALL_GROUP, GroupComparison
from stats_core.explore.guesses import settled
from stats_core.explore.key_drivers import KeyDrivers, fit_drivers
from stats_core.explore.over_time import FEWEST_PERIODS, Trend
from stats_core.explore.periods import Clock
from stats_core.explore.screen import screen
from stats_core.explore.selection import Selection
from stats_core.explore.trend_reading import trend
from stats_core.explore.variables import (
    MOST_GROUPS,
    MOST_LABELS,
    MOST_LABELS_TO_GROUP,
    Variable,
    range_cuts,
    variable,
    variables,
)
from stats_core.inference import benjamini_hochberg
from stats_core.messages import InputError, Message, msg
from stats_core.roles import Guess, Understanding, is_period, settle_missing
from stats_core.tables import Table

MOST_FINDINGS = 6
MOST_COLUMNS = 100
SCREEN_ROWS = 10_000
FALSE_DISCOVERY_RATE = 0.05
_MOST_TRIED = 60
_COORDINATES = frozenset(name_words("lat latitude lon lng long longitude"))
_UNIT_WORDS = ("currency", "unit", "units", "uom", "indicator", "measure", "metric", "variable", "parameter")


@dataclass(frozen=True, eq=False)
class Finding:
    """`columns` has the outcome first or, over time, the time. `size` runs from 0 to 1, like a correlation.

    `view` is the function that shows it, called with `arguments`, and `detail` is what that gives,
    but for the cross-validation of `drivers`.
    `profile` has the outcome's mean along a number, where two numbers move together.
    """

    kind: FindingKind
    columns: tuple[str, ...]
    size: float
    p_adjusted: float
    view: Literal["compare_groups", "trend", "drivers"]
    arguments: Mapping[str, Any]
    detail: GroupComparison | Trend | KeyDrivers = field(repr=False)
    profile: pd.DataFrame | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Findings(Sequence[Finding]):
    """The findings, most important first. Of `tests` made on `rows` rows, `passed` were more than chance.

    `by_construction` lists the columns that others make, which were not tested against those.
    """

    findings: tuple[Finding, ...]
    tests: int
    passed: int
    rows: int
    by_construction: tuple[Formula, ...] = ()

    def __len__(self) -> int:
        return len(self.findings)

    @overload
    def __getitem__(self, at: int) -> Finding: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Finding]: ...
    def __getitem__(self, at: int | slice) -> Finding | Sequence[Finding]:
        return self.findings[at]


class FindingsReading(Understanding):
    """`person` is the unit where that is sure. A doubtful one only widens tests and slopes.

    The `partial` columns have only their largest groups.
    """

    usable: dict[str, Variable]
    person: str | None
    partial: set[str]

    @cached_property
    def units(self) -> Integers | None:
        return layout.unit_codes(self.table.frame, self["unit"])

    @cached_property
    def clock(self) -> Clock | None:
        return None if self["time"] is None else Clock.of(self.table.frame, self["time"])

    @cached_property
    def timeline(self) -> Timeline | None:
        return Timeline.of(self.clock.days) if self.clock else None


def findings(frame: Table | pd.DataFrame, **given: Any) -> Findings:
    """Search a table for groups that differ, columns that move together, changes over time and flaws.

    `focus` keeps to findings about one column. `time` names the column that orders the rows, and `unit` that
    of people with several rows; either may be `None`. `categories` lists the columns whose numbers are
    labels, and `missing` the codes that mean a blank. Only a doubtful such code raises `OpenQuestions`.
    """
    return findings_result(understand_findings(frame, **given))


def understand_findings(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """Settle the inputs of `findings`."""
    found = FindingsReading(roles.FINDINGS_ROLES, data, given)
    usable, unusable = variables(table := found.table)
    focus: Any = found.settle(roles.FOCUS, settled(None), list(usable))
    time: Any = found.settle(roles.ORDER, lambda: settled(layout.likeliest_time(table, [focus])))
    guess = layout.unit_guess(table, time=time)
    if guess.value is None and (described := layout.described_unit(table, [time, focus])):
        guess = Guess(described, "open")
    unit: Any = found.settle(roles.UNIT, settled(guess.value))
    found.person = found["unit"] if guess.settled or unit != guess.value else None
    names = sorted(usable, key=lambda name: name != focus)
    found.leave_out(names[MOST_COLUMNS:], msg("only the first {n} columns are searched", n=MOST_COLUMNS))
    blanked = {each.column for each in settle_missing(found, names[:MOST_COLUMNS])}
    usable = variables(found.table)[0] if blanked & usable.keys() and found.table is not table else usable
    usable = {name: each for name, each in usable.items() if name in names[:MOST_COLUMNS]}
    # A few periods are groups to compare, and many are a series.
    is_series = found.clock is not None and len(found.clock.distinct_days) >= FEWEST_PERIODS
    usable = {name: each for name, each in usable.items() if name != time or not is_series}
    numbers = [name for name, each in usable.items() if each.is_number]
    doubtful = set(numbers) - {focus, guesses.named_outcome(usable), time, unit}
    labels: Any = found.settle(roles.CATEGORIES, lambda: settled(likely_codes(usable, doubtful)), numbers)
    too_many = msg("too many different values to be categories")
    unusable |= {
        name: too_many
        for name in {*labels, unit} & set(numbers)
        if len(usable[name].as_labels().labels) > MOST_LABELS
    }
    common = _common_labels(found.table, [name for name, why in unusable.items() if why == too_many])
    usable |= common
    unusable = {name: why for name, why in unusable.items() if name not in common} | _in_mixed_units(usable)
    unusable |= {
        name: msg("a coordinate") for name in numbers if name != focus and _is_coordinate(usable[name])
    }
    found.partial = set(common)
    found.usable = {name: each for name, each in usable.items() if name not in unusable}
    guesses.leave_out_each(found, {name: why for name, why in unusable.items() if name not in (time, unit)})
    return found


def _common_labels(table: Table, names: Sequence[str]) -> dict[str, Variable]:
    """Of columns with too many labels, the largest groups, where those hold most of the rows."""
    found = {}
    for name in names:
        sizes = table.frame[name].iloc[:: len(table.frame) // 5000 + 1].value_counts().iloc[:MOST_GROUPS]
        if sizes.sum() >= 0.5 * min(len(table.frame), 5000) and sizes.min() >= SMALL_GROUP:
            with suppress(InputError):
                found[name] = variable(table, name, most_labels=MOST_LABELS_TO_GROUP).as_labels().largest()
    return found


def _is_coordinate(variable: Variable) -> bool:
    named = not _COORDINATES.isdisjoint(name_words(variable.name))
    degrees = named and np.nanmax(np.abs(variable.values)) <= 360 and np.nanmax(variable.values % 1) > 0
    return bool(degrees) or has_words(variable.name, "coordinate", "coord", "easting", "northing")


def _in_mixed_units(usable: Mapping[str, Variable]) -> dict[str, Message]:
    """Numbers whose size depends on a column of currencies or units, and so cannot be averaged."""
    found = {}
    for by in (each for each in usable.values() if each.labels and has_words(each.name, *_UNIT_WORDS)):
        for name in (name for name, each in usable.items() if each.is_number):
            sizes = pd.Series(np.abs(usable[name].values)).groupby(by.values).median()
            if sizes.max() > 20 * sizes[sizes > 0].min():
                found[name] = msg("its unit differs by “{column}”: filter to one", column=by.name)
    return found


def findings_result(found: Understanding) -> Findings:
    assert isinstance(found, FindingsReading)
    found.require()
    table, focus, clock, time, usable = found.table, found["focus"], found.clock, found["time"], found.usable
    outcome = focus or guesses.named_outcome(usable) or guesses.last_event(table, usable)
    made = formulas(list(usable.values()), outcome)
    if clock:
        clocks = [
            name for name, each in usable.items() if name not in (focus, time) and is_clock(each, clock.days)
        ]
        made += [Formula(name, (time,), "copy") for name in clocks]
    copies = {each.made for each in made if each.how == "copy"}
    labels = {*found["categories"], found["unit"], time}
    kept = {
        name: each.as_labels() if name in labels else each
        for name, each in usable.items()
        if name not in copies
    }
    panel = layout.panel_of(table, time)
    unit = found["unit"] or (panel and panel.series)
    units = layout.unit_codes(table.frame, unit)
    times = clock.days if clock else None
    screened = screen(list(kept.values()), SCREEN_ROWS, times=times, units=units, unit=unit, patterns=True)
    selection = Selection(screened, made, outcome, focus)
    flaws = [each for each in candidates.flaws(screened) if each.columns[0] not in found.partial]
    tried = [*candidates.relations(screened), *flaws]
    tried = [
        each for each in tried if each.kind == "blanks" or not selection.by_construction(*each.columns[:2])
    ]
    if clock is not None and len(clock.distinct_days):
        followed = [
            each
            for name, each in kept.items()
            if focus in (None, name) and name != time and not is_period(name)
        ]
        followed.sort(key=lambda each: (each.name != outcome, not each.is_number))
        tried += candidates.over_time(time, clock, followed, count_rows=panel is None)
    tried = [each for each in tried if focus is None or focus in each.columns[:2]]
    real = _real(tried)
    best = tuple(_Search(found, kept, selection).best([each for each in real if each.size >= SMALLEST]))
    return Findings(best, len(tried), len(real), min(len(table.frame), SCREEN_ROWS), tuple(made))


def _real(tried: list[Candidate]) -> list[Candidate]:
    """Those that pass among all tests and among their own sort, so real trends cannot carry false pairs."""
    p = pd.Series([each.p_value for each in tried], dtype=float)
    sorts = np.array([each.kind if each.kind in ("trend", "latest", "relation") else "" for each in tried])
    adjusted = np.maximum(benjamini_hochberg(p), p.groupby(sorts).transform(benjamini_hochberg)).tolist()
    return [
        each._replace(p_value=p) for each, p in zip(tried, adjusted, strict=True) if p < FALSE_DISCOVERY_RATE
    ]


@dataclass(frozen=True)
class _Search:
    """Picks from the real candidates, and has each one's own view confirm it on all the rows of `columns`."""

    found: FindingsReading
    columns: Mapping[str, Variable]
    selection: Selection

    def best(self, real: list[Candidate]) -> Iterator[Finding]:
        shown: list[Candidate] = []
        for _ in range(_MOST_TRIED):
            if not real or len(shown) == MOST_FINDINGS:
                return
            real.remove(top := self.selection.next(real, shown))
            if not self.selection.is_indirect(top) and (finding := self._confirmed(top)):
                shown.append(top)
                real = self.selection.still_new(real, shown)
                yield finding

    def _confirmed(self, candidate: Candidate) -> Finding | None:
        kind, columns, p, size, arguments = candidate
        table, unit = self.found.table, self.found.person
        with suppress(InputError):
            if kind in ("trend", "latest") and arguments:
                series = trend(table.in_memory, **arguments)
                return Finding(kind, columns, size, p, "trend", arguments, series)
            y, x = self._outcome_first(*columns[:2]) if arguments is None else columns[:2]
            if kind in ("relation", "reversal"):
                arguments = {"target": y, "using": (x, *columns[2:])}
                model = fit_drivers(
                    self.columns[y],
                    [self.columns[name] for name in arguments["using"]],
                    units=self.found.units,
                    timeline=self.found.timeline,
                    cross_validate=False,
                )
                slope = model.effects[model.effects["column"] == x].iloc[0]
                profile, bends = self._profile(x, y)
                if slope["p_value"] < FALSE_DISCOVERY_RATE and (kind == "reversal" or not bends):
                    return Finding(kind, (y, x, *columns[2:]), size, p, "drivers", arguments, model, profile)
                return self._confirmed(candidate._replace(kind="groups", columns=columns[:2]))
            arguments = arguments or {"outcome": y, "by": x, **self._counted(y, x)}
            if coded := tuple(name for name in (y, x) if name in self.found["categories"]):
                arguments = {**arguments, "categories": coded}
            ties: dict[str, Any] = {
                role: None if name in (x, y) else name
                for role, name in (("unit", unit), ("time", self.found["time"]))
            }
            if x == unit and self.found.clock and self.found.clock.is_report:  # each period pairs the series
                ties = {"unit": self.found["time"]}
            groups = compare_groups(table.in_memory, **arguments, **ties)
            sizes = groups.groups["n"].to_dict()
            if any(
                min(sizes[a], sizes[b]) >= min(SMALL_GROUP, sum(sizes.values()) / 20)
                for a, b in groups.differing
            ):
                return Finding(kind, (y, x), size, p, "compare_groups", arguments, groups)
        return None

    def _outcome_first(self, a: str, b: str) -> list[str]:
        """The likelier outcome. Between two that are alike, tables put it at the very front or else later."""
        order = list(self.selection.screened.variables)

        def claim(name: str) -> tuple[bool, int, int]:
            each = self.selection.screened.variables[name]
            rank = {"scale": 4, "number": 3 - each.few_values, "yes_no": 0, "category": -1}[each.type]
            rank += guesses.is_event(self.found.table, each) - 9 * (
                name in (self.found["unit"], self.found["time"], *self.found.partial)
            )
            counts_up = np.isin(np.diff(each.values), (0, 1)).all()  # as seasons or waves do, down the table
            rank -= 5 * (
                each.is_number and bool(counts_up or is_period(name) or has_words(name, "year", "age"))
            )
            return name == self.selection.outcome, rank, order.index(name) or len(order)

        return sorted((a, b), key=claim, reverse=True)

    def _counted(self, outcome: str, by: str) -> dict[str, Any]:
        """For a category, the answer whose share differs most between the groups."""
        answers, groups = (
            self.selection.screened.variables[outcome],
            self.selection.screened.variables[by].grouped(),
        )
        if answers.type != "category":
            return {}
        counts = pd.crosstab(groups.values, answers.values)
        expected = np.outer(counts.sum(axis=1), counts.sum()) / counts.sum().sum()
        return {"counted": (answers.labels[int(((counts - expected) ** 2 / expected).sum().idxmax())],)}

    def _profile(self, x: str, y: str) -> tuple[pd.DataFrame, bool]:
        """The means along `x`, and whether they leave a straight line so far that a slope would mislead."""
        along, values = shared(
            self.selection.screened.variables[x].values, self.selection.screened.variables[y].values
        )
        cuts = np.unique(along) if self.selection.screened.variables[x].few_values else range_cuts(along, 12)
        places = np.searchsorted(cuts, along)
        means = pd.DataFrame({"x": along, "y": values}).groupby(places).mean().reset_index(drop=True)
        r = pearson(along, values)
        off_line = standardized(values) - r * standardized(along)
        bend = off_line.var() - within_groups(off_line, places).var() * (1 + 2 * len(means) / len(along))
        return means, bool(bend > max(0.02, 0.12 * r**2))

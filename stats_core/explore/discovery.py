"""The few things in a table that are both real and large, allowing for all that was tried."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from stats_core.columns import has_words, name_words
from stats_core.correlation.arrays import Integers, shared
from stats_core.correlation.inputs import Timeline
from stats_core.explore import candidates, guesses, roles
from stats_core.explore.candidates import SMALLEST, Candidate, FindingKind
from stats_core.explore.construction import Formula, formulas, is_clock
from stats_core.explore.group_reading import compare_groups
from stats_core.explore.groups import SMALL_GROUP, GroupComparison
from stats_core.explore.guesses import settled
from stats_core.explore.key_drivers import KeyDrivers, fit_drivers
from stats_core.explore.over_time import Trend
from stats_core.explore.periods import Clock
from stats_core.explore.screen import Screen, screen
from stats_core.explore.trend_reading import trend
from stats_core.explore.variables import Variable, range_cuts, variables
from stats_core.inference import benjamini_hochberg
from stats_core.messages import InputError, msg
from stats_core.roles import Understanding, is_period
from stats_core.roles.missing import missing_codes
from stats_core.tables import Table
from stats_core.tables.codes import blanked_notes, without_codes

MOST_FINDINGS = 6
MOST_COLUMNS = 100
SCREEN_ROWS = 10_000
FALSE_DISCOVERY_RATE = 0.05
_SAME_THING, _OBVIOUS, _ALIKE = 0.97, 0.93, 0.85
_WEIGHTS = {"reversal": 1.6, "zeros": 1.2, "latest": 1.5}
_MOST_OF_A_KIND = {"zeros": 1, "blanks": 1, "reversal": 1, "trend": 2, "latest": 2}
_MOST_TRIED = 25
_COORDINATES = frozenset(name_words("lat latitude lon lng long longitude"))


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
    """`person` is the unit where that is sure. A doubtful one only widens tests and slopes."""

    usable: dict[str, Variable]
    person: str | None

    @cached_property
    def clock(self) -> Clock | None:
        return None if self["time"] is None else Clock.of(self.table.frame, self["time"])

    @cached_property
    def timeline(self) -> Timeline | None:
        return Timeline.of(self.clock.days) if self.clock else None


def findings(frame: Table | pd.DataFrame, **given: Any) -> Findings:
    """Search a table for groups that differ, columns that move together, changes over time and flaws.

    `focus` keeps to findings about one column. `time` names the column that orders the rows, and `unit` that
    of people with several rows; either may be `None`. Nothing is asked: in doubt, the stricter reading holds.
    """
    return findings_result(understand_findings(frame, **given))


def understand_findings(data: Table | pd.DataFrame, **given: Any) -> Understanding:
    """Settle the inputs of `findings`."""
    found = FindingsReading(roles.FINDINGS_ROLES, data, given)
    if codes := missing_codes(found.table):
        whole = replace(found.table.whole, frame=without_codes(found.table.whole.frame, codes), codes=())
        frame = without_codes(found.table.frame, codes)
        found.table = replace(
            found.table, frame=frame, codes=(), filtered_from=found.table.filtered_from and whole
        )
        found.left_out += blanked_notes(codes)
    table = found.table
    usable, unusable = variables(table)
    focus = found.settle(roles.FOCUS, settled(None), list(usable))
    time = found.settle(roles.ORDER, lambda: guesses.likeliest_time(table, [str(focus)]))
    guess = guesses.unit_guess(table)
    unit = found.settle(roles.UNIT, settled(guess.value))
    found.person = found["unit"] if guess.settled or unit != guess.value else None
    names = sorted((name for name in usable if name not in (time, unit)), key=lambda name: name != focus)
    found.usable = {name: each for name, each in usable.items() if name in names[:MOST_COLUMNS]}
    guesses.leave_out_each(
        found, {name: reason for name, reason in unusable.items() if name not in (time, unit)}
    )
    found.leave_out(names[MOST_COLUMNS:], msg("only the first {n} columns are searched", n=MOST_COLUMNS))
    return found


def findings_result(found: Understanding) -> Findings:
    assert isinstance(found, FindingsReading)
    table, focus, usable = found.table, found["focus"], found.usable
    outcome = focus or guesses.named_outcome(usable)
    made = formulas(list(usable.values())) if usable else []
    if clock := found.clock:
        clocks = [name for name, each in usable.items() if name != focus and is_clock(each, clock.days)]
        made += [Formula(name, (found["time"],), "copy") for name in clocks]
    copies = _repeats(made, usable, outcome)
    kept = [each for name, each in usable.items() if name not in copies]
    units = guesses.unit_codes(table.frame, found["unit"])
    series = guesses.series_label({each.name: each for each in kept}, clock.days) if clock else None
    screened = screen(
        kept, SCREEN_ROWS, times=clock.days if clock else None, units=units, series=series, patterns=True
    )
    tried = [*candidates.relations(screened), *candidates.flaws(screened)]
    tried = [each for each in tried if not _by_construction(each, made, screened)]
    if clock is not None and len(clock.distinct_days):
        followed = [each for each in kept if focus in (None, each.name) and not is_period(each.name)]
        followed.sort(key=lambda each: (each.name != outcome, not each.is_number))
        tried += candidates.over_time(found["time"], clock, followed)
    tried = [each for each in tried if focus is None or focus in each.columns[:2]]
    real = _real(tried)
    search = _Search(found, screened, outcome, units)
    best = tuple(search.best([each for each in real if each.size >= SMALLEST]))
    return Findings(best, len(tried), len(real), min(len(table.frame), SCREEN_ROWS), tuple(made))


def _real(tried: list[Candidate]) -> list[Candidate]:
    """Those that pass among all tests and among their own sort, so real trends cannot carry false pairs."""
    p = pd.Series([each.p_value for each in tried], dtype=float)
    sorts = np.array([each.kind if each.kind in ("trend", "latest", "relation") else "" for each in tried])
    adjusted = np.maximum(benjamini_hochberg(p), p.groupby(sorts).transform(benjamini_hochberg)).tolist()
    return [
        each._replace(p_value=p) for each, p in zip(tried, adjusted, strict=True) if p < FALSE_DISCOVERY_RATE
    ]


def _repeats(made: Sequence[Formula], usable: Mapping[str, Variable], outcome: str | None) -> set[str]:
    """Of two columns that say the same, labels are kept over codes, and otherwise the first."""
    dropped = set()
    for name, (source, *_), how in made:
        if source not in usable:
            dropped.add(name)
        elif how == "copy" and source not in dropped:
            codes = usable[source].is_number and not usable[name].is_number
            dropped.add(source if name == outcome or (codes and source != outcome) else name)
    return dropped


def _by_construction(candidate: Candidate, made: Sequence[Formula], screened: Screen) -> bool:
    a, b = candidate.columns[:2]
    if candidate.kind == "blanks":
        return False
    for name, parts, how in made:
        if {a, b} <= {name, *parts} and (name in (a, b) or how == "shares" or _is_share(name, how, screened)):
            return True
    places = [name for name in (a, b) if not set(name_words(name)) & _COORDINATES]
    if len(places) < 2 and all(screened.variables[name].type == "category" for name in places):
        return not places or screened.strength(a, b) > 0.7  # that a state has its own latitude is no news
    labels = not any(screened.variables[name].is_number for name in (a, b))
    # "Budget" and "budget 2013" are one thing, measured twice.
    shorter, longer = sorted((set(name_words(a)), set(name_words(b))), key=len)
    return screened.strength(a, b) > (0.8 if shorter < longer else 0.9 if labels else _SAME_THING)


def _is_share(name: str, how: str, screened: Screen) -> bool:
    """Whether it is a part divided by its whole. Those two are bound to rise together."""
    ratio = screened.variables.get(name)
    return how == "product" and ratio is not None and bool(np.nanmax(ratio.values) <= 1)


@dataclass(frozen=True)
class _Search:
    """Picks from the real candidates, and has each one's own view confirm it."""

    found: FindingsReading
    screened: Screen
    outcome: str | None
    units: Integers | None

    def best(self, real: list[Candidate]) -> Iterator[Finding]:
        shown: list[Candidate] = []
        for _ in range(_MOST_TRIED):
            if not real or len(shown) == MOST_FINDINGS:
                return
            uses = Counter(name for each in shown for name in each.columns if name != self.found["focus"])
            top = max(real, key=lambda each: self._weight(each, uses))
            twins = [each for each in real if self._alike(each, top) and each.size >= 0.95 * top.size]
            top = min(twins, key=self._complexity)
            real.remove(top)
            if finding := self._confirmed(top):
                shown.append(top)
                full = sum(each.kind == top.kind for each in shown) == _MOST_OF_A_KIND.get(top.kind)
                real = [
                    each
                    for each in real
                    if not self._repeats(each, top) and not (full and each.kind == top.kind)
                ]
                yield finding

    def _weight(self, candidate: Candidate, uses: Mapping[str, int]) -> float:
        """Size, more for the outcome, and less for columns that have had their say."""
        types = [
            self.screened.variables[name].type
            for name in candidate.columns
            if name in self.screened.variables
        ]
        weight = (
            candidate.size
            * _WEIGHTS.get(candidate.kind, 1)
            * (2.5 if self.outcome in candidate.columns[:2] else 1)
        )
        if candidate.kind in ("groups", "relation"):
            if candidate.size > _OBVIOUS or set(types) == {"category"}:
                weight *= 0.6
            if "scale" in types:  # that happy people tick every box is the least news in a survey
                weight *= 1.7 if {"category", "yes_no"} & set(types) else 0.5
        for name in candidate.columns[candidate.kind in ("trend", "latest") :]:
            weight *= (0.93 if name == self.outcome else 0.8) ** uses[name]
        return weight

    def _complexity(self, candidate: Candidate) -> tuple[bool, int]:
        order = self.found.table.frame.columns.tolist()
        return self.outcome not in candidate.columns, sum(map(order.index, candidate.columns))

    def _alike(self, one: Candidate, other: Candidate) -> bool:
        return one.kind == other.kind and self._repeats(one, other)

    def _repeats(self, one: Candidate, other: Candidate) -> bool:
        """Whether it is about the same two things, under these names or those of near-repeats."""
        apart = {"trend", "latest", "blanks"}
        if len(one.columns[:2]) != len(other.columns[:2]) or (
            one.kind != other.kind and {one.kind, other.kind} & apart
        ):
            return False
        if len(others := set(one.columns[:2]) ^ set(other.columns[:2])) <= 2:
            return not others or self.screened.strength(*others) > _ALIKE
        return any(
            all(self.screened.strength(a, b) > _ALIKE for a, b in zip(ends, other.columns[:2], strict=True))
            for ends in (one.columns[:2], one.columns[1::-1])
        )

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
                    self.found.usable[y],
                    [self.found.usable[name] for name in arguments["using"]],
                    units=self.units,
                    timeline=self.found.timeline,
                    cross_validate=False,
                )
                slope = model.effects[model.effects["column"] == x].iloc[0]
                if slope["p_value"] < FALSE_DISCOVERY_RATE:
                    return Finding(
                        kind, (y, x, *columns[2:]), size, p, "drivers", arguments, model, self._profile(x, y)
                    )
                return self._confirmed(candidate._replace(kind="groups", columns=columns[:2]))
            arguments = arguments or {"outcome": y, "by": x, **self._counted(y, x)}
            groups = compare_groups(table.in_memory, **arguments, unit=unit, time=self.found["time"])
            sizes = groups.groups["n"].to_dict()
            if any(
                min(sizes[a], sizes[b]) >= min(SMALL_GROUP, sum(sizes.values()) / 20)
                for a, b in groups.differing
            ):
                return Finding(kind, (y, x), size, p, "compare_groups", arguments, groups)
        return None

    def _outcome_first(self, a: str, b: str) -> list[str]:
        """The likelier outcome. Between two that are alike, tables put it at the very front or else later."""
        order = list(self.screened.variables)

        def claim(name: str) -> tuple[bool, int, int]:
            each = self.screened.variables[name]
            rank = {"scale": 4, "number": 3 - each.few_values, "yes_no": 0, "category": -1}[each.type]
            rank += guesses.is_event(self.found.table, each)
            counts_up = np.isin(np.diff(each.values), (0, 1)).all()  # as seasons or waves do, down the table
            rank -= 5 * (
                each.is_number and bool(counts_up or is_period(name) or has_words(name, "year", "age"))
            )
            return name == self.outcome, rank, order.index(name) or len(order)

        return sorted((a, b), key=claim, reverse=True)

    def _counted(self, outcome: str, by: str) -> dict[str, Any]:
        """For a category, the answer whose share differs most between the groups."""
        answers, groups = self.screened.variables[outcome], self.screened.variables[by].grouped()
        if answers.type != "category":
            return {}
        counts = pd.crosstab(groups.values, answers.values)
        expected = np.outer(counts.sum(axis=1), counts.sum()) / counts.sum().sum()
        return {"counted": (answers.labels[int(((counts - expected) ** 2 / expected).sum().idxmax())],)}

    def _profile(self, x: str, y: str) -> pd.DataFrame:
        along, values = shared(self.screened.variables[x].values, self.screened.variables[y].values)
        cuts = np.unique(along) if self.screened.variables[x].few_values else range_cuts(along, 12)
        means = pd.DataFrame({"x": along, "y": values}).groupby(np.searchsorted(cuts, along)).mean()
        return means.reset_index(drop=True)

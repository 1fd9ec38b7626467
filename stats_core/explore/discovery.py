"""The few things in a table that are both real and large, allowing for all that was tried."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from stats_core.columns import has_words
from stats_core.correlation.arrays import pearson, shared, standardized
from stats_core.correlation.patterns import within_groups
from stats_core.explore import candidates, guesses, layout
from stats_core.explore.candidates import SMALLEST, Candidate, FindingKind
from stats_core.explore.construction import Formula, formulas, is_clock
from stats_core.explore.finding_reading import FindingsReading, understand_findings
from stats_core.explore.group_reading import compare_groups
from stats_core.explore.groups import SMALL_GROUP, GroupComparison
from stats_core.explore.key_drivers import KeyDrivers, fit_drivers
from stats_core.explore.over_time import Trend
from stats_core.explore.screen import screen
from stats_core.explore.selection import Selection
from stats_core.explore.trend_reading import trend
from stats_core.explore.variables import (
    Variable,
    range_cuts,
)
from stats_core.inference import benjamini_hochberg
from stats_core.messages import InputError
from stats_core.roles import Understanding, is_period
from stats_core.tables import Table

MOST_FINDINGS = 6
SCREEN_ROWS = 10_000
FALSE_DISCOVERY_RATE = 0.05
_MOST_TRIED = 60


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


def findings(frame: Table | pd.DataFrame, **given: Any) -> Findings:
    """Search a table for groups that differ, columns that move together, changes over time and flaws.

    `focus` keeps to findings about one column. `time` names the column that orders the rows, and `unit` that
    of people with several rows; either may be `None`. `categories` lists the columns whose numbers are
    labels, and `missing` the codes that mean a blank. Only a doubtful such code raises `OpenQuestions`.
    """
    return findings_result(understand_findings(frame, **given))


def findings_result(found: Understanding) -> Findings:
    assert isinstance(found, FindingsReading)
    found.require()
    table, focus, clock, time, usable = found.table, found["focus"], found.clock, found["time"], found.usable
    outcome = focus or guesses.last_event(table, usable) or guesses.named_outcome(usable)
    made = formulas(list(usable.values()), outcome)
    for name, each in usable.items():
        if clock and name not in (focus, time) and is_clock(each, clock.days):
            made.append(Formula(name, (time,), "copy"))
    copies, labels = (
        {each.made for each in made if each.how == "copy"},
        {*found["categories"], found["unit"], time},
    )
    kept = [
        each.as_labels() if name in labels else each for name, each in usable.items() if name not in copies
    ]
    panel = layout.panel_of(table, time)
    unit = found["unit"] or (panel and panel.series)
    units, times = layout.unit_codes(table.frame, unit), clock.days if clock else None
    screened = screen(kept, SCREEN_ROWS, times=times, units=units, unit=unit, patterns=True)
    selection = Selection(screened, made, outcome, focus)
    pairs = [*candidates.relations(screened), *candidates.flaws(screened, besides=found.partial)]
    tried = [
        each for each in pairs if each.kind == "blanks" or not selection.by_construction(*each.columns[:2])
    ]
    if clock is not None and len(clock.distinct_days):
        followed = [
            each
            for each in kept
            if focus in (None, each.name) and not is_period(each.name) and each.name != time
        ]
        followed.sort(key=lambda each: (each.name != outcome, not each.is_number))
        tried += candidates.over_time(time, clock, followed, count_rows=panel is None)
    tried = [each for each in tried if focus is None or focus in each.columns[:2]]
    real = _real(tried)
    search = _Search(found, selection, screened.variables)
    large = [each for each in real if each.size >= SMALLEST]
    news = [
        each
        for each in large
        if each.kind not in ("groups", "relation") or not selection.is_one_thing(*each.columns)
    ]
    best = tuple(search.best(news)) or tuple(search.best([each for each in large if each not in news]))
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
    """Picks from the candidates that are real in the `sample`, and has each one's own view confirm it."""

    found: FindingsReading
    selection: Selection
    sample: Mapping[str, Variable]

    def best(self, real: list[Candidate]) -> Iterator[Finding]:
        shown: list[Candidate] = []
        for _ in range(_MOST_TRIED):
            if not real or len(shown) == MOST_FINDINGS:
                return
            real.remove(top := self.selection.next(real, shown))
            with suppress(InputError):
                if not self.selection.is_indirect(top) and (finding := self._confirmed(top)):
                    shown.append(top)
                    real = self.selection.still_new(real, shown)
                    yield finding

    def _confirmed(self, candidate: Candidate) -> Finding | None:
        kind, columns, p, size, arguments = candidate
        if kind in ("trend", "latest") and arguments:
            return Finding(
                kind, columns, size, p, "trend", arguments, trend(self.found.table.in_memory, **arguments)
            )
        y, x = columns[:2] if arguments else sorted(columns[:2], key=self._claim_to_be_outcome, reverse=True)
        if kind in ("relation", "reversal"):
            profile, bends = _profile(self.sample[x], self.sample[y])
            if (kind == "reversal" or not bends) and (model := self._slope(y, x, *columns[2:])):
                arguments = {"target": y, "using": (x, *columns[2:])}
                return Finding(kind, (y, x, *columns[2:]), size, p, "drivers", arguments, model, profile)
            kind = "groups"
        arguments = arguments or {"outcome": y, "by": x, **_counted(self.sample[y], self.sample[x].grouped())}
        if coded := tuple(name for name in (y, x) if name in self.found["categories"]):
            arguments = {**arguments, "categories": coded}
        groups = self._groups(arguments)
        return Finding(kind, (y, x), size, p, "compare_groups", arguments, groups) if groups else None

    def _slope(self, *names: str) -> KeyDrivers | None:
        found = self.found
        y, *drivers = (
            found.usable[name] if self.sample[name].is_number else found.usable[name].as_labels()
            for name in names
        )
        units = layout.unit_codes(found.table.frame, found["unit"])
        model = fit_drivers(y, drivers, units=units, timeline=found.timeline, cross_validate=False)
        p_values = model.effects["p_value"][model.effects["column"] == names[1]]
        return model if (p_values < FALSE_DISCOVERY_RATE).any() else None

    def _groups(self, arguments: Mapping[str, Any]) -> GroupComparison | None:
        """A gap counts only between groups that are not tiny."""
        found, used = self.found, (arguments["outcome"], arguments["by"])
        ties: dict[str, Any] = {"unit": found.person, "time": found["time"]}
        if used[1] == found.person and found.clock and found.clock.is_report:  # each period pairs the series
            ties = {"unit": found["time"]}
        ties = {role: None if name in used else name for role, name in ties.items()}
        groups = compare_groups(found.table.in_memory, **arguments, **ties)
        sizes = groups.groups["n"].to_dict()
        fewest = min(SMALL_GROUP, sum(sizes.values()) / 20)
        return groups if any(min(sizes[a], sizes[b]) >= fewest for a, b in groups.differing) else None

    def _claim_to_be_outcome(self, name: str) -> tuple[bool, int, int]:
        """Between two that are alike, tables put the outcome at the very front or else later."""
        each, found = self.sample[name], self.found
        rank = {"scale": 4, "number": 3 - each.few_values, "yes_no": 0, "category": -1}[each.type]
        rank += guesses.is_event(found.table, each)
        counts_up = np.isin(np.diff(each.values), (0, 1)).all()  # as seasons or waves do, down the table
        if each.is_number and (counts_up or is_period(name) or has_words(name, "year", "age")):
            rank -= 5
        if name in (found["unit"], found["time"], *found.partial):
            rank -= 9
        return name == self.selection.outcome, rank, list(self.sample).index(name) or len(self.sample)


def _counted(answers: Variable, groups: Variable) -> dict[str, Any]:
    """For a category, the answer whose share differs most between the groups."""
    if answers.type != "category":
        return {}
    counts = pd.crosstab(groups.values, answers.values)
    expected = np.outer(counts.sum(axis=1), counts.sum()) / counts.sum().sum()
    return {"counted": (answers.labels[int(((counts - expected) ** 2 / expected).sum().idxmax())],)}


def _profile(x: Variable, y: Variable) -> tuple[pd.DataFrame, bool]:
    """The means along `x`, and whether they leave a straight line so far that a slope would mislead."""
    along, values = shared(x.values, y.values)
    places = np.searchsorted(np.unique(along) if x.few_values else range_cuts(along, 12), along)
    means = pd.DataFrame({"x": along, "y": values}).groupby(places).mean().reset_index(drop=True)
    r = pearson(along, values)
    off_line = standardized(values) - r * standardized(along)
    bend = off_line.var() - within_groups(off_line, places).var() * (1 + 2 * len(means) / len(along))
    return means, bool(bend > max(0.02, 0.12 * r**2))

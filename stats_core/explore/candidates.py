"""Everything that the search for findings tries, each with its p-value and its size from 0 to 1."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from stats_core import correlation
from stats_core.correlation.arrays import Integers
from stats_core.correlation.categories import cramers_v
from stats_core.correlation.inputs import Category
from stats_core.explore.over_time import Trend, judge_days
from stats_core.explore.periods import MOST_PERIODS, Calendar, Clock, summarize_days, usual_period
from stats_core.explore.screen import Screen
from stats_core.explore.trend_reading import usual_how
from stats_core.explore.variables import MOST_GROUPS, Variable
from stats_core.inference import Floats

FindingKind: TypeAlias = Literal["groups", "relation", "reversal", "trend", "latest", "zeros", "blanks"]

MOST_SERIES = 12
SMALLEST = 0.1
_FEWEST_ROWS = 10
_MOST_FLAGGED = 12


class Candidate(NamedTuple):
    """`arguments` are the roles that open it, where they are known before it is chosen."""

    kind: FindingKind
    columns: tuple[str, ...]
    p_value: float
    size: float
    arguments: Mapping[str, Any] | None = None


def relations(found: Screen) -> Iterator[Candidate]:
    """Every pair. One that rests on a few rows was tried, and failed."""
    patterns = {
        frozenset((each.a, each.b)): each
        for each in found.patterns
        if each.pattern is not correlation.Pattern.DRIFT
    }
    rarity = {name: _rarity(each) for name, each in found.variables.items()}
    for link in found.links:
        pair, pattern = (link.a, link.b), patterns.get(frozenset(link[:2]))
        numbers = all(found.variables[name].is_number for name in pair)
        bends = pattern and pattern.pattern is correlation.Pattern.CURVE and abs(link.r) > 0.25 and link.real
        if pattern is None or bends:
            # What holds on a small part of the table is less of a fact about it.
            covered = (link.n / len(found.variables[link.a].values)) ** 0.25
            size = abs(link.r) * covered
            if size < SMALLEST <= size * max(rarity[name] for name in pair):
                size = SMALLEST
            yield Candidate("relation" if numbers else "groups", pair, link.p_value, size)
        elif pattern.pattern is correlation.Pattern.CURVE:
            yield Candidate(
                "groups", pair, 0.0, 0.8 * abs(pattern.instead)
            )  # its own test is over all the pairs
        elif pattern.pattern is correlation.Pattern.REVERSAL and numbers and pattern.by:
            yield Candidate(
                "reversal", (*pair, pattern.by), link.p_value, max(abs(link.r), abs(pattern.instead))
            )
        elif pattern.pattern is correlation.Pattern.REVERSAL:
            yield Candidate("groups", pair, link.p_value, abs(link.r))
        else:
            yield Candidate("relation", pair, 1.0, 0.0)


def _rarity(variable: Variable) -> float:
    """A rare event correlates weakly even where its rate doubles. The biserial correction undoes that."""
    if variable.type != "yes_no" or not variable.present.any():
        return 1
    rate = float(np.nanmean(variable.values))
    if not 0 < min(rate, 1 - rate) < 0.2:
        return 1
    return float(np.sqrt(2 * np.pi * rate * (1 - rate)) * np.exp(special.ndtri(rate) ** 2 / 2))


def flaws(found: Screen, besides: Collection[str]) -> Iterator[Candidate]:
    """Blanks that gather in one group, and a group in which a number is always zero."""
    variables = list(found.variables.values())
    groupings = {each.name: _category(each) for each in variables if 2 <= len(each.labels) <= MOST_GROUPS}
    flags: list[tuple[FindingKind, Variable]] = [
        ("blanks", each.blanks()) for each in variables if not each.no_answers and each.name not in besides
    ]
    flags += [("zeros", each.zeros()) for each in variables if each.is_number and not each.few_values]
    flags = [
        (kind, flag)
        for kind, flag in flags
        if _FEWEST_ROWS <= np.nansum(flag.values) <= flag.present.sum() - _FEWEST_ROWS
    ]
    for kind, flag in sorted(flags, key=lambda each: -np.nansum(each[1].values))[:_MOST_FLAGGED]:
        for by, groups in groupings.items():
            if by != flag.name and (strength := cramers_v(_category(flag), groups, 0.95)):
                size = float(_has_empty_group(flag, groups))
                if kind == "blanks":  # an answer that a whole group lacks is a survey's skip logic
                    size = 0 if size and not found.variables[flag.name].is_number else strength.r
                arguments = {"outcome": flag.name, "by": by, "measure": kind}
                yield Candidate(kind, (flag.name, by), strength.p_value, size, arguments)


def _category(variable: Variable) -> Category:
    return Category(variable.codes.astype(np.int8), list(variable.labels))


def _has_empty_group(zeros: Variable, groups: Category) -> bool:
    rows = zeros.present & (groups.codes >= 0)
    sizes, hits = np.bincount(groups.codes[rows]), np.bincount(groups.codes[rows], zeros.values[rows])
    empty = (hits == sizes) & (sizes >= _FEWEST_ROWS)
    return bool(empty.any() and hits[~empty].sum() < 0.5 * sizes[~empty].sum())


def over_time(
    time: str, clock: Clock, variables: Sequence[Variable], *, count_rows: bool
) -> Iterator[Candidate]:
    """The trend and the latest period of the count of rows, and of each number and rate."""
    days, undated = clock.distinct_days, np.isnan(clock.days)
    dated = ~undated if undated.any() else slice(None)
    every, report = usual_period(days, len(clock.days), dated=clock.dated), clock.is_report
    periods = Calendar.of(every, days).period(clock.days[dated])
    places = periods - periods.min()
    if places.max() > MOST_PERIODS:
        return
    followed = [each for each in variables if each.type != "category"][:MOST_SERIES]
    for each in [None, *followed] if count_rows and not report else followed:
        how, name = usual_how(each, clock), each.name if each else None
        values = np.ones(len(clock.days)) if each is None else each.outcome()
        columns = (time, name) if name else (time,)
        if how == "mean" and _is_flat(values[dated], places):
            yield from (Candidate("trend", columns, 1.0, 0.0), Candidate("latest", columns, 1.0, 0.0))
            continue
        is_rate = each is not None and not each.is_number
        series = judge_days(summarize_days(clock.days, values), (time, name), how, every, is_rate=is_rate)
        if not series.too_short:
            spread = float(np.nanstd(values if how == "mean" else series.periods["value"])) or np.inf
            rise = abs(series.slope.difference.value) * (len(series.periods) + series.gaps) / 12**0.5
            surprise = abs(series.latest.actual - series.latest.expected.value)
            arguments = {"time": time, "value": name, "how": how, "every": every}
            yield Candidate("trend", columns, series.slope.p_value or 0, min(rise / spread, 0.8), arguments)
            yield Candidate("latest", columns, _cautious_p(series), min(surprise / spread, 1), arguments)


def _is_flat(values: Floats, places: Integers) -> bool:
    """Whether the periods' means differ too little for a finding, which saves fitting a model."""
    if not (present := ~np.isnan(values)).all():
        values, places = values[present], places[present]
    if not len(values):
        return True
    values, sizes = values - values.mean(), np.bincount(places)
    gaps, variance = np.bincount(places, values)[sizes > 0] / sizes[sizes > 0], values @ values / len(values)
    noise = variance / sizes[sizes > 0]
    quiet_end = (gaps[-2:] ** 2 <= np.maximum(SMALLEST**2 / 2 * variance, 4 * noise[-2:])).all()
    return bool(quiet_end and np.mean(gaps**2) <= SMALLEST**2 / 2 * variance)


def _cautious_p(series: Trend) -> float:
    """Far tails are rarely normal. The latest period is no rarer than the past has shown its like to be."""
    band: pd.DataFrame = series.periods.dropna(subset="expected")
    side = np.where(band["value"] > band["expected"], band["high"], band["low"])
    with np.errstate(divide="ignore", invalid="ignore"):
        *past, last = np.nan_to_num(np.abs((band["value"] - band["expected"]) / (side - band["expected"])))
    rivals = np.count_nonzero(np.array(past) > max(0.5 * last, 1.4))
    partial = series.may_be_partial and series.latest.actual < series.latest.expected.value
    if partial or (series.how == "mean" and band["n"].iloc[-1] < 5 < band["n"].max() + 3):
        return 1.0
    return min(max(3 * (series.latest.p_value or 0), rivals / len(band)), 1.0)

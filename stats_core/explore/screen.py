"""How strongly every pair of variables is related, by the correlation topic's measures and allowances."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from stats_core import correlation
from stats_core.correlation.arrays import Integers, pearson, shared, varies
from stats_core.correlation.inputs import Timeline, sort_columns
from stats_core.correlation.patterns import sample_rows
from stats_core.explore.variables import Variable
from stats_core.inference import Floats
from stats_core.messages import InputError, msg

_WANDERS, _DRIFTS = 0.5, 0.3
_CONCLUSIVE = 1e-8


@dataclass(frozen=True, eq=False)
class Screen:
    """`variables` hold the sampled rows. `links` has each pair once, and `strengths` both ways round."""

    variables: dict[str, Variable]
    links: list[correlation.Link]
    strengths: dict[tuple[str, str], float]
    patterns: list[correlation.Finding]

    def strength(self, a: str, b: str) -> float:
        return 1.0 if a == b else self.strengths.get((a, b), 0.0)


def screen(
    variables: Sequence[Variable],
    most_rows: int,
    *,
    times: Floats | None = None,
    units: Integers | None = None,
    series: str | None = None,
    patterns: bool = False,
) -> Screen:
    """The p-values allow for rows that follow each other in time, and for rows of the same person.

    `series` is the variable whose groups each have one row in a period.
    """
    rows = sample_rows(len(variables[0].values), most_rows) if variables else slice(None)
    sample = {each.name: each.take(rows) for each in variables}
    clock = {} if times is None else {"\0time": times[rows]}
    frame = pd.DataFrame({name: _column(each) for name, each in sample.items()} | clock, copy=False)
    columns = sort_columns(
        frame, dict.fromkeys(clock, msg("dates or times")), (), (), next(iter(clock), None)
    )
    try:
        found = correlation.correlate(columns, method="mixed")
    except InputError:  # too few rows or columns for any pair
        return Screen(sample, [], {}, [])
    links = found.ranking.links()
    strengths = {pair: abs(link.r) for link in links for pair in ((link.a, link.b), (link.b, link.a))}
    order, breaks = _series_by_series(columns.timeline, sample[series].codes if series else None)
    steps = {
        name: np.delete(np.diff(x[order]), breaks)
        for name, x in columns.numbers.items()
        if _wanders(x[order], None if times is None else times[rows][order])
    }
    links = [
        link if times is None and _is_sorted_by(link, columns.numbers, steps) else _by_steps(link, steps)
        for link in links
    ]
    if times is not None:
        links = _within_periods(links, columns.numbers, times[rows])
    if units is not None:
        links = _by_person(links, sample, units[rows])
    elif series:  # steps have already taken out each series' own level
        widened = _by_person(links, sample, sample[series].codes + 1)
        links = [
            link if series in link[:2] or steps.keys() >= {link.a, link.b} else wider
            for link, wider in zip(links, widened, strict=True)
        ]
    # The test for a curve takes the rows as independent.
    shapes = [
        each
        for each in (correlation.findings(columns, found) if patterns else [])
        if each.pattern is not correlation.Pattern.CURVE
        or not (units is not None or series or steps.keys() >= {each.a, each.b})
    ]
    return Screen(sample, links, strengths, shapes)


def _column(variable: Variable) -> object:
    if variable.type in ("number", "scale"):
        return variable.values
    return pd.Categorical.from_codes(variable.codes, pd.RangeIndex(len(variable.labels)))


def _series_by_series(
    timeline: Timeline | None, labels: Integers | None
) -> tuple[Integers | slice, Integers]:
    """The rows in order, and the steps that only lead from one series to the next."""
    rows, series = timeline or (slice(None), None)
    series = series if labels is None else labels[rows]
    if isinstance(rows, slice) or series is None:
        return rows, np.empty(0, np.intp)
    return rows[np.argsort(series, kind="stable")], np.flatnonzero(np.diff(np.sort(series)))


def _within_periods(
    links: list[correlation.Link], numbers: Mapping[str, Floats], times: Floats
) -> list[correlation.Link]:
    """Where rows share their periods, a link that time explains must also hold within the periods."""
    if not numbers or pd.Series(times).nunique() > len(times) / 3:
        return links
    frame = pd.DataFrame(numbers)
    periods = frame.groupby(times)
    within = frame - periods.transform("mean")
    between = (1 - within.var() / frame.var() - periods.ngroups / frame.count()).clip(0) ** 0.5

    def checked(link: correlation.Link) -> correlation.Link:
        if not {link.a, link.b} <= numbers.keys() or between[link.a] * between[link.b] < abs(link.r) / 4:
            return link
        if min(within[name].var() / frame[name].var() for name in link[:2]) < 1e-9:  # one figure a period
            return link
        x, y = shared(within[link.a].to_numpy(), within[link.b].to_numpy())
        z = np.nan_to_num(pearson(x, y)) * np.sign(link.r) * np.sqrt(max(len(x) - periods.ngroups, 0))
        return link._replace(p_value=max(link.p_value, min(float(2 * special.ndtr(-z)), 1)))

    return [checked(link) for link in links]


def _wanders(values: Floats, times: Floats | None) -> bool:
    """Where the rows are known to be in time, a slight drift is reason enough for care."""
    drifts = times is not None and abs(pearson(*shared(values, times))) > _DRIFTS
    return drifts or pearson(*shared(values[1:], values[:-1])) > _WANDERS


def _is_sorted_by(link: correlation.Link, numbers: Mapping[str, Floats], steps: Mapping[str, Floats]) -> bool:
    """A table sorted by one of the two is no series, though the other then drifts down it, with noise."""
    if not steps.keys() >= {link.a, link.b}:
        return False
    ordered = [name for name in link[:2] if min(np.mean(steps[name] < 0), np.mean(steps[name] > 0)) < 0.02]
    if len(ordered) != 1 or not varies(steps[ordered[0]]):  # a counter is a clock
        return False
    other = numbers[link.b if ordered == [link.a] else link.a]
    return pearson(*shared(other[1:], other[:-1])) < 0.9


def _by_steps(link: correlation.Link, steps: dict[str, Floats]) -> correlation.Link:
    """Any two drifting series are correlated. If they are related, they also move together step by step."""
    if link.a not in steps or link.b not in steps:
        return link
    x, y = shared(steps[link.a], steps[link.b])
    r = np.nan_to_num(pearson(*(pd.Series(each).rank().to_numpy() for each in (x, y)))) * np.sign(link.r)
    # Steps of a noisy trend alternate, which makes their correlation half as variable again.
    p = 2 * special.ndtr(-r * np.sqrt(max(len(x) - 1, 0) / 1.5))
    return link._replace(p_value=float(p) if p < _CONCLUSIVE else max(link.p_value, min(float(p), 1)))


def _by_person(
    links: list[correlation.Link], sample: dict[str, Variable], units: Integers
) -> list[correlation.Link]:
    """Divide each test statistic by the design effect of people with several rows."""
    sizes = np.bincount(units)
    alike = {name: _within_person(each.values, units) for name, each in sample.items()}
    others = float(sizes @ sizes / sizes.sum()) - 1

    def widened(link: correlation.Link) -> correlation.Link:
        df = np.prod(
            [len(sample[name].labels) - 1 if sample[name].type == "category" else 1 for name in link[:2]]
        )
        statistic = special.chdtri(df, max(link.p_value, 1e-300))
        return link._replace(
            p_value=float(special.chdtrc(df, statistic / (1 + others * alike[link.a] * alike[link.b])))
        )

    return [widened(link) for link in links]


def _within_person(values: Floats, units: Integers) -> float:
    """The intraclass correlation: the share of the variance that lies between people."""
    column = pd.Series(values)
    within = column.groupby(units).var().mean()
    return float(np.clip(np.nan_to_num(1 - within / (column.var() or 1), nan=1), 0, 1))

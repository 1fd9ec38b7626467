"""How strongly every pair of variables is related, allowing for rows that are not independent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from stats_core import correlation
from stats_core.correlation import Link
from stats_core.correlation.arrays import Integers, pearson, sample_rows, shared, varies
from stats_core.correlation.inputs import sort_columns
from stats_core.explore.layout import FEWEST_UNITS
from stats_core.explore.variables import Variable
from stats_core.inference import Floats
from stats_core.messages import InputError, msg

_WANDERS, _DRIFTS = 0.5, 0.3
_UNDOES = -0.35  # successive steps correlate at −0.5 in pure scatter, and at 0 in a random walk


@dataclass(frozen=True, eq=False)
class Screen:
    """`variables` hold the sampled rows, and `links` has each pair once."""

    variables: dict[str, Variable]
    links: list[Link]
    patterns: list[correlation.Finding]

    @cached_property
    def _strengths(self) -> dict[frozenset[str], float]:
        return {frozenset(link[:2]): abs(link.r) for link in self.links}

    def strength(self, a: str, b: str) -> float:
        return 1.0 if a == b else self._strengths.get(frozenset((a, b)), 0.0)

    @cached_property
    def by_rank(self) -> pd.DataFrame:
        """The rank correlations of all but the categories."""
        return pd.DataFrame(_ranks(self.variables)).corr().fillna(0)


def screen(
    variables: Sequence[Variable],
    most_rows: int,
    *,
    times: Floats | None = None,
    units: Integers | None = None,
    unit: str | None = None,
    patterns: bool = False,
) -> Screen:
    """`units` numbers the person or the series that each row is of, and `unit` is their column."""
    rows = sample_rows(len(variables[0].values), most_rows) if variables else slice(None)
    sample = {each.name: each.take(rows) for each in variables}
    clock = {} if times is None else {"\0time": times[rows]}
    frame = pd.DataFrame({name: _column(each) for name, each in sample.items()} | clock, copy=False)
    time = next(iter(clock), None)
    columns = sort_columns(frame, dict.fromkeys(clock, msg("dates or times")), (), (), time)
    try:
        found = correlation.correlate(columns, method="mixed")
    except InputError:  # too few rows or columns for any pair
        return Screen(sample, [], [])
    order, series = columns.timeline or (np.arange(len(frame)), None)
    if units is not None:
        units = pd.factorize(units[rows])[0]
        series = units[order] if time and units.max() + 1 < FEWEST_UNITS else series
    tied = _Dependence(sample, None if times is None else times[rows], units, order, series)
    links = [
        link._replace(p_value=tied.between_units(link, unit) if unit in link[:2] else tied.p_value(link))
        for link in found.ranking.links()
    ]
    # The test for a curve takes the rows as independent.
    shapes = [
        each
        for each in (correlation.findings(columns, found) if patterns else [])
        if each.pattern is not correlation.Pattern.CURVE
        or (units is None and not tied.steps.keys() >= {each.a, each.b})
    ]
    return Screen(sample, links, shapes)


def _column(variable: Variable) -> object:
    if variable.type in ("number", "scale"):
        return variable.values
    return pd.Categorical.from_codes(variable.codes, pd.RangeIndex(len(variable.labels)))


def _ranks(variables: Mapping[str, Variable]) -> dict[str, Floats]:
    return {name: each.ranks for name, each in variables.items() if each.type != "category"}


@dataclass(frozen=True, eq=False)
class _Dependence:
    """What ties rows together. `order` lists them in time, and `series` numbers the stacked series in it."""

    sample: Mapping[str, Variable]
    times: Floats | None
    units: Integers | None
    order: Integers
    series: Integers | None

    def p_value(self, link: Link) -> float:
        """A link must hold between the units, within the periods, and from step to step where both drift."""
        a, b, p = link.a, link.b, link.p_value
        if "category" in (self.sample[a].type, self.sample[b].type):
            return self._by_design_effect(link)
        if self.units is not None or self.shares_periods:
            sign = np.sign(pearson(*shared(self.sample[a].values, self.sample[b].values)))
            if self.shares_periods and min(np.nanstd(self.swings[name]) for name in (a, b)) < 1e-6:
                # One figure a period says no more than there are periods.
                steps = self.period_means[[a, b]].dropna().diff().iloc[1:]
                return max(p, _step_test(steps[a].to_numpy(), steps[b].to_numpy(), sign))
            if self.shares_periods and self._is_mostly_time(a, b):
                return 1.0
            if self.units is not None and self.units.max() + 1 >= FEWEST_UNITS:
                p = _product_test(sign * self.swings[a] * self.swings[b], self.units)
                if self.shares_periods:
                    return p
            elif self.shares_periods:
                p = max(p, _product_test(sign * self.swings[a] * self.swings[b]))
        if not self.steps.keys() >= {a, b} or (self.times is None and self._is_sorted_by(a, b)):
            return max(p, self._by_design_effect(link))
        by_steps = _step_test(self.steps[a], self.steps[b], np.sign(link.r))
        return max(p, by_steps)

    def between_units(self, link: Link, unit: str | None) -> float:
        """Series differ in level if they stay apart through the four quarters of their history."""
        name = link.b if link.a == unit else link.a
        if self.times is None or not self.shares_periods or name not in self.swings:
            return link.p_value
        quarters = np.searchsorted(np.nanquantile(self.times, [0.25, 0.5, 0.75]), self.times)
        means = pd.Series(self.swings[name]).groupby([self.units, quarters]).mean().dropna()
        levels = means.groupby(level=0)
        unexplained = (means - levels.transform("mean")).var() / (means.var() or np.inf)
        spare = len(means) - levels.ngroups
        return (
            float(special.betainc(spare / 2, (levels.ngroups - 1) / 2, unexplained))
            if spare > 2 and means.var()
            else 1.0
        )

    def _is_mostly_time(self, a: str, b: str) -> bool:
        overall = pearson(*shared(self.sample[a].ranks, self.sample[b].ranks))
        return not abs(pearson(*shared(self.swings[a], self.swings[b]))) > abs(overall) / 2.5

    @cached_property
    def shares_periods(self) -> bool:
        return self.times is not None and len(pd.unique(self.times)) <= len(self.times) / 3

    @cached_property
    def period_means(self) -> pd.DataFrame:
        return pd.DataFrame(_ranks(self.sample)).groupby(self.times).mean()

    @cached_property
    def swings(self) -> dict[str, Floats]:
        """Ranks less their mean, or less that of their period where rows share one."""
        ranks = pd.DataFrame(_ranks(self.sample))
        ranks -= ranks.groupby(self.times).transform("mean") if self.shares_periods else ranks.mean()
        return {name: ranks[name].to_numpy() for name in ranks.columns}

    @cached_property
    def steps(self) -> dict[str, Floats]:
        """Of each column that wanders, the change from one row of a series to the next."""
        series = np.zeros(len(self.order)) if self.series is None else self.series
        rows, inside = self.order[np.argsort(series, kind="stable")], np.diff(np.sort(series)) == 0

        def wanders(x: Floats) -> bool:
            # Where the rows are known to be in time, a slight drift is reason enough for care.
            drifts = self.times is not None and abs(pearson(*shared(x, self.times[rows]))) > _DRIFTS
            return drifts or pearson(*shared(x[1:], x[:-1])) > _WANDERS

        numbers = {
            name: each.values[rows] for name, each in self.sample.items() if each.type in ("number", "scale")
        }
        return {name: np.diff(x)[inside] for name, x in numbers.items() if wanders(x)}

    def _is_sorted_by(self, a: str, b: str) -> bool:
        """A table sorted by one of the two is no series, though the other then drifts down it, with noise."""
        steps = self.steps
        if len(uneven := [steps[name] for name in (a, b) if varies(steps[name])]) == 1:
            # A counter is a clock, or a dose. Scatter about a dose's curve makes steps that undo each other.
            return pearson(*shared(uneven[0][1:], uneven[0][:-1])) < _UNDOES
        ordered = [name for name in (a, b) if min(np.mean(steps[name] < 0), np.mean(steps[name] > 0)) < 0.02]
        if len(ordered) != 1:
            return False
        other = self.sample[b if ordered == [a] else a].values
        return pearson(*shared(other[1:], other[:-1])) < 0.9

    def _by_design_effect(self, link: Link) -> float:
        """Divide the test statistic by how much the rows of one unit repeat each other."""
        if self.units is None:
            return link.p_value
        sizes, pair = np.bincount(self.units), [self.sample[name] for name in link[:2]]
        effect = 1 + (sizes @ sizes / sizes.sum() - 1) * self._alike[link.a] * self._alike[link.b]
        df = np.prod([len(each.labels) - 1 for each in pair if each.type == "category"])
        return float(special.chdtrc(df, special.chdtri(df, max(link.p_value, 1e-300)) / effect))

    @cached_property
    def _alike(self) -> dict[str, float]:
        """The intraclass correlation: the share of each column's variance that lies between the units."""
        values = pd.DataFrame({name: each.values for name, each in self.sample.items()})
        between = 1 - values.groupby(self.units).var().mean() / values.var()
        return dict(zip(self.sample, between.fillna(1).clip(0, 1), strict=True))


def _product_test(products: Floats, units: Integers | None = None) -> float:
    """Student's test that products of deviations are above zero, with each unit's rows added up first."""
    present = ~np.isnan(products)
    sums = products[present] if units is None else np.bincount(units[present], products[present])
    sums = sums[sums != 0]
    if len(sums) < 3:
        return 1.0
    t = sums.mean() / (sums.std(ddof=1) or 1e-9) * np.sqrt(len(sums))
    return min(float(2 * special.stdtr(len(sums) - 1, -t)), 1)


def _step_test(x: Floats, y: Floats, sign: float) -> float:
    """Any two drifting series are correlated. If they are related, they also move together step by step."""
    x, y = shared(x, y)
    r = np.nan_to_num(pearson(*(pd.Series(each).rank().to_numpy() for each in (x, y))) * sign)
    # Steps of a noisy trend alternate, which makes their correlation half as variable again.
    return min(float(2 * special.ndtr(-r * np.sqrt(max(len(x) - 1, 0) / 1.5))), 1)

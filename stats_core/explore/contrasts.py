"""From groups' summaries to intervals and tests. Rates and means are tested as an A/B test's are."""

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from scipy import special

from stats_core.ab.means import mean_contrast
from stats_core.ab.rates import compare_rates
from stats_core.explore.summaries import Shared, Summary
from stats_core.inference import Rng, critical_value, t_test, tail, welch, wilson
from stats_core.results import Comparison, Estimate

Measure: TypeAlias = Literal["mean", "median", "rate"]

FEWEST_FOR_MEDIAN = 6
_LONG_TAIL = 2.0


def suits_median(groups: Sequence[Summary]) -> bool:
    """Whether a long tail pulls the means well away from the typical row, and ties leave a median to find."""
    everyone, groups = sum(each.n for each in groups), [each for each in groups if each.n >= 15]
    rows = sum(each.n for each in groups)
    if len(groups) < 2 or rows < 0.95 * everyone or any(each.counts.max() > 0.2 * each.n for each in groups):
        return False
    skew = sum(each.moments.cubes / each.variance**1.5 for each in groups) / rows
    pull = sum(each.n * abs(each.mean - each.median) for each in groups)
    return abs(skew) > _LONG_TAIL and pull > 0.5 * sum(each.n * abs(each.median) for each in groups)


def level(group: Summary, measure: Measure, confidence: float) -> Estimate:
    """One group's value: Wilson's interval for a rate, Student's for a mean, and ranks for a median."""
    if measure == "median":
        if group.n < FEWEST_FOR_MEDIAN:
            return _unbounded(group.median)
        rank = max((group.n + 1) / 2 - critical_value(confidence) * math.sqrt(group.n) / 2, 1)
        return Estimate(group.median, group.ranked(rank), group.ranked(group.n + 1 - rank))
    if measure == "rate" and _is_yes_no(group):
        return wilson(round(group.mean * group.n), group.n, confidence)
    if group.n < 2:
        return _unbounded(group.mean)
    reach = critical_value(confidence, group.n - 1) * math.sqrt(group.variance / group.n)
    low, high = (0, 1) if measure == "rate" else (-math.inf, math.inf)
    return Estimate(group.mean, max(group.mean - reach, low), min(group.mean + reach, high))


def gap(
    a: Summary, b: Summary, measure: Measure, confidence: float, shared: Shared | None = None, rng: Rng = None
) -> Comparison:
    """a − b."""
    if measure == "median":
        return _median_gap(a, b, confidence)
    if shared and 4 * shared.n >= min(a.n, b.n):
        return _paired_gap(a, b, shared, confidence)
    if _is_yes_no(a) and _is_yes_no(b):
        found = compare_rates(*((round(g.mean * g.n), g.n) for g in (b, a)), confidence=confidence)
    else:
        found = mean_contrast(b.values, a.values, b.moments, a.moments, rng).at(critical_value(confidence))
    if found.p_value is None and min(a.n, b.n) >= 2 and a.mean != b.mean:
        # Each group has a single value. The evidence is that of one rate at 100% and one at 0%.
        p = compare_rates((0, b.n), (a.n, a.n)).p_value
        exact = Estimate(*[a.mean - b.mean] * 3) if (p or 0) < 2 * tail(confidence) else found.difference
        return Comparison(exact, p, "exact")
    return Comparison(found.difference, found.p_value, str(found.method), relative=found.relative)


def any_difference(groups: Sequence[Summary], pairs: Sequence[Comparison]) -> float | None:
    """Pearson's chi-squared or Welch's F where every pair suits them, and else the clearest pair's."""
    methods, k = {pair.method for pair in pairs}, len(groups)
    n, means, variances = np.array([(each.n, each.mean, each.variance) for each in groups]).T
    if k > 2 and methods == {"score"}:
        rate = n @ means / n.sum()
        return float(special.chdtrc(k - 1, n @ (means - rate) ** 2 / (rate * (1 - rate))))
    if k > 2 and methods == {"welch"} and variances.all() and n.min() >= 2 * k:
        weights = n / variances
        shares = weights / weights.sum()
        slack = ((1 - shares) ** 2 / (n - 1)).sum() / (k * k - 1)
        f = weights @ (means - shares @ means) ** 2 / (k - 1) / (1 + 2 * (k - 2) * slack)
        return float(special.fdtrc(k - 1, 1 / (3 * slack), f))
    return min((pair.p_adjusted for pair in pairs if pair.p_adjusted is not None), default=None)


def _is_yes_no(group: Summary) -> bool:
    return len(group.values) <= 2 and set(group.values.tolist()) <= {0, 1}


def _unbounded(value: float) -> Estimate:
    return Estimate(value, -math.inf, math.inf)


def _paired_gap(a: Summary, b: Summary, shared: Shared, confidence: float) -> Comparison:
    """The paired t-test, extended to people who are in only one of the two groups."""
    apart = a.variance / a.n + b.variance / b.n
    covariance = min(shared.covariance, math.sqrt(a.variance * b.variance))
    variance = apart - 2 * shared.n * covariance / (a.n * b.n)
    if shared.n < 3 or not apart:
        return Comparison(_unbounded(a.mean - b.mean), None, "none")
    error = math.sqrt(max(variance, 1e-12 * apart))
    return Comparison(*t_test(a.mean - b.mean, error, min(a.n, b.n) - 1, confidence), "paired")


def _median_gap(a: Summary, b: Summary, confidence: float) -> Comparison:
    if min(a.n, b.n) < FEWEST_FOR_MEDIAN or not (len(a.values) > 1 and len(b.values) > 1):
        return Comparison(_unbounded(a.median - b.median), None, "none")
    error, df = welch(_median_variance(a), a.n - 1, _median_variance(b), b.n - 1)
    return Comparison(*t_test(a.median - b.median, error, df, confidence), "median")


def _median_variance(group: Summary) -> float:
    """Price and Bonett's estimate from two order statistics. Ties leave at least one step."""
    rank = max(round((group.n + 1) / 2 - math.sqrt(group.n)), 1)
    z = -special.ndtri(special.bdtr(rank - 1, group.n, 0.5))
    low, high = group.ranked(rank), group.ranked(group.n + 1 - rank)
    distances = np.abs(group.values - group.median)
    return float((max(high - low, 2 * distances[distances > 0].min()) / (2 * z)) ** 2)

"""Models across data sets, whose scores share no scale (Demšar)."""

import math
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from stats_core.inference import Floats, critical_value, tail
from stats_core.models.means import Sample, paired_gaps, paired_t, without_spread
from stats_core.models.results import Friedman, Method, ModelComparison
from stats_core.results import Estimate

MOST_DATASETS = 500
DIGITS = 11


def friedman(scores: pd.DataFrame, *, higher_is_better: bool = True, confidence: float = 0.95) -> Friedman:
    """Rank the models (columns) on each data set (row), and test whether their mean ranks differ."""
    n, k = scores.shape
    levelled = scores.div(scores.abs().max(axis=1).replace(0, 1), axis=0).round(DIGITS)
    ranks = levelled.rank(axis=1, ascending=not higher_is_better)
    between = n * float(((ranks.mean() - (k + 1) / 2) ** 2).sum())
    total = float(((ranks.to_numpy() - (k + 1) / 2) ** 2).sum())
    chi2 = 12 * between / (k * (k + 1))
    left = n * (k - 1) - chi2
    f = (n - 1) * chi2 / left if left > 1e-9 else math.inf
    # When every data set gives the same order, F is infinite and the exact chance is known.
    p = special.fdtrc(k - 1, (k - 1) * (n - 1), f) if left > 1e-9 else math.exp((1 - n) * math.lgamma(k + 1))
    return Friedman(
        mean_ranks={str(name): float(value) for name, value in ranks.mean().items()},
        chi2=chi2,
        chi2_tie_corrected=n * (k - 1) * between / total if total else 0.0,
        f=f,
        p_value=float(p) if n > 1 else 1.0,
        critical_difference=nemenyi_q(k, confidence) * math.sqrt(k * (k + 1) / (6 * n)),
    )


@cache
def nemenyi_q(models: int, confidence: float = 0.95) -> float:
    """The quantile of the range of so many standard normals, over √2."""
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(confidence, models, math.inf)) / math.sqrt(2)


def wilcoxon(a: Sample, b: Sample, confidence: float) -> ModelComparison:
    """The signed-rank test without the ties, and the Hodges–Lehmann interval that inverts it."""
    usual, test = paired_t(a, b, confidence), _SignedRanks(a, b)
    counts: dict[str, Any] = {"above": usual.above, "level": usual.level, "below": usual.below}
    if not test.gaps.size or a.n < 2:
        return replace(without_spread(usual.difference.value, a.n, Method.WILCOXON), **counts)
    averages = np.sort(np.add.outer(test.gaps, test.gaps)[np.tri(len(test.gaps), dtype=bool)]) / 2
    averages[np.abs(averages) < 10.0**-DIGITS * np.abs(test.gaps).min()] = 0
    cut = test.cut(confidence)
    ends = (averages[cut], averages[-1 - cut]) if cut >= 0 else (-math.inf, math.inf)
    gap = Estimate(float(np.median(averages)), *map(float, ends))
    error = (gap.high - gap.low) / (2 * critical_value(confidence)) if cut >= 0 else usual.standard_error
    found = ModelComparison(gap, test.p_value(), Method.WILCOXON, standard_error=error, **counts)
    return found if usual.constant else replace(found, naive=usual.difference, naive_p_value=usual.p_value)


def wilcoxon_p_value(a: Sample, b: Sample) -> float | None:
    return _SignedRanks(a, b).p_value() if a.n > 1 else None


class _SignedRanks:
    """Like SciPy's, the test is exact for up to 13 rows, or up to 50 if nothing ties, and normal beyond."""

    def __init__(self, a: Sample, b: Sample) -> None:
        gaps = paired_gaps(a.values, b.values)
        self.gaps = gaps[gaps != 0]
        ranks = _midranks(np.abs(self.gaps))
        self.centre, self.spread = ranks.sum() / 2, math.sqrt(ranks @ ranks) / 2
        self.smaller = self.centre - abs(ranks[self.gaps > 0].sum() - self.centre)
        exact = a.n <= 13 or (a.n <= 50 and len(np.unique(ranks)) == a.n) or not ranks.size
        self.chances = _signed_rank_cdf(tuple(np.sort(2 * ranks).astype(int).tolist())) if exact else None

    def p_value(self) -> float:
        if self.chances is None:
            return 2 * float(special.ndtr((self.smaller - self.centre) / self.spread))
        return min(2 * float(self.chances[int(2 * self.smaller)]), 1.0)

    def cut(self, confidence: float) -> int:
        """The largest sum of ranks that the test rejects; negative if there is none."""
        if self.chances is None:
            return math.floor(float(self.centre - critical_value(confidence) * self.spread))
        return (int(np.count_nonzero(self.chances < tail(confidence))) - 1) // 2


def _midranks(sizes: Floats) -> Floats:
    """Ranks in which sizes that differ only by floating-point noise tie."""
    ordered = np.sort(sizes)
    return (
        ordered.searchsorted(sizes * (1 - 1e-9)) + ordered.searchsorted(sizes * (1 + 1e-9), "right") + 1
    ) / 2


@lru_cache(maxsize=256)
def _signed_rank_cdf(doubled_ranks: tuple[int, ...]) -> Floats:
    chances = np.zeros(sum(doubled_ranks) + 1)
    chances[0] = 1
    for each in doubled_ranks:
        chances[each:] += chances[:-each].copy()
    return np.cumsum(chances / chances.sum())

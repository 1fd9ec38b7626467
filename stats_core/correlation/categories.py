"""The strength of a relationship with a category. It has no sign, and is corrected for what chance gives."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from stats_core.correlation.arrays import FEWEST_ROWS, Integers, centred, dot, varies
from stats_core.correlation.inputs import Category
from stats_core.correlation.ranks import Ranked
from stats_core.correlation.uncertainty import nearer_bound
from stats_core.inference import Floats, critical_value

_ROWS_FOR_KURTOSIS = 200


class Strength(NamedTuple):
    r: float
    low: float
    high: float
    n: int
    p_value: float


@dataclass(frozen=True, eq=False)
class Measured:
    """A column of numbers without its blanks, which has `scores` if it varies."""

    rows: Integers | slice
    values: Floats
    scores: Floats | None

    @classmethod
    def of(cls, values: Floats) -> "Measured":
        blanks = np.isnan(values)
        rows = np.flatnonzero(~blanks) if blanks.any() else slice(None)
        return cls(rows, values[rows], _unit_length(values[rows]))

    @cached_property
    def kurtosis(self) -> float:
        squares = np.square(self.scores if self.scores is not None else [0.0])
        return len(squares) * dot(squares, squares)

    @cached_property
    def ranked(self) -> Ranked:
        return Ranked(self.values)

    @cached_property
    def ranks(self) -> Floats:
        ranks = self.ranked.ranks() - (len(self.values) + 1) / 2
        return ranks / math.sqrt(dot(ranks, ranks))


def _unit_length(values: Floats) -> Floats | None:
    """Values less their mean, scaled so that their squares sum to 1."""
    if len(values) < FEWEST_ROWS or not varies(values):
        return None
    scores = centred(values)
    scores *= 1 / math.sqrt(dot(scores, scores))
    return scores


def cross_table(a: Category, b: Category) -> Floats:
    """Counts of the rows that have both labels."""
    shape = (len(a.labels) + 1, len(b.labels) + 1)
    cells = (a.codes.astype(np.int16) + 1) * shape[1] + b.codes + 1
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)[1:, 1:].astype(float)


def cramers_v(a: Category, b: Category, confidence: float, inflation: float = 1) -> Strength | None:
    """Cramér's V with Bergsma's correction."""
    table = cross_table(a, b)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    n, (height, width) = table.sum(), table.shape
    if min(height, width) < 2 or n <= max(height, width):
        return None
    down, across = table.sum(axis=1, keepdims=True), table.sum(axis=0, keepdims=True)
    expected = down * across / n
    ratio = table / expected
    parts = table * ratio
    influence = (
        2 * ratio - parts.sum(axis=1, keepdims=True) / down - parts.sum(axis=0, keepdims=True) / across
    )
    raw, df = max(parts.sum() / n - 1, 0), (height - 1) * (width - 1)
    # Pearson's test overrates two rare labels that meet once; the likelihood ratio does not.
    deviance = 2 * special.xlogy(table, ratio).sum() / _chance_deviance(expected).mean()
    p = special.chdtrc(df, min(n * raw, deviance) / inflation)
    if n - max(down.max(), across.max()) < FEWEST_ROWS:  # all but a row or two share one label
        p = 1.0
    most = min(k - 1 - (k - 1) ** 2 / (n - 1) for k in table.shape)
    variance = (table * influence**2).sum() / n**2 * inflation
    return _strength(raw, variance, df / (n - 1), most, int(n), p, confidence, inflation)


def correlation_ratio(
    groups: Category, number: Measured, confidence: float, inflation: float = 1
) -> Strength | None:
    """Kelley's epsilon: the correlation ratio less what chance gives."""
    codes: Integers = groups.codes[number.rows]
    if codes.min(initial=0) < 0:
        codes, number = codes[codes >= 0], Measured.of(number.values[codes >= 0])
    if (scores := number.scores) is None:
        return None
    codes = codes.astype(np.intp)
    sizes = groups.sizes if len(codes) == len(groups.codes) else np.bincount(codes)
    n, k = len(codes), int(np.count_nonzero(sizes))
    if k < 2 or n <= k:
        return None
    means = np.bincount(codes, scores) / np.maximum(sizes, 1)
    raw = min(float(sizes @ means**2), 1)
    influence = means.take(codes)
    influence -= scores
    influence *= influence
    influence -= scores * scores * (1 - raw)
    weaker, least_p = raw, _chance_of_same_groups(sizes)
    # In all but large groups, skewed values fool the F test, so the same test on ranks has to agree.
    if sizes[sizes > 0].min() < _ROWS_FOR_KURTOSIS * number.kurtosis:
        weaker = min(raw, float(np.bincount(codes, number.ranks) ** 2 @ (1 / np.maximum(sizes, 1))))
        counts = number.ranked.counts
        if counts.max() > 0.7 * n:  # even ranks mislead when a few unusual rows fall in a small group
            usual = Category(number.ranked.by_row(np.append(counts == counts.max(), 0)), [False, True])
            counted = cramers_v(Category(codes, groups.labels), usual, confidence, inflation)
            least_p = max(least_p, counted.p_value if counted else 0)
    p = max(float(special.betainc(max((n - k) / inflation, 1) / 2, (k - 1) / 2, 1 - weaker)), least_p)
    chance, variance = (k - 1) / (n - 1), dot(influence, influence) * inflation
    return _strength(raw, variance, chance, 1 - chance, n, p, confidence, inflation)


def _chance_of_same_groups(sizes: Integers) -> float:
    """No p-value is below the chance that a shuffle groups the rows just so again: 1 in 6 for 5 and 1."""
    alike = np.unique(sizes[sizes > 0], return_counts=True)[1]
    ways = special.gammaln(sizes + 1).sum() + special.gammaln(alike + 1).sum()
    return math.exp(ways - special.gammaln(sizes.sum() + 1))


def _strength(
    raw: float,
    variance: float,
    chance: float,
    most: float,
    n: int,
    p: float,
    confidence: float,
    inflation: float,
) -> Strength:
    """`raw` is the squared strength before the `chance` part is taken off and it is scaled by `most`."""

    def corrected(root: float) -> float:
        return math.sqrt(min(max((max(root, 0) ** 2 - chance) / most, 0), 1))

    root = math.sqrt(raw)
    by_theory = max(1 - raw / (most + chance), 0) * math.sqrt(inflation / n)
    error = max(math.sqrt(variance / raw) / 2 if raw > 1e-12 else 0, by_theory)
    # The variance runs low when there are few rows to a label, which is when `chance` is large.
    reach = critical_value(confidence, max(n - 2, 1)) * error * math.sqrt(1 + 2 * chance)
    value, none = corrected(root), math.sqrt(chance)
    p = float(p if value else max(p, 0.5))
    beyond = float(nearer_bound(root - none, reach, p, confidence, max(n - 2, 1))) if value else 0
    low = corrected(none + beyond) if beyond > 0 else 0.0
    return Strength(value, low, corrected(max(root, none) + reach), n, p)


def _chance_deviance(expected: Floats) -> Floats:
    """What a cell adds to the likelihood ratio by chance: 1 when well filled, less when nearly empty."""
    return np.interp(np.log(expected), *_deviance_curve(), right=1)


@cache
def _deviance_curve() -> tuple[Floats, Floats]:
    means, counts = np.geomspace(1e-6, 50, 120), np.arange(130)[:, None]
    poisson = np.exp(counts * np.log(means) - means - special.gammaln(counts + 1))
    return np.log(means), 2 * (poisson * special.xlogy(counts, counts / means)).sum(axis=0)

"""Means of per-row scores, and the t tests for their differences."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stats_core.inference import Floats, critical_value, t_test, welch
from stats_core.models.encoding import Codes
from stats_core.models.results import Method, ModelComparison, clipped, unbounded
from stats_core.results import Estimate

NOISE = 1e-12
BLOCK = 32_768


def blocks(rows: int) -> Iterator[slice]:
    """Stretches of rows that fit the processor's cache."""
    return (slice(start, start + BLOCK) for start in range(0, rows, BLOCK))


@dataclass(frozen=True, eq=False)
class Dependence:
    """How rows depend on each other: not at all, as `folds` of one table, or within `clusters`."""

    method: Method = Method.PAIRED_T
    folds: float = math.inf
    clusters: Codes | None = None


INDEPENDENT = Dependence()


def variance_factor(scores: Any, folds: float, method: Method) -> Any:
    """The variance of the mean of so many scores, over that of one.

    Folds share training rows, which adds the test/train ratio (Nadeau and Bengio 2003). Repeats bring no
    new rows, so the cautious test gives them no credit for shrinking the rest.
    """
    return 1 / (np.minimum(scores, folds) if method == Method.CAUTIOUS_T else scores) + 1 / (folds - 1)


class Moments:
    """What the t tests need from a column, in one pass over its blocks and in units of `size`."""

    def __init__(self, parts: Iterable[Floats], size: float, dependence: Dependence = INDEPENDENT) -> None:
        self.size, self.dependence, clusters = size, dependence, dependence.clusters
        self.n = self.above = self.below = 0
        by_cluster = np.zeros(0 if clusters is None else clusters.max() + 1)
        origin, reach, sums = 0.0, 0.0, np.zeros(3)
        for part in parts:
            self.above += int(np.count_nonzero(part > 0))
            self.below += int(np.count_nonzero(part < 0))
            origin = origin if self.n else float(part.mean())  # near the mean, so that powers keep digits
            centred = part - origin
            squares = centred * centred
            sums += centred.sum(), squares.sum(), np.einsum("i,i", squares, centred)
            reach = max(reach, squares.max())
            if clusters is not None:
                np.add.at(by_cluster, clusters[self.n : self.n + len(part)], centred)
            self.n += len(part)
        shift, second, third = (sums / self.n).tolist()
        self.mean, self.varies = origin + shift, 2 * math.sqrt(reach) > NOISE
        self.variance = max(second - shift**2, 0.0) * self.n / max(self.n - 1, 1)
        self.cubes = (third - 3 * shift * second + 2 * shift**3) * self.n
        self._by_cluster, self._shift = by_cluster, shift

    def as_independent(self, size: float) -> tuple[float, float]:
        """The variance of the mean in units of `size`, and its degrees of freedom, for unrelated rows."""
        return self.variance / self.n * (self.size / size) ** 2, self.n - 1

    def spread(self) -> tuple[float, float]:
        """The same for the rows as they are. Clusters get the leave-one-out jackknife."""
        rows = self.dependence
        if rows.clusters is None:
            return self.variance * float(variance_factor(self.n, rows.folds, rows.method)), self.n - 1
        sizes = np.bincount(rows.clusters).astype(float)
        shifts = (self._by_cluster - sizes * self._shift) / (self.n - sizes)
        df = max(self.n**2 / float(sizes @ sizes) - 1, 1)  # uneven clusters count for fewer
        return float(shifts @ shifts) * (1 - 1 / len(sizes)), df


class Sample(Moments):
    """One model's scores. Dividing by the largest keeps the squares of huge and tiny ones in range."""

    def __init__(self, values: Floats, dependence: Dependence = INDEPENDENT) -> None:
        self.values, size = values, size_of(values)
        super().__init__((values[rows] / size for rows in blocks(len(values))), size, dependence)

    def interval(self, confidence: float, *, skewed: bool = False) -> Estimate:
        """A t interval for the mean. For `skewed` losses the long side reaches further (Willink 2005)."""
        if not self.varies:
            return unbounded(self.mean * self.size)
        variance, df = self.spread()
        below = above = t = critical_value(confidence, df)
        if skewed and (lean := self.cubes / (self.variance * (self.n - 1)) ** 1.5 / 6) > 1e-9:
            above = max(t, (1 - math.cbrt(1 - 6 * lean * (t + lean))) / (2 * lean))
        error = math.sqrt(variance)
        return Estimate(self.mean, self.mean - below * error, self.mean + above * error).scaled(self.size)


def size_of(*columns: Floats) -> float:
    """The largest magnitude. The floor lets a column of zeros be divided by it."""
    return float(max(1e-320, *(max(each.max(), -each.min()) for each in columns)))


def paired_gaps(a: Floats, b: Floats, size: float) -> Floats:
    """a − b in units of `size`, with floating-point noise around zero removed."""
    gaps = a - b
    gaps[np.abs(gaps) <= NOISE * np.abs(a)] = 0
    gaps /= size
    return gaps


def without_spread(gap: float, rows: int, method: Method) -> ModelComparison:
    """One row, or the same gap on every row: there is no variation to measure the gap against."""
    if rows < 2:
        return ModelComparison(unbounded(gap), None, Method.NONE)
    return ModelComparison(unbounded(gap), None if gap else 1.0, method, constant=True)


def paired_t(a: Sample, b: Sample, confidence: float) -> ModelComparison:
    size, rows = max(a.size, b.size), a.dependence
    gaps = Moments((paired_gaps(a.values[at], b.values[at], size) for at in blocks(a.n)), size, rows)
    if gaps.varies:
        (variance, df), plain = gaps.spread(), gaps.as_independent(size)
        variance = variance if math.sqrt(variance) > 1e-15 else plain[0]  # clusters that agree exactly
        naive = _student(a, b, size) if rows is INDEPENDENT else plain
        found = tested(gaps.mean, (variance, df), naive, rows.method, confidence).scaled(size)
        if rows.method == Method.CAUTIOUS_T:
            error = math.sqrt(gaps.variance * variance_factor(a.n, rows.folds, Method.CORRECTED_T))
            found = replace(found, published_p_value=t_test(gaps.mean, error, df, confidence)[1])
    else:
        found = without_spread(gaps.mean * size, a.n, rows.method)
    return replace(found, above=gaps.above, level=a.n - gaps.above - gaps.below, below=gaps.below)


def welch_t(a: Sample, b: Sample, confidence: float) -> ModelComparison:
    size, fewest = max(a.size, b.size), min(a.n, b.n)
    gap = a.mean * (a.size / size) - b.mean * (b.size / size)
    gap *= abs(gap) > NOISE
    if fewest < 2 or not any(each.varies and each.size / size > NOISE for each in (a, b)):
        return without_spread(gap * size, fewest, Method.WELCH)
    error, df = welch(*a.as_independent(size), *b.as_independent(size))
    # Satterthwaite's estimate is too generous when a handful of runs happens to look steady.
    df = df if fewest > 4 else min(df, 2 * (fewest - 1))
    return tested(gap, (error**2, df), _student(a, b, size), Method.WELCH, confidence).scaled(size)


def _student(a: Sample, b: Sample, size: float) -> tuple[float, float]:
    df = a.n + b.n - 2
    squares = sum(each.variance * (each.n - 1) * (each.size / size) ** 2 for each in (a, b))
    return squares / df * (1 / a.n + 1 / b.n), df


def tested(
    gap: float,
    right: tuple[float, float],
    naive: tuple[float, float],
    method: Method,
    confidence: float,
    reach: float = math.inf,
) -> ModelComparison:
    """The right and the naive test, each from a variance and its degrees of freedom, within ±`reach`."""
    (interval, p), (usual, usual_p) = (
        t_test(gap, math.sqrt(variance), df, confidence) for variance, df in (right, naive)
    )
    return ModelComparison(
        clipped(interval, -reach, reach),
        p,
        method,
        standard_error=math.sqrt(right[0]),
        naive=clipped(usual, -reach, reach),
        naive_p_value=usual_p,
    )

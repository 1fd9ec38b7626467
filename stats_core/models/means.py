"""Means of per-row scores, and the t tests for their differences."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stats_core.inference import Floats, critical_value, t_test, welch
from stats_core.models.encoding import Codes
from stats_core.models.results import Method, ModelComparison, clipped, unbounded
from stats_core.results import Estimate

NOISE = 1e-12


@dataclass(frozen=True, eq=False)
class Dependence:
    """How rows depend on each other: not at all, as `folds` of one table, or within `clusters`."""

    method: Method = Method.PAIRED_T
    folds: float = math.inf
    clusters: Codes | None = None


INDEPENDENT = Dependence()


def variance_factor(scores: Any, folds: float, method: Method) -> Any:
    """The variance of the mean of so many scores, over that of one.

    Folds share training rows, which adds the test/train ratio (Nadeau and Bengio). Repeats bring no
    new rows, so the cautious test gives them no credit for shrinking the rest.
    """
    return 1 / (np.minimum(scores, folds) if method == Method.CAUTIOUS_T else scores) + 1 / (folds - 1)


class Sample:
    """A column of scores. Its moments are in units of `size`, so that huge and tiny squares stay in range."""

    def __init__(self, values: Floats, dependence: Dependence = INDEPENDENT) -> None:
        self.values, self.dependence, self.n, self.size = values, dependence, len(values), size_of(values)
        centred = values / self.size
        self.mean, self.varies = float(centred.mean()), bool(np.ptp(centred) > NOISE)
        centred -= self.mean
        self.variance = float(np.einsum("i,i", centred, centred)) / max(self.n - 1, 1)

    def as_independent(self, size: float) -> tuple[float, float]:
        """The variance of the mean in units of `size`, and its degrees of freedom, for unrelated rows."""
        return self.variance / self.n * (self.size / size) ** 2, self.n - 1

    def spread(self) -> tuple[float, float]:
        """The same for the rows as they are. Clusters get the leave-one-out jackknife."""
        rows = self.dependence
        if rows.clusters is None:
            return self.variance * float(variance_factor(self.n, rows.folds, rows.method)), self.n - 1
        sizes = np.bincount(rows.clusters).astype(float)
        shifts = np.bincount(rows.clusters, self.values / self.size - self.mean) / (self.n - sizes)
        df = max(self.n**2 / float(sizes @ sizes) - 1, 1)  # uneven clusters count for fewer
        return float(shifts @ shifts) * (1 - 1 / len(sizes)), df

    def interval(self, confidence: float, *, skewed: bool = False) -> Estimate:
        """A t interval for the mean. For `skewed` losses the long side reaches further (Willink)."""
        if not self.varies:
            return unbounded(self.mean * self.size)
        variance, df = self.spread()
        below = above = t = critical_value(confidence, df)
        if skewed and (lean := self._cubes() / (self.variance * (self.n - 1)) ** 1.5 / 6) > 1e-9:
            above = max(t, (1 - math.cbrt(1 - 6 * lean * (t + lean))) / (2 * lean))
        error = math.sqrt(variance)
        return Estimate(self.mean, self.mean - below * error, self.mean + above * error).scaled(self.size)

    def _cubes(self) -> float:
        centred = self.values / self.size - self.mean
        return float(np.einsum("i,i,i", centred, centred, centred))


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
    gaps = Sample(paired_gaps(a.values, b.values, size), rows)
    mean = gaps.mean * gaps.size
    if np.ptp(gaps.values) > NOISE:
        (variance, df), plain = gaps.spread(), gaps.as_independent(1)
        variance *= gaps.size**2
        variance = variance if math.sqrt(variance) > 1e-15 else plain[0]  # clusters that agree exactly
        naive = _student(a, b, size) if rows is INDEPENDENT else plain
        found = tested(mean, (variance, df), naive, rows.method, confidence).scaled(size)
        if rows.method == Method.CAUTIOUS_T:
            error = math.sqrt(gaps.variance * variance_factor(a.n, rows.folds, Method.CORRECTED_T))
            found = replace(found, published_p_value=t_test(gaps.mean, error, df, confidence)[1])
    else:
        found = without_spread(mean * size, a.n, rows.method)
    above, below = int(np.count_nonzero(gaps.values > 0)), int(np.count_nonzero(gaps.values < 0))
    return replace(found, above=above, level=a.n - above - below, below=below)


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

"""Means of per-row scores, and the t tests for their differences."""

import math
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm

from stats_core.inference import Floats, critical_value, t_test, welch
from stats_core.models.encoding import Codes
from stats_core.models.results import Method, ModelComparison, clipped, unbounded
from stats_core.results import Estimate

# A standard error and its degrees of freedom.
Error: TypeAlias = tuple[float, float]
# Differences below this share of the scores are floating-point noise.
NOISE = 1e-12


@dataclass(frozen=True, eq=False)
class Dependence:
    """How rows depend on each other: not at all, as `folds` of one table, or within `clusters`."""

    method: Method = Method.PAIRED_T
    folds: float = math.inf
    clusters: Codes | None = None
    cluster_count: int | None = None


INDEPENDENT = Dependence()


def variance_factor(scores: Any, folds: float, method: Method) -> Any:
    """The variance of the mean of so many scores, over that of one.

    Folds share training rows, which adds the test/train ratio (Nadeau and Bengio). Repeats bring no
    new rows, so the cautious test gives them no credit for shrinking the rest.
    """
    return 1 / (np.minimum(scores, folds) if method == Method.CAUTIOUS_T else scores) + 1 / (folds - 1)


class Sample:
    """A column of scores and its moments. Nothing is squared outside `norm`, so any unit stays in range."""

    def __init__(self, values: NDArray[Any], dependence: Dependence = INDEPENDENT) -> None:
        self.values, self.dependence, self.n = values, dependence, len(values)
        low, high = float(values.min()), float(values.max())
        self.mean, self.range, self.size = float(values.mean()), high - low, max(high, -low)
        self.varies = self.range > NOISE * self.size
        lengths = [norm(piece - self.mean, check_finite=False) for piece in _pieces(values)]
        self.std = math.hypot(*lengths) / math.sqrt(max(self.n - 1, 1))

    def plain_error(self) -> Error:
        """The standard error of the mean, if the rows were unrelated."""
        return self.std / math.sqrt(self.n), self.n - 1

    def error(self) -> Error:
        """The standard error of the mean, for related rows too. Clusters get the leave-one-out jackknife."""
        rows = self.dependence
        if rows.clusters is None:
            return self.std * math.sqrt(variance_factor(self.n, rows.folds, rows.method)), self.n - 1
        sizes = np.bincount(rows.clusters).astype(float)
        shifts = np.bincount(rows.clusters, self.values - self.mean) / (self.n - sizes)
        df = max(self.n**2 / float(sizes @ sizes) - 1, 1)  # uneven clusters count for fewer
        return float(norm(shifts)) * math.sqrt(1 - 1 / len(sizes)), df

    def interval(self, confidence: float, *, skewed: bool = False) -> Estimate:
        """A t interval for the mean. For `skewed` losses the long side reaches further (Willink)."""
        if not self.varies:
            return unbounded(self.mean)
        error, df = self.error()
        below = above = t = critical_value(confidence, df)
        if skewed:
            standardised = ((piece - self.mean) / self.std for piece in _pieces(self.values))
            lean = sum(float(z * z @ z) for z in standardised) / (self.n - 1) ** 1.5 / 6
            above = max(t, (1 - math.cbrt(1 - 6 * lean * (t + lean))) / (2 * lean)) if lean > 1e-9 else t
        return Estimate(self.mean, self.mean - below * error, self.mean + above * error)


def _pieces(values: Floats) -> list[Floats]:
    """Views that fit the processor's cache, so that a long column needs no copies of its own length."""
    return [values[start : start + 8192] for start in range(0, len(values), 8192)]


def paired_gaps(a: Floats, b: Floats) -> Floats:
    """a − b, with floating-point noise around zero removed."""
    gaps = a - b
    for gap, score in zip(_pieces(gaps), _pieces(a), strict=True):
        gap[np.abs(gap) <= NOISE * np.abs(score)] = 0
    return gaps


def without_spread(gap: float, rows: int, method: Method) -> ModelComparison:
    """One row, or the same gap on every row: there is no variation to measure the gap against."""
    if rows < 2:
        return ModelComparison(unbounded(gap), None, Method.NONE)
    return ModelComparison(unbounded(gap), None if gap else 1.0, method, constant=True)


def paired_t(a: Sample, b: Sample, confidence: float) -> ModelComparison:
    size, rows = max(a.size, b.size), a.dependence
    gaps = Sample(paired_gaps(a.values, b.values), rows)
    if gaps.range > NOISE * size:
        (error, df), plain = gaps.error(), gaps.plain_error()
        error = error if error > 1e-15 * size else plain[0]  # clusters that agree exactly
        naive = _student(a, b) if rows is INDEPENDENT else plain
        found = tested(gaps.mean, (error, df), naive, rows.method, confidence)
        if rows.method == Method.CAUTIOUS_T:
            error = gaps.std * math.sqrt(variance_factor(a.n, rows.folds, Method.CORRECTED_T))
            found = replace(found, published_p_value=t_test(gaps.mean, error, df, confidence)[1])
    else:
        found = without_spread(gaps.mean, a.n, rows.method)
    above, below = int(np.count_nonzero(gaps.values > 0)), int(np.count_nonzero(gaps.values < 0))
    return replace(found, above=above, level=a.n - above - below, below=below)


def welch_t(a: Sample, b: Sample, confidence: float) -> ModelComparison:
    size, fewest = max(a.size, b.size), min(a.n, b.n)
    gap = a.mean - b.mean if abs(a.mean - b.mean) > NOISE * size else 0.0
    if fewest < 2 or max(a.range, b.range) <= NOISE * size:
        return without_spread(gap, fewest, Method.WELCH)
    error, df = welch((a.std / size) ** 2 / a.n, a.n - 1, (b.std / size) ** 2 / b.n, b.n - 1)
    # Satterthwaite's estimate is too generous when a handful of runs happens to look steady.
    df = df if fewest > 4 else min(df, 2 * (fewest - 1))
    return tested(gap, (error * size, df), _student(a, b), Method.WELCH, confidence)


def _student(a: Sample, b: Sample) -> Error:
    df = a.n + b.n - 2
    pooled = math.hypot(*(each.std * math.sqrt((each.n - 1) / df) for each in (a, b)))
    return pooled * math.sqrt(1 / a.n + 1 / b.n), df


def tested(
    gap: float, right: Error, naive: Error, method: Method, confidence: float, reach: float = math.inf
) -> ModelComparison:
    """The right and the naive test of a gap, with their intervals kept within ±`reach`."""
    (interval, p), (usual, usual_p) = (t_test(gap, *each, confidence) for each in (right, naive))
    interval, usual = (clipped(each, -reach, reach) for each in (interval, usual))
    return ModelComparison(interval, p, method, standard_error=right[0], naive=usual, naive_p_value=usual_p)

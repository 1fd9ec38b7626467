"""Durations in one or more parts, and each part's exact percentiles with their intervals."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from scipy import special

from stats_core.inference import Floats, tail
from stats_core.latency.clustering import DesignEffect, batch_edges, batch_hits, clustering, runs_test
from stats_core.latency.parts import Counts, Flags, listed, reduced, slices
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

PERCENTILES: tuple[float, ...] = (50, 90, 95, 99, 99.9)
KEY_PERCENTILES: tuple[float, ...] = (50, 95, 99)

# Where each rule looks in `n` sorted values, counting from 0 (Hyndman and Fan's types 7, 6 and 1).
RULES: dict[str, Callable[[Counts, Floats], Floats]] = {
    "k6": lambda n, p: (n - 1) * p / 100,
    "jmeter": lambda n, p: (n + 1) * p / 100 - 1,
    "nearest": lambda n, p: np.ceil(np.round(n * p / 100, 6)) - 1,
}


def requests_needed(p: float, confidence: float = 0.95, inflation: float = 1) -> int:
    """The fewest requests that give a percentile both bounds: 72 for p95, 368 for p99."""
    return math.ceil(inflation * math.log(tail(confidence)) / math.log(max(p, 100 - p) / 100))


def is_sorted(values: Floats) -> bool:
    """Whether values only rise or only fall, so that their order says nothing about when they happened."""
    index = pd.Index(values, copy=False)
    return index.is_monotonic_increasing or index.is_monotonic_decreasing


def _sort(values: Floats, counts: Counts | None, cuts: Counts) -> tuple[Floats, Counts | None]:
    """The values in rising order within each part, and the running total of their counts."""
    if counts is not None:
        order = np.concatenate([part.start + values[part].argsort() for part in slices(cuts)])
        return values[order], np.cumsum(counts[order])
    rising = values.copy()
    for part in slices(cuts):
        rising[part].sort()
    return rising, None


class Sample:
    """Finite values, `in_order` of arrival or not, each standing for `counts` requests or one.

    The last axis of every array runs over the parts, and a whole run is one part. An empty part has NaN for
    its percentiles. Each pass over the values is remembered, so asking again costs nothing.
    """

    def __init__(self, values: Floats, counts: Counts | None, cuts: Counts, *, in_order: bool) -> None:
        self.values, self.counts, self.cuts = values, counts, cuts
        self.in_order = in_order and counts is None
        self.sizes: Counts = np.diff(cuts) if counts is None else reduced(np.add, counts, cuts)
        self.n = int(self.sizes.sum())
        # Not a `cached_property`, whose one lock in Python 3.11 would make two runs sort in turn.
        self._sorted = cache(partial(_sort, values, counts, cuts))
        self._edges = batch_edges(cuts)
        self._hits: dict[float, Counts] = {}

    @cached_property
    def lowest(self) -> Floats:
        return reduced(np.minimum, self.values, self.cuts)

    @cached_property
    def highest(self) -> Floats:
        return reduced(np.maximum, self.values, self.cuts)

    @cached_property
    def means(self) -> Floats:
        scale = 1.0 if self._magnitude < 1e280 else 2.0**64  # sums must not overflow
        values = self.values if scale == 1 else self.values / scale
        sums = reduced(np.add, values if self.counts is None else values * self.counts, self.cuts)
        means: Floats = sums / np.where(self.sizes, self.sizes, np.nan) * scale
        return means.clip(self.lowest, self.highest)

    @cached_property
    def std(self) -> float | None:
        """Of a sample in one part, with divisor n − 1."""
        size = self._magnitude
        scale = size if size > 1e100 or 0 < size < 1e-100 else 1  # squares must neither overflow nor vanish
        gaps = (self.values if scale == 1 else self.values / scale) - self.means[0] / scale
        squares = gaps @ (gaps if self.counts is None else gaps * self.counts)
        return math.sqrt(squares / (self.n - 1)) * scale if self.n > 1 else None

    def percentiles(self, ps: Sequence[float], rule: str = "k6") -> Floats:
        """A row for each of `ps`."""
        if rule not in RULES:
            raise InputError(msg("The percentile rule must be one of {rules}.", rules=list(RULES)))
        position = RULES[rule](self.sizes, np.array(ps, float)[:, None]).clip(0, self.sizes - 1)
        below, above = self.at(np.stack([np.floor(position), np.ceil(position)]))
        between: Floats = below + (above - below) * (position % 1)
        return between

    def clustering(self, ps: tuple[float, ...]) -> DesignEffect:
        """Given any sign of it, the larger of that at a percentile and that in a tail three times as wide.

        A run that was spared the long bursts has both a low percentile and little clustering to show there.
        """
        if not self.in_order:
            return DesignEffect(np.ones((len(ps), 1)), np.full((len(ps), 1), np.inf))
        found = self._clustering_at(ps)
        signs = self._autocorrelated | np.isfinite(found.df)
        wider = [max(50, 100 - 3 * (100 - p)) if signs[at].any() else p for at, p in enumerate(ps)]
        return found.at_least(self._clustering_at(wider), signs) if signs.any() else found

    def estimates(
        self, ps: Sequence[float], confidence: float = 0.95, rule: str = "k6"
    ) -> dict[float, list[Estimate]]:
        """Each percentile between two order statistics, whose ranks are binomial on the effective count.

        An unusual percentile borrows the clustering of the nearest usual one.
        """
        values, side = self.percentiles(ps, rule), tail(confidence)
        nearest = (min(PERCENTILES, key=lambda usual: abs(math.log((100 - usual) / (100 - p)))) for p in ps)
        inflation = self.clustering(tuple(nearest)).inflation(confidence)
        # Below a percentile lies its own share of the values, and above it the rest.
        shares = np.array(ps)[:, None] / 100
        shares, effective = np.stack([shares, 1 - shares]), self.sizes / inflation
        bounded = effective * np.log1p(-shares) <= math.log(side)
        beyond = np.floor((special.bdtrik(side, effective, shares) + 0.5) * inflation - 0.5)
        under, over = np.where(bounded, np.fmax(beyond, 0), 0)
        low, high = self.at(np.stack([under, self.sizes - 1 - over]))
        low = np.minimum(np.where(bounded[0], low, -math.inf), values)
        high = np.maximum(np.where(bounded[1], high, math.inf), values)
        return dict(zip(ps, map(listed, values, low, high), strict=True))

    def at(self, ranks: Floats) -> Floats:
        """The values at whole ranks, which count from 0 in each part."""
        found, filled = np.full(ranks.shape, np.nan), self.sizes > 0
        firsts, (values, ends) = np.cumsum(self.sizes) - self.sizes, self._sorted()
        places = (firsts + ranks.astype(np.int64))[..., filled]
        found[..., filled] = values[places if ends is None else np.searchsorted(ends, places, side="right")]
        return found

    def count_below(self, limits: Floats) -> Counts:
        """Of a sample in one part."""
        values, ends = self._sorted()
        places = np.searchsorted(values, limits)
        return places if ends is None else np.where(places > 0, ends[places - 1], 0)

    @property
    def _magnitude(self) -> float:
        return float(max(self.highest.max(), -self.lowest.min()))

    @cached_property
    def _autocorrelated(self) -> Flags:
        (slower,) = self._slower_than([50])
        self._hits[50] = batch_hits(slower, self._edges)
        return runs_test(slower, self.cuts)

    def _clustering_at(self, ps: Sequence[float]) -> DesignEffect:
        suspected = self._autocorrelated
        if new := sorted(set(ps) - set(self._hits)):
            hits = [batch_hits(slower, self._edges) for slower in self._slower_than(new)]
            self._hits.update(zip(new, hits, strict=True))
        return clustering(np.array([self._hits[p] for p in ps]), self._edges, suspected)

    def _slower_than(self, ps: Sequence[float]) -> Iterator[Flags]:
        """The marks for each percentile in turn, in the same array."""
        limits = self.at(np.floor((self.sizes - 1) * np.array(ps)[:, None] / 100))
        limits = np.where(limits < self.highest, limits, np.nextafter(limits, -np.inf))  # a heap at the top
        slower = np.empty(self.values.size, bool)
        for row in limits.tolist():
            for part, limit in zip(slices(self.cuts), row, strict=True):
                np.greater(self.values[part], limit, out=slower[part])
            yield slower

"""Slow or failed requests come in bursts, so a run is worth fewer independent requests than it holds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from stats_core.inference import Floats, tail
from stats_core.latency.parts import Counts, Flags, counted, listed
from stats_core.results import Estimate

BATCHES = 20
FEWEST_TO_BATCH = 2 * BATCHES


class DesignEffect(NamedTuple):
    """For each part, the variance of a count over what independence would give, and the degrees of freedom
    of the batches that measured it. They are infinite for a part that is taken as independent.
    """

    ratio: Floats
    df: Floats

    def inflation(self, confidence: float) -> Floats:
        """How many requests are worth one independent request, allowing for the ratio's own error."""
        t_over_z = special.stdtrit(self.df, tail(confidence)) / special.ndtri(tail(confidence))
        return np.where(np.isinf(self.df), 1.0, np.maximum(1.0, self.ratio * t_over_z**2))

    def unless(self, where: Flags, other: "DesignEffect") -> "DesignEffect":
        return DesignEffect(np.where(where, other.ratio, self.ratio), np.where(where, other.df, self.df))

    def at_least(self, other: "DesignEffect", where: Flags | bool = True) -> "DesignEffect":
        return self.unless(where & (other.ratio > self.ratio), other)


INDEPENDENT = DesignEffect(np.ones(1), np.full(1, np.inf))


def runs_test(flags: Flags, cuts: Counts) -> Flags:
    """Whether neighbours agree more often than chance allows (the runs test, one-sided at 1%)."""
    n, switched = np.diff(cuts), np.append(False, flags[1:] != flags[:-1])[: flags.size]
    switched[cuts[:-1][n > 0]] = False  # a part's first request has no neighbour before it
    share, switches = counted(flags, cuts) / np.maximum(n, 1), counted(switched, cuts)
    fewer: Flags = switches < 2 * share * (1 - share) * (n - 1 - 2.33 * np.sqrt(n))
    return fewer & (n >= FEWEST_TO_BATCH)


def batch_edges(cuts: Counts) -> Counts:
    """A row of edges for each part."""
    return cuts[:-1, None] + np.arange(BATCHES + 1) * np.diff(cuts)[:, None] // BATCHES


def batch_hits(flags: Flags, edges: Counts) -> Counts:
    return counted(flags, np.append(edges[:, :-1], flags.size)).reshape(-1, BATCHES)


@np.errstate(divide="ignore", invalid="ignore")  # in parts that are too short, or all alike
def clustering(hits: Counts, edges: Counts, suspected: Flags) -> DesignEffect:
    """Measure it by batch means. Unless it is `suspected`, the batches must show it (a chi-square test)."""
    n = edges[:, -1] - edges[:, 0]
    rate = hits.sum(axis=-1) / n

    def measure(hits: Counts, sizes: Counts) -> DesignEffect:
        spread = ((hits - sizes * rate[..., None]) ** 2 / np.maximum(sizes, 1)).sum(axis=-1) / (
            rate * (1 - rate)
        )
        df = np.broadcast_to(np.maximum(np.count_nonzero(sizes, axis=-1) - 1.0, 1), rate.shape)
        return DesignEffect(spread / df, df)

    found = measure(hits, np.diff(edges))
    level = np.where(np.minimum(rate, 1 - rate) * n >= BATCHES, 0.05, 0.001)  # too eager on sparse counts
    shown = suspected | (special.chdtrc(found.df, found.ratio * found.df) <= level)
    shown &= (n >= FEWEST_TO_BATCH) & (rate > 0) & (rate < 1)
    # Bursts that are long beside a batch spill into the next one, which hides them. Longer batches hold them.
    if (spills := shown & (found.ratio * 10 > n / BATCHES)).any():
        found = found.at_least(measure(hits[..., ::2] + hits[..., 1::2], np.diff(edges[:, ::2])), spills)
    return INDEPENDENT.unless(shown, found)


@dataclass(frozen=True, eq=False)
class Proportion:
    """So many requests out of so many, in each part. `unseen` is clustering that luck may have spared it."""

    hits: Counts | Floats
    n: Counts
    clustering: DesignEffect = INDEPENDENT
    unseen: DesignEffect = INDEPENDENT

    def estimates(self, confidence: float = 0.95) -> list[Estimate]:
        """Clopper and Pearson's interval on the effective counts (Korn and Graubard)."""
        side, hits, rest = tail(confidence), self.hits, self.n - self.hits
        down, up = (
            each.inflation(confidence) for each in (self.clustering, self.clustering.at_least(self.unseen))
        )
        low = np.where(hits, special.betaincinv(hits / down, rest / down + 1, side), 0)
        high = np.where(rest, special.betaincinv(hits / up + 1, rest / up, 1 - side), 1)
        return listed(hits / self.n, low, high)

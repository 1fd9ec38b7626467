"""How Welch's statistic is spread when the groups are alike and the data is far from normal.

Values are gathered in bins by rank, singly at the extremes and ever wider towards the middle. A permutation
then only draws how many of each bin land in the smaller group, so its cost does not grow with the rows.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from stats_core.ab.counted import Counts, Ranked
from stats_core.inference import Floats

PERMUTATIONS = 6000
_SCORES = np.linspace(-3, 3, 121)
_FAR = 1000.0


class Bins(NamedTuple):
    sizes: NDArray[np.int64]
    means: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class NullDistribution:
    """The quantiles of a statistic at rising normal scores, to convert each into the other."""

    scores: Floats
    quantiles: Floats

    def quantile(self, score: float) -> float:
        return float(np.interp(score, self.scores, self.quantiles))

    def score(self, statistic: float) -> float:
        return float(np.interp(statistic, self.quantiles, self.scores))


def t_to_z(t: Any, df: Any) -> Any:
    """Student's t on about the normal's scale (Wallace), so that permutations of unlike df compare."""
    return np.sign(t) * np.sqrt((df - 0.5) * np.log1p(t * t / df))


def z_to_t(z: float, df: float) -> float:
    return math.copysign(math.sqrt(df * math.expm1(min(z * z / (df - 0.5), 200))), z)


def bins_of(values: Floats, counts: Counts = None) -> Bins:
    ranked = Ranked(values, counts)
    middle = ranked.at(ranked.size // 2)
    # The commonest value, such as zero revenue, is kept apart from its neighbours.
    tie = ranked.ranks_of(middle)
    edges = _rank_edges(ranked.size)
    edges = np.union1d(edges[(edges < tie[0]) | (edges > tie[1])], tie)
    sizes, gaps = np.diff(edges), ranked.values - middle
    means = ranked.sums(gaps, edges) / sizes
    gaps *= gaps
    return Bins(sizes, means, np.maximum(ranked.sums(gaps, edges) / sizes - means**2, 0))


def assumed_bins(users: int, buyers: int, sigma: float) -> Bins:
    """The bins of an amount that is log-normal for `buyers` of the users and zero for the rest."""
    edges = _rank_edges(buyers) if sigma > 0.3 else np.array([0, buyers])  # near enough to one price
    sizes, cuts = np.diff(edges), special.ndtri(edges / buyers)
    means = np.diff(special.ndtr(cuts - sigma)) * buyers / sizes
    squares = math.exp(sigma**2) * np.diff(special.ndtr(cuts - 2 * sigma)) * buyers / sizes
    variances = np.maximum(squares - means**2, 0)
    # The zeros go first: the draws for the other bins are then of few users, and quick.
    return Bins(np.append(users - buyers, sizes), np.append(0, means), np.append(0, variances))


def null_distribution(bins: Bins, control: int, treatment: int, rng: np.random.Generator) -> NullDistribution:
    """The permutation distribution of the statistic for treatment − control (Janssen)."""
    sizes, means, variances = bins
    small, large = sorted((control, treatment))
    few = small < 10 * sizes.size and large < 10**6  # dealing them out singly is then the quicker way
    counts = rng.multivariate_hypergeometric(
        sizes, small, PERMUTATIONS, method="count" if few else "marginals"
    ).astype(float)
    within = np.sqrt(counts * (sizes - counts) * (variances / np.maximum(sizes - 1, 1)))
    within *= rng.standard_normal(counts.shape)
    sums = counts @ means + within.sum(axis=1)
    squares = counts @ (means**2 + variances) + 2 * within @ means
    rest, rest_squares = sizes @ means - sums, sizes @ (means**2 + variances) - squares
    floor = 1e-15 * float(sizes @ (means**2 + variances)) + 1e-100
    v_small = np.maximum(squares - sums**2 / small, floor) / (small * (small - 1.0))
    v_large = np.maximum(rest_squares - rest**2 / large, floor) / (large * (large - 1.0))
    share = v_small / (v_small + v_large)
    df = 1 / (share**2 / (small - 1) + (1 - share) ** 2 / (large - 1))
    draws = t_to_z((sums / small - rest / large) / np.sqrt(v_small + v_large), df)
    draws = np.concatenate([draws, -draws]) if small == large else draws if treatment == small else -draws
    # A hair outwards, so that a permutation that ties with the data counts as at least as extreme.
    quantiles = np.quantile(draws, special.ndtr(_SCORES)) + 1e-6 * _SCORES
    # Past the reach of the permutations, each tail goes on at its last slope, and at least at the normal's.
    down, up = max(quantiles[20] - quantiles[0], 1), max(quantiles[-1] - quantiles[-21], 1)
    return NullDistribution(
        np.concatenate([[_SCORES[0] - _FAR], _SCORES, [_SCORES[-1] + _FAR]]),
        np.concatenate([[quantiles[0] - _FAR * down], quantiles, [quantiles[-1] + _FAR * up]]),
    )


def widest(nulls: list[NullDistribution]) -> NullDistribution:
    """Each tail from whichever of these reaches furthest."""
    scores, quantiles = nulls[0].scores, np.array([each.quantiles for each in nulls])
    return NullDistribution(scores, np.where(scores > 0, quantiles.max(axis=0), quantiles.min(axis=0)))


def _rank_edges(count: int) -> NDArray[np.int64]:
    ranks = np.cumsum(np.floor(1.5 ** np.arange(-1, 70)).clip(1)).astype(np.int64)
    ranks = ranks[ranks <= count // 2]
    return np.unique(np.concatenate([[0, count], ranks, count - ranks]))

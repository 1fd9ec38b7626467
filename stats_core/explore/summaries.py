"""The one pass over the rows that comparing groups needs. Its statistics are made from these alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from stats_core.ab.counted import some
from stats_core.ab.means import Moments, moments
from stats_core.correlation.arrays import Integers
from stats_core.inference import Floats


@dataclass(frozen=True, eq=False)
class Summary:
    """One group. `counts` says how often each of the rising `values` occurs, exactly or in bins."""

    n: int
    mean: float
    variance: float
    values: Floats
    counts: Integers
    moments: Moments

    @classmethod
    def of(cls, numbers: Floats, rows: Integers | None = None) -> "Summary":
        """Each of the `numbers` stands for one row, or for so many `rows`."""
        values, counts = np.unique(numbers, return_counts=True)
        if rows is not None:
            counts = np.bincount(np.searchsorted(values, numbers), rows).astype(np.int64)
        found = moments(values, counts)
        return cls(found.sample.users, found.sample.mean, found.sample.variance, values, counts, found)

    @classmethod
    def pooled(cls, parts: Sequence["Summary"]) -> "Summary":
        return cls.of(
            np.concatenate([each.values for each in parts]), np.concatenate([each.counts for each in parts])
        )

    def ranked(self, rank: float) -> float:
        """The value at a rank from 1 to n, between two values where the rank is a fraction."""
        places = np.searchsorted(self.counts.cumsum(), [np.floor(rank), np.ceil(rank)])
        low, high = self.values[places]
        return float(low + rank % 1 * (high - low))

    @property
    def median(self) -> float:
        return self.ranked((self.n + 1) / 2)


class Shared(NamedTuple):
    """The people who are in both of two groups, and the covariance of their two values."""

    n: int
    covariance: float


@dataclass(frozen=True, eq=False)
class Summaries:
    """By the place of each group's label. `shared` has the pairs of groups with people in common."""

    groups: dict[int, Summary]
    shared: dict[tuple[int, int], Shared]


def summarize(
    values: Floats, groups: Integers, units: Integers | None = None, counts: Integers | None = None
) -> Summaries:
    """Rows have no blanks. With `units`, each person counts once in a group, by their average."""
    shared = {}
    if units is not None:
        each = pd.Series(values).groupby([units, groups]).mean()
        values, groups, people = each.to_numpy(), each.index.get_level_values(1).to_numpy(), each.unstack()
        places, filled = people.columns.to_numpy().tolist(), people.notna().to_numpy(float)
        both = filled.T @ filled
        covariance = pd.DataFrame(people).cov().to_numpy() if len(people) > 1 else both
        shared = {
            (places[a], places[b]): Shared(int(both[a, b]), float(covariance[a, b]))
            for a, b in combinations(range(len(places)), 2)
            if both[a, b] >= 2
        }
    present = np.flatnonzero(np.bincount(groups)).tolist()
    return Summaries(
        {at: Summary.of(values[groups == at], some(counts, groups == at)) for at in present}, shared
    )

"""Values that each stand for one user or, with `counts`, for so many. An engine sends back the latter."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stats_core.inference import Floats

Counts: TypeAlias = NDArray[np.integer[Any]] | None


def size(values: Floats, counts: Counts) -> int:
    return values.size if counts is None else int(counts.sum())


def weighted(values: Floats, counts: Counts) -> Floats:
    return values if counts is None else values * counts


def total(values: Floats, counts: Counts) -> float:
    return float(weighted(values, counts).sum())


def some(counts: Counts, rows: Any) -> Counts:
    return None if counts is None else counts[rows]


def joined(counts: Sequence[Counts]) -> Counts:
    known = [each for each in counts if each is not None]
    return np.concatenate(known) if known else None


class Ranked:
    """The `values` in rising order. Ranks count users, from 0."""

    def __init__(self, values: Floats, counts: Counts) -> None:
        sizes: NDArray[np.integer[Any]]
        if counts is None:
            self.values, sizes = np.unique(values, return_counts=True)
        else:
            order = np.argsort(values)
            self.values, sizes = values[order], counts[order]
        self._starts = np.append(0, np.cumsum(sizes))
        self.size = int(self._starts[-1])

    def at(self, ranks: Any) -> Any:
        return self.values[self._places(ranks)]

    def ranks_of(self, value: float) -> NDArray[np.int64]:
        """Where a value's users begin and end."""
        ends = [np.searchsorted(self.values, value), np.searchsorted(self.values, value, "right")]
        return self._starts[ends]

    def sums(self, terms: Floats, edges: NDArray[np.int64]) -> Floats:
        """The sum of each value's term over the users between two `edges`, which run from 0 to `size`."""
        cuts = np.union1d(self._starts, edges)
        pieces = terms[self._places(cuts[:-1])] * np.diff(cuts)
        return np.add.reduceat(pieces, np.searchsorted(cuts, edges[:-1]))

    def _places(self, ranks: Any) -> Any:
        return np.searchsorted(self._starts, ranks, "right") - 1

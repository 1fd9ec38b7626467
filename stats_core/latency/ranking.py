"""The value at any rank, found with as little sorting as possible."""

import bisect
import threading

import numpy as np

from stats_core.inference import Floats
from stats_core.latency.parts import Counts, slices
from stats_core.threads import on_threads

LONG_PART = 1 << 15
CELLS = 105  # odd, so that the median and its bounds share a cell
MOST_CELLS = 8  # beyond this many at once, sorting everything is quicker


class Ranking:
    """Values in rising order within each part, each standing for `counts` requests or one.

    A long part is cut into cells, and a cell is filled and sorted only when one of its ranks is asked for.
    """

    def __init__(self, values: Floats, counts: Counts | None, cuts: Counts) -> None:
        self._lock, self._settled = threading.Lock(), cuts.tolist()
        long = np.flatnonzero(np.diff(cuts) > LONG_PART)
        inner = [np.linspace(cuts[at], cuts[at + 1], CELLS + 1, dtype=np.int64) for at in long]
        self._edges = np.sort(np.concatenate([cuts, *inner]))
        self._sorted = np.full(self._edges.size - 1, counts is not None)
        self._ends: Counts | None = None
        if counts is None:
            self._work = values.copy()
        else:
            order = np.concatenate([part.start + values[part].argsort() for part in slices(cuts)])
            self._work, self._ends = values[order], np.cumsum(counts[order])

    def at(self, ranks: Counts) -> Floats:
        """Ranks count from 0, and run on from one part to the next."""
        places = ranks if self._ends is None else np.searchsorted(self._ends, ranks, side="right")
        cells = np.searchsorted(self._edges, places, side="right") - 1
        with self._lock:
            self._sort(set(cells[~self._sorted[cells]].tolist()))
            return self._work[places]

    def count_below(self, limits: Floats) -> Counts:
        """For values in one part."""
        with self._lock:
            self._sort(set(np.flatnonzero(~self._sorted).tolist()))
        places = np.searchsorted(self._work, limits)
        return places if self._ends is None else np.where(places > 0, self._ends[places - 1], 0)

    def _sort(self, cells: set[int]) -> None:
        if len(cells) > MOST_CELLS:
            stretches = [self._work[each] for each in slices(np.array(self._settled))]
            on_threads(_sort_each, (stretches[::2], stretches[1::2]), rows=self._work.size // 4)
            self._sorted[:] = True
            return
        for cell in sorted(cells):
            start, stop = self._edges[cell : cell + 2].tolist()
            self._settle(start)
            self._settle(stop)
            self._work[start:stop].sort()
            self._sorted[cell] = True

    def _settle(self, edge: int) -> None:
        """Bring the smaller values before an edge, moving only those between the edges already settled."""
        place = bisect.bisect_left(self._settled, edge)
        if self._settled[place] != edge:
            start = self._settled[place - 1]
            _partition(self._work[start : self._settled[place]], edge - start)
            self._settled.insert(place, edge)


def _sort_each(stretches: list[Floats]) -> None:
    for stretch in stretches:
        stretch.sort()


def _partition(stretch: Floats, edge: int) -> None:
    """A partition costs as much near an end as in the middle, so first gather that end's few values."""
    few = min(edge, stretch.size - edge)
    if stretch.size > LONG_PART and few < stretch.size / 10:
        probe, generous = np.sort(stretch[:: stretch.size // 1000]), 1200 * few // stretch.size + 10
        low = few == edge
        marked = stretch <= probe[generous] if low else stretch >= probe[-generous]
        found = np.flatnonzero(marked)
        if few < found.size < stretch.size / 4:
            start = 0 if low else stretch.size - found.size
            end = slice(start, start + found.size)
            strays, gathered = found[(found < end.start) | (found >= end.stop)], stretch[found]
            stretch[strays] = stretch[end][~marked[end]]
            stretch[end] = gathered
            stretch, edge = stretch[end], edge - start
    stretch.partition(edge)

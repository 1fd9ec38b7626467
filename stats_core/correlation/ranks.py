"""Spearman's and Kendall's correlations on pairwise-complete rows, sorting each column once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from stats_core.correlation.arrays import Integers, cosine
from stats_core.inference import Floats

Progress: TypeAlias = Callable[[float], object]

_BATCH_CELLS = 60_000
_SHORT_RUN = 32


def unwatched(share: float) -> None:
    """The `Progress` of work that nobody follows."""


class Ranked:
    """A column in order: `counts` counts each of its distinct values, upwards."""

    def __init__(self, values: Floats) -> None:
        # Sorting is several times quicker with no NaN in it.
        (filled,) = np.nonzero(~np.isnan(values))
        order = filled[np.argsort(values[filled])]
        self.blanks = np.flatnonzero(np.isnan(values))
        self._order, ordered = np.concatenate([order, self.blanks]), values[order]
        # The last run is that of the blanks, and may be empty.
        starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        self._runs = np.diff(starts, append=len(values))
        self.counts = self._runs[:-1]

    @cached_property
    def codes(self) -> Integers:
        """Each row's place in `counts`. Blanks come one past the last."""
        return self.by_row(np.arange(len(self._runs)))

    def ranks(self) -> Floats:
        """Average ranks, NaN for blanks."""
        middles = (1 - self._runs) / 2
        middles += self._runs.cumsum()
        middles[-1] = np.nan
        return self.by_row(middles)

    def by_row(self, by_value: np.ndarray) -> np.ndarray:
        """Deal out one entry for each distinct value, and a last one for blanks, to the rows that have it."""
        rows = np.empty(len(self._order), by_value.dtype)
        rows[self._order] = by_value.repeat(self._runs)
        return rows

    def centred_ranks(self, without: Integers) -> Floats:
        """Ranks among the rows not in `without`, less their mean. Those rows and the blanks get 0."""
        counts = np.append(self.counts, 0.0)
        np.subtract.at(counts, self.codes[without], 1.0)
        middles = np.cumsum(counts)
        counts += middles[-2]
        counts *= 0.5
        middles -= counts
        middles[-1] = 0
        ranks: Floats = middles.take(self.codes)
        ranks[without] = 0
        return ranks


def mend_spearman(r: Floats, columns: Sequence[Ranked], progress: Progress) -> None:
    """`r` correlates whole columns' ranks. Rank again each pair whose columns have different blanks."""
    pattern = gap_patterns(columns)
    for i, j in np.argwhere(np.triu((pattern[:, None] != pattern) & ~np.isnan(r))):
        progress(1 - (1 - i / len(columns)) ** 2)
        x, y = columns[i].centred_ranks(columns[j].blanks), columns[j].centred_ranks(columns[i].blanks)
        r[i, j] = r[j, i] = cosine(x, y)


def gap_patterns(columns: Sequence[Ranked]) -> Integers:
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(column.blanks.tobytes(), len(seen)) for column in columns])


def kendall(columns: Sequence[Ranked], n: Floats, progress: Progress) -> Floats:
    """Tau-b, with discordant pairs counted by merging (Knight's algorithm), many columns at a time."""
    tau = np.eye(len(columns))
    batch = max(_BATCH_CELLS // len(columns[0].codes), 1)
    for i, column in enumerate(columns):
        for start in range(i + 1, len(columns), batch):
            progress(1 - (1 - i / len(columns)) ** 2)
            others = slice(start, start + batch)
            tau[i, others] = tau[others, i] = _tau(column, columns[others], n[i, others])
    return tau


def kendall_scale(columns: Sequence[Ranked]) -> Floats:
    """Tau's standard error over Spearman's: 2/3 without ties, and 1 for yes/no columns."""
    shares = [column.counts / column.counts.sum() for column in columns]
    each = np.sqrt([2 / 3 * (1 - share**2 @ share) / (1 - share @ share) for share in shares])
    return np.outer(each, each)


def _tau(x: Ranked, others: Sequence[Ranked], n: Floats) -> Floats:
    rows, levels = len(x.codes), max(len(other.counts) for other in others) + 1
    if (len(x.counts) + 1) * levels <= rows / 2:
        return _tau_b(n, *_by_table(x, others, levels))
    bits = rows.bit_length()
    last = (1 << bits) - 1
    keys: Integers = np.array([other.codes for other in others], dtype=np.int32 if bits < 16 else np.int64)
    keys |= x.codes << bits
    # Rows with a blank go to the end as one tie, where they are discordant with nothing.
    for row, other in zip(keys, others, strict=True):
        row[other.blanks] = row[x.blanks] = last << bits | last
    keys.sort(axis=1)
    discordant, ordered_y = _inversions((keys & last).astype(np.int32))
    blank_ties = (rows - n) * (rows - n - 1) / 2
    x_tied, y_tied = x.counts.max() > 1, any(other.counts.max() > 1 for other in others)
    x_ties = _tied_pairs(keys >> bits) - blank_ties if x_tied else 0
    y_ties = _tied_pairs(ordered_y) - blank_ties if y_tied else 0
    joint_ties = _tied_pairs(keys) - blank_ties if x_tied and y_tied else 0
    return _tau_b(n, discordant, x_ties, y_ties, joint_ties)


def _by_table(x: Ranked, others: Sequence[Ranked], levels: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The discordant and the tied pairs of columns with few values, from their cross tables."""
    height, cells = len(x.counts) + 1, x.codes * levels
    tables = np.array(
        [np.bincount(cells + other.codes, minlength=height * levels) for other in others], dtype=float
    )
    tables = tables.reshape(-1, height, levels)[:, :-1]
    for table, other in zip(tables, others, strict=True):
        table[:, len(other.counts)] = 0
    below_left = tables[:, :0:-1, :-1].cumsum(axis=1).cumsum(axis=2)[:, ::-1]

    def tied(counts: Floats) -> Floats:
        pairs: Floats = (counts * (counts - 1)).reshape(len(others), -1).sum(axis=1) / 2
        return pairs

    discordant = (tables[:, :-1, 1:] * below_left).sum(axis=(1, 2))
    return discordant, tied(tables.sum(axis=2)), tied(tables.sum(axis=1)), tied(tables)


def _tau_b(
    n: Floats, discordant: Floats, x_ties: Floats | int, y_ties: Floats | int, joint_ties: Floats | int
) -> Floats:
    pairs = n * (n - 1) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        surplus = pairs - x_ties - y_ties + joint_ties - 2 * discordant
        tau: Floats = np.clip(surplus / np.sqrt((pairs - x_ties) * (pairs - y_ties)), -1, 1)
    return tau


def _tied_pairs(ordered: Integers) -> Floats:
    """The pairs of equal values in each sorted row."""
    changes = np.ones(ordered.shape, dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=changes[:, 1:])
    starts = np.flatnonzero(changes)
    runs = np.diff(starts, append=ordered.size)
    firsts = np.searchsorted(starts, np.arange(0, ordered.size, ordered.shape[1]))
    tied: Floats = np.add.reduceat(runs * (runs - 1), firsts) / 2
    return tied


def _inversions(values: Integers) -> tuple[Floats, Integers]:
    """How many pairs are out of order in each row, and the sorted rows."""
    batch, length = values.shape
    merges = (-(-length // _SHORT_RUN) - 1).bit_length()
    width = -(-length // 2**merges)
    padded = np.full((batch, width << merges), 2**30 - 1, dtype=np.int32)
    padded[:, :length] = values
    runs = np.ascontiguousarray(padded.reshape(-1, width).T)
    within = np.zeros(runs.shape, dtype=np.uint8)
    for shift in range(1, width):
        within[shift:] += (runs[:-shift] > runs[shift:]).view(np.uint8)
    count = within.sum(axis=0, dtype=np.int32).reshape(batch, -1).sum(axis=1).astype(float)
    # The lowest bit marks a run's right half. Each place that sorting moves such a value left is one pair.
    padded <<= 1
    for _ in range(merges):
        padded.reshape(-1, 2, width)[:, 1] |= 1
        padded.reshape(-1, 2 * width).sort(axis=1)
        right = padded & 1
        padded ^= right
        places = right.reshape(batch, -1, 2 * width).sum(axis=1, dtype=np.int32) @ np.arange(2 * width)
        count += padded.shape[1] // (2 * width) * (width * (3 * width - 1) // 2) - places
        width *= 2
    return count, (padded if merges else np.sort(padded))[:, :length]

"""Arithmetic on columns of floats, where NaN is a blank and values may be huge, tiny or far from zero."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from stats_core.inference import Floats

Integers: TypeAlias = NDArray[np.integer[Any]]

FEWEST_ROWS = 3
BLOCK_CELLS = 100_000  # a block and its powers stay in the processor's cache


def extremes(values: Floats) -> tuple[float, float]:
    """The least and the greatest value. Of no values, the least is above the greatest."""
    return float(np.fmin.reduce(values, initial=np.inf)), float(np.fmax.reduce(values, initial=-np.inf))


def varies(values: Floats) -> bool:
    # The first rows usually settle it.
    return apart(*extremes(values[:1000])) or apart(*extremes(values))


def apart(low: float, high: float) -> bool:
    """Whether two values differ by more than the rounding of floating point."""
    return high - low > 1e-15 * max(abs(low), abs(high))


def shared(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Two columns on the rows that have both."""
    both = ~(np.isnan(x) | np.isnan(y))
    return (x, y) if both.all() else (x[both], y[both])


def sample_rows(rows: int, most: int) -> Integers | slice:
    """All rows, or a fixed random choice of them, in order."""
    if rows <= most:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False, shuffle=False))


def dot(x: Floats, y: Floats) -> float:
    """`x @ y` without BLAS, whose threads would go on spinning on the cores that the next step needs."""
    return float(np.einsum("i,i", x, y))


def standardized(values: Floats) -> Floats:
    """Mean 0 and variance 1, with blanks kept."""
    scores = centred(values)
    present = scores[~blanks] if (blanks := np.isnan(values)).any() else scores
    scores /= np.sqrt(dot(present, present) / len(present)) or 1
    return scores


def centred(values: Floats) -> Floats:
    """Values less their mean, in a unit in which their powers cannot overflow."""
    unit, centre = scaling(values)
    scaled = values * unit
    scaled -= centre
    return scaled


def scaling(values: Floats) -> tuple[float, float]:
    """A power of two that brings the range near 1 without rounding, and the mean in that unit."""
    low, high = extremes(values)
    unit = 2.0 ** -max(math.frexp(high / 2 - low / 2)[1], -1000)
    total, count = 0.0, len(values)
    for start in range(0, len(values), BLOCK_CELLS):
        scaled = values[start : start + BLOCK_CELLS] * unit
        (blanks,) = np.isnan(scaled).nonzero()
        scaled[blanks] = 0
        total, count = total + float(scaled.sum()), count - len(blanks)
    return unit, total / max(count, 1)


def blocks(columns: Sequence[Floats], scalings: Floats) -> Iterator[Floats]:
    """The centred table, a few rows at a time. `scalings` has the `scaling` of each column."""
    step = max(BLOCK_CELLS // len(columns), 1000)
    for start in range(0, len(columns[0]), step):
        block = np.array([values[start : start + step] for values in columns])
        block *= scalings[:, :1]
        block -= scalings[:, 1:]
        yield block.T


def pearson(x: Floats, y: Floats) -> float:
    """The r of two columns without blanks, or NaN where one of them does not vary."""
    if len(x) < FEWEST_ROWS or not (varies(x) and varies(y)):
        return np.nan
    return cosine(centred(x), centred(y))


def cosine(x: Floats, y: Floats) -> float:
    """The r of two centred columns."""
    return max(-1.0, min(1.0, float(x @ y) / math.sqrt((x @ x) * (y @ y))))

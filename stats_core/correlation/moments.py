"""Pearson's r for all pairs at once, with the fourth moments that say how far it can be trusted."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from stats_core.correlation.arrays import BLOCK_CELLS, FEWEST_ROWS, blocks, scaling, shared, varies
from stats_core.inference import Floats
from stats_core.threads import one_blas_thread

_LARGE_WORK = 1e8
_NARROW = 300


class Moments(NamedTuple):
    """Square matrices, each cell on the rows that have both columns. `r` is NaN where it is undefined.

    `spread` is n times the variance of Fisher's z, which is 1 for normal data.
    `kurtosis[i, j]` is that of column i.
    """

    r: Floats
    n: Floats
    spread: Floats
    kurtosis: Floats


class Sums(NamedTuple):
    """Sums over shared rows of 1, x, x², x⁴, xy, x²y² and x³y, and the precision of the fourth powers."""

    n: Floats
    first: Floats
    second: Floats
    fourth: Floats
    cross: Floats
    squares: Floats
    cubes: Floats
    precision: float


def moments(columns: Sequence[Floats]) -> Moments:
    """Each column must vary."""

    def on_shared_rows(i: int, j: int) -> Moments | None:
        x, y = shared(columns[i], columns[j])
        return moments([x, y]) if varies(x) and varies(y) else None

    with (
        one_blas_thread()
        if len(columns) <= _NARROW and len(columns[0]) * len(columns) > BLOCK_CELLS
        else nullcontext()
    ):
        sums = _sums(columns)
    return from_sums(sums, on_shared_rows)


def from_sums(sums: Sums, on_shared_rows: Callable[[int, int], Moments | None]) -> Moments:
    """`on_shared_rows` measures one pair by itself, and gives `None` if it does not vary there."""
    n, first, second, fourth, cross, squares, cubes, precision = sums
    with np.errstate(divide="ignore", invalid="ignore"):
        variation = second - first**2 / n
        r = np.clip((cross - first * first.T / n) / np.sqrt(variation * variation.T), -1, 1)
        both = np.sqrt(second * second.T)
        rho, kurtosis, lopsided = cross / both, n * fourth / second**2, n * cubes / (second * both)
        influence = (
            n * squares / both**2 * (1 + rho**2 / 2)
            - rho * (lopsided + lopsided.T)
            + rho**2 / 4 * (kurtosis + kurtosis.T)
        )
        slack = (1 - rho**2) ** 2
        spread = np.where(slack > 100 * precision, influence / slack, 1)
    r[n < FEWEST_ROWS] = np.nan
    # The sums are about each whole column's mean. Where a pair's shared rows sit elsewhere, start afresh.
    astray = (variation < 1e-4 * np.diag(second)[:, None]) | ((variation < 0.8 * second) & (n >= 30))
    astray |= fourth < 1e4 * precision * np.diag(fourth)[:, None]
    for i, j in np.argwhere(np.triu((astray | astray.T) & (n >= FEWEST_ROWS), 1)):
        cells = ([i, j], [j, i])
        r[cells] = np.nan
        if afresh := on_shared_rows(i, j):
            for matrix, exact in zip((r, n, spread, kurtosis), afresh, strict=True):
                matrix[cells] = exact[0, 1], exact[1, 0]
    np.fill_diagonal(r, 1)
    return Moments(r, n, spread, kurtosis)


def _sums(columns: Sequence[Floats]) -> Sums:
    width, rows = len(columns), len(columns[0])
    # The fourth moments only size the interval, so single precision serves where time matters.
    quick = np.float32 if rows * width**2 > _LARGE_WORK else np.float64
    sums, missing = np.zeros((2, width))
    cross, squares, cubes = np.zeros((3, width, width))
    lost = np.zeros((4, width, width))
    for x in blocks(columns, np.array([scaling(values) for values in columns])):
        if holed := np.isnan(x).any():
            x = np.ascontiguousarray(x)
            gaps = np.isnan(x)
            blanks = np.flatnonzero(gaps)
            x.ravel()[blanks] = 0
        rough: Floats = x.astype(quick, copy=False)
        square = rough * rough
        if holed:
            missing += np.bincount(blanks % width, minlength=width)
            _add_in_gaps(lost, gaps, blanks, ((~gaps).astype(quick), x, x * x, square * square))
        sums += np.ones(len(x)) @ x
        cross += x.T @ x
        squares += square.T @ square
        cubes += (square * rough).T @ rough
    totals = np.array([rows - missing, sums, np.diag(cross), np.diag(squares)])
    n, first, second, fourth = totals[:, :, None] - lost.transpose(0, 2, 1)
    return Sums(n, first, second, fourth, cross, squares, cubes, float(np.finfo(quick).eps))


def _add_in_gaps(lost: Floats, gaps: np.ndarray, blanks: np.ndarray, powers: Sequence[Floats]) -> None:
    """Each column's sums over the rows where another is blank. Few blanks make a sparse product quicker."""
    if gaps.size < BLOCK_CELLS / 4 or len(blanks) > gaps.size / 8:
        where: Any = gaps.T.astype(np.float32)
    else:
        from scipy.sparse import coo_array

        rows, columns = np.divmod(blanks, gaps.shape[1])
        where = coo_array((np.ones(len(blanks), np.float32), (columns, rows)), gaps.T.shape)
    for total, power in zip(lost, powers, strict=True):
        total += where @ power

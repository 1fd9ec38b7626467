"""From a correlation to its interval and p-value, on data that need not be normal or independent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from stats_core.correlation.arrays import Integers, dot, standardized, varies
from stats_core.correlation.inputs import Timeline
from stats_core.correlation.moments import Moments, moments
from stats_core.correlation.ranks import Ranked
from stats_core.inference import Floats, floats, tail
from stats_core.threads import on_threads

_ALMOST_ONE = 1 - 1e-16
_LAGS = 40
_WANDERING = 12  # a random walk of n steps has a first autocorrelation of about 1 − 6 ÷ n
_WALK_CORRECTION = 1.6  # short random walks understate their autocorrelation; set by simulation
_SMALL_TABLE = 50
_CONCLUSIVE, _MOST_STEPS = 1e-8, 50_000


class Estimates(NamedTuple):
    r: Floats
    low: Floats
    high: Floats
    n: Floats
    p_value: Floats


class _Fisher(NamedTuple):
    """Fisher's z without its sign, how far its interval reaches each way, and the test that this inverts."""

    size: Floats
    reach: Floats
    p_value: Floats
    df: Floats
    least_p: Floats


def _fisher(
    found: Moments,
    i: Integers,
    j: Integers,
    confidence: float,
    inflation: Floats,
    held: int,
    scale: Floats | float = 1.0,
) -> _Fisher:
    """Fisher's interval for the cells (i, j), widened for heavy tails.

    `inflation` is from `variance_inflation`, `held` the number of columns held fixed, and `scale` the
    standard error's ratio to that of Pearson's r.
    """
    r, n = found.r[i, j], found.n[i, j]
    rows = np.maximum(n / inflation, np.minimum(n, 4)) - held
    # A column of kurtosis k has its variance in about n / k rows. Normal data has k = 3.
    kurtosis = np.sqrt(found.kurtosis[i, j] * found.kurtosis[j, i])
    carriers = np.maximum(n / kurtosis, 1)
    # Extreme rows that happened not to meet leave no trace in the moments, so room is left for half of one.
    unseen = np.minimum(np.maximum(kurtosis - 3, 0) ** 2 / (2 * n), 2)
    spread = np.maximum(found.spread[i, j] + unseen, 1)
    error = scale * np.sqrt(spread / np.maximum(rows - 3, 1e-9))
    df = np.maximum(np.rint(np.minimum(6 * carriers, 3 * rows)), 1)
    size = np.arctanh(np.minimum(np.abs(r), _ALMOST_ONE))
    which, distinct = pd.factorize(df, use_na_sentinel=False)
    reach = -special.stdtrit(np.asarray(distinct), tail(confidence))[which] * error
    # No evidence is stronger than the chance that those few rows line up in a shuffle.
    by_shuffle = np.exp(special.gammaln(n - carriers + 1) - special.gammaln(n + 1))
    return _Fisher(size, reach, 2 * special.stdtr(df, -size / error), df, by_shuffle)


def estimate_pairs(
    columns: Sequence[Floats],
    found: Moments,
    i: Integers,
    j: Integers,
    inflation: Floats,
    confidence: float,
    *,
    held: int = 0,
    scale: Floats | None = None,
    timeline: Timeline | None = None,
) -> Floats:
    """The rows of `Estimates` for the cells (i, j) of `found`, and NaN where r is undefined.

    With heavy tails the standard error grows with the true r, so that of the estimate is too large for a
    test of zero. There the textbook test holds as well, if the ranks agree with it.
    """
    estimates = np.full((len(Estimates._fields), len(i)), np.nan)
    defined = ~np.isnan(found.r[i, j])
    i, j = i[defined], j[defined]
    r, n, inflation = found.r[i, j], found.n[i, j], inflation[i, j]
    ratio = 1.0 if scale is None else scale[i, j]
    size, reach, own_p, df, least_p = _fisher(found, i, j, confidence, inflation, held, ratio)
    least_p = np.maximum(least_p, _least_p_values(columns)[i, j])
    p = np.maximum(own_p, least_p)
    textbook = 2 * special.ndtr(-size / ratio * np.sqrt(np.maximum(n / inflation - held - 3, 0)))
    heavy = np.maximum(found.kurtosis[i, j], found.kurtosis[j, i]) > 4
    if len(again := np.flatnonzero(heavy & (textbook < 0.05) & (p > 1e-9))):
        used, cells = np.unique([i[again], j[again]], return_inverse=True)
        ranks = on_threads(lambda at: Ranked(columns[at]).ranks(), used.tolist(), rows=len(columns[0]))
        ranked = moments(ranks)
        second = _fisher(ranked, cells[0], cells[1], confidence, inflation[again], held)
        by_rank = 2 * np.max([second.p_value, second.least_p, least_p[again]], axis=0)
        agreed = np.where(
            ranked.r[cells[0], cells[1]] * r[again] > 0, np.maximum(textbook[again], by_rank), 1
        )
        p[again] = np.minimum(p[again], agreed)
    slow = np.flatnonzero((inflation > 2) & (np.abs(r) > 0.3) & (p > _CONCLUSIVE))
    if timeline and timeline.series is None and len(slow):
        p[slow] = np.minimum(p[slow], _by_steps(columns, timeline.rows, i[slow], j[slow], r[slow]))
    near, other = size - reach, np.flatnonzero(p != own_p)
    near[other] = nearer_bound(size[other], reach[other], p[other], confidence, df[other])
    near, far = np.minimum(np.tanh(near), np.abs(r)), np.maximum(np.tanh(size + reach), np.abs(r))
    estimates[:, defined] = r, np.where(r < 0, -far, near), np.where(r < 0, -near, far), n, p
    return estimates


def _by_steps(columns: Sequence[Floats], order: Integers, i: Integers, j: Integers, r: Floats) -> Floats:
    """Two slow series leave few independent rows, but are related if their steps conclusively are."""
    used, (i, j) = np.unique([i, j], return_inverse=True)
    steps = [Ranked(np.diff(columns[at][order[-_MOST_STEPS:]])).ranks() for at in used]
    if not all(moving := [varies(each) for each in steps]):  # a counter's steps are all alike
        p, both = np.ones(len(r)), np.take(moving, i) & np.take(moving, j)
        p[both] = _by_steps(columns, order, used[i[both]], used[j[both]], r[both]) if both.any() else 1
        return p
    found, inflation = moments(steps), variance_inflation(steps, Timeline(np.arange(len(steps[0]))))
    tested = _fisher(found, i, j, 0.95, inflation[i, j], 0).p_value
    return np.where((tested < _CONCLUSIVE) & (found.r[i, j] * r > 0), tested, 1)


def nearer_bound(size: ArrayLike, reach: ArrayLike, p: ArrayLike, confidence: float, df: ArrayLike) -> Floats:
    """The end towards zero of a score interval, such as Wilson's: each value is tested with its own error.

    At zero that is the error which gives `p`, and from half the estimate on the one which gives `reach`.
    Between them it runs straight. The bound is thus above zero exactly when the test of zero passes.
    """
    size, reach, p, df = map(floats, (size, reach, p, df))
    with np.errstate(divide="ignore", invalid="ignore"):
        at_zero = size * special.stdtrit(df, tail(confidence)) / -np.abs(special.stdtrit(df, p / 2))
        clear = size - at_zero
        sloped = np.maximum(size * clear / (size + 2 * (reach - at_zero)), size - reach)
    passes = np.where(at_zero < reach, sloped, size - reach)
    return np.where(p < 1 - confidence, passes, size - np.fmax(reach, at_zero))


def rows_needed(r: float, pairs: int = 1, confidence: float = 0.95) -> int:
    """The rows that give a true `r` an 80% chance to stand out alone among this many pairs."""
    z = special.ndtri(0.8) - special.ndtri(tail(confidence) / pairs)
    return max(int(np.ceil((z / np.arctanh(np.clip(abs(r), 1e-3, 0.99))) ** 2)) + 3, 10)


def _least_p_values(columns: Sequence[Floats]) -> Floats:
    """The chance that a shuffle gives a column's very order again. It counts in small tables with ties."""
    if len(columns[0]) > _SMALL_TABLE:
        return np.zeros((len(columns), len(columns)))
    counts = [np.unique(values[~np.isnan(values)], return_counts=True)[1] for values in columns]
    chance = np.exp([special.gammaln(each + 1).sum() - special.gammaln(each.sum() + 1) for each in counts])
    either_way: Floats = np.minimum(2 * np.maximum.outer(chance, chance), 1)
    return either_way


def variance_inflation(columns: Sequence[Floats], timeline: Timeline | None) -> Floats:
    """For each pair of columns, the factor by which autocorrelation inflates the variance of r.

    That is Bartlett's sum over lags of the product of two autocorrelations, taken at lags that grow
    geometrically, and for each column only until its autocorrelation fades into noise.
    """
    if timeline is None or len(timeline.rows) < 10:
        return np.ones((len(columns), len(columns)))
    order, series = timeline
    n = len(order)
    lags = np.unique(np.geomspace(1, n // 3, _LAGS).astype(int))
    weights = 2 * np.gradient(lags)

    def in_time(values: Floats) -> Floats:
        return standardized(values).take(order)

    if series is None:
        lagged = np.array(
            on_threads(lambda values: _autocorrelations(in_time(values), lags), columns, rows=n)
        )
        return np.asarray(np.maximum(1 + lagged * weights @ lagged.T, 1))
    one_by_one, length = np.argsort(series, kind="stable"), n / (series.max() + 1)

    def parts(values: Floats) -> tuple[float, Floats, Floats]:
        """The variance between series, and the rest's autocorrelation within series and across them."""
        values = in_time(values)
        sizes = np.bincount(series, ~np.isnan(values))
        swings = values - (np.bincount(series, np.nan_to_num(values)) / np.maximum(sizes, 1))[series]
        rest = float(np.nansum(swings**2) / max(sizes.sum(), 1))
        swings /= np.sqrt(max(rest, 1e-12))
        own, common = _autocorrelations(swings[one_by_one], lags), _autocorrelations(swings, lags)
        # One shop always being busier is not autocorrelation. A random walk, though, has no fixed level.
        if own[0] > max(1 - _WANDERING / length, 0.3):
            return 0, np.sqrt(_WALK_CORRECTION) * _autocorrelations(values[one_by_one], lags), rest * common
        return 1 - rest, rest * own, rest * common

    levels, own, common = map(np.array, zip(*on_threads(parts, columns, rows=n), strict=True))
    crossed = np.outer(levels, own @ weights)  # one column's levels meet the slow swings of the other
    sums = np.maximum(own * weights @ own.T, common * weights @ common.T) + crossed + crossed.T
    inflation: Floats = np.maximum(1 + sums, 1)
    return inflation


def _autocorrelations(values: Floats, lags: Integers) -> Floats:
    """The mean product of values that lie each lag apart. Blanks in `values` are overwritten."""
    present, found = ~np.isnan(values), np.zeros(len(lags))
    values[~present] = 0
    for at, lag in enumerate(lags):
        mean = dot(values[lag:], values[:-lag]) / (np.count_nonzero(present[lag:] & present[:-lag]) or 1)
        if abs(mean) < 1.5 / np.sqrt(len(values)):
            break
        found[at] = max(-1, min(1, mean))
    return found

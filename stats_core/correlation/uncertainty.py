"""From a correlation to its interval and p-value, on data that need not be normal or independent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from stats_core.correlation.arrays import Integers, dot, standardized
from stats_core.correlation.inputs import Timeline
from stats_core.correlation.moments import Moments, moments
from stats_core.correlation.ranks import Ranked
from stats_core.inference import Floats, tail
from stats_core.threads import on_threads

_ALMOST_ONE = 1 - 1e-16
_LAGS = 40
_WANDERING = 12  # a random walk of n steps has a first autocorrelation of about 1 − 6 ÷ n
_UNSEEN_ECHO = 1.6  # short walks show less echo than they have; the factor is from simulation
_SMALL_TABLE = 50


class Judged(NamedTuple):
    r: Floats
    low: Floats
    high: Floats
    n: Floats
    p_value: Floats


def _fisher(
    found: Moments,
    i: Integers,
    j: Integers,
    confidence: float,
    overlap: Floats,
    held: int,
    least_p: Floats,
    scale: Floats | float = 1.0,
) -> Judged:
    """Fisher's interval for the cells (i, j), widened for heavy tails, and the test that it inverts.

    `overlap` is how many rows count as one, `held` the number of columns held fixed, and `scale` the
    standard error's ratio to that of Pearson's r.
    """
    r, n = found.r[i, j], found.n[i, j]
    rows = np.maximum(n / overlap, np.minimum(n, 4)) - held
    # A column of kurtosis k has its variance in about n / k rows. Normal data has k = 3.
    kurtosis = np.sqrt(found.kurtosis[i, j] * found.kurtosis[j, i])
    carriers = np.maximum(n / kurtosis, 1)
    # Extreme rows that happened not to meet leave no trace in the moments, so room is left for half of one.
    unseen = np.minimum(np.maximum(kurtosis - 3, 0) ** 2 / (2 * n), 2)
    spread = np.maximum(found.spread[i, j] + unseen, 1)
    error = scale * np.sqrt(spread / np.maximum(rows - 3, 1e-9))
    df = np.maximum(np.rint(np.minimum(6 * carriers, 3 * rows)), 1)
    z = np.arctanh(np.clip(r, -_ALMOST_ONE, _ALMOST_ONE))
    which, distinct = pd.factorize(df, use_na_sentinel=False)
    reach = -special.stdtrit(np.asarray(distinct), tail(confidence))[which] * error
    # No evidence is stronger than the chance that those few rows line up in a shuffle.
    by_shuffle = np.exp(special.gammaln(n - carriers + 1) - special.gammaln(n + 1))
    p = np.maximum(2 * special.stdtr(df, -np.abs(z) / error), np.maximum(by_shuffle, least_p))
    low, high = np.minimum(np.tanh(z - reach), r), np.maximum(np.tanh(z + reach), r)
    return Judged(r, low, high, n, p)


def judge(
    columns: Sequence[Floats],
    found: Moments,
    i: Integers,
    j: Integers,
    overlap: Floats,
    confidence: float,
    *,
    held: int = 0,
    scale: Floats | None = None,
) -> Floats:
    """The rows of `Judged` for the cells (i, j) of `found`, and NaN where r is undefined.

    Heavy tails blunt the interval's own test. There a pair also passes when the textbook test and the
    ranks agree on it.
    """
    judged = np.full((len(Judged._fields), len(i)), np.nan)
    defined = ~np.isnan(found.r[i, j])
    i, j = i[defined], j[defined]
    overlap, least_p = overlap[i, j], _least_p_values(columns)[i, j]
    ratio = 1.0 if scale is None else scale[i, j]
    first = _fisher(found, i, j, confidence, overlap, held, least_p, ratio)
    z = np.arctanh(np.minimum(np.abs(first.r), _ALMOST_ONE)) / ratio
    textbook = 2 * special.ndtr(-z * np.sqrt(np.maximum(first.n / overlap - held - 3, 0)))
    heavy = np.maximum(found.kurtosis[i, j], found.kurtosis[j, i]) > 4
    if len(again := np.flatnonzero(heavy & (textbook < 0.05) & (first.p_value > 1e-9))):
        used, (i, j) = np.unique([i[again], j[again]], return_inverse=True)
        ranks = on_threads(lambda at: Ranked(columns[at]).ranks(), used.tolist(), rows=len(columns[0]))
        second = _fisher(moments(ranks), i, j, confidence, overlap[again], held, least_p[again])
        agreed = np.where(second.r * first.r[again] > 0, np.maximum(textbook[again], 2 * second.p_value), 1)
        first.p_value[again] = np.minimum(first.p_value[again], agreed)
    judged[:, defined] = reconciled(first, confidence)
    return judged


def reconciled(judged: Judged, confidence: float) -> Judged:
    """Move a bound to zero, or just off it, so that an interval holds zero exactly when its test does."""
    r, low, high, n, p = judged
    near, far = np.where(r < 0, -high, low), np.where(r < 0, -low, high)
    just_off = np.minimum(np.abs(r) / 10, 0.01)
    near = np.where(p >= 1 - confidence, np.minimum(near, 0), np.where(near > 0, near, just_off))
    return Judged(r, np.where(r < 0, -far, near), np.where(r < 0, -near, far), n, p)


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


def overlaps(columns: Sequence[Floats], timeline: Timeline | None) -> Floats:
    """For each pair of columns, how many rows count as one.

    That is Bartlett's (1935) sum over lags of the product of two autocorrelations, taken at lags that grow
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
        echoes = np.array(on_threads(lambda values: _echoes(in_time(values), lags), columns, rows=n))
        return np.asarray(np.maximum(1 + echoes * weights @ echoes.T, 1))
    one_by_one, length = np.argsort(series, kind="stable"), n / (series.max() + 1)

    def parts(values: Floats) -> tuple[float, Floats, Floats]:
        """The share of variance in the series' levels, and the rest's echo within series and across them."""
        values = in_time(values)
        sizes = np.bincount(series, ~np.isnan(values))
        swings = values - (np.bincount(series, np.nan_to_num(values)) / np.maximum(sizes, 1))[series]
        rest = float(np.nansum(swings**2) / max(sizes.sum(), 1))
        swings /= np.sqrt(max(rest, 1e-12))
        own, common = _echoes(swings[one_by_one], lags), _echoes(swings, lags)
        # That one shop is always the busier is no echo. But a series that wanders has no level of its own.
        if own[0] > max(1 - _WANDERING / length, 0.3):
            return 0, np.sqrt(_UNSEEN_ECHO) * _echoes(values[one_by_one], lags), rest * common
        return 1 - rest, rest * own, rest * common

    levels, own, common = map(np.array, zip(*on_threads(parts, columns, rows=n), strict=True))
    crossed = np.outer(levels, own @ weights)  # one column's levels meet the slow swings of the other
    sums = np.maximum(own * weights @ own.T, common * weights @ common.T) + crossed + crossed.T
    overlap: Floats = np.maximum(1 + sums, 1)
    return overlap


def _echoes(values: Floats, lags: Integers) -> Floats:
    """The mean product of values that lie each lag apart. Blanks in `values` are overwritten."""
    present, found = ~np.isnan(values), np.zeros(len(lags))
    values[~present] = 0
    for at, lag in enumerate(lags):
        echo = dot(values[lag:], values[:-lag]) / (np.count_nonzero(present[lag:] & present[:-lag]) or 1)
        if abs(echo) < 1.5 / np.sqrt(len(values)):
            break
        found[at] = max(-1, min(1, echo))
    return found

"""Small pieces of inference that several topics use. `scipy.special` loads far sooner than `scipy.stats`."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from stats_core.messages import InputError, msg
from stats_core.results import Estimate

Floats: TypeAlias = NDArray[np.floating[Any]]
Rng: TypeAlias = np.random.Generator | int | None


def generator(rng: Rng) -> np.random.Generator:
    """The caller's random numbers, or a fixed stream so that the same call gives the same result."""
    return np.random.default_rng(0 if rng is None else rng)


def floats(values: ArrayLike) -> NDArray[np.float64]:
    """A caller's values as floats, with NaN for every kind of blank. NumPy alone casts NaT to −9e18."""
    array = np.asarray(values)
    if array.dtype.kind in "OMm":
        blank = pd.isna(array)
        return np.where(blank, np.nan, np.where(blank, np.zeros((), array.dtype), array).astype(np.float64))
    return array.astype(np.float64, copy=False)


def tail(confidence: float) -> float:
    """The probability left on each side of a two-sided interval."""
    if not 0 < confidence < 1:
        raise InputError(msg("The confidence level must lie between 0 and 1, such as 0.95."))
    return (1 - confidence) / 2


def critical_value(confidence: float, df: float = math.inf) -> float:
    """The two-sided critical value of Student's t, or of the normal when `df` is infinite."""
    lower = special.ndtri(tail(confidence)) if math.isinf(df) else special.stdtrit(df, tail(confidence))
    return -float(lower)


def t_test(value: float, error: float, df: float, confidence: float) -> tuple[Estimate, float]:
    """The interval and the two-sided p-value against zero, from a positive standard error."""
    reach = critical_value(confidence, df) * error
    t = -abs(value) / error
    one_side = special.ndtr(t) if math.isinf(df) else special.stdtr(df, t)
    return Estimate(value, value - reach, value + reach), 2 * float(one_side)


def welch(variance_a: float, df_a: float, variance_b: float, df_b: float) -> tuple[float, float]:
    """The standard error and Satterthwaite's degrees of freedom, from the variances of two estimates."""
    total = variance_a + variance_b
    return math.sqrt(total), 1 / ((variance_a / total) ** 2 / df_a + (variance_b / total) ** 2 / df_b)


def wilson(successes: float, trials: float, confidence: float = 0.95) -> Estimate:
    """Wilson's score interval for a proportion."""
    z = critical_value(confidence)
    rate = successes / trials
    centre = (successes + z * z / 2) / (trials + z * z)
    reach = z * math.sqrt(trials * rate * (1 - rate) + z * z / 4) / (trials + z * z)
    return Estimate(rate, min(rate, max(centre - reach, 0.0)), max(rate, min(centre + reach, 1.0)))


def solve(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function crosses zero, or the nearer end if it does not."""
    from scipy.optimize import brentq

    if rising(low) >= 0:
        return low
    if rising(high) <= 0:
        return high
    return float(brentq(rising, low, high, xtol=1e-300, rtol=1e-13, maxiter=500))


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the chance of any false claim stays at the level (Holm)."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(p.size, 0, -1)), 1)
    return adjusted


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    """Adjust p-values so that the share of false claims stays at the level (Benjamini–Hochberg)."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[::-1]
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(np.minimum.accumulate(p[order] * p.size / np.arange(p.size, 0, -1)), 1)
    return adjusted

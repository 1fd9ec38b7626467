"""What the charts draw. Their size does not grow with the number of requests."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stats_core.inference import Floats
from stats_core.latency.parts import Counts
from stats_core.latency.sample import PERCENTILES, Sample

MOST_BINS = 60


@dataclass(frozen=True, eq=False)
class Histogram:
    """`beyond` requests are slower than the last edge. `zeros` took no time: a log scale hides them."""

    edges: Floats
    counts: Counts
    log: bool
    beyond: int = 0
    zeros: int = 0


def histogram(sample: Sample, *, log: bool = False) -> Histogram:
    """Bin the durations. On a plain scale, a few far outliers are counted and not drawn."""
    bins = int(np.clip(2 * math.sqrt(sample.n), 8, MOST_BINS))
    zeros = int(sample.count_below(np.nextafter([0.0], 1))[0])
    low, high = sample.lowest.item(), sample.highest.item()
    log = log and zeros < sample.n
    if log:
        low = sample.at(np.array([zeros], float)).item()
        edges = np.geomspace(low, high, bins + 1) if high > low * 1.001 else np.array([low / 1.1, high * 1.1])
    else:
        far = max(sample.percentiles([95]).item(), sample.means.item())
        high = far + 2 * (far - low) if far > low and high - far > 3 * (far - low) else high
        edges = _even_edges(low, high, bins, _resolution(sample))
    below = sample.count_below(np.append(edges[:-1], np.nextafter(edges[-1], np.inf)))
    return Histogram(edges, np.diff(below), log, sample.n - int(below[-1]), zeros if log else 0)


def tail_curve(*samples: Sample, rule: str = "k6") -> pd.DataFrame:
    """Percentiles at even steps of 1/(1 − p), as far as every sample reaches, with 95% intervals.

    For several runs it is the average run's curve, in a band that spans every run's own.
    """
    reach = max(min(sample.n for sample in samples), 4)
    steps = np.round(100 - 100 / np.geomspace(1.25, reach, 50), 12)
    ps = sorted({*steps.tolist(), *(p for p in PERCENTILES if p <= steps[-1])})
    runs = [sample.estimates(ps, rule=rule).values() for sample in samples]
    values, lows, highs = np.array([[(each.value, each.low, each.high) for (each,) in run] for run in runs]).T
    # Each percentile has its own clustering, which would make a band that falls as the percentiles rise.
    low, high = np.minimum.accumulate(lows.min(1)[::-1])[::-1], np.maximum.accumulate(highs.max(1))
    return pd.DataFrame({"p": ps, "value": values.mean(1), "low": low, "high": high})


def _resolution(sample: Sample) -> float:
    """The step of rounded durations, such as 1 or 10 ms, or 0."""
    head = sample.values[:2000]
    whole = np.abs(head).max() < 1e15 and not (head % 1).any()
    return float(np.gcd.reduce(head.astype(np.int64))) if whole and head.size >= 20 else 0


def _even_edges(low: float, high: float, bins: int, resolution: float) -> Floats:
    if high - low <= abs(high) * 1e-12:
        half = abs(high) / 20 or 0.5
        return np.array([low - half, high + half])
    if not resolution:
        return np.linspace(low, high, bins + 1)
    # Bins that held now two rounded values and now three would draw a comb.
    width = resolution * math.ceil((high - low + resolution) / bins / resolution)
    return low - resolution / 2 + width * np.arange(math.ceil((high - low + resolution) / width) + 1)

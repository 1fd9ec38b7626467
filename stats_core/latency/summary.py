"""The centre, spread and tail of a run."""

import math
from dataclasses import dataclass
from enum import StrEnum

from numpy.typing import ArrayLike

from stats_core.latency.outages import Outage, error_rate, find_outages
from stats_core.latency.requests import Requests, as_requests
from stats_core.latency.sample import PERCENTILES, requests_needed
from stats_core.results import Estimate

NORMAL_IQR = 1.349  # in standard deviations


class Skew(StrEnum):
    """Only `BALANCED` durations are described well by their mean and standard deviation."""

    RIGHT = "right"
    LEFT = "left"
    OUTLIERS = "outliers"
    BALANCED = "balanced"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class Summary:
    """The `n` successful requests. One request has no `std` or `variance`.

    `effective_n` is how many independent requests they are worth at each percentile. `needed` says how many
    it takes for each percentile whose interval is still open. `outages` are long stretches of failures.
    """

    n: int
    unit: str | None
    mean: float
    median: float
    std: float | None
    variance: float | None
    quartiles: tuple[float, float]
    iqr: float
    min: float
    max: float
    skew: Skew
    percentiles: dict[float, Estimate]
    effective_n: dict[float, float]
    needed: dict[float, int]
    failed: int
    error_rate: Estimate | None
    outages: tuple[Outage, ...]

    @property
    def population_std(self) -> float | None:
        """With divisor n, which is too small for a sample."""
        return None if self.std is None else self.std * math.sqrt(1 - 1 / self.n)


def summarize(durations: ArrayLike | Requests, *, rule: str = "k6", confidence: float = 0.95) -> Summary:
    """Describe durations that are in order of arrival. Blanks and infinities are left out of `n`.

    The intervals allow for requests in a row being alike. `rule` is "k6" (linear), "jmeter" or "nearest".
    """
    requests = as_requests(durations)
    sample = requests.successes
    percentiles = {p: each[0] for p, each in sample.estimates(PERCENTILES, confidence, rule).items()}
    lower, upper = sample.percentiles((25, 75), rule)[:, 0].tolist()
    factors = sample.clustering(PERCENTILES).inflation(confidence)[:, 0]
    inflation = dict(zip(PERCENTILES, factors.tolist(), strict=True))
    mean, std = sample.means.item(), sample.std
    return Summary(
        n=sample.n,
        unit=requests.unit,
        mean=mean,
        median=percentiles[50].value,
        std=std,
        variance=None if std is None else std * std,
        quartiles=(lower, upper),
        iqr=upper - lower,
        min=sample.lowest.item(),
        max=sample.highest.item(),
        skew=_skew(mean, std or 0, percentiles[50], upper - lower),
        percentiles=percentiles,
        effective_n={p: sample.n / inflation[p] for p in PERCENTILES},
        needed={
            p: requests_needed(p, confidence, inflation[p])
            for p in PERCENTILES
            if math.isinf(percentiles[p].high)
        },
        failed=requests.failed,
        error_rate=None if requests.bad is None else error_rate(requests, confidence),
        outages=find_outages(requests),
    )


def _skew(mean: float, std: float, median: Estimate, iqr: float) -> Skew:
    apart = abs(mean - median.value) > max(0.1 * iqr, 0.01 * abs(median.value))
    if apart and mean not in median:
        return Skew.RIGHT if mean > median.value else Skew.LEFT
    if math.isinf(median.high):
        return Skew.UNCLEAR
    if std > 1.5 * iqr / NORMAL_IQR:
        return Skew.OUTLIERS
    return Skew.UNCLEAR if apart else Skew.BALANCED

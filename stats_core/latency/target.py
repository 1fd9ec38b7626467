"""Checking a promise such as "99% under 300 ms" by counting the requests that break it."""

import bisect
import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from stats_core.latency.clustering import DesignEffect, Proportion
from stats_core.latency.outages import Outage, find_outages, share_beside_outages
from stats_core.latency.requests import Requests, as_requests
from stats_core.latency.units import check_unit, convert
from stats_core.messages import InputError, msg
from stats_core.results import Estimate

MOST_GROWTH = 1000


class TargetVerdict(StrEnum):
    MET = "met"
    MISSED = "missed"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class TargetCheck:
    """`over` is the share of all `n` requests that were `slow` or `failed`; `allowed` is its budget.

    `limit` is in the requests' `unit`. When the verdict is unclear, `needed` is about how many requests
    would settle it at the same share, or `None` if the share sits on the line. `outages` are the long
    stretches that broke the target; a run that they take over its budget has missed it.
    """

    verdict: TargetVerdict
    limit: float
    unit: str | None
    percent: float
    allowed: float
    over: Estimate
    n: int
    slow: int
    failed: int
    needed: int | None
    outages: tuple[Outage, ...]


def check_target(
    durations: ArrayLike | Requests,
    limit: float,
    percent: float = 99,
    *,
    unit: str | None = None,
    confidence: float = 0.95,
) -> TargetCheck:
    """Check that `percent` of requests succeed within `limit`, which is in `unit` or else in their own."""
    requests = as_requests(durations)
    check_unit(unit)
    if not 1 < percent <= 99.9999:
        raise InputError(
            msg("The target’s share is a percent above 1 and at most 99.9999: write 95, not 0.95.")
        )
    if not 0 <= limit < math.inf:
        raise InputError(msg("The target’s limit must be a duration of zero or more."))
    if unit:
        if requests.unit is None:
            raise InputError(msg("The limit has a unit and the file gives none. Set the file’s unit."))
        limit = convert(limit, unit, requests.unit)
    requests = requests.exact_at(limit)
    late = requests.times > limit
    broken = late if requests.bad is None else late | requests.bad
    outages = find_outages(requests, broken)
    share, allowed = requests.whole.share(broken), round(1 - percent / 100, 12)
    if outages and share.hits[0] > allowed * requests.total:
        share = share_beside_outages(requests, broken, outages)
    elif (sample := requests.sample) and limit < 2 * sample.highest.item():
        # A run spared its long bursts has few requests over the limit, and too few to show that they cluster.
        share = replace(share, unseen=DesignEffect(*(each[0] for each in sample.clustering((percent,)))))
    over = share.estimates(confidence)[0]
    verdict = TargetVerdict.MET if over.high < allowed else TargetVerdict.MISSED
    verdict = TargetVerdict.UNCLEAR if allowed in over else verdict
    needed = _needed(share, allowed, confidence) if verdict is TargetVerdict.UNCLEAR else None
    slow = int(share.hits[0]) - requests.failed
    n, failed = requests.total, requests.failed
    return TargetCheck(
        verdict, limit, requests.unit, percent, allowed, over, n, slow, failed, needed, outages
    )


def _needed(share: Proportion, allowed: float, confidence: float) -> int | None:
    def settles(n: int) -> bool:
        grown = replace(share, hits=share.hits * (n / share.n), n=np.array([n]))
        return allowed not in grown.estimates(confidence)[0]

    sizes = range(share.n.item(), int(max(share.n.item(), 10 / allowed) * MOST_GROWTH))
    first = bisect.bisect_left(sizes, True, key=settles)
    return sizes[first] if first < len(sizes) else None
